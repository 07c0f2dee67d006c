package cli

import (
	"io"

	"github.com/spf13/cobra"
)

// Commands returns the tree of commands, so that a command line can be checked
// without running it.
func Commands() *cobra.Command {
	root := newRoot(newConsole(io.Discard, io.Discard))
	requireShell(root)
	return root
}
