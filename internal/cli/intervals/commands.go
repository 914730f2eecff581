// Package intervals holds the commands that compute and store intervals, and the list of methods.
package intervals

import "github.com/spf13/cobra"

// Commands returns this package's commands.
func Commands() []*cobra.Command {
	return []*cobra.Command{
		boundCommand(), optimizeCommand(), sequenceCommand(), compareCommand(), rankCommand(), thresholdCommand(),
		bestCommand(), planCommand(), combineCommand(), methodsCommand(),
	}
}
