package coinbet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
)

// Bound returns the coin-betting interval, which holds for all n and all posteriors at once.
func Bound(losses *Losses, req Request) (Result, error) { return CoinBetting.Bound(losses, req) }

// Bound is BoundInput for a table.
func (m Method) Bound(losses *Losses, req Request) (Result, error) {
	return m.BoundInput(context.Background(), losses.Input(), req)
}

// BoundInput returns the method's interval for an input of any kind, or says why the method does not hold for it.
// With an error the figures are NaN, so that a caller who ignores it does not report an upper end of 0.
func (m Method) BoundInput(ctx context.Context, in Input, req Request) (r Result, err error) {
	ctx, release := host.Attach(ctx)
	defer release()
	c, err := m.guarded(in, req)
	if err == nil && c.kind.Guard != nil {
		err = c.kind.Guard(c.Input)
	}
	if err == nil && (req.Running || c.Description.Groups != nil) {
		c.Input, err = c.InRandomOrder(req)
	}
	if err == nil {
		r, err = m.prove(ctx, c)
	}
	if err != nil {
		r = Result{Empirical: math.NaN(), Lower: math.NaN(), Upper: math.NaN()}
	}
	return r, err
}

// Replay computes a result afresh, from its own input and request. It takes the rows as they stand, and refuses
// nothing for looking like a mistake.
func (m Method) Replay(ctx context.Context, r Result) (Result, error) {
	c, err := m.admitted(r.Input, r.Request)
	if err != nil {
		return Result{}, err
	}
	return m.prove(ctx, c)
}

// AppliesTo returns nil if the method's guarantee holds for this input, and otherwise the reason.
// For a table whose rows are still to come, give only Kind, M and Description.
func (m Method) AppliesTo(in Input, req Request) error {
	_, err := m.guarded(in, req)
	return err
}

func (m Method) guarded(in Input, req Request) (Claim, error) {
	c, err := m.admitted(in, req)
	if err != nil {
		return c, err
	}
	return c, c.guard()
}

// admitted checks an input and a request, and returns their claim if the method holds for them.
func (m Method) admitted(in Input, req Request) (c Claim, err error) {
	if m.Compute == nil {
		return c, errors.New("the method is empty: use one such as coinbet.CoinBetting")
	}
	var accepted bool
	if c.kind, accepted = m.kind(in.Kind); !accepted {
		return c, notice.Refuse("kind-not-accepted", "%s does not hold on %s", m, kindWords(in.Kind))
	}
	if c.Input, err = in.checked(c.kind); err != nil {
		return c, err
	}
	if c.Description.Target, err = m.target(c.Description); err != nil {
		return c, err
	}
	if c.Request, err = m.checkedRequest(req, c.kind); err != nil {
		return c, err
	}
	c.Delta = req.Delta
	if m.question.Name != "" { // its members are admitted one by one
		if c.KL, c.Empirical = math.NaN(), math.NaN(); req.Running && (c.hasFloor() || c.Description.Groups != nil) {
			return c, notice.Refuse("fixed-n", "groups and unscored examples hold only for a fixed n, not as rows arrive")
		}
		return c, c.Request.Posterior.absent("the question " + m.question.Name + " is about fixed models")
	}
	if c.kind.KL != nil {
		kl, err := c.kind.KL(c.Input)
		if p := c.Request.Posterior; err == nil && (p.Weights != nil || !p.Asserted || p.KL != kl) { // as a result repeats it
			err = p.absent(kindWords(c.Kind) + " states its own distance from the prior")
		}
		if c.Request.Posterior = WithKL(nil, kl); err != nil {
			return c, err
		}
	}
	if c.Request.Posterior, c.KL, err = c.Request.Posterior.resolve(c.Input, c.kind); err != nil {
		return c, err
	}
	if !c.kind.weighed() {
		c.Empirical, err = c.kind.Inspect(c.Input)
	} else if c.Losses != nil {
		c.Empirical = c.weightedMean()
	}
	if err != nil {
		return c, err
	}
	return c, m.admit(c)
}

