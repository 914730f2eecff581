package intervals

import (
	"bytes"
	"encoding/json"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func program() *cobra.Command {
	root := &cobra.Command{Use: "coinbet"}
	shell.AddDatabaseFlag(root)
	root.AddCommand(Commands()...)
	return root
}

// inFolder moves to an empty folder with some files of losses.
func inFolder(t *testing.T) {
	files := map[string]string{
		"pair.csv":   "a,b\n0.1,0.5\n0.2,0.4\n0.3,0.9\n",
		"coin.csv":   strings.Repeat("0\n1\n0\n0\n", 50),
		"sorted.csv": strings.Repeat("0\n", 300) + strings.Repeat("1\n", 300),
		"nan.csv":    "a,b\n0.1,0.5\n0.2,nan\n",
		"wide.csv":   "0.5\n3.25\n",
		"short.txt":  "0.5\n0.4\n",
		"six.txt":    "0.333333\n0.666666\n",
	}
	for _, name := range []string{"breast_cancer_brier.csv", "digits_brier.npy", "fashion_test_errors.csv", "fashion_test_scores.csv"} {
		files[name] = string(must(os.ReadFile("../../../pkg/datasets/data/" + name)))
	}
	for _, name := range []string{"accuracies.csv", "uneven_groups.csv", "sorted.csv"} {
		files["faults/"+name] = string(must(os.ReadFile("testdata/" + name)))
	}
	t.Chdir(t.TempDir())
	must(0, os.Mkdir("faults", 0o700))
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func run(t *testing.T, line string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = shell.Run(t.Context(), program(), strings.Fields(line), nil, &out, &errs)
	return out.String(), errs.String(), status
}

// refusal returns the code and the options of a command's failure.
func refusal(t *testing.T, line string) notice.Notice {
	t.Helper()
	cmd := program()
	cmd.SetArgs(strings.Fields(line))
	cmd.SetOut(io.Discard)
	cmd.SetErr(io.Discard)
	err := cmd.ExecuteContext(t.Context())
	if err == nil {
		t.Errorf("%s was not refused", line)
	}
	return notice.Of(err)
}

func wantRefusals(t *testing.T, codes map[string]string) {
	t.Helper()
	for line, want := range codes {
		if got := refusal(t, line); got.Code != want {
			t.Errorf("%s: got the code %q (%v), want %q", line, got.Code, got, want)
		}
	}
}

func hasNotice(notices []notice.Notice, code string) bool {
	return slices.ContainsFunc(notices, func(n notice.Notice) bool { return n.Code == code })
}

// A printed is a record whose upper end is finite.
type printed struct {
	record
	Upper float64 `json:"upper"`
}

func records(t *testing.T, line string) (all []printed) {
	t.Helper()
	stdout, stderr, status := run(t, line+" --json")
	if status != 0 {
		t.Fatalf("%s: %s", line, stderr)
	}
	for text := range strings.Lines(stdout) {
		var r printed
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// stored returns the archive's runs, and fails unless each verifies.
func stored(t *testing.T) (runs []store.Run) {
	t.Helper()
	archive := must(store.OpenReadOnly("results.db"))
	defer func() { must(0, archive.Close()) }()
	for _, summary := range must(archive.List(store.Filter{})) {
		r := must(archive.Get(summary.ID))
		if err := must(methods.Lookup(r.Method)).Verify(t.Context(), r.Result); err != nil {
			t.Errorf("%s: %v", r.Method, err)
		}
		runs = append(runs, r)
	}
	return runs
}

func TestBoundPrintsAndStoresOnce(t *testing.T) {
	inFolder(t)
	const line = "bound breast_cancer_brier.csv --prior uniform --method coinbet,maurer --grid 2^7,342 --experiment " +
		"cancer --tag a,b"
	got := records(t, line)
	if last := got[2]; len(got) != 4 || last.N != 342 || last.M != 20 || math.Abs(last.Lower-0.027222521) > 1e-9 ||
		math.Abs(last.Upper-0.071999236) > 1e-9 {
		t.Errorf("got %+v", got)
	}
	if stdout, _, _ := run(t, line); !strings.Contains(stdout, "0.027222  0.072000") {
		t.Errorf("the ends are not rounded outward:\n%s", stdout)
	}
	runs := stored(t)
	if len(runs) != 4 || runs[0].Experiment != "cancer" || len(runs[0].Tags) != 2 ||
		!slices.ContainsFunc(runs, func(r store.Run) bool { return r.ID == got[0].ID }) {
		t.Errorf("stored %v", runs)
	}
}

func TestEveryMethodRunsByName(t *testing.T) {
	inFolder(t)
	listed, _, _ := run(t, "methods")
	for _, m := range methods.All() {
		line := "bound coin.csv --method " + m.Name
		if m.Needs.Draws {
			line = "bound digits_brier.npy --draws --kl 1.5 --method " + m.Name
		} else if m.Name == "order-statistics" {
			line += " --quantile 0.5"
		}
		r := records(t, line)[0]
		if r.Method != m.Name || r.Guarantee != m.Guarantee || (r.Delta > r.RequestedDelta) != m.AsPrinted ||
			!strings.Contains(listed, "\n"+m.Name+" ") {
			t.Errorf("%s gave %+v", m, r)
		}
	}
	if runs := stored(t); len(runs) != len(methods.All()) {
		t.Errorf("stored %d runs", len(runs))
	}
}

func TestAllMeansAllThatApply(t *testing.T) {
	inFolder(t)
	names := func(line string) string {
		var found []string
		for _, r := range records(t, line+" --no-save") {
			found = append(found, r.Method)
		}
		return strings.Join(found, " ")
	}
	if got := names("bound digits_brier.npy --draws --kl 1 --method all"); got != "dual-mc joint-mc nested-kl "+
		"algorithm-1 algorithm-2" {
		t.Error(got)
	}
	if got := names("bound digits_brier.npy --draws --kl 1"); got != "dual-mc" {
		t.Error(got)
	}
	if got := names("bound pair.csv --prior uniform --method all"); strings.Contains(got, "hoeffding") ||
		!strings.Contains(got, "catoni") {
		t.Error(got)
	}
	if got := names("bound coin.csv --method all"); !strings.Contains(got, "clopper-pearson") ||
		strings.Contains(got, "dual-mc") {
		t.Error(got)
	}
	if got := names("sequence coin.csv --method all --every 1000"); got != "coinbet mixture kl-ver relaxed-kl "+
		"relaxed-bernstein relaxed-mcallester" {
		t.Error(got)
	}
	if _, err := os.Stat("results.db"); err == nil {
		t.Error("--no-save made an archive")
	}
}

func TestRefusalsNameTheCauseAndStoreNothing(t *testing.T) {
	inFolder(t)
	for line, want := range map[string]string{
		"bound":                                     "takes one file",
		"bound missing.csv":                         "missing.csv",
		"bound nan.csv --prior uniform":             "line 3",
		"bound wide.csv":                            "3.25",
		"bound pair.csv --kl -1":                    "KL is -1",
		"bound pair.csv --kl 1 --prior uniform":     "not both",
		"bound pair.csv --kl 1 --weights short.txt": "0.9",
		"bound pair.csv --kl 1 --weights=":          "give a file",
		"bound coin.csv --delta 0":                  "(0, 0.5]",
		"bound coin.csv --side top":                 "both, upper or lower",
		"bound coin.csv --grid 2^1..2^15":           "only 200 rows",
		"bound coin.csv --grid x":                   "--grid",

		"sequence coin.csv --every 0":      "at least 1",
		"sequence nan.csv --prior uniform": "line 3",
	} {
		if _, stderr, status := run(t, line); status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s: status %d and %q, want %q", line, status, stderr, want)
		}
	}
	wantRefusals(t, map[string]string{
		"bound pair.csv":                                                "needs-prior",
		"bound pair.csv --columns a":                                    "needs-prior",
		"bound coin.csv --method coinbet,magic":                         "no-such-method",
		"bound coin.csv --method dual-mc":                               "needs-draws",
		"bound pair.csv --prior uniform --method hoeffding":             "ignores-kl",
		"bound pair.csv --prior uniform --columns a --method hoeffding": "ignores-kl",
		"bound wide.csv --range 0,4 --method clopper-pearson":           "not-binary",
		"bound pair.csv --draws":                                        "needs-kl",
		"bound pair.csv --draws --prior uniform":                        "weighted-draws",
		"bound pair.csv --draws --kl 1 --weights six.txt":               "weighted-draws",
		"bound pair.csv --draws --kl 1 --method maurer":                 "not-for-draws",
		"optimize pair.csv --out pair.csv":                              "replaces-source",
		"sequence coin.csv --method maurer":                             "fixed-n",
		"sequence pair.csv --draws --kl 1":                              "fixed-n",
		"sequence pair.csv":                                             "needs-prior",
		"sequence sorted.csv --in-order":                                "empty-intersection",
		"bound pair.csv --kl 1":                                         "columns-unexplained",
		"bound coin.csv --kl 0.5":                                       "columns-unexplained",
		"sequence pair.csv --kl 1":                                      "columns-unexplained",
		"bound wide.csv --range 0,3.25":                                 "range-from-data",
		"sequence wide.csv --range 0,3.25":                              "range-from-data",
		"bound sorted.csv --grid 200,600 --in-order":                    "sorted-rows",
		"bound coin.csv --delta 0.95":                                   "delta-too-large",
		"bound coin.csv --experiment=":                                  "empty-name",
		"bound coin.csv --db pair.csv":                                  "archive-unusable",
		"bound coin.csv --db no/such.db":                                "archive-unusable",
	})
	if _, err := os.Stat("results.db"); err == nil {
		t.Error("a refused command made an archive")
	}
}

func TestNoticesArePrintedOnceAndStored(t *testing.T) {
	for line, code := range map[string]string{
		"bound short.txt --method coinbet,maurer":              "chosen-in-advance",
		"bound pair.csv --prior uniform --grid 2,3 --in-order": "in-order",
		"sequence pair.csv --prior uniform --in-order":         "in-order",
	} {
		t.Run(line, func(t *testing.T) {
			inFolder(t)
			stdout, stderr, status := run(t, line)
			if status != 0 || strings.Count(stderr, "warning:") != 1 || strings.Contains(stdout, "warning:") ||
				!hasNotice(stored(t)[0].Notices, code) {
				t.Errorf("status %d, want %q once:\n%s%s", status, code, stdout, stderr)
			}
		})
	}
	inFolder(t)
	for _, line := range []string{"bound pair.csv --kl 1 --weights six.txt", "bound pair.csv --kl 1 --weights uniform",
		"bound pair.csv --prior uniform --columns b", "bound pair.csv --prior uniform --range 0,0.9"} {
		if _, stderr, status := run(t, line); status != 0 || strings.Contains(stderr, "warning") {
			t.Errorf("%s: %s", line, stderr)
		}
	}
}

func TestOptimalWeightsGiveTheSameIntervalInBound(t *testing.T) {
	inFolder(t)
	best := records(t, "optimize breast_cancer_brier.csv --out weights.txt")[0]
	again := records(t, "bound breast_cancer_brier.csv --prior uniform --weights weights.txt")[0]
	if math.Abs(best.Upper-0.058740527) > 1e-9 || again.Upper != best.Upper || len(best.Weights) != 20 ||
		len(best.Names) != 20 || len(stored(t)) != 1 {
		t.Errorf("%+v\n%+v", best, again)
	}
	if stdout, _, _ := run(t, "optimize breast_cancer_brier.csv"); !strings.Contains(stdout,
		"\n"+best.Names[slices.Index(best.Weights, slices.Max(best.Weights))]) {
		t.Errorf("the columns' names are missing:\n%s", stdout)
	}
}
