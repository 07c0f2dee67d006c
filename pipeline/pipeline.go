// Package pipeline runs a Pipeline document:
//
//	fetch → decrypt → build → load → render │ sync → commit
//	     read and plan, no side effects     │ effects
//
// Start with ReadFile and Run. There is no state but the outputs: the plan is
// a function of the source and the outputs' tips, so a killed run is mended by
// the next.
//
// Each entry point returns a Report, with or without an error. An error that
// is an api.Problems means invalid input; after any other a retry may help.
// Neither a Report nor an error holds a decrypted value. Runs may be concurrent.
package pipeline

import (
	"context"

	"k8s.io/client-go/rest"

	"github.com/bindery-dev/bindery/config/api/bindery"
	"github.com/bindery-dev/bindery/gitops"
)

// Options says how to run a Pipeline.
type Options struct {
	// File is where the Pipeline was read from. Its local paths are relative
	// to that, or without one to the working directory.
	File string
	// SourceDir, if set, takes the place of the Pipeline's source. It is
	// relative to the working directory.
	SourceDir string
	// DryRun plans and reports, and writes nothing.
	DryRun bool
	// NoDecrypt reads encrypted values as REDACTED, and needs no key. Run
	// accepts it only with DryRun.
	NoDecrypt bool
	// Strict turns warnings into errors.
	Strict bool
	// Variables stand in for what postBuild.substituteFrom does not find, and
	// win over what it does.
	Variables map[string]string
	// Cluster is called once if something must be read from a cluster. It may
	// be nil, or return nil, for none.
	Cluster func() (*rest.Config, error)
	// Progress, if set, is called when a stage starts and when it ends.
	Progress func(Stage)
}

// Run takes the source through every stage, and commits the result. It checks
// everything before its first write.
func Run(ctx context.Context, p *bindery.Pipeline, opts Options) (*Report, error) {
	r := newRunner(p, opts)
	defer r.close()
	if opts.NoDecrypt && !opts.DryRun {
		return r.finish(r.invalid("", "a run that does not decrypt would commit placeholders; add --dry-run"))
	}
	if len(p.Spec.Secrets) == 0 {
		r.needOutputs()
	}
	if err := r.checkDocument(); err != nil {
		return r.finish(err)
	}
	var tree *built
	return r.finish(gitops.Retry(ctx, func(ctx context.Context) (err error) {
		if tree == nil {
			if tree, err = r.fetchAndBuild(ctx); err != nil {
				return err
			}
		}
		// A rejected push comes back here, and must not repeat its warnings.
		r.problems = r.problems[:tree.problemCount]
		stored, err := r.load(ctx, tree)
		if err != nil {
			return err
		}
		plan, err := r.render(ctx, tree, stored)
		if err != nil {
			return err
		}
		if changed, err := tree.source.changed(ctx); err != nil {
			return err
		} else if changed {
			tree, r.problems = nil, nil
			return gitops.ErrMoved
		}
		if err := r.sync(ctx, plan.jobs); err != nil {
			return err
		}
		if err := r.commit(ctx, plan.commits); err != nil {
			return err
		}
		return r.prune(ctx, plan.jobs)
	}))
}
