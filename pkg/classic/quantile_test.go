package classic_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/classic"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
	"github.com/coinbet/coinbet/pkg/methods"
)

const fashionScores = "../datasets/data/fashion_test_scores.csv"

// The expected ends are from NumPy code outside this program.
func TestAQuantileMeetsTheReference(t *testing.T) {
	confidence := must(lossfile.ReadWith(fashionScores, lossfile.Options{Loss: "confidence"}))
	r := must(classic.Quantile(confidence, 0.1, coinbet.Request{Delta: 0.05}))
	if r.Lower != 0.516901 || r.Upper != 0.532267 || r.Description.Target.String() != "0.1-quantile" {
		t.Error(r)
	}
	if r := must(classic.Quantile(counted(100, 1000), 0.5, coinbet.Request{Delta: 0.05})); r.Lower != 0 || r.Upper != 0 || r.Empirical != 0 {
		t.Errorf("the median of 100 ones among 1,000 is 0: %v", r)
	}
}

// The largest of n values bounds the 0.95-quantile from above once 0.95^n ≤ 0.05, which is from n = 59.
func TestAQuantileNeedsNoUpperLimit(t *testing.T) {
	method, req := must(methods.Lookup("order-statistics")), coinbet.Request{Delta: 0.05, Side: coinbet.Upper}
	for n, want := range map[int]float64{58: math.Inf(1), 59: 59e6} {
		var rows [][]float64
		for i := range n {
			rows = append(rows, []float64{float64(i+1) * 1e6})
		}
		for _, low := range []float64{0, -5} {
			losses := must(coinbet.FromScaled(rows, low, math.Inf(1)))
			r := must(classic.Quantile(losses, 0.95, req))
			if err := method.Verify(t.Context(), r); err != nil || r.Upper < want || r.Upper > want*(1+1e-14) || r.Lower != low {
				t.Errorf("n = %d: got %v (%v), want %v", n, r, err, want)
			}
			if r.Upper = 58e6; method.Verify(t.Context(), r) == nil {
				t.Errorf("n = %d: an inward end passed", n)
			}
			if _, err := coinbet.Bound(losses, req); notice.Of(err).Code != "unbounded" {
				t.Errorf("a mean without a limit gives %v", err)
			}
		}
	}
}

// The expected end is from NumPy code outside this program.
func TestOneDrawMeetsTheReference(t *testing.T) {
	wrong := must(lossfile.ReadWith(fashionScores, lossfile.Options{Loss: "wrong"}))
	req := coinbet.Request{Delta: 0.05, Side: coinbet.Upper}
	r := must(coinbet.Mixture.BoundInput(t.Context(), coinbet.OneDraw(wrong, 1.5), req))
	if err := coinbet.Verify(r); err != nil || math.Abs(r.Upper-0.175186238) > 1e-8 || r.Guarantee != coinbet.FixedN || !r.Request.Posterior.Asserted {
		t.Error(r, err)
	}
	if r.Figures = r.Figures.With("log_ratio", 3); coinbet.Verify(r) == nil {
		t.Error("an end for a smaller ratio passed")
	}
	if r := must(coinbet.Mixture.BoundInput(t.Context(), coinbet.OneDraw(wrong, -2), req)); r.Upper != must(coinbet.Mixture.Bound(wrong, req)).Upper {
		t.Errorf("a negative ratio must count as 0: %v", r)
	}
	if names := fmt.Sprint(must(methods.Select([]string{"all"}, coinbet.OneDraw(wrong, 1), req))); names != "[coinbet mixture maurer]" {
		t.Errorf("one draw is accepted by %s", names)
	}
	if coinbet.Mixture.AppliesTo(coinbet.OneDraw(wrong, math.NaN()), req) == nil {
		t.Error("a ratio of NaN passed")
	}
}
