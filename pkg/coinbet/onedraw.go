package coinbet

import (
	"math"

	"github.com/coinbet/coinbet/internal/notice"
)

// oneDraw is the column of one hypothesis h that was drawn from the posterior ρ, with r = ln(ρ(h)/π(h)).
// A wealth M_h has E M_h e^(−r) ≤ 1 over the sample and the draw. So by Markov's inequality, a method that rests on
// such a wealth bounds h's own expected loss with max(r, 0) in place of KL.
var oneDraw = Kind{
	Name: oneDrawName, Default: "mixture", FixedN: true,
	Settings: []Option{{Name: logRatioFigure, Help: "the one column is a single draw h from the posterior, " +
		"and `R` is ln(posterior(h)/prior(h))"}},
	Make: func(losses *Losses, stated Facts) (Input, error) {
		ratio, err := stated.Number(logRatioFigure)
		return OneDraw(losses, ratio), err
	},
	KL: func(in Input) (float64, error) {
		ratio, err := in.Figures.Number(logRatioFigure)
		return math.Max(ratio, 0), err
	},
	Inspect: func(in Input) (float64, error) {
		if !in.InRows() || in.M > 1 || in.Description.Pool > 1 {
			return 0, notice.Refuse("not-one-draw", "a log ratio is for the one draw that was made, so it needs one column: "+
				"name it with %s. For the best of several draws, store each and use best", optionLoss)
		}
		return in.Losses.extreme(in.Description.worst()).Means()[0], nil
	},
}

const oneDrawName, logRatioFigure = "one draw", "log_ratio"

// OneDraw returns the input of one hypothesis h that was drawn from the posterior, with ln(posterior(h)/prior(h)).
// Mixture, CoinBetting and Maurer then bound the expected loss of h itself. It must be the only draw that was made.
// The request needs no posterior. Nothing can check the ratio: like KL, it is recorded as asserted.
func OneDraw(losses *Losses, logRatio float64) Input {
	in := losses.Input()
	in.Kind, in.Figures = oneDrawName, Facts{}.With(logRatioFigure, logRatio)
	return in
}

// orOneDraw returns a method that rests on a wealth, with oneDraw among its kinds.
func orOneDraw(m Method) Method {
	m.Accepts = append(m.Accepts[:len(m.Accepts):len(m.Accepts)], oneDraw)
	return m
}
