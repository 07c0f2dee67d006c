package secrets

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
)

// ErrForeign is the failure of an entry that is someone else's.
var ErrForeign = errors.New("exists, and is not this Pipeline's; set adopt: true to take it over, or choose another prefix")

// Entry is one name of a store, with what it should hold.
type Entry struct {
	Name    string
	Payload Payload
}

// Action is what was done to an entry, or would be.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Created   Action = "created"
	Updated   Action = "updated"
	Restored  Action = "restored"
	Adopted   Action = "adopted"
	Pruned    Action = "pruned"
)

// Outcome is what became of one entry. With Err, Action is what was tried, if anything.
type Outcome struct {
	Name   string
	Action Action
	Err    error
}

// Sync holds the rules for one owner's entries in one store.
type Sync struct {
	Store Store
	Owner Owner
	// Adopt takes over entries that are not the Pipeline's.
	Adopt bool
	// Rival, if set, reports whether another entry of the Pipeline writes a name
	// too. One that has that entry's mark is then refused, not moved.
	Rival func(name string, owner Owner) bool
	// DryRun reads and compares, and writes nothing.
	DryRun bool
}

// Put writes the entries that differ from the store. One that fails does not
// stop the others. The outcomes are in the order of entries.
func (s Sync) Put(ctx context.Context, entries []Entry) []Outcome {
	return each(s.Store, entries, func(entry Entry) Outcome {
		action, err := s.put(ctx, entry)
		return Outcome{entry.Name, action, err}
	})
}

func (s Sync) put(ctx context.Context, entry Entry) (Action, error) {
	if err := ctx.Err(); err != nil {
		return "", err
	}
	was, err := s.Store.Read(ctx, entry.Name)
	if err != nil {
		return "", err
	}
	var action Action
	switch foreign := !was.Owner.SamePipeline(s.Owner); {
	case was.Status == Absent:
		action = Created
	case foreign && !s.Adopt:
		return "", ErrForeign
	case !foreign && was.Owner != s.Owner && s.Rival != nil && s.Rival(entry.Name, was.Owner):
		return "", fmt.Errorf("%s writes it too; tell them apart with prefix, suffix or nameTemplate", was.Owner)
	case foreign:
		action = Adopted
	case was.Status == Dormant:
		action = Restored
	case was.Owner != s.Owner || !bytes.Equal(was.Data, entry.Payload.Data):
		action = Updated
	default:
		return Unchanged, nil
	}
	if s.DryRun {
		return action, nil
	}
	return action, s.Store.Write(ctx, entry.Name, entry.Payload, s.Owner, was)
}

// Prune takes the owner's entries out of use, except those to keep. The
// outcomes are sorted by name.
func (s Sync) Prune(ctx context.Context, keep func(name string) bool) ([]Outcome, error) {
	owned, err := s.Store.Owned(ctx, s.Owner)
	if err != nil {
		return nil, fmt.Errorf("list what to prune: %w", err)
	}
	slices.Sort(owned)
	return each(s.Store, slices.DeleteFunc(owned, keep), func(name string) Outcome {
		outcome := Outcome{Name: name, Action: Pruned}
		if !s.DryRun {
			outcome.Err = s.Store.Prune(ctx, name)
		}
		return outcome
	}), nil
}

func each[T any](store Store, items []T, work func(T) Outcome) []Outcome {
	outcomes := make([]Outcome, len(items))
	var group errgroup.Group
	group.SetLimit(cmp.Or(store.Limits().Concurrency, 1))
	for i, item := range items {
		group.Go(func() error {
			outcomes[i] = work(item)
			return nil
		})
	}
	_ = group.Wait() // failures are in the outcomes
	return outcomes
}
