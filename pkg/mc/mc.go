// Package mc certifies a posterior that can only be sampled, such as a Gaussian over a network's weights.
//
// Its methods take a table whose columns are independent draws from the posterior, with
// coinbet.Draws as the request's posterior. A [Model] makes the draws itself. [Dual] is the
// method to use; the others are baselines.
//
// Part of δ covers the error of drawing. It is spent anew at each call, so no method here is uniform over n.
package mc

import (
	"fmt"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const paper = "Jang, Jun, Kuzborskij and Orabona (2023)"

var needsDraws = coinbet.Needs{Draws: true}

// Methods returns this package's methods.
func Methods() []coinbet.Method {
	return []coinbet.Method{Dual, NestedKL, Algorithm1, Algorithm2, Algorithm1AsPrinted, Algorithm2AsPrinted}
}

const defaultShare = 0.1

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

// tooFewDraws leaves the interval at the whole range, and says why.
func tooFewDraws(r *coinbet.Result, least int) {
	r.Warnings = append(r.Warnings, fmt.Sprintf("%s says nothing with fewer than %d draws", r.Method, least))
}
