package mc

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// verified returns the method's result, which must verify, and must not with an end moved inward.
func verified(t *testing.T, m coinbet.Method, in coinbet.Input, req coinbet.Request) coinbet.Result {
	t.Helper()
	r, err := m.Replay(t.Context(), coinbet.Result{Input: in, Request: req}) // some tables only pose as passes
	if err == nil {
		err = m.Verify(t.Context(), r)
	}
	if err != nil {
		t.Fatalf("%s on %q, %d × %d, %s, %+v: %v", m, in.Kind, in.N, in.M, in.Settings, req, err)
	}
	inward := r
	if inward.Upper -= 1e-10; req.Side == coinbet.Lower {
		inward.Upper, inward.Lower = r.Upper, r.Lower+1e-10
	}
	if m.Verify(t.Context(), inward) == nil {
		t.Fatalf("%s on %q, %+v: an inward end passed", m, in.Kind, req)
	}
	return r
}

var network = coinbet.Request{Delta: 0.035, Side: coinbet.Upper, Posterior: coinbet.Draws(0.5148288340813009)}

func drawMeans() coinbet.Input {
	return BlockMeans(must(lossfile.Read("testdata/fashion_draw_means.csv")), 30000, 0)
}

func onePass(array string) coinbet.Input {
	return Passes(must(lossfile.ReadWith("testdata/fashion_one_pass.npz", lossfile.Options{Array: array})), 1)
}

// testdata/reference.py prints the expected ends.
func TestJointMeetsTheReference(t *testing.T) {
	digits := func(kl float64) coinbet.Request { return coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(kl)} }
	for name, c := range map[string]struct {
		in           coinbet.Input
		req          coinbet.Request
		lower, upper float64
	}{
		"means":         {drawMeans(), network, 0, 0.13172876056367},
		"error":         {onePass("error"), network, 0, 0.13429463691447419},
		"cross-entropy": {onePass("cross_entropy"), network, 0, 0.032152091302222074},
		"blocks of 100": {Passes(datasets.DigitsBrier(), 100), digits(200), 0.01861307335072626, 0.3379783926245651},
		"whole draws":   {datasets.DigitsBrier().Input(), digits(1.5), 0, 0.27129928128382674},
	} {
		r := verified(t, Joint, c.in, c.req)
		t.Logf("%s: outward by %.1e and %.1e", name, c.lower-r.Lower, r.Upper-c.upper)
		near(t, name+": the lower end", r.Lower, c.lower, 3e-9)
		near(t, name+": the upper end", r.Upper, c.upper, 3e-9)
		if r.Lower > c.lower+1e-10 || r.Upper < c.upper-1e-10 || r.Notices != nil {
			t.Errorf("%s: [%v, %v] is inside the reference, or warns: %q", name, r.Lower, r.Upper, r.Notices)
		}
	}
}

// The statistics were printed by the code of Wu, Zhang, Chérief-Abdellatif and Seldin (2024), for MNIST with six stages.
// The expected ends are a NumPy prototype's.
func TestJointOnTheStagesOfRecursivePACBayes(t *testing.T) {
	sum := 0.45417
	for _, stage := range []struct {
		n       int
		kl      float64    // divided by n
		atLeast [3]float64 // the shares of excess losses at or above 0, ½ and 1
		want    float64
	}{
		{58125, 0.056310, [3]float64{0.74940, 0.14298, 0.03363}, 0.1035},
		{56250, 0.009630, [3]float64{0.93467, 0.11954, 0.04178}, 0.0960},
		{52500, 0.004374, [3]float64{0.95126, 0.11177, 0.03945}, 0.0830},
		{45000, 0.003184, [3]float64{0.95351, 0.10024, 0.03440}, 0.0710},
		{30000, 0.002641, [3]float64{0.96310, 0.10330, 0.03763}, 0.0782},
	} {
		var counts []coinbet.Count
		left := stage.n
		for i, share := range append(stage.atLeast[:], 0) {
			above := int(math.Round(share * float64(stage.n)))
			counts, left = append(counts, coinbet.Count{Loss: float64(i) / 3, Count: left - above}), above
		}
		excess := must(must(coinbet.FromCounts(counts)).Described(coinbet.Description{Range: coinbet.Range{Low: -0.5, High: 1}}))
		req := coinbet.Request{Delta: 0.035 / 6, Side: coinbet.Upper, Posterior: coinbet.Draws(stage.kl * float64(stage.n))}
		r := verified(t, Joint, Passes(excess, 1), req)
		near(t, "a stage's end", r.Upper, stage.want, 0.5e-4)
		near(t, "its part's end", r.Parts[0].Upper, r.Upper, 1e-14)
		sum = sum/2 + r.Upper
	}
	near(t, "the sum", sum, 0.1671, 0.5e-4)
}

