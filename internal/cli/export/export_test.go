package export_test

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/export"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

func command() *cobra.Command {
	cmd := export.Command()
	shell.AddDatabaseFlag(cmd)
	return cmd
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// inArchive moves to a folder whose results.db holds two methods at n = 100 and 342.
func inArchive(t *testing.T) {
	t.Chdir(t.TempDir())
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}
	results, err := coinbet.Grid(datasets.BreastCancerBrier(), request, []int{100, 342}, coinbet.CoinBetting, coinbet.Maurer)
	check(t, err)
	archive, err := store.Open("results.db")
	check(t, err)
	_, err = archive.Save("cancer", results...)
	check(t, err)
	check(t, archive.Close())
}

func run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = shell.Run(t.Context(), command(), args, nil, &out, &errs)
	return out.String(), errs.String(), status
}

func TestFormatsAndFlags(t *testing.T) {
	inArchive(t)
	// The ends at n = 342 are [0.027222521, 0.071999236] and [0.014384324, 0.095421209].
	for args, want := range map[string]string{
		"": "n,delta,coinbet lower,coinbet upper,maurer lower,maurer " +
			"upper\n100,0.05,",
		"--raw":                                                "id,experiment,method,n,m,delta,kl,empirical,lower,upper,",
		"--raw --value time":                                   ",seconds\n",
		"--raw --format json":                                  `"method":"maurer","n":342,"m":20,"delta":0.05,"kl":0,`,
		"--format latex --experiment cancer":                   `342 & $[0.0272, 0.0720]$ & $[0.0143, 0.0955]$ \\`,
		"--format LaTeX --siunitx --bold":                      `342 & \boldmath 0.0272 & \boldmath 0.0720 & 0.0143 & 0.0955 \\`,
		"--format markdown --digits 2":                         "| 342 | [0.02, 0.08] | [0.01, 0.10] ",
		"--format html --value upper":                          ">0.0955</td>",
		"--format json --value width":                          `"width": 0.044776`,
		"--format macros --macro risk":                         `{risk}{n=342/maurer/upper}{0.0955}`,
		"--format text --columns none":                         "342  coinbet  [0.0272, 0.0720]\n     maurer   [0.0143, 0.0955]",
		"--format text --rows method --n 342":                  "maurer   [0.0143, 0.0955]",
		"--value coverage --truth 0.02 --n 342":                "342,0.05,0,1\n",
		"--format svg --name maurer=Maurer":                    ">Maurer</text>",
		"--format pdf":                                         "%PDF-",
		"--format png":                                         "\x89PNG",
		"--format pgfplots --value interval":                   "(342,0.09542120",
		"--format svg --plot trace --n 342 --method coinbet":   "duality gap",
		"--format svg --plot weights --n 342 --method coinbet": ">prior<",
	} {
		// Only a figure's caption goes to standard error.
		captioned := regexp.MustCompile(`svg|pdf|png|pgfplots`).MatchString(args) && !strings.Contains(args, "weights")
		if stdout, stderr, status := run(t, strings.Fields(args)...); status != 0 || (stderr != "") != captioned ||
			strings.Count(stderr, "\n") > 1 || !strings.Contains(stdout, want) {
			t.Errorf("export %s: status %d, %s\n%.2000q\nwant %q", args, status, stderr, stdout, want)
		}
	}
}

func TestARefusalNamesItsCauseAndChangesNothing(t *testing.T) {
	inArchive(t)
	check(t, os.WriteFile("old.tex", []byte("old"), 0o644))
	before, err := os.ReadFile("results.db")
	check(t, err)
	for args, want := range map[string]string{
		"--experiment canser --out old.tex":       "cancer",
		"--experiment canser --raw":               "cancer",
		"--method catoni --format svg":            "maurer",
		"--db missing.db":                         "missing.db",
		"--out results.db --format csv":           "is never replaced",
		"--out nowhere/table.csv":                 "cannot write nowhere/table.csv",
		"--out table.xlsx":                        "or give --format",
		"--format excel":                          "the formats are csv, latex",
		"other.db":                                "name the archive with --db",
		"--rows size --out old.tex":               "the keys are",
		"--value coverage":                        "--truth",
		"--digits 0":                              "give 1 to 17",
		"--name coinbet":                          "gives no new name",
		"--format svg --raw":                      "--raw is for tables",
		"--x m":                                   "--x is for figures",
		"--raw --pool delta":                      "beside --raw",
		"--format svg --plot trace":               "4 are selected",
		"--format svg --plot pie":                 "use trace or weights",
		"--format png --width 1000 --out old.tex": "4 to 100 cm",
	} {
		if stdout, stderr, status := run(t, strings.Fields(args)...); status == 0 || stdout != "" ||
			!strings.Contains(stderr, want) {
			t.Errorf("export %s: status %d, %q, %q; want an error with %q", args, status, stdout, stderr, want)
		}
	}
	files, _ := filepath.Glob("*")
	after, _ := os.ReadFile("results.db")
	if old, _ := os.ReadFile("old.tex"); len(files) != 2 || string(old) != "old" || !bytes.Equal(before, after) {
		t.Errorf("the folder changed: it holds %v", files)
	}
}

func TestAnInterruptLeavesNoFile(t *testing.T) {
	inArchive(t)
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	status := shell.Run(ctx, command(), []string{"--raw", "--out", "runs.csv"}, nil, io.Discard, io.Discard)
	if files, _ := filepath.Glob("*"); status == 0 || len(files) != 1 {
		t.Errorf("status %d, and the folder holds %v", status, files)
	}
}

func TestTheRecordedCommandGivesTheFileAgain(t *testing.T) {
	sh := testenv.Program(t, "sh")
	inArchive(t)
	if _, stderr, status := run(t, "--out", "table.tex", "--db", "./results.db", "--bold", "--siunitx=false", "--caption",
		"It's 95% of $HOME",
		"--delta", "0.05,1e-9", "--n", "100,342", "--name", "coinbet=a, "+
			"b", "--name", "maurer=M", "--method", "coinbet", "--method", "maurer"); status != 0 {
		t.Fatal(stderr)
	}
	want, err := os.ReadFile("table.tex")
	check(t, err)
	line, _, _ := strings.Cut(string(want), "\n")
	words, err := exec.Command(sh, "-c", strings.Replace(line, "% coinbet export", `printf '%s\n'`, 1)).Output()
	check(t, err)
	if got, stderr, _ := run(t, strings.Split(strings.TrimSpace(string(words)), "\n")...); got != string(want) ||
		!strings.Contains(line, "1e-09") {
		t.Errorf("%s gave %s%s", line, got, stderr)
	}
}
