package pipeline

import (
	"context"

	"github.com/bindery-dev/bindery/internal/sops"
)

// keys returns the SOPS keys, or nil with NoDecrypt.
func (r *runner) keys(ctx context.Context) (*sops.Keys, error) {
	switch spec := r.pipeline.Spec.Decryption; {
	case r.NoDecrypt:
		return nil, nil
	case spec.AgeKeyFile != "":
		keys, err := sops.KeysFromAgeFile(r.localPath(spec.AgeKeyFile))
		return keys, r.blame("spec.decryption.ageKeyFile", err)
	case spec.SecretRef != nil:
		data, err := r.secret(ctx, spec.SecretRef.Name, nil, "spec.decryption.secretRef")
		if err != nil {
			return nil, err
		}
		keys, err := sops.KeysFromSecret(data)
		return keys, r.blame("spec.decryption.secretRef", err)
	}
	return sops.AmbientKeys(), nil
}

// recordDecryption reports the stage, which has no step of its own: files are
// decrypted as the build reads them.
func (r *runner) recordDecryption(plain *sops.FS) Stage {
	files, took := plain.Decrypted()
	s := Stage{Name: "decrypt", State: Done, Seconds: took.Seconds()}
	if plain.Err() != nil || plain.Problems().Err() != nil {
		s.State = Failed
	}
	if s.count(files, "files"); !r.NoDecrypt {
		r.record(s)
	}
	return s
}