// The expected ends are from two plain bisections of kl, in Python.
func TestNestedKLOnANetwork(t *testing.T) {
	means := verified(t, NestedKL, drawMeans(), network)
	near(t, "2,000 means", means.Upper, 0.160679158, 1e-9)
	near(t, "one pass", verified(t, NestedKL, onePass("error"), network).Upper, 0.139517927, 1e-9)
	summary := coinbet.DrawSummary(means.Empirical, 30000, 150000)
	near(t, "150,000 draws", verified(t, NestedKL, summary, network).Upper, 0.136685662, 1e-9)
	t.Logf("joint-mc on that summary: %v", verified(t, Joint, summary, network).Upper)
}

// blockMeansOf returns each block's mean, pass after pass.
func blockMeansOf(table *coinbet.Losses, every int) *coinbet.Losses {
	var means []float64
	for j := range table.M() {
		for block := range slices.Chunk(must(table.Column(j)), every) {
			sum := 0.0
			for _, x := range block {
				sum += x
			}
			means = append(means, sum/float64(len(block)))
		}
	}
	return must(coinbet.FromColumns(means))
}

func countsOf(table *coinbet.Losses) *coinbet.Losses {
	columns := make([][]coinbet.Count, table.M())
	for j := range columns {
		for _, x := range must(table.Column(j)) {
			columns[j] = append(columns[j], coinbet.Count{Loss: x, Count: 1})
		}
	}
	return must(coinbet.FromCounts(columns...))
}

func TestLessOfTheTableNeverSaysMore(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for round := range rounds(16) {
		n, passes, power := 1+rng.IntN(60), 1+rng.IntN(20), math.Exp(4*rng.Float64()-2)
		every, binary := []int{1, n, 1 + rng.IntN(n)}[rng.IntN(3)], round%2 == 0
		values := make([]float64, n*passes)
		for i := range values {
			if values[i] = math.Pow(rng.Float64(), power); binary {
				values[i] = math.Round(values[i])
			}
		}
		table := must(coinbet.FromMatrix(n, passes, values))
		req := coinbet.Request{
			Delta: 0.05, Posterior: coinbet.Draws(3 * rng.Float64()),
			Side: []coinbet.Side{coinbet.Both, coinbet.Upper, coinbet.Lower}[rng.IntN(3)],
		}
		for _, m := range []coinbet.Method{Joint, NestedKL} {
			// within checks that an input gives an interval around the given one, or else that very one.
			within := func(inner coinbet.Result, in coinbet.Input, equal bool) coinbet.Result {
				r := verified(t, m, in, req)
				near(t, in.Kind+"'s empirical loss", r.Empirical, inner.Empirical, 1e-12)
				if r.Lower > inner.Lower+1e-8 || r.Upper < inner.Upper-1e-8 || equal && r.Width() > inner.Width()+1e-8 {
					t.Errorf("round %d, %s on %q: [%v, %v] against [%v, %v]", round, m, in.Kind, r.Lower, r.Upper, inner.Lower,
						inner.Upper)
				}
				return r
			}
			full := verified(t, m, Passes(table, every), req)
			means := within(full, BlockMeans(blockMeansOf(table, every), n, every), binary || m.Name == NestedKL.Name)
			if every == 1 || every == n {
				within(full, Passes(countsOf(table), every), true)
				within(means, BlockMeans(countsOf(blockMeansOf(table, every)), n, every), true)
			}
			if every == n {
				within(full, table.Input(), true)
				within(means, coinbet.DrawSummary(full.Empirical, n, passes), m.Name == NestedKL.Name)
			}
		}
	}
}

