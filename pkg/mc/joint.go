package mc

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/joint"
	"github.com/coinbet/coinbet/internal/numeric/jointproof"
	"github.com/coinbet/coinbet/internal/numeric/theorem"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

const jointName = "joint-mc"

// Joint is joint Monte Carlo. One product of bets, with a factor for each draw, covers the examples and the draws
// together, so δ is not split between them and their margins do not add. With a fresh draw for every few hundred
// rows, a few passes come near to what all draws would give.
//
// It holds for an n, a number of passes and a block size that were chosen in advance. Each end is a Part,
// whose Proof lists the bets that exclude it.
var Joint = coinbet.Method{
	Name: jointName, Version: 1, Guarantee: coinbet.FixedN, Needs: needsDraws, Source: "this project",
	Accepts: anyDraws, Deterministic: true,
	Compute: proveJoint, Check: checkJoint,
}

// anyDraws lists every form in which draws come.
var anyDraws = []coinbet.Kind{
	coinbet.TableInput, passesInput, blockMeansInput, drawSummary, modelDraws, modelPasses,
}

var endNames = [2]string{"the lower end", "the upper end"}

// endPart is the part of one end, at its share of δ.
func endPart(c coinbet.Claim, side int, end float64) coinbet.Part {
	ends := wholeRange
	ends[side] = end
	return part(endNames[side], perEnd(c.Delta, c.Request.Side), ends)
}

func proveJoint(ctx context.Context, c coinbet.Claim) (p coinbet.Proof, err error) {
	every, err := everyOf(c.Input)
	if err != nil {
		return p, err
	}
	design, drawn := joint.Design{N: c.N, Passes: c.M, Every: every}, streamOf(c)
	goal := joint.Goal{KL: c.KL, LogWealth: theorem.MixtureBudget(0, c.Delta, 1), Wanted: wanted(c.Request.Side)}
	if c.Request.Side == coinbet.Both {
		goal.LogWealth = theorem.MixtureBudget(0, c.Delta, 2)
	}
	solved, err := joint.Solve(ctx, jointData(ctx, c, design, drawn), goal)
	if err != nil {
		return p, err
	}
	ends := wholeRange
	for side, asked := range goal.Wanted {
		if !asked {
			continue
		}
		ends[side] = dual.End(side, solved[side].Mean)
		proven := endPart(c, side, ends[side])
		if proven.Proof, err = certificateText(solved[side]); err != nil {
			return p, err
		}
		p.Parts = append(p.Parts, proven)
	}
	p.Lower, p.Upper = ends[lower], ends[upper]
	if p, err = drawn.observed(ctx, p); err != nil || ends != wholeRange {
		return p, err
	}
	if drawn != nil {
		c.Empirical = *p.Empirical
	}
	enough, err := joint.EnoughPasses(ctx, design, c.Empirical, goal)
	if enough > 0 {
		needed := fmt.Sprintf("%d passes or more, or a fresh draw for fewer rows", enough)
		if every == 1 {
			needed = fmt.Sprintf("%d passes or more", enough)
		}
		p.Notices = tooFewDraws(jointName, needed)
	}
	return p, err
}

// jointData hands the solver the claim's losses, in whichever form they come.
func jointData(ctx context.Context, c coinbet.Claim, d joint.Design, drawn *stream) joint.Data {
	switch {
	case drawn != nil:
		return joint.FromTable(d, 1, false, drawn.inOrder(ctx))
	case c.Kind == drawSummary.Name:
		// A factor's logarithm is concave in the draw's mean, so means of 0 and 1 are the worst case.
		ones, zeros := float64(c.M)*c.Empirical, float64(c.M)*(1-c.Empirical)
		return joint.FromCountedMeans(d, []joint.Atom{{X: 1, Count: ones}, {X: 0, Count: zeros}})
	}
	var atoms [][]joint.Atom
	for _, counts := range c.Losses.Counts() {
		column := make([]joint.Atom, len(counts))
		for i, count := range counts {
			column[i] = joint.Atom{X: count.Loss, Count: float64(count.Count)}
		}
		atoms = append(atoms, column)
	}
	switch means := c.Kind == blockMeansName; {
	case means && atoms != nil:
		return joint.FromCountedMeans(d, atoms[0])
	case means:
		return joint.FromMeans(d, c.Losses.Scan)
	case atoms != nil:
		return joint.FromCounts(d, atoms)
	}
	return joint.FromTable(d, c.M, c.Losses.Binary(), c.Losses.Scan)
}

// certificateText is empty for an end that says nothing.
func certificateText(end joint.End) (string, error) {
	if end.Mean == 0 {
		return "", nil
	}
	certificate := jointproof.Certificate{Mean: end.Mean}
	for _, terms := range end.Terms {
		certificate.Terms = append(certificate.Terms, jointproof.Terms(terms))
	}
	text, err := json.Marshal(certificate)
	return string(text), err
}
