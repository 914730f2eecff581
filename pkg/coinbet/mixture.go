package coinbet

import (
	"context"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/mixture"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// Mixture has CoinBetting's guarantee, for all n and all posteriors at once, and is usually narrower. Where Theorem 1
// pays for the worst case of a mixture of bets, it evaluates one: the ends are the extremes of Σ w μ subject to
// Σ w ln M(μ) ≤ A, with M the mixture's wealth. Each end gets δ/2, or all of δ if it alone is asked for.
//
// The result's Budget is A = KL + ln(1/that share). A certificate holds Eta and Means, and no T.
var Mixture = orOneDraw(Method{
	Name: "mixture", Version: 1, Guarantee: Anytime,
	Source:  "the proof of Theorem 1 in " + paper + ", with a mixture of bets in place of its regret bound",
	Accepts: tableOrSummary, Deterministic: true, Follow: followMixture, optimum: optimumOfMixture,
	Compute: proveMixture, Check: checkMixture,
})

// mixtureBudget returns each end's A.
func mixtureBudget(c Claim) float64 {
	ends := 1
	if c.Request.Side == Both {
		ends = 2
	}
	return theorem.MixtureBudget(c.KL, c.Delta, ends)
}

func proveMixture(ctx context.Context, c Claim) (Proof, error) {
	tables, err := mixtureTables(ctx, c, c.Request.Side.wanted())
	if err != nil {
		return Proof{}, err
	}
	return solveMixture(ctx, c, tables)
}

func solveMixture(ctx context.Context, c Claim, tables [2]*mixture.Table) (Proof, error) {
	p := Proof{Upper: 1}
	p.Budget = mixtureBudget(c)
	solutions, err := mixture.Solve(ctx, tables, c.Weights(), p.Budget)
	if err != nil {
		return p, err
	}
	if s := solutions[vec.Lower]; s != nil {
		p.Lower, p.LowerCertificate = dual.End(vec.Lower, s.Value), certificateOf(vec.Lower, s)
	}
	if s := solutions[vec.Upper]; s != nil {
		p.Upper, p.UpperCertificate = dual.End(vec.Upper, s.Value), certificateOf(vec.Upper, s)
	}
	return p, nil
}

// mixtureTables passes over the losses only if they are neither counted nor all 0 or 1.
func mixtureTables(ctx context.Context, c Claim, wanted [2]bool) ([2]*mixture.Table, error) {
	n, counts := float64(c.N), make([][]mixture.Count, c.M)
	switch {
	case c.Losses == nil: // of all tables with this empirical loss, a 0/1 column gives the widest interval
		counts[0] = []mixture.Count{{Loss: 0, Count: n * (1 - c.Empirical)}, {Loss: 1, Count: n * c.Empirical}}
	case c.Losses.counts != nil:
		for j, column := range c.Losses.counts {
			for _, count := range column {
				counts[j] = append(counts[j], mixture.Count{Loss: count.Loss, Count: float64(count.Count)})
			}
		}
	default:
		return mixture.FromTable(ctx, c.Losses.table, c.N, c.Losses.Scan, wanted)
	}
	return mixture.FromCounts(counts, n, wanted), nil
}

// A mixtureFollower follows Mixture's interval. Its arrays are indexed by side.
type mixtureFollower struct {
	budget  float64
	streams [2]*mixture.Stream // nil for an end that was not asked for
	latest  [2]*dual.Solution
	kept    [2]dual.Solution
}

func followMixture(c Claim) Follower {
	f := &mixtureFollower{budget: mixtureBudget(c)}
	for side, wanted := range c.Request.Side.wanted() {
		if wanted {
			f.streams[side] = mixture.NewStream(side, c.Weights(), f.budget)
		}
	}
	return f
}

func (f *mixtureFollower) Add(row []float64) (lower, upper float64, err error) {
	ends := [2]float64{vec.Upper: 1}
	for side, stream := range f.streams {
		if stream != nil {
			f.latest[side] = stream.Add(row)
			ends[side] = dual.End(side, f.latest[side].Value)
		}
	}
	return ends[vec.Lower], ends[vec.Upper], nil
}

func (f *mixtureFollower) Keep(side Side) {
	kept, latest := &f.kept[side.index()], f.latest[side.index()]
	means, trace := append(kept.Means[:0], latest.Means...), append(kept.Trace[:0], latest.Trace...)
	*kept = *latest
	kept.Means, kept.Trace = means, trace
}

func (f *mixtureFollower) Proof() Proof {
	var certificates [2]*Certificate
	for side, s := range f.kept {
		if s.Means != nil {
			s.Means = slices.Clone(s.Means)
			certificates[side] = certificateOf(side, &s)
		}
	}
	return Proof{LowerCertificate: certificates[vec.Lower], UpperCertificate: certificates[vec.Upper], Budget: f.budget}
}