// checkedRequest checks all but the posterior, and fills in what was left out.
func (m Method) checkedRequest(req Request, kind Kind) (Request, error) {
	req.Side = cmp.Or(req.Side, Both)
	if req.Side != Both && req.Side != Upper && req.Side != Lower {
		return req, fmt.Errorf("the side is %q; it must be both, upper or lower", req.Side)
	}
	req.Posterior.Draws = req.Posterior.Draws || kind.Draws
	return m.Reads(req), cmp.Or(theorem.CheckDelta(req.Delta), m.checkOptions(req.Tuning),
		req.Settings.declaredBy(cmp.Or(m.question.Name, "a plain interval"), m.question.Settings))
}

// weightedMean returns the posterior's empirical loss, from the columns' moments.
func (c Claim) weightedMean() float64 {
	var sum exact.Sum
	if c.hasFloor() {
		c.Losses = c.Losses.extreme(c.Description.worst())
	}
	low, high, columns := 1.0, 0.0, c.columns()
	for j, w := range c.Weights() {
		low, high = min(low, columns[j].Min), max(high, columns[j].Max)
		sum.Add(w * columns[j].Mean)
	}
	return min(high, max(low, sum.Value()))
}

// prove runs the method on an admitted claim.
func (m Method) prove(ctx context.Context, c Claim) (r Result, err error) {
	if !c.atHand() {
		return r, errNoLosses
	}
	start, compute := time.Now(), m.Compute
	if c.Request.Running && m.question.Name == "" {
		compute = m.runThrough
	}
	p, err := m.onExtremes(ctx, c, compute)
	if err != nil {
		return r, err
	}
	if r, err = m.resultOf(c, p); err != nil {
		return Result{}, err
	}
	r.Elapsed = time.Since(start)
	return r, nil
}

// resultOf puts a claim and its proof together, on the user's scale.
func (m Method) resultOf(c Claim, p Proof) (Result, error) {
	r := Result{
		Method: m.Name, MethodVersion: m.Version, Question: m.question.Name, Guarantee: cmp.Or(p.Guarantee, m.Guarantee),
		Input: c.Input, Request: c.Request, Delta: max(c.Delta, p.Delta), KL: c.KL, Budget: p.Budget,
		LowerCertificate: p.LowerCertificate, UpperCertificate: p.UpperCertificate,
		LowerN: cmp.Or(p.LowerN, c.N), UpperN: cmp.Or(p.UpperN, c.N), MonteCarlo: p.MonteCarlo, Parts: slices.Clone(p.Parts),
		Members: p.members, Conclusions: p.conclusions,
		Notices: notice.Distinct(c.Description.Notices, c.conditions(), p.Notices),
	}
	r.Columns, r.Description.Notices, r.Fingerprint = nil, nil, cmp.Or(p.Fingerprint, c.Fingerprint)
	if p.Empirical != nil {
		c.Empirical = *p.Empirical
	}
	if c.kind.FixedN && r.Guarantee == Anytime {
		r.Guarantee = FixedN
	}
	r.Empirical = r.Description.Range.at(c.Empirical, 0)
	r.Lower, r.Upper = c.scaled(p.Lower, p.Upper)
	for i, part := range r.Parts {
		r.Parts[i].Lower, r.Parts[i].Upper = c.scaled(part.Lower, part.Upper)
	}
	lower, upper := c.clipped(p.Lower, p.Upper)
	switch {
	case p.Upper == 0 && m.Proves == nil && r.Guarantee.frequentist() && c.Request.Side != Lower && r.Delta < 1:
		return r, fmt.Errorf("%s gave the upper end 0, which no sample can prove: start from Proof{Upper: 1}", m)
	case math.IsNaN(r.Empirical) && r.Question == "":
		return r, fmt.Errorf("%s found no empirical loss", m)
	case !(lower <= upper):
		return r, fmt.Errorf("%s gave [%v, %v], which is no interval", m, lower, upper)
	}
	return r, nil
}

// clipped clips a proof's ends to [0, 1], and opens a side that was not asked for.
func (c Claim) clipped(lower, upper float64) (float64, float64) {
	if c.Request.Side == Upper {
		lower = 0
	}
	if c.Request.Side == Lower {
		upper = 1
	}
	return min(1, max(0, lower)), max(0, min(1, upper))
}

// scaled maps a proof's ends to the user's scale, outward.
func (c Claim) scaled(lower, upper float64) (float64, float64) {
	lower, upper = c.clipped(lower-c.Description.slack, upper+c.Description.slack)
	return c.Description.Range.at(lower, -1), c.Description.Range.at(upper, 1)
}
