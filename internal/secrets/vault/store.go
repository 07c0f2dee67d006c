package vault

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/bindery-dev/bindery/internal/secrets"
)

var errChanged = errors.New("someone else changed the secret meanwhile; run again")

// metadata is what Vault knows of an entry beside its values.
type metadata struct {
	CurrentVersion int               `json:"current_version"`
	MaxVersions    int               `json:"max_versions"`
	Custom         map[string]string `json:"custom_metadata"`
	Versions       map[int]struct {
		DeletionTime string `json:"deletion_time"`
		Destroyed    bool   `json:"destroyed"`
	} `json:"versions"`
}

func (m metadata) owner() secrets.Owner { return secrets.Owner(m.Custom[secrets.OwnerKey]) }

func (m metadata) live() bool {
	current, ok := m.Versions[m.CurrentVersion]
	// With delete_version_after, a live version has a deletion time to come.
	deletion, err := time.Parse(time.RFC3339Nano, current.DeletionTime)
	return ok && !current.Destroyed && (err != nil || deletion.After(time.Now()))
}

// Read implements secrets.Store. The Detail is the current version's number.
func (s *Store) Read(ctx context.Context, name string) (secrets.State, error) {
	s.folders.Store(folderOf(name), true)
	var current struct {
		Data     map[string]any `json:"data"`
		Metadata struct {
			Version int               `json:"version"`
			Custom  map[string]string `json:"custom_metadata"`
		} `json:"metadata"`
	}
	found, err := s.get(ctx, "read", s.mount+"/data/"+name, &current)
	if err != nil {
		return secrets.State{}, err
	}
	if found && current.Metadata.Version > 0 {
		owner := secrets.Owner(current.Metadata.Custom[secrets.OwnerKey])
		return secrets.State{Status: secrets.Live, Owner: owner, Data: encoded(current.Data), Detail: current.Metadata.Version}, nil
	}
	if s.mountCheck.Do(func() { s.mountErr = s.checkMount(ctx) }); s.mountErr != nil {
		return secrets.State{}, s.mountErr
	}
	// A deleted or destroyed version reads as missing, and keeps its number.
	var meta metadata
	if found, err := s.get(ctx, "read", s.mount+"/metadata/"+name, &meta); err != nil || !found {
		return secrets.State{}, err
	}
	return secrets.State{Status: secrets.Dormant, Owner: meta.owner(), Detail: meta.CurrentVersion}, nil
}

// encoded returns fields as Encode would, or nil if Encode cannot have made them.
func encoded(object map[string]any) []byte {
	fields := make(map[string][]byte, len(object))
	for key, value := range object {
		text, ok := value.(string)
		if !ok {
			return nil
		}
		fields[key] = []byte(text)
	}
	return secrets.JSON(fields).Data
}

// checkMount refuses an engine such as KV version 1, which would take the
// writes and keep them where nobody looks. It asks as the vault program does.
func (s *Store) checkMount(ctx context.Context) error {
	var engine struct {
		Path    string `json:"path"`
		Options struct {
			Version string `json:"version"`
		} `json:"options"`
	}
	found, err := s.get(ctx, "read", "sys/internal/ui/mounts/"+s.mount, &engine)
	if err != nil && statusOf(err) != http.StatusForbidden {
		return err
	}
	if found && (engine.Options.Version != "2" || !strings.HasSuffix("/"+engine.Path, "/"+s.mount+"/")) {
		return fmt.Errorf("%s is not the mount of a version 2 KV engine; correct mount, or run vault kv enable-versioning", s.mount)
	}
	return nil
}

// Write implements secrets.Store. A new version is what restores an entry, so
// the old value is never served again in between.
func (s *Store) Write(ctx context.Context, name string, payload secrets.Payload, owner secrets.Owner, was secrets.State) error {
	if err := s.mark(ctx, name, owner, was); err != nil {
		return err
	}
	if was.Status == secrets.Live && bytes.Equal(was.Data, payload.Data) {
		return nil
	}
	var request struct {
		Data    json.RawMessage `json:"data"`
		Options struct {
			CAS int `json:"cas"`
		} `json:"options"`
	}
	request.Data = payload.Data
	request.Options.CAS, _ = was.Detail.(int)
	err := s.put(ctx, s.mount+"/data/"+name, request)
	if statusOf(err) != http.StatusBadRequest {
		return err
	}
	// The check also fails for the retry of a write whose answer was lost.
	now, readErr := s.Read(ctx, name)
	switch version, _ := now.Detail.(int); {
	case readErr != nil || version == request.Options.CAS:
		return err
	case now.Owner != owner || !bytes.Equal(now.Data, payload.Data):
		return errChanged
	}
	return nil
}

// mark sets the owner and the limit on versions. Metadata has no check-and-set
// and its map is replaced whole, so it is read just before.
func (s *Store) mark(ctx context.Context, name string, owner secrets.Owner, was secrets.State) error {
	path := s.mount + "/metadata/" + name
	var meta metadata
	if _, err := s.get(ctx, "read", path, &meta); err != nil {
		return err
	}
	if version, _ := was.Detail.(int); meta.CurrentVersion != version || meta.owner() != was.Owner {
		return errChanged
	}
	if meta.owner() == owner && (s.keepVersions == 0 || s.keepVersions == meta.MaxVersions) {
		return nil
	}
	custom := map[string]string{}
	maps.Copy(custom, meta.Custom)
	custom[secrets.OwnerKey] = string(owner)
	return s.put(ctx, path, struct {
		Custom      map[string]string `json:"custom_metadata"`
		MaxVersions int               `json:"max_versions,omitempty"`
	}{custom, s.keepVersions})
}

// Prune implements secrets.Store, by soft-deleting the current version.
func (s *Store) Prune(ctx context.Context, name string) error {
	return s.delete(ctx, s.mount+"/data/"+name)
}
