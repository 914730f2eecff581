package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// A Term is a stored run, as a part of another run's input.
type Term struct {
	ID string `json:"id"`
	// Member picks one of a family's members, from 1. It may be left out where the family has only one.
	Member int     `json:"member,omitempty"`
	Factor float64 `json:"factor"`
	// Label is the value that tells a try from the others.
	Label  string `json:"label,omitempty"`
	Result Result `json:"-"`
}

// interval returns the interval that the term stands for, or the zero Result if it names none.
func (t Term) interval() Result {
	if all := t.Result.Intervals(); t.Member >= 1 && t.Member <= len(all) || t.Member == 0 && len(all) == 1 {
		return all[max(0, t.Member-1)]
	}
	return Result{}
}

var (
	runsInput   = Kind{Name: "runs", Default: "combine", Inspect: inspectTerms}
	weightedSum = Target{Name: "weighted sum"}
)

// combination is the union bound: if each term's interval holds at its δ, their weighted sum holds at the sum of the δ.
// Its guarantee is that of its weakest term.
var combination = Method{
	Name: "combine", Version: 1, Guarantee: Anytime, Source: "the union bound",
	Accepts: []Kind{runsInput}, Proves: []Target{weightedSum}, Deterministic: true, Compute: proveSum,
}

// Combine returns the interval for the sum of the terms' targets, each times its factor. The factors and the terms' δ
// must have been fixed before the data were seen. To store the result, give each term the id of its stored run.
// The words name the sum in tables, and may be empty.
func Combine(words string, terms ...Term) (Result, error) {
	in := Input{Kind: runsInput.Name, N: commonN(terms), M: len(terms), Terms: terms}
	if err := checkTerms(terms); err != nil {
		return Result{}, err
	}
	if delta := sumDelta(terms); theorem.GuardDelta(delta) != nil {
		return Result{}, notice.Refuse("delta-too-large", "the runs' δ sum to %.12g, so their sum would be more likely to miss "+
			"than to hold: compute them at smaller δ", delta)
	}
	if words == "" {
		factors := make([]string, len(terms))
		for i, term := range terms {
			factors[i] = formatNumber(term.Factor)
		}
		words = "weighted sum (" + strings.Join(factors, ", ") + ")"
	}
	in.Description = Description{Range: sumRange(terms), Target: Target{Name: weightedSum.Name, Words: words}}
	return combination.BoundInput(context.Background(), in, Request{Delta: sumDelta(terms), Side: sumSide(terms)})
}

