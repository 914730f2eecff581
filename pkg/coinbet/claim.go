package coinbet

import (
	"context"
	"fmt"
	"reflect"

	"github.com/coinbet/coinbet/internal/numeric/dual"
)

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

// A Proof is a method's answer to a claim. Start from WholeRange, and narrow what can be proved.
type Proof struct {
	// Lower and Upper are on the scale [0, 1], rounded outward.
	Lower, Upper float64
	// LowerCertificate and UpperCertificate are nil for an end that needs none.
	LowerCertificate, UpperCertificate *Certificate
	// LowerN and UpperN tell a check which sample sizes the ends of a running intersection came from.
	LowerN, UpperN int
	// Parts divides δ, where the proof rests on more than one event.
	Parts []Part
	// MonteCarlo and Budget are as in a Result.
	MonteCarlo *MonteCarlo
	Budget     float64
	// Delta and Guarantee are set only where they are weaker than the claim's δ and the method's guarantee.
	Delta     float64
	Guarantee Guarantee
	// Fingerprint and Empirical are set only for an input of Columns, whose numbers the method alone sees.
	Fingerprint string
	Empirical   float64

	Warnings []string
}

// WholeRange returns the proof of [0, 1], which always holds.
func WholeRange() Proof { return Proof{Upper: 1} }

// A Part is a share of δ, with the ends that it proves and its proof.
type Part struct {
	// Name says what the ends are for, such as "the draws' mean".
	Name         string
	Delta        float64
	Lower, Upper float64
	// Proof is text that only the method reads, usually JSON. It may be empty.
	Proof string
}

// Proving makes a method's Compute from a function that proves a claim.
func Proving(prove func(ctx context.Context, c Claim) (Proof, error)) func(context.Context, *Result) error {
	return prover(prove).compute
}

// Checking makes a method's Check from a function that returns what a stated proof really proves.
// The stated ends are left out, and the stated certificates and parts may be malformed.
func Checking(check func(ctx context.Context, c Claim, stated Proof) (Proof, error)) func(context.Context, *Result) error {
	return func(ctx context.Context, r *Result) error {
		stated := Proof{
			Upper: 1, LowerCertificate: r.LowerCertificate, UpperCertificate: r.UpperCertificate,
			LowerN: r.LowerN, UpperN: r.UpperN, Parts: r.Parts, MonteCarlo: r.MonteCarlo,
		}
		p, err := check(ctx, r.claim(), stated)
		if err != nil {
			return err
		}
		return r.adopt(p)
	}
}

type prover func(context.Context, Claim) (Proof, error)

func (prove prover) compute(ctx context.Context, r *Result) error {
	p, err := prove(ctx, r.claim())
	if err != nil {
		return err
	}
	return r.adopt(p)
}

// declared reports whether Compute came from Proving. One that was written by hand may sit in a copy of
// another method, whose Accepts, Options, Deterministic and Follow say nothing of it.
func (m Method) declared() bool {
	return reflect.ValueOf(m.Compute).Pointer() == reflect.ValueOf(Proving(nil)).Pointer()
}

// claim is for a result whose figures are still on the scale [0, 1].
func (r *Result) claim() Claim {
	in := r.Input()
	in.Columns = r.columns
	return Claim{Input: in, Request: r.Request, Delta: r.Delta, KL: r.KL, Empirical: r.Empirical}
}

func (r *Result) adopt(p Proof) error {
	if p.Upper == 0 && r.Guarantee.frequentist() && r.Request.Side != Lower && r.Delta < 1 {
		return fmt.Errorf("%s gave the upper end 0, which no sample can prove: start its proof from coinbet.WholeRange", r.Method)
	}
	r.Lower, r.Upper, r.LowerCertificate, r.UpperCertificate = p.Lower, p.Upper, p.LowerCertificate, p.UpperCertificate
	r.Parts, r.MonteCarlo, r.Budget = p.Parts, p.MonteCarlo, p.Budget
	r.Delta, r.Warnings = max(r.Delta, p.Delta), append(r.Warnings, p.Warnings...)
	if p.Guarantee != "" {
		r.Guarantee = p.Guarantee
	}
	if p.Fingerprint != "" {
		r.Fingerprint, r.Empirical = p.Fingerprint, p.Empirical
	}
	return nil
}
