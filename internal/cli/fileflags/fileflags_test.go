package fileflags_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// run reads standard input, and then the weights that an argument names. It returns the result, or the refusal's code.
func run(t *testing.T, input, args string) string {
	cmd, result := &cobra.Command{Use: "read"}, "not run"
	flags := fileflags.Add(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		losses, err := flags.Read(cmd, "-")
		if err == nil && len(args) > 0 {
			_, err = flags.Weights(cmd, args[0], lossfile.Posterior, losses.Input())
		}
		if err != nil {
			result = notice.Of(err).Code
			return nil
		}
		result = strings.TrimSpace(fmt.Sprint(losses.Means(), " ", losses.Description().Reading))
		for _, n := range flags.Warnings {
			result += " !" + n.Code
		}
		return nil
	}
	shell.Run(t.Context(), cmd, strings.Fields(args), strings.NewReader(input), io.Discard, io.Discard)
	return result
}

func TestFlags(t *testing.T) {
	const twice, weights = "q,a\nx,1\nx,1\ny,0\ny,0\n", "../../../pkg/lossfile/testdata/weights/named-row.csv"
	const long = "id,m,a\nx,u,1\nx,v,0\ny,u,1\ny,v,0.5\n"
	for _, c := range []struct{ input, args, want string }{
		{"a,b,c\n1,0.5,0\n", "--columns c,2", "[0 0.5]"},
		{"1,0.5\n", "--transpose", "[0.75] transpose=true"},
		{"-1\n2\n", "--range -2,2", "[0.625]"},
		{"1.0000001\n", "--clip", "[1] clip=true !clipped"},
		{"0\n0.5\n", "--header", "[0.5] header=true"},
		{"0\n0.5\n", "--no-header", "[0.25] no_header=true"},
		{"1,0.5\n", "--index", "[0.5] index=true"},
		{",a\n1,0.5\n", "--no-index", "[1 0.5] no_index=true"},
		{"0,5\n", "--decimal-comma", "[0.5] decimal_comma=true"},
		{"a\n1\n\n0\n0\n1\n", "--skip-blank", "[0.5] skip_blank=true"},
		{`{"m":{"acc":true},"t":7}`, "--loss m.acc", "[1] loss=m.acc"},
		{`{"acc":1}`, "", "loss-needed"},
		{twice, "", "repeated-rows"},
		{twice, "--independent", "[0.5] independent=true"},
		{long, "--loss a --where m=v", "[0.25] loss=a where=m=v !rows-left-out"},
		{long, "--loss a --model m", "[1 0.25] loss=a model=m"},
		{long, "--loss a --group id --across m", "[0.625] across=m group=id loss=a"},
		{long, "--loss a --label id,m", "[0.625] label=id,m loss=a"},
		{"q,a\nx,1\nx,1\nx,1\ny,0\n", "--group q", "[0.5] group=q !uneven-groups"},
		{"q,a\nx,1\nmean,0\nstd,0\n", "--skip-rows mean --skip-rows std", "[1] skip_rows=mean,std"},
		{"a,b,c\n0,0.5,1\n", weights, "unmatched-weights"},
		{"a,b,c\n0,0.5,1\n", "--by-position " + weights, "[0 0.5 1] by_position=true"},
		{"0\n0.5\n0.25\n", "", "header-unclear"},
		{"1\n", "--loss=", "bad-options"},
		{"1\n", "--group=", "bad-options"},
		{"1\n", "--skip-rows=", "bad-options"},
		{"1\n", "--columns=", "bad-options"},
		{"1\n", "--where m", "bad-options"},
		{"1\n", "--header --no-header", "not run"},
		{"1\n", "--range 0,0", "bad-options"},
		{"1\n", "--range 5", "bad-options"},
		{"0\n0\n", "--range 0,inf --no-header", "[0] no_header=true"},
		{"1\n", "--range -inf,0", "bad-options"},
		{"g\nC\nI\n-1\nC\n", "--loss g --map C=1,I=0,-1=missing --missing 0",
			"[0.5] loss=g map=-1=missing,C=1,I=0 missing=0 !unscored"},
		{`{"all":[{"a":1}]}`, "--records all --loss a", "[1] loss=a records=all"},
		{"t,a\nx,1\ny,0\nx,0.5\n", "--by t", "[0.5] by=t"},
		{"1\n", "-", "bad-options"},
	} {
		if got := run(t, c.input, c.args); got != c.want {
			t.Errorf("%s: got %q, want %q", c.args, got, c.want)
		}
	}
}

func TestARefusalShowsACommandThatWorks(t *testing.T) {
	const folder = "../../../pkg/lossfile/testdata/faults/"
	for args, want := range map[string]string{
		"nested.json":              "nested.json --records per_case --loss metrics.1.Dice",
		"letters.eval":             "letters.eval --loss scores.judge.value --map C=1,I=0",
		"events.jsonl":             "events.jsonl --loss data.correct --where type=grade",
		"unscored.csv --clip":      "unscored.csv --clip --missing worst",
		"long.jsonl --loss solved": "long.jsonl --loss solved --model model",
		"long.jsonl":               "long.jsonl --loss solved --model model",
		"wide.jsonl":               "wide.jsonl --columns old,new",
		"tie_code.json":            "", // only the user knows what its codes mean
	} {
		cmd := &cobra.Command{Use: "read"}
		flags := fileflags.Add(cmd)
		flags.Compares = strings.HasPrefix(args, "long") || strings.HasPrefix(args, "wide")
		if err := cmd.ParseFlags(strings.Fields(folder + args)); err != nil {
			t.Fatal(err)
		}
		_, err := flags.Read(cmd, cmd.Flags().Args()...)
		if _, got, _ := strings.Cut(fmt.Sprint(err), "read "+folder); err == nil || got != want {
			t.Errorf("%s: got %v, want the command %q", args, err, want)
		}
	}
}

func TestColumnsComeFromOnePipe(t *testing.T) {
	cmd := new(cobra.Command)
	flags := fileflags.Add(cmd)
	cmd.SetIn(strings.NewReader("score,truth\n5,1\n10,0\n"))
	if err := cmd.ParseFlags([]string{"--range", "0,10"}); err != nil {
		t.Fatal(err)
	}
	columns, err := flags.ReadColumns(cmd, "-", "score", "truth")
	if err != nil || columns[0].Means()[0] != 0.75 || columns[1].Means()[0] != 0.5 {
		t.Errorf("got %v, %v", columns, err)
	}
}
