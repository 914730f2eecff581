package coinbet

import (
	"context"

	"github.com/coinbet/coinbet/internal/numeric/proof"
)

// checkMixture evaluates each end's certificate on the rows that the end came from, without the solver.
func checkMixture(ctx context.Context, c Claim, p Proof) (_ Proof, err error) {
	p.Budget = mixtureBudget(c)
	if p.LowerCertificate != nil {
		if p.Lower, err = provenByWealth(ctx, c, false, p.LowerCertificate, p.LowerN); err != nil {
			return p, err
		}
	}
	if p.UpperCertificate != nil {
		p.Upper, err = provenByWealth(ctx, c, true, p.UpperCertificate, p.UpperN)
	}
	return p, err
}

func provenByWealth(ctx context.Context, c Claim, upper bool, certificate *Certificate, n int) (float64, error) {
	head, err := c.head(n)
	if err != nil {
		return 0, err
	}
	wealth, err := proof.NewWealth(upper, certificate.Eta, certificate.Means, c.M)
	if err != nil {
		return 0, err
	}
	if head.Losses == nil {
		wealth.Add(0, 1, float64(n)*c.Empirical)
		wealth.Add(0, 0, float64(n)*(1-c.Empirical))
	} else if err := head.Losses.each(ctx, wealth.Add); err != nil {
		return 0, err
	}
	weights := c.Request.Posterior.Weights
	if weights == nil {
		weights = Uniform(c.M)
	}
	return wealth.End(weights, float64(n), mixtureBudget(c)), nil
}
