package coinbet

import (
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// A Record is an interval that was computed elsewhere, such as a rival's published bound.
type Record struct {
	// Method is its name in tables, and Source says where the figures stand. Both are required.
	Method, Source string
	Delta          float64
	// Lower and Upper are nil for an end that is not stated. At least one must be.
	Lower, Upper *float64
	// N is 0, and Empirical and KL are nil, where they are not stated.
	N             int
	Empirical, KL *float64
	// Description may give the range, the target and the direction.
	Description Description
}

// Recorded returns a record as a result that can be stored and set beside others. Its guarantee is Unchecked,
// its Settings hold the "source", and its Empirical and KL are NaN unless they were stated.
func Recorded(record Record) (Result, error) {
	d := record.Description.clone()
	d.Names, d.Pool, d.Picked = nil, 0, nil
	switch {
	case strings.TrimSpace(record.Method) == "" || strings.TrimSpace(record.Source) == "":
		return Result{}, errors.New("a record needs the name of its method, and its source")
	case record.Lower == nil && record.Upper == nil:
		return Result{}, errors.New("a record needs an upper end, a lower end or both")
	case record.N < 0:
		return Result{}, fmt.Errorf("n is %d; it must be at least 1", record.N)
	}
	if err := errors.Join(theorem.GuardDelta(record.Delta), d.check(1)); err != nil {
		return Result{}, err
	}
	r := Result{
		Method: strings.TrimSpace(record.Method), Guarantee: Unchecked, Request: Request{Delta: record.Delta, Side: Both},
		Input: Input{
			Kind: "record", N: record.N, M: 1, Description: d, Settings: Facts{"source": record.Source}, Figures: Facts{},
		},
		LowerN: record.N, UpperN: record.N, Delta: record.Delta, KL: math.NaN(), Empirical: math.NaN(),
	}
	low, high := d.Range.Ends()
	r.Lower, r.Upper = low, high
	for _, figure := range []struct {
		name       string
		given, set *float64
		low, high  float64
	}{
		{"lower", record.Lower, &r.Lower, low, high}, {"upper", record.Upper, &r.Upper, low, high},
		{empiricalFigure, record.Empirical, &r.Empirical, low, high}, {"kl", record.KL, &r.KL, 0, math.Inf(1)},
	} {
		if figure.given == nil {
			continue
		}
		if x := *figure.given; !(x >= figure.low && x <= figure.high) {
			return Result{}, fmt.Errorf("the record's %s is %v; it must lie in [%v, %v], so write 13.4%% as 0.134",
				figure.name, x, figure.low, figure.high)
		}
		*figure.set, r.Figures[figure.name] = *figure.given, formatNumber(*figure.given)
	}
	switch {
	case r.Lower > r.Upper:
		return Result{}, fmt.Errorf("the record's lower end, %v, lies above its upper end, %v", r.Lower, r.Upper)
	case record.Lower == nil:
		r.Request.Side = Upper
	case record.Upper == nil:
		r.Request.Side = Lower
	}
	return r, nil
}
