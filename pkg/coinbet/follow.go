package coinbet

import (
	"context"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// A Follower is a method's state in a Sequence.
type Follower interface {
	// Add takes one checked row, which it must not keep, and returns the ends at the new n alone, on the scale [0, 1].
	Add(row []float64) (lower, upper float64, err error)
	// Keep says that the last end of this side, Lower or Upper, is the innermost so far.
	Keep(side Side)
	// Proof returns the certificates of the kept ends, and the budget at the present n.
	Proof() Proof
}

// A solverFollower follows a solver that takes rows one at a time. Its arrays are indexed by side.
type solverFollower struct {
	// solve is given the n-th row. It returns nil for an end that was not asked for, and may reuse its solutions.
	solve  func(row []float64, n int) [2]*dual.Solution
	budget func(n int) float64
	n      int
	latest [2]*dual.Solution
	kept   [2]dual.Solution
}

func followBets(c Claim) Follower {
	stream, budget := dual.NewStream(c.Weights(), c.Request.Side.wanted()), theorem.Budgets(c.KL, c.Delta)
	return &solverFollower{budget: budget, solve: func(row []float64, n int) [2]*dual.Solution {
		stream.Add(row, theorem.Epsilon(budget(n), n))
		return [2]*dual.Solution{stream.Solution(vec.Lower), stream.Solution(vec.Upper)}
	}}
}

func (f *solverFollower) Add(row []float64) (lower, upper float64, err error) {
	f.n++
	f.latest = f.solve(row, f.n)
	ends := [2]float64{vec.Upper: 1}
	for side, solution := range f.latest {
		if solution != nil {
			ends[side] = dual.End(side, solution.Value)
		}
	}
	return ends[vec.Lower], ends[vec.Upper], nil
}

func (f *solverFollower) Keep(side Side) {
	kept, s := &f.kept[side.index()], f.latest[side.index()]
	kept.Value, kept.Primal, kept.Eta, kept.Converged = s.Value, s.Primal, s.Eta, s.Converged
	kept.T = append(kept.T[:0], s.T...)
	kept.Means = append(kept.Means[:0], s.Means...)
	kept.Trace = append(kept.Trace[:0], s.Trace...)
}

func (f *solverFollower) Proof() Proof {
	var solutions [2]*dual.Solution
	for side, s := range f.kept {
		if s.Trace == nil { // a stream of bets keeps no trace, so its last step stands for one
			s.Trace = []dual.Step{{Value: s.Value, Primal: s.Primal, Eta: s.Eta}}
		}
		if s.T != nil || s.Means != nil {
			s.T, s.Means = slices.Clone(s.T), slices.Clone(s.Means)
			solutions[side] = &s
		}
	}
	return proofOf(solutions, f.budget(f.n))
}

// A stepFollower proves a claim afresh after each row.
type stepFollower struct {
	// prove is given the last row, and the moments of all n rows.
	prove        func(row []float64, moments []vec.Moments, n int) (Proof, error)
	moments      []vec.Moments
	n            int
	latest, kept Proof
}

// followMoments is the Follow of a method that reads only the columns' moments.
func followMoments(prove func(context.Context, Claim) (Proof, error)) func(Claim) Follower {
	return func(c Claim) Follower {
		step := func(_ []float64, moments []vec.Moments, n int) (Proof, error) {
			c.N, c.moments = n, dual.Summarize(moments, n)
			return prove(context.Background(), c)
		}
		return &stepFollower{prove: step, moments: vec.NewMoments(c.M)}
	}
}

// followRows serves a method that has no Follow, by keeping the rows and calling its Compute on them.
func (m Method) followRows(c Claim) Follower {
	var values []float64
	step := func(row []float64, moments []vec.Moments, n int) (Proof, error) {
		values = append(values, row...)
		c.N, c.Losses = n, withMoments(values, moments, c.Description)
		c.Empirical = c.weightedMean()
		return m.Compute(context.Background(), c)
	}
	return &stepFollower{prove: step, moments: vec.NewMoments(c.M)}
}

func (f *stepFollower) Add(row []float64) (lower, upper float64, err error) {
	f.n++
	for j, x := range row {
		f.moments[j].Add(x, 1)
	}
	f.latest, err = f.prove(row, f.moments, f.n)
	f.kept.Budget = f.latest.Budget
	return f.latest.Lower, f.latest.Upper, err
}

func (f *stepFollower) Keep(side Side) {
	if side == Lower {
		f.kept.LowerCertificate = f.latest.LowerCertificate
	} else {
		f.kept.UpperCertificate = f.latest.UpperCertificate
	}
}

func (f *stepFollower) Proof() Proof { return f.kept }
