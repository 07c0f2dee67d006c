package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/gitops"
)

// commit pushes or proposes each branch's change. One that fails does not stop
// the others, and the report says which landed.
func (r *runner) commit(ctx context.Context, plan []*change, reviews reviews) error {
	if !r.DryRun {
		plan = slices.DeleteFunc(slices.Clone(plan), func(c *change) bool { return !c.branch.inGit() })
	}
	if r.DryRun || len(plan) == 0 {
		for _, c := range plan {
			if output := r.describe(c); reviews[c.branch.id()] != nil && len(c.files) > 0 {
				output.PullRequest = &PullRequest{Action: "planned"}
			}
		}
		return nil
	}
	return r.stage("commit", func(s *Stage) error {
		var failures []error
		for _, c := range plan {
			output := r.describe(c)
			var err error
			if review := reviews[c.branch.id()]; review != nil {
				err = review.propose(ctx, r, c, output)
			} else if len(c.files) > 0 {
				output.Commit, err = c.branch.remote.Push(ctx, c.branch.tip, c.branch.commit(message(c.subject, output.Files), c.trailers, c.files))
				output.Tip = cmp.Or(output.Commit, output.Tip)
			}
			if errors.Is(err, gitops.ErrMoved) {
				s.say("the branch moved; planning again")
				return err
			}
			failures = append(failures, err)
		}
		commits, files, requests := 0, 0, 0
		for _, output := range r.report.Outputs {
			if output.Commit != "" {
				commits, files = commits+1, files+len(output.Files)
			} else if output.PullRequest != nil && len(output.Files) > 0 {
				requests, files = requests+1, files+len(output.Files)
			}
		}
		if s.count(commits, "commits"); requests > 0 {
			s.count(requests, "proposals")
		}
		s.count(files, "files")
		return errors.Join(failures...)
	})
}

// describe puts a change in the report. What landed in an earlier attempt stays.
func (r *runner) describe(c *change) *Output {
	i := slices.IndexFunc(r.report.Outputs, func(o Output) bool { return o.URL == c.branch.url && o.Branch == c.branch.name })
	if i < 0 {
		i, r.report.Outputs = len(r.report.Outputs), append(r.report.Outputs, Output{URL: c.branch.url, Branch: c.branch.name})
	}
	output := &r.report.Outputs[i]
	output.Tip = c.branch.tip.Commit()
	if output.Commit != "" && len(c.files) == 0 {
		return output
	}
	output.Commit, output.Files = "", nil
	for _, file := range c.files {
		before, _ := fs.ReadFile(c.branch.tip, file.Path) // nil for a new file
		output.Files = append(output.Files, r.fileChange(file.Path, before, file.Content))
	}
	return output
}

func (r *runner) fileChange(path string, before, after []byte) FileChange {
	c, from, to := FileChange{Path: path, Action: "changed"}, "a/"+path, "b/"+path
	if before == nil {
		c.Action, from = "added", "/dev/null"
	} else if after == nil {
		c.Action, to = "removed", "/dev/null"
	}
	if r.DryRun {
		c.Diff = udiff.Unified(from, to, string(before), string(after))
	}
	return c
}

func (b *branch) commit(message string, trailers []gitops.Trailer, files []gitops.Change) gitops.Commit {
	return gitops.Commit{Message: message, Trailers: trailers, Changes: files, Author: gitops.Author(*cmp.Or(b.author, &bindery.Author{}))}
}

func (r *runner) trailer() gitops.Trailer {
	return gitops.Trailer{Key: "Bindery-Pipeline", Value: string(r.owner)}
}
