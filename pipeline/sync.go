package pipeline

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/bindery-dev/bindery/internal/secrets"
)

func (r *runner) syncOf(job *syncJob) secrets.Sync {
	return secrets.Sync{
		Store: job.store, Owner: secrets.Owner(string(r.owner) + "/" + job.Spec.Name), Adopt: job.Spec.Adopt,
		// The sops store's writes are only a plan until they are committed.
		DryRun: r.DryRun && job.git == nil,
	}
}

// runJobs writes, and then prunes unless something failed.
func (r *runner) runJobs(ctx context.Context, jobs []*syncJob) {
	failed := false
	for _, job := range jobs {
		job.outcomes = r.syncOf(job).Put(ctx, job.entries)
		failed = failed || slices.ContainsFunc(job.outcomes, func(o secrets.Outcome) bool { return o.Err != nil })
	}
	for _, job := range jobs {
		if !job.Spec.Prune || failed {
			continue
		}
		pruned, err := r.syncOf(job).Prune(ctx, job.keep)
		if job.outcomes = append(job.outcomes, pruned...); err != nil {
			job.outcomes = append(job.outcomes, secrets.Outcome{Err: err})
		}
	}
}

// sealSecrets adds the sops stores' files to the plan.
func (r *runner) sealSecrets(ctx context.Context, jobs []*syncJob, w wanted) {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *syncJob) bool { return job.git == nil })
	r.runJobs(ctx, jobs)
	for _, job := range jobs {
		job.git.addTo(w)
	}
}

// sync brings the stores up to date. A failure stops the commit, since a
// Binding may need that secret, but not the other secrets.
func (r *runner) sync(ctx context.Context, jobs []*syncJob) error {
	jobs = slices.DeleteFunc(slices.Clone(jobs), func(job *syncJob) bool { return job.store == nil })
	if len(jobs) == 0 {
		return nil
	}
	return r.stage("sync", func(stage *Stage) error {
		r.runJobs(ctx, slices.DeleteFunc(slices.Clone(jobs), func(job *syncJob) bool { return job.git != nil }))
		var failures []error
		total := 0
		for _, job := range jobs {
			total += len(job.entries)
			failures = append(failures, r.reportOutcomes(job)...)
		}
		stage.count(total, "secrets")
		counts := map[string]int{}
		for _, change := range r.report.Secrets {
			counts[change.Action]++
		}
		for _, action := range []secrets.Action{secrets.Created, secrets.Updated, secrets.Restored, secrets.Adopted, secrets.Pruned, failedAction} {
			if n := counts[string(action)]; n > 0 {
				stage.Counts[string(action)] = n
				stage.say(fmt.Sprintf("%d %s", n, action))
			}
		}
		const most = 10
		if len(failures) > most {
			failures = append(failures[:most], fmt.Errorf("and %d more, which -o json lists", len(failures)-most))
		}
		if len(failures) == 0 {
			return r.verdict()
		}
		return errors.Join(failures...)
	})
}

const failedAction = "failed"

// reportOutcomes returns the failures that a retry may mend. What an earlier
// attempt wrote stays in the report.
func (r *runner) reportOutcomes(job *syncJob) (failures []error) {
	_, kind := accessOf(job.Spec.Store)
	if job.git != nil {
		r.report.Secrets = slices.DeleteFunc(r.report.Secrets, func(c SecretChange) bool { return c.Entry == job.Spec.Name })
	}
	for _, o := range job.outcomes {
		change := SecretChange{Entry: job.Spec.Name, Store: kind, Name: r.guard.Redact(o.Name), Action: string(o.Action)}
		switch {
		case errors.Is(o.Err, secrets.ErrForeign):
			r.errorf(job.field, "%s secret %q %v", kind, change.Name, o.Err)
		case o.Err != nil:
			failures = append(failures, fmt.Errorf("%s secret %q: %w", kind, o.Name, o.Err))
		case o.Action == secrets.Unchanged:
			continue
		}
		if o.Err != nil {
			change.Action, change.Error = failedAction, r.guard.Redact(o.Err.Error())
		}
		r.report.Secrets = append(r.report.Secrets, change)
	}
	return failures
}
