// Package commits carries out GitCommitRequests.
package commits

import (
	"context"

	"github.com/spf13/pflag"

	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// Options are this controller's own flags.
type Options struct{}

// BindFlags adds the flags to a command.
func (o *Options) BindFlags(*pflag.FlagSet) {}

// Setup adds the controller to the manager.
func (o *Options) Setup(context.Context, loop.Env) error { return nil }
