package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Verify checks a result of one of this package's methods, as Method.Verify does.
func Verify(r Result) error {
	for _, m := range Methods() {
		if m.Name == r.Method {
			return m.Verify(context.Background(), r)
		}
	}
	return fmt.Errorf("%q is not a method of package coinbet: use methods.Verify", r.Method)
}

// recomputed is how far, as a fraction of the range, two processors may differ on a closed form.
const recomputed = 1e-12

// Verify returns nil if r.Losses and r.Request prove r's interval. Certificates are checked by
// their formula, without the solver, and an end inside what they prove fails, by however little.
// A closed form is computed again. A KL that the user asserted is taken on trust.
func (m Method) Verify(ctx context.Context, r Result) error {
	ctx, cancel := host.Interruptible(ctx)
	defer cancel()
	if r.Losses == nil {
		return errors.New("the result holds no losses to check it against")
	}
	fresh, err := m.admitted(r.Losses, r.Request)
	if err != nil {
		return err
	}
	low, high := fresh.Description.Range.Ends()
	slack := 0.0
	if m.Check == nil {
		slack = recomputed * (high - low)
		fresh, err = m.BoundContext(ctx, r.Losses, r.Request)
	} else {
		err = m.prove(ctx, &fresh, r)
	}
	if err != nil {
		return err
	}
	if r.Method != m.Name || r.Guarantee != m.Guarantee {
		return fmt.Errorf("the result says %s (%s), but the method is %s (%s)", r.Method, r.Guarantee, m, m.Guarantee)
	}
	if r.N != fresh.N || r.M != fresh.M {
		return fmt.Errorf("the result is for %d × %d losses, but the table has %d × %d", r.N, r.M, fresh.N, fresh.M)
	}
	for _, figure := range []struct {
		name               string
		stated, found, off float64
	}{
		{"δ", r.Delta, fresh.Delta, 0},
		{"KL", r.KL, fresh.KL, recomputed},
		{"the budget", r.Budget, fresh.Budget, recomputed},
		{"the empirical loss", r.Empirical, fresh.Empirical, recomputed * (high - low)},
	} {
		if figure.stated != figure.found && !(math.Abs(figure.stated-figure.found) <= figure.off+recomputed*min(math.Abs(figure.stated), math.Abs(figure.found))) {
			return fmt.Errorf("%s is stated as %v, but the inputs give %v", figure.name, figure.stated, figure.found)
		}
	}
	if !(r.Lower <= fresh.Lower+slack) {
		return fmt.Errorf("the lower end %v lies inside %v, which is all that the losses prove", r.Lower, fresh.Lower)
	}
	if !(r.Upper >= fresh.Upper-slack) {
		return fmt.Errorf("the upper end %v lies inside %v, which is all that the losses prove", r.Upper, fresh.Upper)
	}
	return nil
}

// prove gives fresh, which holds only checked inputs, the ends that stated's certificates prove.
func (m Method) prove(ctx context.Context, fresh *Result, stated Result) error {
	fresh.LowerCertificate, fresh.UpperCertificate, fresh.MonteCarlo = stated.LowerCertificate, stated.UpperCertificate, stated.MonteCarlo
	if fresh.Request.Running {
		fresh.LowerN, fresh.UpperN = stated.LowerN, stated.UpperN
	}
	m.Compute = m.Check
	return m.complete(ctx, fresh)
}

// A logSource feeds one end's logarithms, and returns the total count that each column received.
type logSource func(ctx context.Context, losses *Losses, upper bool, logs *proof.Logs) (float64, error)

// checkEnds evaluates each end's certificate on the rows that the end came from.
func checkEnds(ctx context.Context, r *Result, feed logSource) (err error) {
	r.spend()
	weights := r.Request.Posterior.Weights
	if weights == nil {
		weights = Uniform(r.M)
	}
	end := func(upper bool, c *Certificate, n int) (float64, error) {
		head, err := r.Losses.Head(n)
		if err != nil {
			return 0, err
		}
		logs, err := proof.New(upper, c.T, r.M)
		if err != nil {
			return 0, err
		}
		count, err := feed(ctx, head, upper, logs)
		return logs.End(weights, count, theorem.Budget(n, r.KL, r.Delta)/float64(n)), err
	}
	if r.LowerCertificate != nil {
		if r.Lower, err = end(false, r.LowerCertificate, r.LowerN); err != nil {
			return err
		}
	}
	if r.UpperCertificate != nil {
		r.Upper, err = end(true, r.UpperCertificate, r.UpperN)
	}
	return err
}

func addLosses(ctx context.Context, losses *Losses, _ bool, logs *proof.Logs) (float64, error) {
	return float64(losses.n), losses.each(ctx, logs.Add)
}

// addCoins replaces each column by the coin of the same mean, rounded outward.
func addCoins(ctx context.Context, losses *Losses, upper bool, logs *proof.Logs) (float64, error) {
	sums := make([]exact.Sum, losses.m)
	err := losses.each(ctx, func(j int, x, count float64) { sums[j].Add(count * x) })
	for j, c := range losses.table.Columns {
		mean := sums[j].Value() / float64(losses.n)
		if upper {
			mean = min(c.Max, exact.Up(mean, 3))
		} else {
			mean = max(c.Min, exact.Down(mean, 3))
		}
		logs.Add(j, 1, mean)
		logs.Add(j, 0, 1-mean)
	}
	return 1, err
}
