package mc

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/numeric/exact"
	"github.com/coinbet/coinbet/internal/numeric/jointproof"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// checkJoint multiplies out the bets that each end's part lists. It must not call the solver, package joint.
func checkJoint(ctx context.Context, c coinbet.Claim, stated coinbet.Proof) (p coinbet.Proof, err error) {
	every, err := everyOf(c.Input)
	if err != nil {
		return p, err
	}
	var (
		claimed [2]jointproof.Certificate // an end without one is that of the range
		wealths [2]*jointproof.Wealth
		asked   []int
	)
	for side, isWanted := range wanted(c.Request.Side) {
		if !isWanted {
			continue
		}
		asked = append(asked, side)
		i := slices.IndexFunc(stated.Parts, func(part coinbet.Part) bool { return part.Name == endNames[side] })
		if i >= 0 && stated.Parts[i].Proof != "" {
			err = json.Unmarshal([]byte(stated.Parts[i].Proof), &claimed[side])
		}
		if err == nil {
			wealths[side], err = jointproof.New(c.N, c.M, every, side == upper, claimed[side])
		}
		if err != nil {
			return p, fmt.Errorf("the proof of %s is malformed: %w", endNames[side], err)
		}
	}
	drawn := streamOf(c)
	err = eachBlock(ctx, c, drawn, func(add func(*jointproof.Wealth)) error {
		for _, side := range asked {
			add(wealths[side])
		}
		return ctx.Err()
	})
	if err != nil {
		return p, err
	}
	ends, needed := wholeRange, exact.Up(math.Log(float64(len(asked)))-exact.Log(c.Delta), 4)
	for _, side := range asked {
		v := claimed[side].Mean
		if log := wealths[side].Log(c.KL); v > 0 && !(log >= needed) {
			return p, fmt.Errorf("the proof of %s fails: its bets reach the log-wealth %v, and δ needs %v",
				endNames[side], log, needed)
		}
		if ends[side] = v; side == upper {
			if ends[side] = 1 - v; 1-ends[side] > v {
				ends[side] = math.Nextafter(ends[side], 2)
			}
		}
		p.Parts = append(p.Parts, endPart(c, side, ends[side]))
	}
	p.Lower, p.Upper = ends[lower], ends[upper]
	return drawn.observed(ctx, p)
}

// eachBlock hands visit, again and again, a function that adds the claim's next blocks to a wealth.
func eachBlock(ctx context.Context, c coinbet.Claim, drawn *stream, visit func(add func(*jointproof.Wealth)) error) error {
	if c.Kind == drawSummary.Name {
		counts := []float64{float64(c.M) * (1 - c.Empirical), float64(c.M) * c.Empirical}
		return visit(func(w *jointproof.Wealth) { w.AddCountedMeans([]float64{0, 1}, counts) })
	}
	means := c.Kind == blockMeansName
	inPieces := func(columns int) func([]float64) error {
		return func(values []float64) error {
			for piece := range slices.Chunk(values, max(64, 1<<16/columns)*columns) {
				add := func(w *jointproof.Wealth) { w.AddRows(piece, columns) }
				if means {
					add = func(w *jointproof.Wealth) { w.AddMeans(piece) }
				}
				if err := visit(add); err != nil {
					return err
				}
			}
			return nil
		}
	}
	if drawn != nil {
		return drawn.inOrder(ctx)(inPieces(1))
	}
	table := c.Losses.Counts()
	if table == nil {
		return c.Losses.Scan(inPieces(c.Losses.M()))
	}
	for _, column := range table {
		losses, counts := make([]float64, len(column)), make([]float64, len(column))
		for i, count := range column {
			losses[i], counts[i] = count.Loss, float64(count.Count)
		}
		add := func(w *jointproof.Wealth) { w.AddCounts(losses, counts) }
		if means {
			add = func(w *jointproof.Wealth) { w.AddCountedMeans(losses, counts) }
		}
		if err := visit(add); err != nil {
			return err
		}
	}
	return nil
}
