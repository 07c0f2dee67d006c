package pipeline

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/bindery-dev/bindery/gitops"
)

const (
	revisionTrailer = "Bindery-Source-Revision"
	startedTrailer  = "Bindery-Run-Started"
)

// checkCurrent starts a run over if its source has moved on, so that a slow run
// does not write over the work of a newer one.
func (b *built) checkCurrent(ctx context.Context) (err error) {
	if b.outdated, err = b.source.changed(ctx); err == nil && b.outdated {
		return gitops.ErrMoved
	}
	return err
}

// checkStillCurrent asks again after a push. A newer run that found nothing to
// change, as after a revert, has left no commit to reject it.
func (r *runner) checkStillCurrent(ctx context.Context, tree *built, commits []*change) error {
	pushed := slices.ContainsFunc(commits, func(c *change) bool { return len(c.files) > 0 })
	// A source on an output's branch has moved because of that very push.
	shared := slices.ContainsFunc(commits, func(c *change) bool {
		return c.branch.tip.Commit() != "" && strings.HasSuffix(tree.source.revision, c.branch.tip.Commit())
	})
	if r.DryRun || !pushed || shared {
		return nil
	}
	return tree.checkCurrent(ctx)
}

func (r *runner) runTrailers(tree *built) []gitops.Trailer {
	trailers := []gitops.Trailer{{Key: "Bindery-Source", Value: tree.source.name}, {Key: revisionTrailer, Value: r.report.Revision}}
	if tree.source.folder != "" {
		trailers = append(trailers, gitops.Trailer{Key: startedTrailer, Value: r.started.UTC().Format(time.RFC3339Nano) + r.Shard.suffix()})
	}
	return trailers
}

// overtaken reports whether a run that started after this one has committed
// another revision. A folder, such as a CI job's checkout, cannot say whether
// it is out of date, so there the later run wins.
func (r *runner) overtaken(ctx context.Context, tree *built, commits []*change) (bool, error) {
	const lookBack = 100
	for _, c := range commits {
		if tree.source.folder == "" || r.DryRun || len(c.files) == 0 {
			continue
		}
		for entry, err := range c.branch.remote.Log(ctx, c.branch.tip, lookBack) {
			if err != nil {
				return false, err
			}
			started, ours := r.startOf(entry)
			if !ours {
				continue
			}
			// A time yet to come is another machine's wrong clock.
			if started.After(r.started) && started.Before(time.Now()) && !slices.Contains(entry.Trailers, gitops.Trailer{Key: revisionTrailer, Value: r.report.Revision}) {
				r.problems.Warnf(r.ref, "spec.source", "a run that started later has committed %.7s from another revision, so this one writes nothing more", entry.Commit)
				return true, nil
			}
			break
		}
	}
	return false, nil
}

// startOf returns when a commit's run started, if that was of this Pipeline and shard.
func (r *runner) startOf(entry gitops.LogEntry) (time.Time, bool) {
	for _, trailer := range entry.Trailers {
		if text, ok := strings.CutSuffix(trailer.Value, r.Shard.suffix()); ok && trailer.Key == startedTrailer && slices.Contains(entry.Trailers, r.trailer()) {
			started, err := time.Parse(time.RFC3339Nano, text)
			return started, err == nil
		}
	}
	return time.Time{}, false
}

func (s Shard) suffix() string {
	if s.Count < 2 {
		return ""
	}
	return fmt.Sprintf(" shard %d/%d", s.Index, s.Count)
}
