package setup

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/pkg/methods"
)

// Completion returns the completion command. It teaches the commands that root has so far to complete method names.
func Completion(root *cobra.Command) *cobra.Command {
	completeMethods(root)
	return &cobra.Command{
		Use:   "completion bash|zsh|fish|powershell",
		Short: "Print the script that completes commands and flags in a shell",
		Example: "  source <(coinbet completion bash)\n" +
			"  source <(coinbet completion zsh)\n" +
			"  coinbet completion fish | source\n" +
			"  coinbet completion powershell | Out-String | Invoke-Expression",
		ValidArgs: []string{"bash", "zsh", "fish", "powershell"},
		RunE: func(cmd *cobra.Command, args []string) error {
			switch out := cmd.OutOrStdout(); strings.Join(args, " ") {
			case "bash":
				return root.GenBashCompletionV2(out, false) // with descriptions, the script matches nothing after a comma
			case "zsh":
				return root.GenZshCompletion(out)
			case "fish":
				return root.GenFishCompletion(out, true)
			case "powershell":
				return root.GenPowerShellCompletionWithDesc(out)
			}
			return fmt.Errorf("name one shell: %s", strings.Join(cmd.ValidArgs, ", "))
		},
	}
}

func completeMethods(cmd *cobra.Command) {
	// This fails for a command with no such flag, or with a completion of its own.
	_ = cmd.RegisterFlagCompletionFunc("method",
		func(_ *cobra.Command, _ []string, typed string) (choices []string, _ cobra.ShellCompDirective) {
			listed := typed[:strings.LastIndex(typed, ",")+1]
			for _, method := range methods.All() {
				choices = append(choices, cobra.CompletionWithDesc(listed+method.Name, string(method.Guarantee)))
			}
			return choices, cobra.ShellCompDirectiveNoFileComp
		})
	for _, child := range cmd.Commands() {
		completeMethods(child)
	}
}
