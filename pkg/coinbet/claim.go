package coinbet

import "github.com/coinbet/coinbet/internal/numeric/dual"

// A Claim is what a method is asked to prove: an input and a request, both checked. A method must not change it.
type Claim struct {
	Input
	// Request has its Side filled in.
	Request Request
	// Delta is the probability of a miss that the method may spend.
	Delta float64
	// KL is the posterior's divergence from the prior, rounded up. It may be +Inf.
	KL float64
	// Empirical is the posterior's empirical loss, on the scale [0, 1].
	Empirical float64

	kind    Kind
	moments []dual.Column // of a sequence's rows, which are not kept
}

// Weights returns the posterior's weights: divided by their sum, and equal if none were given.
func (c Claim) Weights() []float64 { return c.Request.Posterior.shares(c.M) }

// columns returns each column's moments. A summary has those of a 0/1 column with its mean,
// which is the worst case of every method that accepts one.
func (c Claim) columns() []dual.Column {
	switch {
	case c.moments != nil:
		return c.moments
	case c.Losses != nil:
		return c.Losses.table.Columns
	}
	return dual.FromAtoms(dual.Coins([]float64{c.Empirical})).Columns
}

// A Proof is a method's answer to a claim. All its ends are on the scale [0, 1], and rounded outward.
// Start from Proof{Upper: 1}, which always holds, and narrow what can be proved.
type Proof struct {
	Lower, Upper float64
	// LowerCertificate and UpperCertificate are nil for an end that needs none.
	LowerCertificate, UpperCertificate *Certificate
	// LowerN and UpperN are the sample sizes that the ends of a running intersection came from.
	LowerN, UpperN int
	// Parts divides δ, where the proof rests on more than one event.
	Parts []Part
	// MonteCarlo and Budget are as in a Result.
	MonteCarlo *MonteCarlo
	Budget     float64
	// Delta and Guarantee are set only where they are weaker than the claim's δ and the method's guarantee.
	Delta     float64
	Guarantee Guarantee
	// Fingerprint is set only for an input of Columns, whose numbers the method alone sees.
	Fingerprint string
	// Empirical replaces the claim's for such an input, and for a target that is no mean.
	Empirical *float64

	Notices []Notice

	members     []Member // set where the method answers a Question
	conclusions Facts
}

// A Part is a share of δ, with the ends that it proves and its proof.
// Its ends are on the scale of the Proof or the Result that holds it.
type Part struct {
	// Name says what the ends are for, such as "the draws' mean".
	Name  string  `json:"name"`
	Delta float64 `json:"delta"`
	Lower float64 `json:"lower"`
	Upper float64 `json:"upper"`
	// Proof is text that only the method reads, usually JSON. It may be empty.
	Proof string `json:"proof,omitempty"`
}
