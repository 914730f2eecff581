package fileflags_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
)

// run reads standard input, and then the weights that an argument names.
func run(t *testing.T, input, args string) string {
	cmd := &cobra.Command{Use: "read"}
	flags := fileflags.Add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		losses, err := flags.Read(cmd, "-")
		if err == nil && len(args) > 0 {
			_, err = flags.Weights(cmd, args[0], losses)
		}
		if err == nil {
			fmt.Fprintln(cmd.OutOrStdout(), "means", losses.Means(), "warnings", len(flags.Warnings))
		}
		return err
	}
	var output strings.Builder
	shell.Run(t.Context(), cmd, strings.Fields(args), strings.NewReader(input), &output, &output)
	return output.String()
}

func TestFlags(t *testing.T) {
	for _, c := range []struct{ input, args, want string }{
		{"a,b,c\n1,0.5,0\n", "--columns c,2", "means [0 0.5] warnings 0"},
		{"1,0.5\n", "--transpose", "means [0.75]"},
		{"-1\n2\n", "--range -2,2", "means [0.625]"},
		{"1.0000001\n", "--clip", "warning: standard input: --clip moved 1 of the losses onto an end of [0, 1]\nmeans [1] warnings 1"},
		{"0\n0.5\n", "--header", "means [0.5]"},
		{"0\n0.5\n", "--no-header", "means [0.25]"},
		{"1,0.5\n", "--index", "means [0.5]"},
		{",a\n1,0.5\n", "--no-index", "means [1 0.5]"},
		{"0,5\n", "--decimal-comma", "means [0.5]"},
		{"1\n", "--header --no-header", "not both"},
		{"1\n", "--range 0,0", "--range needs two finite numbers"},
		{"1\n", "--range 5", "--range needs two finite numbers"},
		{"1\n", "--range 0,inf", "--range needs two finite numbers"},
		{"1\n", "--columns=", "--columns needs"},
		{"1\n", "-", "standard input can stand for only one file"},
	} {
		if got := run(t, c.input, c.args); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.args, got, c.want)
		}
	}
}
