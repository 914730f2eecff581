package audit_test

import (
	"fmt"
	"math"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/dev/testenv"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/store"
)

func page() string {
	return strings.ReplaceAll(string(must(os.ReadFile("../../docs/reference/archive.md"))), "\r", "")
}

// snippet returns the page's first code block in a language.
func snippet(language string) string {
	_, rest, _ := strings.Cut(page(), "```"+language+"\n")
	code, _, _ := strings.Cut(rest, "```")
	return code
}

func TestTheNumPyCheckOfTheDocs(t *testing.T) {
	python := testenv.Python(t, "numpy")
	cancer := must(coinbet.Bound(datasets.BreastCancerBrier(),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(20))}))
	blocks := must(coinbet.FromColumns(slices.Repeat([]float64{0.25, 0.5, 0.125}, 100_000)))
	runs := append(storetest.Kinds(), store.Run{Result: cancer},
		store.Run{Result: must(coinbet.Bound(blocks, coinbet.Request{Delta: 0.05}))})
	db, ids := storetest.New(t, runs...)
	check := func(id string) (lower, upper float64, err error) {
		out, err := exec.Command(python, "-c", snippet("python"), db.Path(), id[:10]).Output()
		_, scanErr := fmt.Sscan(string(out), &lower, &upper)
		if scanErr != nil {
			t.Fatalf("printed %q: %v", out, err)
		}
		return lower, upper, err
	}
	for i, r := range runs {
		if r.Method != "coinbet" || r.Losses.Counts() != nil {
			continue
		}
		if lower, upper, err := check(ids[i]); err != nil || math.Abs(lower-r.Lower) > 1e-9 || math.Abs(upper-r.Upper) > 1e-9 {
			t.Errorf("%s: NumPy gives [%v, %v] (%v), want [%v, %v]", r.Experiment, lower, upper, err, r.Lower, r.Upper)
		}
	}
	must(storetest.Plain(t, db.Path()).Exec("UPDATE runs SET upper = upper - 1e-9"))
	if _, _, err := check(ids[len(ids)-1]); err == nil {
		t.Error("NumPy accepts an inward end")
	}
}

func TestTheDocsDescribeTheSchema(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	if len(must(db.Query(snippet("sql"))).Values) == 0 {
		t.Error("the example query gives no rows")
	}
	text := page()
	for _, names := range must(db.Query("SELECT t.name, c.name FROM sqlite_schema AS t, " +
		"pragma_table_info(t.name) AS c WHERE t.name NOT LIKE 'sqlite%'")).Values {
		if !strings.Contains(text, fmt.Sprintf("`%s`", names[0])) || !strings.Contains(text, fmt.Sprintf("`%s`", names[1])) {
			t.Errorf("the page lacks %s.%s", names...)
		}
	}
}
