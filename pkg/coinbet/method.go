package coinbet

import (
	"context"
	"fmt"
	"strings"
)

// A Method is one way to compute an interval. Package methods lists them all.
type Method struct {
	// Name is how the command line, the archive and tables spell the method.
	Name string
	// Version rises whenever a change to the method changes its results.
	Version   int
	Guarantee Guarantee
	Needs     Needs
	// Source says where the method comes from.
	Source string
	// AsPrinted marks a method that misses more often than the δ it is given.
	// It is there to redraw a published figure.
	AsPrinted bool
	// Special marks a method that is made for one problem. Like one that is as printed, it runs only when named.
	Special bool

	// Compute finds the ends. It receives a result whose inputs are checked and
	// filled in, and sets Lower and Upper on the scale [0, 1]. Call Bound, not Compute.
	Compute func(ctx context.Context, r *Result) error
	// Check is like Compute, but also receives certificates, and sets the ends that they prove.
	// It is nil where Verify runs Compute again instead.
	Check func(ctx context.Context, r *Result) error
}

// Guarantee is the sense in which an interval holds with probability 1 − δ.
type Guarantee string

// The guarantees.
const (
	// Anytime intervals hold for all n at once, so one may stop at will.
	Anytime Guarantee = "uniform over n"
	// FixedN intervals hold for one n that was chosen in advance.
	FixedN Guarantee = "fixed n"
	// Asymptotic intervals hold only in the limit of large n.
	Asymptotic Guarantee = "asymptotic"
	// Bayesian intervals hold 1 − δ of a posterior's mass, and promise no coverage.
	Bayesian Guarantee = "Bayesian"
)

// Needs lists what a method asks of its input.
type Needs struct {
	// Binary: every loss is 0 or 1.
	Binary bool
	// OneHypothesis: the method ignores KL, so there is one hypothesis, chosen in advance.
	OneHypothesis bool
	// Draws: the columns are independent draws from the posterior.
	Draws bool
}

// String lists the needs in words.
func (n Needs) String() string {
	var needs []string
	if n.OneHypothesis {
		needs = append(needs, "one hypothesis")
	}
	if n.Binary {
		needs = append(needs, "0/1 losses")
	}
	if n.Draws {
		needs = append(needs, "draws")
	}
	return strings.Join(needs, ", ")
}

// String returns the method's name.
func (m Method) String() string { return m.Name }

// Applies returns nil if the method's guarantee holds for this input, and otherwise the reason.
func (m Method) Applies(losses *Losses, req Request) error {
	_, err := m.admitted(losses, req)
	return err
}

// admit refuses the inputs on which the method would give a false certificate.
func (m Method) admit(r Result) error {
	posterior := r.Request.Posterior
	switch {
	case m.Needs.Draws && !posterior.Draws:
		return fmt.Errorf("%s needs columns that are independent draws from the posterior: say so with --draws (coinbet.Draws)", m)
	case !m.Needs.Draws && posterior.Draws:
		return fmt.Errorf("%s takes the columns for the whole posterior, so it is not valid on draws: use dual-mc", m)
	case m.Needs.OneHypothesis && (r.M > 1 || r.Description.Pool > 1 || r.KL > 0):
		return fmt.Errorf("%s ignores KL, so it holds only for one hypothesis chosen in advance, not for a posterior or a column picked from several: use coinbet", m)
	case r.Request.Running && m.Guarantee != Anytime:
		return fmt.Errorf("%s is not uniform over n, so it does not hold when looked at as rows arrive: use coinbet", m)
	case m.Needs.Binary && (r.Losses == nil || !r.Losses.Binary()):
		return fmt.Errorf("%s needs losses that are all 0 or 1: use coinbet", m)
	}
	return nil
}
