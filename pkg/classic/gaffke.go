package classic

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/dirichlet"
	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Gaffke is the interval for one hypothesis at an n fixed in advance, with any bounded loss. On 0/1 losses it is
// Clopper and Pearson's. The lower end is a quantile of the losses' mean under Dirichlet(1, …, 1) weights, with a
// loss of 0 added; the upper end adds a loss of 1. A column that was picked under a prior gets δ times its prior mass.
//
// Gaffke conjectured in 2005 that this interval is valid. Its guarantee rests on a preprint by Vlassis and Thomas
// (arXiv:2607.08415), whose statement has a formalisation in Lean. This project has read that statement, but not the proof.
var Gaffke = coinbet.Method{
	Name: "gaffke", Version: 1, Guarantee: coinbet.FixedN, Deterministic: true,
	Source: "Gaffke (2005); proof in a preprint by Vlassis and Thomas",
	Admit:  admitOneColumn, Compute: proveGaffke, Excludes: excludedByGaffke, SharedMean: true,
}

var optionPrior = notice.Option{Go: "coinbet.WithPrior", Flag: "prior"}

func hasMass(weight float64) bool { return weight > 0 }

// admitOneColumn refuses what a union bound over the prior's columns does not cover.
// An asserted KL of 0 on a lone column says only that it was chosen in advance.
func admitOneColumn(c coinbet.Claim) error {
	weights := c.Weights()
	switch {
	case slices.ContainsFunc(weights[slices.IndexFunc(weights, hasMass)+1:], hasMass):
		return notice.Refuse("ignores-kl", "gaffke holds for one column, not for a posterior spread over several: "+
			"pick one, or use mixture")
	case c.Request.Posterior.Asserted && (c.KL > 0 || c.M > 1 || c.Description.Pool > 1):
		return notice.Refuse("ignores-kl", "gaffke pays for a picked column with its prior mass, so it takes no "+
			"asserted KL: give the prior (%s), or use mixture", optionPrior)
	}
	return nil
}

func summarize(ctx context.Context, c coinbet.Claim) (*dirichlet.Sample, error) {
	// With all the posterior's mass on one column, KL is ln(1/its prior mass).
	surprise := exact.Up(levelOf(c).surprise()+c.KL, 1)
	return dirichlet.Summarize(c.N, surprise, scanColumn(ctx, c.Losses, slices.IndexFunc(c.Weights(), hasMass)))
}

func excludedByGaffke(ctx context.Context, c coinbet.Claim, side coinbet.Side, value float64) (bool, error) {
	sample, err := summarize(ctx, c)
	if side == coinbet.Lower {
		return err == nil && sample.Excludes(dirichlet.Lower, value), err
	}
	return err == nil && sample.Excludes(dirichlet.Upper, value), err
}

func proveGaffke(ctx context.Context, c coinbet.Claim) (coinbet.Proof, error) {
	sample, err := summarize(ctx, c)
	p := coinbet.Proof{Upper: 1}
	if err == nil && c.Request.Side != coinbet.Upper {
		p.Lower, err = sample.End(ctx, dirichlet.Lower, c.Empirical)
	}
	if err == nil && c.Request.Side != coinbet.Lower {
		p.Upper, err = sample.End(ctx, dirichlet.Upper, c.Empirical)
	}
	return p, err
}

// scanColumn reads column j without holding it. Counts and 0/1 losses need no pass over the rows.
func scanColumn(ctx context.Context, losses *coinbet.Losses, j int) dirichlet.Scanner {
	if counts := knownCounts(losses, j); counts != nil {
		return func(visit func([]float64, float64) error) error {
			for _, c := range counts {
				if err := visit([]float64{c.Loss}, float64(c.Count)); err != nil {
					return err
				}
			}
			return nil
		}
	}
	const rowsAtOnce = 1 << 18
	m := losses.M()
	var column []float64
	return func(visit func([]float64, float64) error) error {
		return losses.Scan(func(rows []float64) error {
			for part := range slices.Chunk(rows, rowsAtOnce*m) {
				if m > 1 {
					column = column[:0]
					for i := j; i < len(part); i += m {
						column = append(column, part[i])
					}
					part = column
				}
				if err := errors.Join(ctx.Err(), visit(part, 1)); err != nil {
					return err
				}
			}
			return nil
		})
	}
}

// knownCounts returns column j's counts, in any order, or nil if they would take a pass over the rows.
func knownCounts(losses *coinbet.Losses, j int) []coinbet.Count {
	if all := losses.Counts(); all != nil {
		return all[j]
	}
	if !losses.Binary() {
		return nil
	}
	ones := int(math.Round(losses.Means()[j] * float64(losses.N())))
	return []coinbet.Count{{Loss: 0, Count: losses.N() - ones}, {Loss: 1, Count: ones}}
}
