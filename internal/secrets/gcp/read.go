package gcp

import (
	"context"
	"hash/crc32"
	"path"

	pb "cloud.google.com/go/secretmanager/apiv1/secretmanagerpb"
	"google.golang.org/api/iterator"
	"google.golang.org/grpc/codes"

	"github.com/bindery-dev/bindery/internal/secrets"
)

const pageSize = 25000

// mark is what a secret's annotations say of it.
type mark struct {
	owner  secrets.Owner
	pruned bool
}

func markOf(secret *pb.Secret) mark {
	annotations := secret.GetAnnotations()
	return mark{secrets.Owner(annotations[ownerKey]), annotations[prunedKey] != ""}
}

// withMarks connects and lists the secrets at first use, then calls use under
// the lock. A failure is kept, so that a thousand entries do not each retry it.
func (s *Store) withMarks(ctx context.Context, use func(map[string]mark)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.marks == nil && s.failure == nil {
		err := s.load(ctx)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		s.failure = err
	}
	if s.failure == nil {
		use(s.marks)
	}
	return s.failure
}

func (s *Store) load(ctx context.Context) (err error) {
	if s.client == nil {
		if s.client, err = s.endpoint.connect(ctx); err != nil {
			return err
		}
	}
	listed, err := list[*pb.Secret](ctx, s, "secrets.list", func(ctx context.Context) iterator.Pageable {
		return s.client.ListSecrets(ctx, &pb.ListSecretsRequest{Parent: s.parent})
	})
	if err != nil {
		return err
	}
	s.marks = make(map[string]mark, len(listed))
	for _, secret := range listed {
		s.marks[path.Base(secret.GetName())] = markOf(secret)
	}
	return nil
}

// list takes every page, each paced and retried by itself.
func list[T any](ctx context.Context, s *Store, permission string, start func(context.Context) iterator.Pageable) ([]T, error) {
	var all []T
	for token := ""; ; {
		next, err := call(ctx, s, s.reads, permission, func(ctx context.Context) (string, error) {
			var page []T
			next, err := iterator.NewPager(start(ctx), pageSize, token).NextPage(&page)
			if err == nil {
				all = append(all, page...)
			}
			return next, err
		})
		if err != nil || next == "" {
			return all, err
		}
		token = next
	}
}

func (s *Store) lookup(ctx context.Context, name string) (m mark, exists bool, err error) {
	err = s.withMarks(ctx, func(marks map[string]mark) { m, exists = marks[name] })
	return m, exists, err
}

// remember keeps the listing true to this run's own writes.
func (s *Store) remember(name string, m mark) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.marks[name] = m
}

// Read implements secrets.Store. The mark is as of the run's listing, and the
// Detail is the newest version's data, if that is enabled.
func (s *Store) Read(ctx context.Context, name string) (secrets.State, error) {
	m, exists, err := s.lookup(ctx, name)
	if err != nil || !exists {
		return secrets.State{}, err
	}
	dormant := secrets.State{Status: secrets.Dormant, Owner: m.owner}
	data, err := s.access(ctx, name)
	switch {
	case err == nil && m.pruned:
		// Enabled by hand. Unless Write clears the mark, it is never pruned again.
		dormant.Detail = data
		return dormant, nil
	case err == nil:
		return secrets.State{Status: secrets.Live, Owner: m.owner, Data: data, Detail: data}, nil
	case hasCode(err, codes.NotFound):
		// It has no version, or has been deleted since the listing.
		if _, err = s.get(ctx, name); err == nil {
			return dormant, nil
		} else if hasCode(err, codes.NotFound) {
			return secrets.State{}, nil
		}
	case hasCode(err, codes.FailedPrecondition):
		// An enabled version whose encryption key is unusable gives this code too.
		version, failed := call(ctx, s, s.reads, "versions.get", func(ctx context.Context) (*pb.SecretVersion, error) {
			return s.client.GetSecretVersion(ctx, &pb.GetSecretVersionRequest{Name: s.latest(name)})
		})
		if failed != nil {
			return secrets.State{}, failed
		} else if version.GetState() != pb.SecretVersion_ENABLED {
			return dormant, nil
		}
	}
	return secrets.State{}, err
}

func (s *Store) access(ctx context.Context, name string) ([]byte, error) {
	return call(ctx, s, s.accesses, "versions.access", func(ctx context.Context) ([]byte, error) {
		response, err := s.client.AccessSecretVersion(ctx, &pb.AccessSecretVersionRequest{Name: s.latest(name)})
		if err != nil {
			return nil, err
		}
		payload := response.GetPayload()
		if payload == nil || payload.DataCrc32C != nil && payload.GetDataCrc32C() != checksum(payload.GetData()) {
			return nil, errChecksum
		}
		return payload.GetData(), nil
	})
}

func (s *Store) get(ctx context.Context, name string) (*pb.Secret, error) {
	return call(ctx, s, s.reads, "secrets.get", func(ctx context.Context) (*pb.Secret, error) {
		return s.client.GetSecret(ctx, &pb.GetSecretRequest{Name: s.resource(name)})
	})
}

func checksum(data []byte) int64 {
	return int64(crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)))
}

// Owned implements secrets.Store, from the run's listing.
func (s *Store) Owned(ctx context.Context, owner secrets.Owner) ([]string, error) {
	var names []string
	err := s.withMarks(ctx, func(marks map[string]mark) {
		for name, m := range marks {
			if m == (mark{owner: owner}) {
				names = append(names, name)
			}
		}
	})
	return names, err
}
