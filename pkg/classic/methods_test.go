package classic_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

func counted(ones, n int) *coinbet.Losses {
	return must(coinbet.FromCounts([]coinbet.Count{{Loss: 1, Count: ones}, {Loss: 0, Count: n - ones}}))
}

func listed(ones, n int) *coinbet.Losses {
	return must(coinbet.FromColumns(append(slices.Repeat([]float64{1}, ones), make([]float64, n-ones)...)))
}

// The figures are for 20 of 100 at δ = 0.05, from the formulas in Python and from SciPy's beta.ppf.
func TestMethodsOnBothEndsAndOnOne(t *testing.T) {
	for name, want := range map[string][3]float64{
		"chebyshev":       {0, 0.423606797749979, 0.4179449471770337},
		"hoeffding":       {0.06418984842593806, 0.33581015157406197, 0.3223873415340408},
		"dkw":             {0.06418984842593806, 0.33581015157406197, 0.3223873415340408},
		"clopper-pearson": {0.1266555521019559, 0.2918426890886281, 0.2772002496709136},
		"bayes-uniform":   {0.13355471026823137, 0.2891228981950768, 0.2745901310654298},
	} {
		m := must(methods.Lookup(name))
		both := must(m.Bound(listed(20, 100), coinbet.Request{Delta: 0.05}))
		upper := must(m.Bound(listed(20, 100), coinbet.Request{Delta: 0.05, Side: coinbet.Upper}))
		mirrored := must(m.Bound(listed(80, 100), coinbet.Request{Delta: 0.05, Side: coinbet.Lower}))
		near(t, name+" lower", both.Lower, want[0], 1e-12)
		near(t, name+" upper", both.Upper, want[1], 1e-12)
		near(t, name+" upper alone", upper.Upper, want[2], 1e-12)
		near(t, name+" lower alone", mirrored.Lower, 1-want[2], 1e-12)
	}
}

// Anderson's ends move a share ε of the sample, from one extreme, to the far end of [0, 1].
func TestDKWMeanMovesTheExtremeValues(t *testing.T) {
	losses := must(coinbet.FromColumns([]float64{0.6, 0.1, 0.3, 0.4}))
	r := must(must(methods.Lookup("dkw")).Bound(losses, coinbet.Request{Delta: 2 * math.Exp(-2)})) // ε = ½
	near(t, "the lower end", r.Lower, (0.1+0.3)/4, 1e-14)
	near(t, "the upper end", r.Upper, (0.4+0.6+2)/4, 1e-14)
}

func TestEveryMethodVerifiesAndReadsCountsAsRows(t *testing.T) {
	for _, m := range meanMethods() {
		for _, c := range [][2]int{{0, 1}, {1, 1}, {1, 2}, {0, 18}, {18, 18}, {1, 500}, {393, 500}} {
			for _, side := range []coinbet.Side{coinbet.Both, coinbet.Upper, coinbet.Lower} {
				for _, delta := range []float64{0.5, 0.05, 5e-324} {
					req := coinbet.Request{Delta: delta, Side: side, Seed: 5, Tuning: coinbet.Tuning{Resamples: 99}}
					r, err := m.Bound(counted(c[0], c[1]), req)
					if m.Guarantee == coinbet.Asymptotic && delta < 0.01 && notice.Of(err).Code == "too-few-resamples" {
						continue
					}
					if err == nil {
						r.Losses = listed(c[0], c[1])
						err = must(methods.Lookup(r.Method)).Verify(t.Context(), r)
					}
					if err != nil {
						t.Errorf("%s on %v, %s, δ = %g: %v", m, c, side, delta, err)
					}
				}
			}
		}
	}
}

func TestArchimedesRunsOnlyWhenNamed(t *testing.T) {
	req := coinbet.Request{Delta: 0.05}
	all := fmt.Sprint(must(methods.Select([]string{"all"}, listed(1, 5).Input(), req)))
	if strings.Contains(all, "bayes-archimedes") || !strings.Contains(all, "bayes-root") {
		t.Errorf("all means %s", all)
	}
	if _, err := methods.Select([]string{"bayes-archimedes"}, listed(1, 5).Input(), req); err != nil {
		t.Error(err)
	}
}

