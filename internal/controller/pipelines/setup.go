// Package pipelines runs Pipelines.
package pipelines

import (
	"context"

	artifactconfig "github.com/fluxcd/pkg/artifact/config"
	"github.com/spf13/pflag"

	"github.com/bindery-dev/bindery/internal/controller/loop"
)

// Options are this controller's own flags.
type Options struct{ storage artifactconfig.Options }

// BindFlags adds the flags to a command.
func (o *Options) BindFlags(flags *pflag.FlagSet) { o.storage.BindFlags(flags) }

// Setup adds the controller to the manager.
func (o *Options) Setup(context.Context, loop.Env) error { return nil }
