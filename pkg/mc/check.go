package mc

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/proof"
	"github.com/coinbet/coinbet/internal/numeric/vec"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// logsOf sums the logarithms of one side's certificate over the whole table.
func logsOf(ctx context.Context, losses *coinbet.Losses, side int, t []float64) (*proof.Logs, error) {
	logs, err := proof.New(side == vec.Upper, t, losses.M())
	if err != nil {
		return nil, err
	}
	if counts := losses.Counts(); counts != nil {
		for j := range counts {
			for _, c := range counts[j] {
				logs.Add(j, c.Loss, float64(c.Count))
			}
		}
		return logs, nil
	}
	return logs, losses.Scan(func(rows []float64) error {
		for ; len(rows) > 0 && ctx.Err() == nil; rows = rows[len(t):] {
			logs.AddRows(rows[:len(t)])
		}
		return ctx.Err()
	})
}

// provenGains returns the lower bound on each draw's γ that the certificate proves.
func provenGains(ctx context.Context, losses *coinbet.Losses, side int, c *coinbet.Certificate) ([]float64, error) {
	logs, err := logsOf(ctx, losses, side, c.T)
	if err != nil {
		return nil, err
	}
	gammas := make([]float64, losses.M())
	for j := range gammas {
		gammas[j] = logs.Gain(j, float64(losses.N()), c.Eta)
	}
	return gammas, nil
}

// checkDual sets the ends that r's certificates prove. That η came from the pilot alone shows only when the run is repeated.
func checkDual(r *coinbet.Result, gains func(side int, c *coinbet.Certificate) ([]float64, error)) error {
	p, err := newPlan(r.Request, r.N, r.M)
	if err != nil {
		return err
	}
	if err := sameRecord(r.MonteCarlo, p.MonteCarlo); err != nil {
		return err
	}
	r.Budget = p.budget
	for side, e := range endsOf(r) {
		c := *e.certificate
		if c == nil || p.others == 0 {
			continue
		}
		if !(c.Eta > 0) || math.IsInf(c.Eta, 0) {
			return fmt.Errorf("the certificate's η is %v; it must be positive and finite", c.Eta)
		}
		gammas, err := gains(side, c)
		if err != nil {
			return err
		}
		outer, err := proof.New(false, []float64{c.Outer}, 1)
		if err != nil {
			return err
		}
		outer.AddRows(p.withoutPilot(gammas))
		*e.end = p.charged(side, outer.Value([]float64{1}, float64(p.others), p.outer), c.Eta)
	}
	return nil
}

// sameRecord compares the stated use of δ and of the draws with what the request implies.
func sameRecord(stated, implied *coinbet.MonteCarlo) error {
	near := func(a, b float64) bool { return math.Abs(a-b) <= 1e-12*b }
	switch {
	case stated == nil:
		return errors.New("the result does not record how it split δ")
	case !near(stated.DeltaData, implied.DeltaData) || !near(stated.DeltaDraws, implied.DeltaDraws):
		return fmt.Errorf("δ is stated as split into %v and %v, but the request gives %v and %v", stated.DeltaData, stated.DeltaDraws, implied.DeltaData, implied.DeltaDraws)
	case !slices.Equal(stated.Pilot, implied.Pilot):
		return errors.New("the stated pilot is not the one that the seed picks")
	case stated.Blocks != implied.Blocks || !near(stated.Multiplier, implied.Multiplier):
		return errors.New("the stated blocks and multiplier are not those of the request")
	}
	return nil
}