func TestBootstrapOfCountsIsNormalAtLargeN(t *testing.T) {
	r := must(must(methods.Lookup("bootstrap-bca")).Bound(counted(2e8, 1e9), coinbet.Request{Delta: 0.05}))
	near(t, "the width", r.Width()/(2*1.96*math.Sqrt(0.16/1e9)), 1, 0.04)
}

func TestMethodsRefuseWhatWouldBeAFalseCertificate(t *testing.T) {
	two := must(coinbet.FromColumns([]float64{0, 1}, []float64{1, 1}))
	fraction := must(coinbet.FromColumns([]float64{0, 0.5}))
	for _, m := range meanMethods() {
		if m.AppliesTo(two.Input(), coinbet.Request{Delta: 0.05, Posterior: coinbet.WithPrior(nil, coinbet.Uniform(2))}) == nil ||
			m.AppliesTo(listed(1, 5).Input(), coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 2)}) == nil ||
			m.AppliesTo(listed(1, 5).Input(), coinbet.Request{Delta: 0.05, Running: true}) == nil {
			t.Errorf("%s takes a posterior, a KL or a running intersection", m)
		}
		binary := m.Guarantee == coinbet.Bayesian || m.Name == "clopper-pearson"
		if refused := m.AppliesTo(fraction.Input(), coinbet.Request{Delta: 0.05}) != nil; refused != binary {
			t.Errorf("%s refuses a loss of ½: %v", m, refused)
		}
		if strings.HasPrefix(m.Name, "bayes") != (m.Guarantee == coinbet.Bayesian) ||
			strings.HasPrefix(m.Name, "bootstrap") != (m.Guarantee == coinbet.Asymptotic) {
			t.Errorf("%s claims to be %s", m, m.Guarantee)
		}
	}
}

// Archives hold only the seed of a bootstrap, so these change only with the methods' Version.
func TestResamplesArePinned(t *testing.T) {
	m := must(methods.Lookup("bootstrap-percentile"))
	for losses, want := range map[*coinbet.Losses][2]float64{
		listed(37, 101):      {0.27722772277227725, 0.45321782178217823},
		counted(370001, 1e6): {0.369111925, 0.370877475},
	} {
		r := must(m.Bound(losses, coinbet.Request{Delta: 0.05, Seed: 1, Tuning: coinbet.Tuning{Resamples: 50}}))
		near(t, "the lower end", r.Lower, want[0], 1e-12)
		near(t, "the upper end", r.Upper, want[1], 1e-12)
	}
}

func TestOnlyMethodsOfTheMeanTakeASummary(t *testing.T) {
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 0)}
	for _, m := range meanMethods() {
		r, err := m.BoundInput(t.Context(), coinbet.Summary(0.2, 100), req)
		if accepts := m.Name == "chebyshev" || m.Name == "hoeffding"; accepts != (err == nil) {
			t.Errorf("%s: %v", m, err)
		} else if accepts {
			sameEnds(t, m.Name, r, must(m.Bound(listed(20, 100), req)))
		}
		if m.AppliesTo(coinbet.Summary(0.2, 100), coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 1)}) == nil {
			t.Errorf("%s takes a summary with a KL", m)
		}
	}
}

func TestOnlyTheBootstrapKeepsItsSeedAndResamples(t *testing.T) {
	req := coinbet.Request{Delta: 0.05, Seed: 5, Tuning: coinbet.Tuning{Resamples: 99, Pilot: 3}}
	for _, m := range meanMethods() {
		var want coinbet.Request
		if m.Guarantee == coinbet.Asymptotic {
			want.Seed, want.Tuning.Resamples = 5, 99
		}
		if got := must(m.Bound(listed(3, 10), req)).Request; got.Seed != want.Seed || got.Tuning.String() != want.Tuning.String() {
			t.Errorf("%s keeps the seed %d and the options %q", m, got.Seed, got.Tuning)
		}
	}
}

func meanMethods() []coinbet.Method {
	return slices.DeleteFunc(classic.Methods(), func(m coinbet.Method) bool { return m.Proves != nil })
}
