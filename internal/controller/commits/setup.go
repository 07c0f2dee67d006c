// Package commits carries out GitCommitRequests.
package commits

import (
	"context"
	"time"

	"github.com/spf13/pflag"

	"github.com/bindery-dev/bindery/config/api"
	"github.com/bindery-dev/bindery/config/api/openchoreo"
	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// Options are this controller's own flags.
type Options struct {
	ttl, pullRequestInterval time.Duration
}

// BindFlags adds the flags to a command.
func (o *Options) BindFlags(flags *pflag.FlagSet) {
	flags.DurationVar(&o.ttl, "commit-request-ttl", 0, "how long to keep a finished GitCommitRequest that has no ttlSecondsAfterFinished, or 0 for ever")
	flags.DurationVar(&o.pullRequestInterval, "pull-request-interval", time.Minute, "how often to look at a GitCommitRequest's open pull request")
}

// Setup adds the controller to the manager.
func (o *Options) Setup(_ context.Context, env loop.Env) error {
	switch {
	case o.ttl < 0:
		return api.Invalidf("--commit-request-ttl: must not be negative")
	case o.pullRequestInterval <= 0:
		return api.Invalidf("--pull-request-interval: must be more than 0")
	}
	return env.Controller("gitcommitrequest").
		For(&openchoreo.GitCommitRequest{}, loop.Edited()).
		Complete(loop.New[openchoreo.GitCommitRequest](env, worker{env, *o}))
}