// With 0 losses throughout, kl⁺(0, c) = 1 − exp(−c). Ten rows in blocks of four count as two and a half draws.
func TestNestedKLWeighsAShortBlockByItsSize(t *testing.T) {
	req := coinbet.Request{Delta: 0.5, Side: coinbet.Upper, Posterior: coinbet.Draws(0)}
	r := verified(t, NestedKL, Passes(must(coinbet.FromMatrix(10, 6, make([]float64, 60))), 4), req)
	near(t, "the bound on the empirical loss", r.Parts[0].Upper, 1-math.Pow(0.05, 1/(6*2.5)), 1e-12)
	r = verified(t, NestedKL, BlockMeans(must(coinbet.FromColumns([]float64{0, 0.5, 1})), 10, 4), req)
	near(t, "the empirical loss", r.Empirical, 0.4, 1e-15)
}

func TestInputsThatWouldBeFalseCertificatesAreRefused(t *testing.T) {
	table, column := must(coinbet.FromMatrix(10, 3, make([]float64, 30))), must(coinbet.FromColumns(make([]float64, 7)))
	edited := func(in coinbet.Input, edit func(*coinbet.Input)) coinbet.Input { edit(&in); return in }
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(1)}
	for fragment, in := range map[string]coinbet.Input{
		"there are no losses":              Passes(nil, 1),
		"no losses":                        BlockMeans(nil, 10, 1),
		"every 11 rows does not fit":       Passes(table, 11),
		"every -1 rows":                    Passes(table, -1),
		"every 6 rows does not fit n = 5":  BlockMeans(column, 5, 6),
		"every -2 rows":                    BlockMeans(column, 5, -2),
		"n is 0":                           BlockMeans(column, 0, 0),
		"7 means are no whole number":      BlockMeans(column, 10, 4),
		"makes 10 means for each pass":     BlockMeans(column, 10, 1),
		"one column, but there are 3":      BlockMeans(table, 10, 0),
		"must be one column":               BlockMeans(must(table.Select(1)), 10, 0),
		"picked from a larger table":       Passes(must(table.Select(0, 1)), 1),
		"which losses fell in one block":   Passes(countsOf(table), 5),
		"as they were scored":              Passes(must(must(table.Shuffled(1)).Head(8)), 5),
		"list the means in order":          BlockMeans(must(column.Shuffled(1)), 13, 2),
		"those of the short blocks":        BlockMeans(countsOf(column), 13, 2),
		"not 4 passes over 10 examples":    edited(Passes(table, 1), func(in *coinbet.Input) { in.M = 4 }),
		"make 7 passes, not 70":            edited(BlockMeans(column, 5, 0), func(in *coinbet.Input) { in.M = 70 }),
		"needs its losses and the setting": edited(Passes(table, 1), func(in *coinbet.Input) { in.Settings = nil }),
		"draw them again":                  {Kind: modelDraws.Name, N: 10, M: 3},
	} {
		for _, m := range []coinbet.Method{Joint, NestedKL} {
			if _, err := m.BoundInput(t.Context(), in, req); err == nil || !strings.Contains(err.Error(), fragment) {
				t.Errorf("%s: got %v, want %q", m, err, fragment)
			}
		}
	}
	for _, m := range []coinbet.Method{Dual, algorithm1, algorithm2, coinbet.CoinBetting, coinbet.Maurer} {
		for _, in := range []coinbet.Input{Passes(table, 1), BlockMeans(column, 10, 0)} {
			if m.AppliesTo(in, req) == nil {
				t.Errorf("%s accepts %q", m, in.Kind)
			}
		}
	}
	for _, m := range []coinbet.Method{Dual, algorithm1, coinbet.Maurer} {
		if m.AppliesTo(coinbet.DrawSummary(0.1, 100, 100), req) == nil {
			t.Errorf("%s accepts a summary of draws", m)
		}
	}
	// B belongs to the inputs that have blocks. On any other, such a setting must not buy a narrower interval.
	summary := coinbet.DrawSummary(0.1, 100, 100)
	for _, m := range []coinbet.Method{Joint, NestedKL} {
		stray := edited(summary, func(in *coinbet.Input) { in.Settings = everyFact(1) })
		if m.AppliesTo(summary, req) != nil || m.AppliesTo(stray, req) == nil {
			t.Errorf("%s takes a stray setting", m)
		}
	}
}

