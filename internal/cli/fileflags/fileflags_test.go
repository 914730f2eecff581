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
			_, err = flags.Posterior(cmd, args[0], losses)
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
		{"1.0000001\n", "--clip", "warning: standard input: --clip moved 1 of the losses onto an end of [0, " +
			"1]\nmeans [1] warnings 1"},
		{"0\n0.5\n", "--header", "means [0.5]"},
		{"0\n0.5\n", "--no-header", "means [0.25]"},
		{"1,0.5\n", "--index", "means [0.5]"},
		{",a\n1,0.5\n", "--no-index", "means [1 0.5]"},
		{"0,5\n", "--decimal-comma", "means [0.5]"},
		{`{"m":{"acc":true},"t":7}`, "--loss m.acc", "means [1] warnings 0"},
		{`{"acc":1}`, "", "name the field of the losses with --loss; these could serve: acc"},
		{"q,a\nx,1\nx,1\ny,0\ny,0\n", "", `average them with --group "q" (--independent confirms`},
		{"q,a\nx,1\nx,1\ny,0\ny,0\n", "--independent", "means [0.5] warnings 0"},
		{"q,k,a\nx,u,1\nx,v,0\n", "--loss a --label k", "means [0.5] warnings 0"},
		{"q,a\nx,1\nx,1\nx,1\ny,0\n", "--group q", "means [0.5] warnings 1"},
		{"q,a\nx,1\nmean,0\nstd,0\n", "--skip-rows mean --skip-rows std", "means [1] warnings 0"},
		{"a,b,c\n0,0.5,1\n", "../../../pkg/lossfile/testdata/weights/named-row.csv",
			"so the weights are taken in the file's order\nmeans [0 0.5 1] warnings 1"},
		{"0\n0.5\n0.25\n", "", "say which with --no-header or --header"},
		{"1\n", "--loss=", "--loss needs a name"},
		{"1\n", "--group=", "--group needs a name"},
		{"1\n", "--skip-rows=", "--skip-rows needs"},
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

func TestChoicesHoldOnlyWhatWasGiven(t *testing.T) {
	for args, want := range map[string]string{
		"--clip": "map[]", "--loss acc --group id --skip-rows mean,std": "map[group:id loss:acc skip_rows:mean,std]",
	} {
		cmd := new(cobra.Command)
		flags := fileflags.Add(cmd)
		if err := cmd.ParseFlags(strings.Fields(args)); err != nil || fmt.Sprint(flags.Choices()) != want {
			t.Errorf("%s: got %v, %v", args, flags.Choices(), err)
		}
	}
}