func checkTerms(terms []Term) error {
	if len(terms) == 0 {
		return errors.New("a sum needs at least one run")
	}
	for i, term := range terms {
		r, name := term.interval(), term.name(i)
		switch {
		case r.Method == "" && term.Result.Method != "":
			return notice.Refuse("which-member", "%s has %d intervals: name one by its position, from 1, as in ID/2 "+
				"or Term.Member", name, notice.Named("members", len(term.Result.Intervals())))
		case r.Description.Range.unbounded():
			return fmt.Errorf("%s has no upper limit, so a sum with it has no range", name)
		case r.Method == "" || !(r.Lower <= r.Upper && r.Delta > 0) || math.IsInf(r.Upper-r.Lower, 0):
			return fmt.Errorf("%s holds no result", name)
		case !r.Guarantee.frequentist():
			return fmt.Errorf("%s (%s) is %s, so it has no δ that a union bound could add", name, r.Method, r.Guarantee)
		case term.Factor == 0 || !(math.Abs(term.Factor) <= widestRange):
			return fmt.Errorf("the factor of %s is %v; it must be finite and not 0", name, term.Factor)
		case term.ID != "" && slices.ContainsFunc(terms[:i], func(other Term) bool {
			return other.ID == term.ID && max(1, other.Member) == max(1, term.Member)
		}):
			return fmt.Errorf("%s is named twice, which would spend its δ twice: name it once, with the sum of its factors", name)
		}
		if err := r.Description.Range.Check(); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

func (t Term) name(position int) string {
	if t.ID == "" {
		return "term " + strconv.Itoa(position+1)
	}
	return "run " + t.ID
}

// inspectTerms returns the weighted sum of the terms' empirical losses.
func inspectTerms(in Input) (float64, error) {
	if err := checkTerms(in.Terms); err != nil {
		return 0, err
	}
	if in.M != len(in.Terms) || in.N != commonN(in.Terms) || in.Description.Range != sumRange(in.Terms) {
		return 0, errors.New("the sum's n, m or range is not what its runs give")
	}
	var sum exact.Sum
	for _, term := range in.Terms {
		sum.Add(term.Factor * term.interval().Empirical)
	}
	return in.Description.Range.Unit(sum.Value()), nil
}

func proveSum(_ context.Context, c Claim) (Proof, error) {
	if needed := sumDelta(c.Terms); c.Delta < needed {
		return Proof{}, fmt.Errorf("the runs' δ sum to %v, which is more than %v", needed, c.Delta)
	}
	lower, upper := weightedEnds(c.Terms, func(r Result) (float64, float64) { return r.Lower, r.Upper })
	scale := c.Description.Range
	p := Proof{Lower: scale.Unit(lower), Upper: scale.Unit(upper)} // mapping back counts the rounding of Unit
	for _, term := range c.Terms {
		r := term.Result
		if r.Guarantee != Anytime {
			p.Guarantee = FixedN
		}
		p.Notices = append(p.Notices, inherited(r)...)
	}
	return p, nil
}

// inherited returns what the reader of a run should know of one that it rests on.
func inherited(term Result) []Notice {
	if term.Request.Posterior.Asserted || len(term.Figures) > 0 || len(term.Settings) > 0 && term.Terms == nil {
		return append(slices.Clip(term.Notices), notice.ForReader("asserted-terms",
			"it rests on figures that were asserted, such as a KL, and cannot be checked"))
	}
	return term.Notices
}

// weightedEnds sums the terms' ends exactly, and rounds the sums outward. A negative factor swaps a term's ends.
func weightedEnds(terms []Term, ends func(Result) (low, high float64)) (low, high float64) {
	var sums [2]big.Rat
	for _, term := range terms {
		from, to := ends(term.interval())
		if term.Factor < 0 {
			from, to = to, from
		}
		factor := new(big.Rat).SetFloat64(term.Factor)
		for side, end := range [2]float64{from, to} {
			sums[side].Add(&sums[side], new(big.Rat).Mul(factor, new(big.Rat).SetFloat64(end)))
		}
	}
	return roundToward(&sums[0], big.ToNegativeInf), roundToward(&sums[1], big.ToPositiveInf)
}

func roundToward(x *big.Rat, mode big.RoundingMode) float64 {
	rounded, _ := new(big.Float).SetPrec(53).SetMode(mode).SetRat(x).Float64()
	return rounded
}

func sumRange(terms []Term) Range {
	low, high := weightedEnds(terms, func(r Result) (float64, float64) { return r.Description.Range.Ends() })
	if low == 0 && high == 1 {
		return Range{}
	}
	return Range{low, high}
}

// sumDelta adds the δ, rounding up. Shares such as six times 0.035/6 give back the decimal that was divided:
// that differs by a few roundings, which is less than the margin of any method's ln(1/δ).
func sumDelta(terms []Term) float64 {
	var sum big.Rat
	for _, term := range terms {
		sum.Add(&sum, new(big.Rat).SetFloat64(min(1, term.Result.Delta)))
	}
	total := roundToward(&sum, big.ToPositiveInf)
	if decimal, _ := strconv.ParseFloat(fmt.Sprintf("%.12g", total), 64); math.Abs(decimal-total) <= 4*unit*total {
		return decimal
	}
	return total
}

// sumSide returns the one side that all terms bound the sum from, or else Both.
func sumSide(terms []Term) Side {
	var proves [2]bool
	for _, term := range terms {
		wanted := term.interval().Request.Side.wanted()
		if term.Factor < 0 {
			wanted[0], wanted[1] = wanted[1], wanted[0]
		}
		proves = [2]bool{proves[0] || wanted[0], proves[1] || wanted[1]}
	}
	return map[[2]bool]Side{{true, true}: Both, {true, false}: Lower, {false, true}: Upper}[proves]
}

// commonN returns the sample size that all terms share, or 0.
func commonN(terms []Term) int {
	if len(terms) == 0 || slices.ContainsFunc(terms, func(t Term) bool { return t.interval().N != terms[0].interval().N }) {
		return 0
	}
	return terms[0].interval().N
}
