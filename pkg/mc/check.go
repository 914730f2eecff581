package mc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

func certificatesOf(p coinbet.Proof) [2]*coinbet.Certificate {
	return [2]*coinbet.Certificate{lower: p.LowerCertificate, upper: p.UpperCertificate}
}

// logsOf sums the logarithms of each certificate that is not nil, over all the claim's losses.
func logsOf(
	ctx context.Context, c coinbet.Claim, drawn *stream, given [2]*coinbet.Certificate,
) (logs [2]*proof.Logs, err error) {
	var sums []*proof.Logs
	for side, certificate := range given {
		if certificate == nil {
			continue
		}
		if logs[side], err = proof.New(side == upper, certificate.T, c.M); err != nil {
			return logs, err
		}
		sums = append(sums, logs[side])
	}
	if drawn != nil {
		return logs, drawn.each(ctx, func(j int, losses []float64, _ *dual.Table) error {
			for _, sum := range sums {
				for _, x := range losses {
					sum.Add(j, x, 1)
				}
			}
			return nil
		})
	}
	if table := c.Losses.Counts(); table != nil {
		for _, sum := range sums {
			for j, counts := range table {
				for _, count := range counts {
					sum.Add(j, count.Loss, float64(count.Count))
				}
			}
		}
		return logs, nil
	}
	return logs, c.Losses.Scan(func(rows []float64) error {
		for ; len(rows) > 0 && ctx.Err() == nil; rows = rows[c.M:] {
			for _, sum := range sums {
				sum.AddRows(rows[:c.M])
			}
		}
		return ctx.Err()
	})
}

// checkDual returns the ends that the certificates prove. That η came from the pilot alone shows only in a replay.
func checkDual(ctx context.Context, c coinbet.Claim, stated coinbet.Proof) (none coinbet.Proof, err error) {
	p, err := newPlan(c.Request, c.N, c.M)
	if err != nil {
		return none, err
	}
	if err := sameRecord(stated.MonteCarlo, p.MonteCarlo); err != nil {
		return none, err
	}
	given, drawn := certificatesOf(stated), streamOf(c)
	if p.others == 0 {
		given = [2]*coinbet.Certificate{}
	}
	logs, err := logsOf(ctx, c, drawn, given)
	if err != nil {
		return none, err
	}
	var means, eta [2]float64
	for side, certificate := range given {
		if certificate == nil {
			continue
		}
		if eta[side] = certificate.Eta; !(eta[side] > 0) || math.IsInf(eta[side], 0) {
			return none, fmt.Errorf("the certificate's η is %v; it must be positive and finite", eta[side])
		}
		gammas := make([]float64, c.M)
		for j := range gammas {
			gammas[j] = logs[side].Gain(j, float64(c.N), eta[side])
		}
		outer, err := proof.New(false, []float64{certificate.Outer}, 1)
		if err != nil {
			return none, err
		}
		outer.AddRows(p.withoutPilot(gammas))
		means[side] = outer.Value([]float64{1}, float64(p.others), p.outer)
	}
	return drawn.observed(ctx, p.proof(means, eta))
}

// sameRecord compares the stated use of δ and of the draws with what the request implies.
func sameRecord(stated, implied *coinbet.MonteCarlo) error {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*b }
	switch {
	case stated == nil:
		return errors.New("the result does not record how it split δ")
	case !near(stated.DeltaData, implied.DeltaData) || !near(stated.DeltaDraws, implied.DeltaDraws):
		return fmt.Errorf("δ is stated as split into %v and %v, but the request gives %v and %v",
			stated.DeltaData, stated.DeltaDraws, implied.DeltaData, implied.DeltaDraws)
	case !slices.Equal(stated.Pilot, implied.Pilot):
		return errors.New("the stated pilot is not the one that the seed picks")
	case stated.Blocks != implied.Blocks || !near(stated.Multiplier, implied.Multiplier):
		return errors.New("the stated blocks and multiplier are not those of the request")
	}
	return nil
}
