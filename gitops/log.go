package gitops

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/object"

	"github.com/bindery-dev/bindery/internal/gitwire"
)

// LogEntry is a commit of a branch's history.
type LogEntry struct {
	Commit string
	// Trailers are those of the last paragraph only, so that the message of a
	// Commit with Trailers cannot forge one.
	Trailers []Trailer
}

// Log yields at most limit commits from base back along first parents, newest
// first. It fetches them in growing steps as they are needed, without trees or
// blobs where the server allows, and ends after an error.
func (r Remote) Log(ctx context.Context, base *Snapshot, limit int) iter.Seq2[LogEntry, error] {
	return func(yield func(LogEntry, error) bool) {
		for commit, err := range r.after(base).commits(ctx, base, limit) {
			if err != nil {
				yield(LogEntry{}, r.named(err))
				return
			}
			if !yield(LogEntry{Commit: commit.Hash.String(), Trailers: trailersOf(commit.Message)}, nil) {
				return
			}
		}
	}
}

// commits is like firstParents, for a caller that needs no files.
func (r Remote) commits(ctx context.Context, base *Snapshot, limit int) iter.Seq2[*object.Commit, error] {
	const growth = 32
	return func(yield func(*object.Commit, error) bool) {
		have, next := base.fetched, base.commit
		for n := 0; n < limit && !next.IsZero(); n++ {
			var err error
			if !have.has(next) {
				depth := min(n*growth, limit)
				have, err = r.commitsBelow(ctx, base, depth)
				// The server takes no such filter, or no commit that is no longer a tip.
				if _, refused := errors.AsType[gitwire.Refusal](err); refused {
					have, err = r.fetchCommit(ctx, next, depth-n, base.name)
				}
			}
			if err != nil {
				yield(nil, err)
				return
			}
			commit, err := object.GetCommit(have.objects, next)
			if err != nil {
				yield(nil, fmt.Errorf("read commit %s: %w", next, err))
				return
			}
			if !yield(commit, nil) || commit.NumParents() == 0 || slices.Contains(have.roots, next) {
				return
			}
			next = commit.ParentHashes[0]
		}
	}
}

// trailersOf reads a message's last paragraph, unless that is its subject.
func trailersOf(message string) (trailers []Trailer) {
	message = strings.TrimSpace(strings.ReplaceAll(message, "\r\n", "\n"))
	start := strings.LastIndex(message, "\n\n")
	if start < 0 {
		return nil
	}
	for line := range strings.Lines(message[start:]) {
		if key, value, ok := strings.Cut(line, ":"); ok && trailerKey.MatchString(key) {
			trailers = append(trailers, Trailer{Key: key, Value: strings.TrimSpace(value)})
		}
	}
	return trailers
}
