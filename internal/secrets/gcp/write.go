package gcp

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/fieldmaskpb"

	"github.com/bindery-dev/bindery/internal/secrets"
)

var errTaken = errors.New("someone else created or took over the secret during this run; run again")

// Write implements secrets.Store. A dormant secret gets a new version: one that
// was disabled may have leaked, and is never enabled again.
func (s *Store) Write(ctx context.Context, name string, payload secrets.Payload, owner secrets.Owner, was secrets.State) error {
	if _, _, err := s.lookup(ctx, name); err != nil {
		return err
	}
	var secret *pb.Secret
	var err error
	if was.Status == secrets.Absent {
		secret, err = s.create(ctx, name, owner)
	} else {
		secret, err = s.setMark(ctx, name, was.Owner, mark{owner: owner})
	}
	if err != nil {
		return err
	}
	if current, _ := was.Detail.([]byte); !bytes.Equal(current, payload.Data) {
		if err := s.addVersion(ctx, name, payload.Data); err != nil {
			return err
		}
	}
	if s.keepVersions > 0 && was.Status != secrets.Absent {
		if err := s.trim(ctx, name, secret.GetVersionAliases()); err != nil {
			return fmt.Errorf("the value is set, but old versions remain: %w", err)
		}
	}
	return nil
}

func (s *Store) create(ctx context.Context, name string, owner secrets.Owner) (*pb.Secret, error) {
	secret := &pb.Secret{Annotations: map[string]string{ownerKey: string(owner)}}
	if !s.regional {
		secret.Replication = &pb.Replication{Replication: &pb.Replication_Automatic_{Automatic: &pb.Replication_Automatic{}}}
	}
	created, err := call(ctx, s, s.writes, "secrets.create", func(ctx context.Context) (*pb.Secret, error) {
		return s.client.CreateSecret(ctx, &pb.CreateSecretRequest{Parent: s.parent, SecretId: name, Secret: secret})
	})
	if hasCode(err, codes.AlreadyExists) {
		// It is ours if an earlier try worked and its answer was lost.
		return s.setMark(ctx, name, owner, mark{owner: owner})
	}
	if err == nil {
		s.remember(name, mark{owner: owner})
	}
	return created, err
}

// setMark gives a mark to a secret that is still from's. An update replaces all
// annotations, so the etag guards those of others.
func (s *Store) setMark(ctx context.Context, name string, from secrets.Owner, want mark) (*pb.Secret, error) {
	for try := 1; ; try++ {
		secret, err := s.get(ctx, name)
		if err != nil {
			return nil, err
		}
		has := markOf(secret)
		if has.owner != from && has.owner != want.owner {
			return nil, errTaken
		}
		if has != want {
			err = s.annotate(ctx, name, secret, want)
		}
		if err == nil {
			s.remember(name, want)
			return secret, nil
		}
		if stale := hasCode(err, codes.Aborted) || hasCode(err, codes.FailedPrecondition); !stale || try == transientTries {
			return nil, err
		}
	}
}

func (s *Store) annotate(ctx context.Context, name string, secret *pb.Secret, m mark) error {
	annotations := map[string]string{}
	maps.Copy(annotations, secret.GetAnnotations())
	annotations[ownerKey] = string(m.owner)
	if delete(annotations, prunedKey); m.pruned {
		annotations[prunedKey] = "true"
	}
	_, err := call(ctx, s, s.writes, "secrets.update", func(ctx context.Context) (*pb.Secret, error) {
		return s.client.UpdateSecret(ctx, &pb.UpdateSecretRequest{
			Secret:     &pb.Secret{Name: s.resource(name), Etag: secret.GetEtag(), Annotations: annotations},
			UpdateMask: &fieldmaskpb.FieldMask{Paths: []string{"annotations"}},
		})
	})
	return err
}

// addVersion reads before it tries again: the request has no token to make it
// idempotent, and one that failed may have taken effect.
func (s *Store) addVersion(ctx context.Context, name string, data []byte) error {
	tried := false
	_, err := call(ctx, s, s.writes, "versions.add", func(ctx context.Context) (*pb.SecretVersion, error) {
		if tried {
			current, err := s.access(ctx, name)
			if err == nil && bytes.Equal(current, data) {
				return nil, nil
			} else if err != nil && !hasCode(err, codes.NotFound) && !hasCode(err, codes.FailedPrecondition) {
				return nil, err
			}
		}
		tried = true
		return s.client.AddSecretVersion(ctx, &pb.AddSecretVersionRequest{
			Parent:  s.resource(name),
			Payload: &pb.SecretPayload{Data: data, DataCrc32C: new(checksum(data))},
		})
	})
	return err
}
