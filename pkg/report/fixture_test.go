package report_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// hostile holds every character that LaTeX, HTML or Markdown might not take for text.
const hostile = `[x] a_b 95% & #1 $2 {c} ~d ^e \f <g> δ |h| *i* --j`

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// made returns a result with the given ends, on an input of its own name.
func made(method string, n int, lower, upper float64) coinbet.Result {
	return coinbet.Result{
		Method: method, MethodVersion: 1, Guarantee: coinbet.FixedN, Request: coinbet.Request{Delta: 0.05, Side: coinbet.Both},
		Input: coinbet.Input{Kind: "table", Fingerprint: strings.Repeat("a", 64), N: n, M: 1},
		Delta: 0.05, Lower: lower, Upper: upper, Empirical: lower/2 + upper/2, LowerN: n, UpperN: n,
	}
}

// repeated returns repetition k of a scenario whose true mean is 0.5.
func repeated(k int, r coinbet.Result) store.Run {
	r.Fingerprint = ""
	return store.Run{Experiment: "study", Result: r,
		Scenario: &store.Scenario{Name: "coin", Parameters: "p=0.5", Seed: uint64(k), Repetition: k, TrueMean: new(0.5),
			Regenerable: true}}
}

func archived(t testing.TB, runs ...store.Run) report.Runs {
	t.Helper()
	archive := must(store.Open(filepath.Join(t.TempDir(), "results.db")))
	t.Cleanup(func() { _ = archive.Close() })
	must(archive.SaveRuns(runs...))
	return report.FromStore(archive, store.Filter{})
}

func of(results ...coinbet.Result) report.Runs { return report.FromResults(results) }

func breastCancer() coinbet.Results {
	losses := datasets.BreastCancerBrier()
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(losses.M()))}
	return must(coinbet.Grid(losses, request, coinbet.PowersOfTwo(1, 8), coinbet.CoinBetting, coinbet.KLVer,
		coinbet.Maurer, coinbet.McAllester))
}

// awkward returns repeated runs with hostile names, every caveat, a gap, and numbers that are tiny or negative.
func awkward() (runs []store.Run) {
	for k := range 3 {
		for _, n := range []int{8, 1024} {
			jitter := float64(k) / 97
			plain, bayes, printed, boot := made("coinbet", n, 5e-9, 0.6+jitter), made(hostile, n, 0.3-jitter,
				0.55), made("=1+1", n, 0.1, 0.7+jitter), made("*naïve 中", n, -0.25, 0.9)
			bayes.Guarantee, boot.Guarantee, printed.Delta = coinbet.Bayesian, coinbet.Asymptotic, 0.3
			if n == 8 {
				plain.Notices = []coinbet.Notice{notice.ForReader("mind", "mind %s", hostile)}
				runs = append(runs, repeated(k, boot))
			}
			runs = append(runs, repeated(k, plain), repeated(k, bayes), repeated(k, printed))
		}
	}
	infinite := made("coinbet", 8, 0, 1)
	infinite.KL, infinite.Request.Posterior = math.Inf(1), coinbet.WithKL(nil, math.Inf(1))
	return append(runs, store.Run{Experiment: hostile, Result: infinite})
}

type writer interface {
	Write(io.Writer, string) error
}

func written(w writer, format string) string {
	var out bytes.Buffer
	if err := w.Write(&out, format); err != nil {
		panic(err)
	}
	return out.String()
}

// raw lets WriteRaw stand where a table can.
type raw struct {
	runs    report.Runs
	options report.TableOptions
}

func (r raw) Write(w io.Writer, format string) error {
	return r.runs.WriteRaw(w, format, r.options)
}

// csvRows returns each row by its columns' names.
func csvRows(w writer) (rows []map[string]string) {
	lines := must(csv.NewReader(strings.NewReader(written(w, "csv"))).ReadAll())
	for _, line := range lines[1:] {
		row := map[string]string{}
		for j, name := range lines[0] {
			row[name] = line[j]
		}
		rows = append(rows, row)
	}
	return rows
}

func wantAll(t *testing.T, got any, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			t.Errorf("%q is missing from:\n%v", part, got)
		}
	}
}

func wantCode(t *testing.T, err error, code string) {
	t.Helper()
	if got := notice.Of(err).Code; got != code {
		t.Errorf("got the code %q (%v), want %q", got, err, code)
	}
}

// wantAdvice wants the advice to have these codes, each followed by its facts if it has any.
func wantAdvice(t *testing.T, advice []coinbet.Notice, want ...string) {
	t.Helper()
	var got []string
	for _, n := range advice {
		got = append(got, strings.TrimSpace(n.Code+" "+coinbet.Facts(n.Facts).String()))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got the advice %q, want %q", got, want)
	}
}

func wantNone(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%q should not be in:\n%s", part, got)
		}
	}
}
