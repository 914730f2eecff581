package intervals

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// withModels moves to a folder in which old and new are the same two models, saved in many ways.
func withModels(t *testing.T) {
	const n = 400
	rng := rand.New(rand.NewPCG(1, 2))
	files := map[string]string{
		"fashion.csv": string(must(os.ReadFile("../../../pkg/datasets/data/fashion_test_errors.csv"))),
		"both.csv":    "old,new\n", "old.csv": "id,loss\n", "new.csv": "id,loss\n",
	}
	var newLosses [n]float64
	for i := range n {
		old := 0.1 + 0.8*rng.Float64()
		newLosses[i] = old - 0.1*rng.Float64()
		files["both.csv"] += fmt.Sprintf("%v,%v\n", old, newLosses[i])
		files["old.csv"] += fmt.Sprintf("q%d,%v\n", i, old)
		files["old.txt"] += fmt.Sprintln(old)
		files["new.txt"] += fmt.Sprintln(newLosses[i])
	}
	for _, i := range rng.Perm(n) {
		files["new.csv"] += fmt.Sprintf("q%d,%v\n", i, newLosses[i])
		files["new.jsonl"] += fmt.Sprintf("{\"id\": \"q%d\", \"loss\": %v}\n", i, newLosses[i])
	}
	files["more.csv"], files["twice.csv"] = files["new.csv"]+"extra,0.5\n", files["new.csv"]+"q7,0.5\n"
	files["early.csv"] = strings.Replace(files["new.csv"], "\n", "\nextra,0.5\n", 1)
	files["more.txt"] = files["new.txt"] + "0.5\n"
	t.Chdir(t.TempDir())
	for name, content := range files {
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
}

func compared(t *testing.T, stdin io.Reader, line string) (all []record) {
	t.Helper()
	var out, errs bytes.Buffer
	if shell.Run(t.Context(), program(), strings.Fields("compare --json "+line), stdin, &out, &errs) != 0 {
		t.Fatalf("%s: %s", line, &errs)
	}
	for text := range strings.Lines(out.String()) {
		var r record
		if err := json.Unmarshal([]byte(text), &r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

func piped(name string) io.Reader { return bytes.NewReader(must(os.ReadFile(name))) }

func TestCompareGivesOneAnswerHoweverTheModelsAreSaved(t *testing.T) {
	withModels(t)
	for _, flags := range []string{"", "--stop --in-order", "--shuffle 3", "--stop --shuffle 3"} {
		want := compared(t, nil, "both.csv "+flags)[0]
		if want.Verdict != coinbet.Better || want.Target != "new − old" || want.Method != "mixture" {
			t.Fatalf("%s: got %+v", flags, want)
		}
		for _, files := range []string{"old.csv new.csv", "old.txt new.txt", "old.csv new.txt --by-position", "old.csv new.jsonl --loss loss"} {
			if got := compared(t, nil, files+" "+flags)[0]; got.Upper != want.Upper || got.N != want.N {
				t.Errorf("%s %s: got %+v, want %+v", files, flags, got, want)
			}
		}
		if got := compared(t, piped("new.csv"), "old.csv - "+flags)[0]; got.Upper != want.Upper || got.N != want.N {
			t.Errorf("on a pipe, %s: got %+v, want %+v", flags, got, want)
		}
	}
	archive := must(store.Open("results.db"))
	defer func() { _ = archive.Close() }()
	for _, check := range []func(*store.Store, audit.Options) (audit.Report, error){audit.Verify, audit.Replay} {
		if _, err := check(archive, audit.Options{}); err != nil {
			t.Error(err)
		}
	}
}

// The expected ends are from NumPy code outside this program.
func TestCompareOrdersAndChargesPickedColumns(t *testing.T) {
	withModels(t)
	r := compared(t, nil, "fashion.csv --columns network,logistic --planned --method gaffke")[0]
	if math.Abs(r.Lower-0.04118360125711029) > 1e-10 || math.Abs(float64(r.Upper)-0.05367059501188787) > 1e-10 ||
		r.First != "network" || r.Verdict != coinbet.Worse {
		t.Errorf("got %+v", r)
	}
	all, picked := compared(t, nil, "fashion.csv"), compared(t, nil, "fashion.csv --columns logistic,network")
	if len(all) != 3 || len(picked) != 1 || picked[0].Upper != all[0].Upper || picked[0].Delta != 0.05 || picked[0].Pairs != 3 || picked[0].TotalDelta != 0.05 {
		t.Errorf("all pairs are %+v, and the picked one %+v", all, picked)
	}
}

func TestStopEndsWhileThePipeIsStillOpen(t *testing.T) {
	withModels(t)
	silent, writer := io.Pipe()
	defer func() { _ = writer.Close() }()
	rows := strings.Repeat("0.9,0.1,0.3\n", 1000)
	first := compared(t, io.MultiReader(strings.NewReader(rows), silent), "- --stop")
	all := compared(t, io.MultiReader(strings.NewReader(rows), silent), "- --stop=all")
	if first[0].DecidedAt != first[0].N || first[2].Verdict != coinbet.Undecided || !first[0].Running {
		t.Errorf("--stop gave %+v", first)
	}
	if all[0].DecidedAt != first[0].N || all[2].DecidedAt != all[2].N || all[2].Verdict != coinbet.Worse {
		t.Errorf("--stop=all gave %+v", all)
	}
	if ended := compared(t, strings.NewReader("0.9,0.1\n0.8,0.3\n"), "- --stop")[0]; ended.N != 2 ||
		ended.Verdict != coinbet.Undecided {
		t.Errorf("a short input gave %+v", ended)
	}
}

func TestCompareSaysWhatItAssumes(t *testing.T) {
	withModels(t)
	for line, want := range map[string]string{
		"both.csv":                                      "new is better than old",
		"both.csv --higher-is-better":                   "new is worse than old",
		"old.csv old.csv":                               "not yet told apart",
		"both.csv --side upper --higher-is-better":      "new is worse than old",
		"both.csv --side lower":                         "new is not shown to be worse than old",
		"fashion.csv --columns 1,3":                     "say so with --planned",
		"old.csv new.csv --by-position --method gaffke": "Method gaffke (fixed n)",
	} {
		stdout, stderr, status := run(t, "compare "+line)
		if status != 0 || !strings.Contains(stdout+stderr, want) || strings.Contains(stderr, "taken from the data") {
			t.Errorf("%s: got %s%s, want %q", line, stdout, stderr, want)
		}
	}
}

func TestCompareRefuses(t *testing.T) {
	withModels(t)
	for line, want := range map[string]string{
		"":                                  "a file for each",
		"old.csv":                           "at least two models",
		"old.csv more.csv":                  `more.csv has a row labelled "extra", but old.csv has none`,
		"old.csv early.csv":                 `early.csv has a row labelled "extra", but old.csv has none`,
		"more.csv old.csv --stop":           `more.csv has a row labelled "extra", but old.csv has none`,
		"old.csv twice.csv":                 "--group id",
		"old.txt more.txt":                  "old.txt ends after 400 rows, but more.txt has more",
		"more.txt old.txt":                  "old.txt ends after 400 rows, but more.txt has more",
		"old.csv both.csv":                  "both.csv has 2 columns",
		"both.csv --stop --method gaffke":   "uniform over n",
		"both.csv --stop=soon":              "--stop=all",
		"both.csv --stop all":               "equals sign",
		"both.csv --method mixture,gaffke":  "one method",
		"both.csv --method all":             "one method",
		"both.csv --method clopper-pearson": "use gaffke",
	} {
		if stdout, stderr, status := run(t, "compare "+line); status == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: got %s%s, want %q", line, stdout, stderr, want)
		}
	}
	if _, err := os.Stat("results.db"); err == nil {
		t.Error("a refused comparison was stored")
	}
}
