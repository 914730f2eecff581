// Package mc certifies a posterior that can only be sampled, such as a Gaussian over a network's weights.
//
// The draws come in one of these forms:
//
//   - a table whose columns are independent draws, with coinbet.Draws as the request's posterior;
//   - [Passes], a table whose columns are passes with a fresh draw every B rows;
//   - [BlockMeans], each draw's mean loss alone;
//   - coinbet.DrawSummary, the mean of those means;
//   - a [Model], which makes the draws itself.
//
// [Joint] takes them all, and needs the fewest passes. On a table of whole draws, [Dual] can be narrower.
// The others are baselines.
//
// δ also covers the error of drawing, which is new at each call, so no method here is uniform over n.
package mc

import (
	"fmt"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const paper = "Jang, Jun, Kuzborskij and Orabona (2023)"

var needsDraws = coinbet.Needs{Draws: true}

// Methods returns this package's methods.
func Methods() []coinbet.Method {
	return []coinbet.Method{Dual, Joint, NestedKL, algorithm1, algorithm2, algorithm1AsPrinted, algorithm2AsPrinted}
}

const defaultShare = 0.1

var shareOption = coinbet.Option{
	Name: "monte_carlo_share", Flag: "mc-share",
	Help: "the `share` of δ that dual-mc and nested-kl spend on the draws (default 0.1)",
}

// split divides δ between the examples and the draws, before either is looked at.
func split(req coinbet.Request) (*coinbet.MonteCarlo, error) {
	share := req.Tuning.MonteCarloShare
	if share == 0 {
		share = defaultShare
	}
	if !(share > 0 && share < 1) {
		return nil, fmt.Errorf("the Monte Carlo share of δ is %v; it must lie in (0, 1)", share)
	}
	draws := req.Delta * share
	return &coinbet.MonteCarlo{DeltaData: req.Delta - draws, DeltaDraws: draws}, nil
}

// perEnd divides delta among the ends that are asked for.
func perEnd(delta float64, side coinbet.Side) float64 {
	if side == coinbet.Both {
		return delta / 2
	}
	return delta
}

// logOver returns ln(factor/δ), rounded up, or 0 if that is more.
func logOver(factor, delta float64) float64 {
	return max(0, exact.Up(exact.Log(factor), 4)+exact.Up(-exact.Log(delta), 4)+4*exact.Unit)
}

// The sides of an interval, as indices. The solvers number them alike.
const (
	lower = iota // bounds the mean of y = x from below
	upper        // bounds the mean of y = 1 − x from below
)

// An interval holds both ends, on the scale [0, 1].
type interval [2]float64

var wholeRange = interval{0, 1}

func wanted(side coinbet.Side) [2]bool { return [2]bool{side != coinbet.Upper, side != coinbet.Lower} }

// part records an interval that a share of δ proves.
func part(name string, delta float64, ends interval) coinbet.Part {
	return coinbet.Part{Name: name, Delta: min(1, delta), Lower: ends[lower], Upper: ends[upper]}
}

// inTwoSteps is the proof that bounds some quantity from the draws, and from that the expected loss.
func inTwoSteps(spent *coinbet.MonteCarlo, quantity string, first, second interval) coinbet.Proof {
	return coinbet.Proof{Lower: second[lower], Upper: second[upper], MonteCarlo: spent, Parts: []coinbet.Part{
		part(quantity+", from the draws", spent.DeltaDraws, first),
		part("the expected loss, given that", spent.DeltaData, second),
	}}
}

// tooFewDraws says why the interval is the whole range.
func tooFewDraws(method, needed string) []coinbet.Notice {
	return []coinbet.Notice{notice.ForReader("too-few-draws", "%s says nothing on so few draws: it needs %s",
		method, notice.Named("needed", needed))}
}