func TestForgedJointProofsFail(t *testing.T) {
	honest := verified(t, Joint, Passes(datasets.DigitsBrier(), 100),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(2)})
	for name, forge := range map[string]func(r *coinbet.Result){
		"no parts":      func(r *coinbet.Result) { r.Parts = nil },
		"no proof":      func(r *coinbet.Result) { r.Parts[1].Proof = "" },
		"no JSON":       func(r *coinbet.Result) { r.Parts[1].Proof = "{" },
		"no terms":      func(r *coinbet.Result) { r.Parts[1].Proof = `{"mean":0.99}` },
		"another end's": func(r *coinbet.Result) { r.Parts[0].Proof = r.Parts[1].Proof },
		"a larger mean": func(r *coinbet.Result) { r.Parts[1].Proof = strings.Replace(r.Parts[1].Proof, ":0.8", ":0.9", 1) },
		"a part's end":  func(r *coinbet.Result) { r.Parts[1].Upper -= 1e-3 },
		"a larger B":    func(r *coinbet.Result) { r.Settings = everyFact(1000) },
		"a larger KL":   func(r *coinbet.Result) { r.KL, r.Request.Posterior.KL = 2.001, 2.001 },
		"a smaller δ":   func(r *coinbet.Result) { r.Delta, r.Request.Delta = 0.0499, 0.0499 },
	} {
		r := honest
		r.Parts = slices.Clone(r.Parts)
		if forge(&r); Joint.Verify(t.Context(), r) == nil {
			t.Errorf("a proof with %s passed", name)
		}
	}
}

func TestTooFewPassesGiveTheWholeRangeAndSayHowManyWouldHelp(t *testing.T) {
	req := coinbet.Request{Delta: 0.05, Side: coinbet.Upper, Posterior: coinbet.Draws(1)}
	ofMeans := func(n, passes int) coinbet.Result {
		return verified(t, Joint, BlockMeans(must(coinbet.FromCounts([]coinbet.Count{{Loss: 0.125, Count: passes}})), n, 0), req)
	}
	for _, n := range []int{30_000, 1 << 40} { // the second allows no shift
		r, enough := ofMeans(n, 1), 0
		if len(r.Notices) == 1 {
			_, _ = fmt.Sscan(r.Notices[0].Facts["needed"], &enough)
		}
		if r.Width() != 1 || enough < 2 || ofMeans(n, enough).Width() == 1 || ofMeans(n, enough/2).Width() != 1 {
			t.Errorf("n = %d: [%v, %v], %q", n, r.Lower, r.Upper, r.Notices)
		}
	}
	req.Posterior = coinbet.Draws(math.Inf(1))
	if r := ofMeans(100, 1); r.Width() != 1 || r.Notices != nil {
		t.Errorf("passes cannot help an infinite KL: %v, %q", r, r.Notices)
	}
}

// A draw moves all its losses by a little, which is far less than the losses of one pass vary.
func TestPassesThatContradictTheirBlocksAreRefused(t *testing.T) {
	const n, passes = 2000, 30
	rng := rand.New(rand.NewPCG(1, 2))
	for _, c := range []struct {
		drawn, stated int
		code          string
	}{{n, 1, "blocks-contradicted"}, {n, 10, "blocks-contradicted"}, {1, 1, ""}, {10, 10, ""}, {10, 300, ""}, {n, n, ""}} {
		columns, means := make([][]float64, passes), []float64{}
		for pass := range columns {
			var shift float64
			for i := range n {
				if i%c.drawn == 0 {
					shift = 0.02 * rng.Float64()
				}
				columns[pass] = append(columns[pass], float64(i%2)*0.9+shift)
			}
			for block := range slices.Chunk(columns[pass], c.stated) {
				means = append(means, stat.Mean(block, nil))
			}
		}
		for _, in := range []coinbet.Input{
			Passes(must(coinbet.FromColumns(columns...)), c.stated), BlockMeans(must(coinbet.FromColumns(means)), n, c.stated),
		} {
			_, err := NestedKL.BoundInput(t.Context(), in, coinbet.Request{Delta: 0.05, Posterior: coinbet.Draws(0)})
			if notice.Of(err).Code != c.code || c.code == "" && err != nil {
				t.Errorf("%s, %+v: got %v", in.Kind, c, err)
			}
		}
	}
}

func TestRareLossesDoNotContradictTrueBlocks(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		n, passes := 2+rng.IntN(60), 2+rng.IntN(40)
		chance, values := math.Pow(10, -3*rng.Float64()), make([]float64, n*passes)
		for i := range values {
			values[i] = math.Floor(rng.Float64() + chance)
		}
		if err := guardBlocks(Passes(must(coinbet.FromMatrix(n, passes, values)), 1)); err != nil {
			t.Fatalf("%d × %d at %v: %v", n, passes, chance, err)
		}
	}
}
