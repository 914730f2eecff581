package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
)

// BestOf is the question which of k tries has the best end. Each is computed again at δ/k, so all hold together, and so
// does the best. The input is that of Tries. The one member is the best try, and the conclusion "choice" its Label.
var BestOf = Question{Name: "best", Accepts: []Kind{triesInput}, Answer: answerBest}

var triesInput = Kind{Name: "tries", Settings: []Option{{Name: overSetting}}, Inspect: func(Input) (float64, error) {
	return math.NaN(), nil
}}

const overSetting = "over"

// Tries returns the input of runs that differ in the parameter over. Each term has that parameter's value as its Label,
// and a Result with its losses. One whose Factor is 0 is paid for, but cannot be chosen.
// Package best finds all the tries in an archive.
func Tries(over string, terms ...Term) Input {
	in := Input{Kind: triesInput.Name, N: commonN(terms), M: len(terms), Settings: Facts{overSetting: over}, Terms: terms}
	for _, term := range terms {
		d := term.Result.Description
		in.Description.Range = d.Range
		in.Description.HigherIsBetter = in.Description.HigherIsBetter || d.HigherIsBetter
		in.Description.LowerIsBetter = in.Description.LowerIsBetter || d.LowerIsBetter
	}
	return in
}

// SearchedOver returns the parameter in which an input's terms differ, if they are Tries.
func (in Input) SearchedOver() string {
	if in.Kind != triesInput.Name {
		return ""
	}
	return in.Settings[overSetting]
}

func answerBest(ctx context.Context, f *Family) error {
	if !slices.ContainsFunc(f.Terms, func(t Term) bool { return t.Factor != 0 }) {
		return errors.New("there is no try to choose")
	}
	bar := host.Start(ctx, "tries", int64(len(f.Terms)))
	defer bar.Finish()
	var best Member
	var bestEnd float64
	var chosen Term
	for i, term := range f.Terms {
		member, end, err := f.try(ctx, term.Result)
		if err != nil {
			return fmt.Errorf("%s cannot be computed again: %w", term.name(i), err)
		}
		// Ends within the solvers' tolerance tie, so that every processor makes the same choice.
		if term.Factor != 0 && (chosen.Factor == 0 || end < bestEnd-1e-9*member.Range.Size(end)) {
			best, bestEnd, chosen = member, end, term
		}
		bar.Add(1)
	}
	if f.stated != nil { // the stated member is the one to check
		var err error
		if best, err = f.Bound(ctx, nil, chosen.Result.Input, f.shareFor(chosen.Result)); err != nil {
			return err
		}
	}
	f.Members, f.Conclusions = []Member{best}, Facts{"choice": chosen.Label}
	f.Notices = append(f.Notices, notice.ForReader("best-of", "best of %d values of %s, with that choice paid for",
		notice.Named("tries", len(f.Terms)), notice.Named("over", f.Settings[overSetting])))
	f.Notices = append(f.Notices, inherited(chosen.Result)...)
	return nil
}

func (f *Family) shareFor(try Result) Request {
	try.Request.Delta = shareOf(f.Delta, len(f.Terms))
	return try.Request
}

// try returns a try's interval at its share of δ, and its end, signed so that lower is better.
func (f *Family) try(ctx context.Context, r Result) (_ Member, end float64, err error) {
	d, first := r.Description, f.Terms[0].Result.Description
	d.HigherIsBetter, d.LowerIsBetter = f.Description.HigherIsBetter, f.Description.LowerIsBetter
	higher, err := d.Higher()
	switch {
	case err != nil:
		return Member{}, 0, err
	case r.Method != f.method.Name || r.Question != "" || d.Target.String() != first.Target.String():
		return Member{}, 0, notice.Refuse("unlike-tries", "tries must be plain intervals of one method, for one target")
	case f.method.AsPrinted || !r.Guarantee.frequentist():
		return Member{}, 0, notice.Refuse("no-delta", "%s proves no δ that could be divided", r.Method)
	case r.Request.Side != Both && r.Request.Side != d.worst():
		return Member{}, 0, notice.Refuse("wrong-side", "it has no %s end, by which the best is told", d.worst())
	}
	member, err := f.unstated(ctx, r.Input, f.shareFor(r))
	if higher {
		return member, -member.Lower, err
	}
	return member, member.Upper, err
}
