package coinbet

import "time"

// A Result is an interval for a target, usually the posterior's expected loss, with all that went into it.
// Its slices may be shared with other results: treat them as read-only.
type Result struct {
	Method        string
	MethodVersion int
	Guarantee     Guarantee

	// Question is the Name of the Question that a family answers. It is empty for a plain interval.
	Question string

	// Input is what was observed. Its Losses are nil, and its Fingerprint names them, where the rows were not kept:
	// after a Sequence, and for posterior draws too many to hold.
	Input
	// Request repeats what was asked, with Side filled in, and without what the method ignores.
	Request Request

	// Delta is the proven probability that the interval misses. It exceeds
	// Request.Delta only for the "as printed" methods.
	Delta float64
	// KL is the divergence of the posterior from the prior. It may be +Inf.
	// It is NaN for a sum of runs, and for a record that states none.
	KL float64

	// Empirical, Lower and Upper are on the scale of Description.Range.
	Empirical, Lower, Upper float64
	// Budget is B = KL + ln(√π Γ(n+1)/Γ(n+½)) + ln(1/δ) for the methods that
	// rest on Theorem 1, KL + ln(1/δ) at each end's δ for Mixture, and 0 for the others. It may be +Inf.
	Budget float64

	// LowerCertificate and UpperCertificate are nil for an end that was not
	// asked for or that a closed form gives.
	LowerCertificate, UpperCertificate *Certificate
	// LowerN and UpperN are the sample sizes that the ends came from. They are
	// below N only in a running intersection.
	LowerN, UpperN int
	// MonteCarlo is nil unless the columns are draws.
	MonteCarlo *MonteCarlo
	// Parts divides δ. It is nil where one event proves the interval.
	Parts []Part

	// Members and Conclusions are a family's. Its own ends are those of the range, and its KL and Empirical are NaN.
	Members     []Member
	Conclusions Facts

	Notices []Notice
	Elapsed time.Duration
}

// Weights returns the posterior's weights as they were used: divided by their sum, and equal if none were given.
func (r Result) Weights() []float64 { return r.Request.Posterior.shares(r.M) }

// Width returns Upper − Lower.
func (r Result) Width() float64 { return r.Upper - r.Lower }

// Contains reports whether mean lies in the interval.
func (r Result) Contains(mean float64) bool { return r.Lower <= mean && mean <= r.Upper }

// Results is a list of results that shows itself as a table.
type Results []Result

// A Certificate proves one end. With y = 1 − x for the upper end and y = x for the lower,
//
//	V = exp(Σ_j w_j mean_i ln(T_j + y_ij) − B/n) − Σ_j w_j T_j
//
// makes 1 − V a valid upper end, or V a valid lower end, whatever T ≥ 0 is.
// All its numbers are finite, and on the scale [0, 1].
//
// Mixture's certificate has no T. Eta fixes its end, and the verifier finds each hypothesis's minimum near its entry
// of Means.
type Certificate struct {
	// T is ν − 1 for each hypothesis. ν itself would lose a T below 1e-16.
	T []float64 `json:"t,omitempty"`
	// Means holds each hypothesis's extreme mean. Together they are within the budget.
	// It is nil for Monte Carlo methods and running intersections.
	Means []float64 `json:"means,omitempty"`
	// Eta is η. All hypotheses share the bet 1/η.
	Eta float64 `json:"eta"`
	// Gap bounds how far the end lies outside the exact one.
	Gap float64 `json:"-"`
	// Outer is, for dual Monte Carlo, the T that certifies the mean over the draws.
	Outer float64 `json:"outer,omitempty"`
	// Stop says why the solver stopped: "converged", "vacuous" at the end of the range, or "stalled" where further passes
	// do not narrow the gap. The end is valid in every case.
	Stop string `json:"-"`
	// Trace has one entry for each pass over the losses or, for Mixture, for each η tried.
	Trace []Iteration `json:"-"`
}

// An Iteration is the solver's state after a pass. The exact end lies between Primal and Dual.
type Iteration struct {
	Dual   float64 `json:"dual"`   // the valid end
	Primal float64 `json:"primal"` // the end that means within the budget reach
	Gap    float64 `json:"gap"`    // |Dual − Primal|
	Eta    float64 `json:"eta"`
}

// MonteCarlo records how a method on posterior draws spent δ and the draws.
type MonteCarlo struct {
	DeltaData  float64 `json:"delta_data"`           // for the examples
	DeltaDraws float64 `json:"delta_draws"`          // for the draws
	Pilot      []int   `json:"pilot,omitempty"`      // the draws, from 0, that chose η
	Blocks     int     `json:"blocks,omitempty"`     // K of Algorithm 1
	Multiplier float64 `json:"multiplier,omitempty"` // C of Algorithm 1
}
