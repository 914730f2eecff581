package coinbet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/coinbet/coinbet/internal/host"
)

// Verify checks a result of one of this package's methods, as Method.Verify does.
func Verify(r Result) error {
	for _, m := range Methods() {
		if m.Name == r.Method {
			return m.Answering(map[string]Question{Pairs.Name: Pairs, BestOf.Name: BestOf}[r.Question]).Verify(context.Background(), r)
		}
	}
	return fmt.Errorf("%q is not a method of package coinbet: call that method's Verify", r.Method)
}

// recomputed is how far, as a fraction of the range, two processors may differ on a closed form.
const recomputed = 1e-12

// Verify returns nil if r's input and request prove r's interval. Certificates are checked by their formula,
// without the solver, and an end inside what they prove fails, by however little. A closed form is computed again.
// What the user asserted is taken on trust, and so are the results of r's Terms: verify each of those too.
func (m Method) Verify(ctx context.Context, r Result) error {
	ctx, release := host.Attach(ctx)
	defer release()
	if !r.atHand() {
		return errors.New("the result holds no losses to check it against")
	}
	if r.Question != m.question.Name {
		return fmt.Errorf("the result answers the question %q, and the method %q", r.Question, m.question.Name)
	}
	c, err := m.admitted(r.Input, r.Request)
	if err != nil {
		return err
	}
	proven, slack, err := m.proven(ctx, c, r)
	if err != nil {
		return err
	}
	return cmp.Or(confirmsFigures(proven, r), confirmsEnds(proven, r, slack), confirmsParts(proven.Parts, r),
		confirmsFamily(proven, r))
}

// proven returns what a claim and a result's certificates prove, and by what fraction of the range that may vary.
func (m Method) proven(ctx context.Context, c Claim, r Result) (_ Result, slack float64, err error) {
	if m.Check == nil {
		r, err = m.prove(ctx, c)
		return r, recomputed, err
	}
	stated := Proof{
		Upper: 1, LowerCertificate: r.LowerCertificate, UpperCertificate: r.UpperCertificate, LowerN: c.N, UpperN: c.N,
		MonteCarlo: r.MonteCarlo, members: r.Members,
	}
	if c.Request.Running {
		stated.LowerN, stated.UpperN = r.LowerN, r.UpperN
	}
	for _, part := range r.Parts {
		stated.Parts = append(stated.Parts, Part{Name: part.Name, Delta: part.Delta, Upper: 1, Proof: part.Proof})
	}
	p, err := m.onExtremes(ctx, c, func(ctx context.Context, end Claim) (Proof, error) {
		own := stated
		if c.hasFloor() && end.Request.Side == Lower {
			own.UpperCertificate = nil
		} else if c.hasFloor() && end.Request.Side == Upper {
			own.LowerCertificate = nil
		}
		return m.Check(ctx, end, own)
	})
	if err == nil {
		r, err = m.resultOf(c, p)
	}
	return r, 0, err
}

// confirmsFigures returns nil if all that a result states beside its ends is as proven.
func confirmsFigures(proven, r Result) error {
	if r.Method != proven.Method || r.Guarantee != proven.Guarantee {
		return fmt.Errorf("the result says %s (%s), but the method is %s (%s)", r.Method, r.Guarantee, proven.Method,
			proven.Guarantee)
	}
	for _, figure := range []struct {
		name               string
		stated, found, off float64
	}{
		{"δ", r.Delta, proven.Delta, 0},
		{"KL", r.KL, proven.KL, recomputed},
		{"the budget", r.Budget, proven.Budget, recomputed},
		{"the empirical loss", r.Empirical, proven.Empirical, recomputed * proven.Description.Range.Size(proven.Empirical)},
	} {
		allowed := figure.off + recomputed*min(math.Abs(figure.stated), math.Abs(figure.found))
		if cmp.Compare(figure.stated, figure.found) != 0 && !(math.Abs(figure.stated-figure.found) <= allowed) {
			return fmt.Errorf("%s is stated as %v, but the inputs give %v", figure.name, figure.stated, figure.found)
		}
	}
	return nil
}

// confirmsEnds returns nil if a result's ends say no more than the proven ones, up to slack times the range.
func confirmsEnds(proven, r Result, slack float64) error {
	scale := proven.Description.Range
	if !(r.Lower <= proven.Lower+slack*scale.Size(proven.Lower)) {
		return fmt.Errorf("the lower end %v lies inside %v, which is all that the losses prove", r.Lower, proven.Lower)
	}
	if !(r.Upper >= proven.Upper-slack*scale.Size(proven.Upper)) {
		return fmt.Errorf("the upper end %v lies inside %v, which is all that the losses prove", r.Upper, proven.Upper)
	}
	return nil
}

// confirmsParts returns nil if r's parts spend no more than its δ, and say no more than the proven parts, if any.
func confirmsParts(proven []Part, r Result) error {
	const processors = 1e-9 // how far two processors may differ on a part's end
	if len(r.Parts) > 0 && len(proven) > 0 && len(r.Parts) != len(proven) {
		return fmt.Errorf("the result has %d parts, but its proof has %d", len(r.Parts), len(proven))
	}
	spent := 0.0
	for i, part := range r.Parts {
		spent += part.Delta
		if len(proven) == 0 {
			continue
		}
		p := proven[i]
		slack := processors * max(1, math.Abs(p.Lower), math.Abs(p.Upper))
		if !(part.Delta >= p.Delta*(1-recomputed) && part.Lower <= p.Lower+slack && part.Upper >= p.Upper-slack) {
			return fmt.Errorf("the part %q is stated as [%v, %v] at δ = %v, but the inputs prove [%v, %v] at δ = %v",
				part.Name, part.Lower, part.Upper, part.Delta, p.Lower, p.Upper, p.Delta)
		}
	}
	if !(min(1, spent) <= r.Delta*(1+recomputed)) {
		return fmt.Errorf("the parts' δ sum to %v, which is more than the result's %v", spent, r.Delta)
	}
	return nil
}
