package coinbet_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/datasets"
)

func TestMixtureMeetsItsReferenceEnds(t *testing.T) {
	var cases []struct {
		Losses    string
		KL, Delta float64
		Ends      [2]float64
		UpperOnly float64 `json:"upper_only"`
	}
	if err := json.Unmarshal(must(os.ReadFile("testdata/mixture.json")), &cases); err != nil || len(cases) == 0 {
		t.Fatal(len(cases), err)
	}
	inputs := map[string]coinbet.Input{
		"breast_cancer_brier.csv, equal weights":     datasets.BreastCancerBrier().Input(),
		"breast_cancer_errors.csv, equal weights":    datasets.BreastCancerErrors().Input(),
		"digits_brier.npy, equal weights":            datasets.DigitsBrier().Input(),
		"only the empirical loss 0.02, at n = 30000": coinbet.Summary(0.02, 30000),
	}
	vec.EachPath(func(path string) {
		for _, c := range cases {
			req := coinbet.Request{Delta: c.Delta, Posterior: coinbet.WithKL(nil, c.KL)}
			if table := inputs[c.Losses].Losses; table != nil {
				req.Posterior.Weights = coinbet.Uniform(table.M())
			}
			if c.UpperOnly > 0 {
				req.Side, c.Ends = coinbet.Upper, [2]float64{0, c.UpperOnly}
			}
			r := must(coinbet.Mixture.BoundInput(t.Context(), inputs[c.Losses], req))
			if err := errors.Join(sameEnds(r, c.Ends[0], c.Ends[1], 1e-9), coinbet.Verify(r)); err != nil {
				t.Errorf("%s, %s: %v", path, c.Losses, err)
			}
		}
	})
}

func TestMixtureGivesOneEndAllOfDelta(t *testing.T) {
	forProblems(t, 200, func(p problem) error {
		both := p.bound(coinbet.Mixture)
		p.req.Delta, p.req.Side = p.req.Delta/2, coinbet.Upper
		upper := p.bound(coinbet.Mixture)
		p.req.Side = coinbet.Lower
		lower := p.bound(coinbet.Mixture)
		return errors.Join(
			sameEnds(upper, 0, both.Upper, 1e-9), sameEnds(lower, both.Lower, 1, 1e-9),
			coinbet.Verify(upper), coinbet.Verify(lower),
		)
	})
}

func TestMixtureOnThreeNumbersCoversEveryTable(t *testing.T) {
	forProblems(t, 300, func(p problem) error {
		table := p.bound(coinbet.Mixture)
		p.req.Posterior.Weights = nil
		summary := must(coinbet.Mixture.BoundInput(t.Context(), coinbet.Summary(table.Empirical, table.N), p.req))
		return errors.Join(within(table, summary), coinbet.Verify(summary))
	})
}

func TestMixtureSequenceFollowsEachPrefix(t *testing.T) {
	forProblems(t, 60, func(p problem) error {
		p.rows = p.rows[:min(len(p.rows), 300)]
		p.req.Side = []coinbet.Side{coinbet.Both, coinbet.Upper, coinbet.Lower}[p.rng.IntN(3)]
		losses := p.losses()
		s := must(coinbet.NewSequence(coinbet.Mixture, losses.M(), coinbet.Description{}, p.req))
		for i, row := range p.rows {
			if err := s.Add(row...); err != nil {
				return err
			}
			if lower, upper := s.Latest(); i < 5 || i%37 == 0 {
				prefix := must(coinbet.Mixture.Bound(must(losses.Head(i+1)), p.req))
				if err := sameEnds(prefix, lower, upper, 1e-9); err != nil {
					return fmt.Errorf("n = %d: %w", i+1, err)
				}
			}
		}
		r, err := s.Result()
		if codeOf(err) == "empty-intersection" && p.req.Delta == 0.5 {
			return nil
		}
		r.Losses, r.Fingerprint = losses, ""
		return errors.Join(err, coinbet.Verify(r))
	})
}

func TestMixtureVerifierRefusesWhatIsNotProved(t *testing.T) {
	req := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(20), 1)}
	for name, c := range map[string]struct {
		spoil func(r *coinbet.Result)
		want  string
	}{
		"a lower end moved in":  {func(r *coinbet.Result) { r.Lower += 1e-9 }, "lies inside"},
		"an upper end moved in": {func(r *coinbet.Result) { r.Upper -= 1e-9 }, "lies inside"},
		"another η":             {func(r *coinbet.Result) { r.UpperCertificate.Eta *= 1.01 }, "lies inside"},
		"a huge η":              {func(r *coinbet.Result) { r.UpperCertificate.Eta = 1e308 }, "lies inside"},
		"a tiny η":              {func(r *coinbet.Result) { r.LowerCertificate.Eta = 5e-324 }, "lies inside"},
		"a negative η":          {func(r *coinbet.Result) { r.UpperCertificate.Eta = -1 }, "not negative"},
		"no certificate":        {func(r *coinbet.Result) { r.UpperCertificate = nil }, "lies inside"},
		"too few means":         {func(r *coinbet.Result) { r.LowerCertificate.Means = nil }, "0 means"},
		"a mean of NaN":         {func(r *coinbet.Result) { r.LowerCertificate.Means[3] = math.NaN() }, "mean 4"},
		"the budget of one end": {func(r *coinbet.Result) { r.Budget -= math.Ln2 }, "budget"},
		"other means, to gain": {func(r *coinbet.Result) {
			r.Lower, r.LowerCertificate.Means = r.Lower+1e-9, slices.Repeat([]float64{0.9}, r.M)
		}, "lies inside"},
	} {
		r := must(coinbet.Mixture.Bound(datasets.BreastCancerBrier(), req))
		c.spoil(&r)
		if err := coinbet.Verify(r); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.want)
		}
	}
}
