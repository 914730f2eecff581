package coinbet

import (
	"context"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
)

// The values of Comparison.Gate.
const (
	gatePassed  = "passed"
	gateWorse   = "worse"
	gatePerhaps = "worse, perhaps within the margin"
	gateTooFew  = "too few examples"
)

var optionMargin = notice.Option{Go: "Comparer.NoWorseThan", Flag: "no-worse-than"}

func marginOf(c Claim) (*float64, error) {
	margin, err := c.Request.Settings.Number(marginSetting)
	switch low, high := c.Description.Range.Ends(); {
	case err != nil:
		return nil, err
	case !(margin >= 0 && margin < high-low):
		return nil, notice.Refuse("bad-margin", "%s is %v; it must be 0 or more, and less than the width of the range, %v: "+
			"write one point in a hundred as 0.01", optionMargin, margin, high-low)
	case c.Request.Side != c.Description.worst():
		return nil, notice.Refuse("wrong-side", "a gate needs the %s end alone: leave out %s", c.Description.worst(), optionSide)
	}
	return &margin, nil
}

// gate answers Pairs with a margin. Where the gate is not passed, the other end says why.
func (c Comparer) gate(ctx context.Context, in Input, req Request) (Comparisons, error) {
	if err := in.Description.checkSureDirection(); err != nil {
		return nil, err
	}
	gated, margin := req, *c.NoWorseThan
	if gated.Settings = req.Settings.With(marginSetting, margin); req.Side == "" || req.Side == Both {
		gated.Side = in.Description.worst()
	}
	comparisons, err := c.pairs(ctx, in, gated)
	for k := range comparisons {
		comparisons[k].Gate = comparisons[k].Conclusions["gate"]
	}
	if err != nil || comparisons.Passed() {
		return comparisons, err
	}
	req.Side = map[Side]Side{Upper: Lower, Lower: Upper}[gated.Side]
	others, err := c.pairs(ctx, in, req)
	for k, other := range others {
		leastHarm := other.Lower
		if in.Description.HigherIsBetter {
			leastHarm = -other.Upper
		}
		switch gate := &comparisons[k].Gate; {
		case *gate == gatePassed:
		case leastHarm > margin:
			*gate, comparisons[k].Verdict = gateWorse, Worse
		case leastHarm > 0:
			*gate, comparisons[k].Verdict = gatePerhaps, Worse
		default:
			*gate = gateTooFew
		}
	}
	return comparisons, err
}

// Passed reports whether every pair has passed its gate.
func (comparisons Comparisons) Passed() bool {
	return len(comparisons) > 0 && !slices.ContainsFunc(comparisons, func(c Comparison) bool { return c.Gate != gatePassed })
}

// Open reports whether more examples could still give a verdict, or pass the gate.
func (c Comparison) Open() bool {
	return c.Gate == gateTooFew || c.Gate == gatePerhaps || c.Gate == "" && c.Verdict == Undecided
}

func (c Comparison) gateSentence() string {
	return fmt.Sprintf(map[string]string{
		gatePassed:  "passed: %s is no worse than %s by more than %s",
		gateWorse:   "not passed: %s is shown to be worse than %s by more than %s",
		gatePerhaps: "not passed: %s is shown to be worse than %s, and the examples are too few to tell if by more than %s",
		gateTooFew:  "not passed: the examples are too few to show that %s is no worse than %s by more than %s",
	}[c.Gate], c.Second, c.First, c.Request.Settings[marginSetting])
}
