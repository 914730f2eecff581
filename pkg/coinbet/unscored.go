package coinbet

import (
	"cmp"
	"context"
	"errors"
	"slices"
)

// WithFloor returns a table some of whose losses are unknown. l counts each of those as high as it can be, and floor as
// low. An upper end is then proved on l and a lower end on floor, each at δ/2. That holds whyever a loss is missing.
func (l *Losses) WithFloor(floor *Losses) (*Losses, error) {
	switch {
	case l.unbuilt() || floor.unbuilt():
		return nil, errNoLosses
	case l.counts != nil || floor.counts != nil || l.floor != nil || floor.floor != nil || l.n != floor.n || l.m != floor.m:
		return nil, errors.New("a table and its floor must be plain tables of rows, of one shape")
	}
	for j, column := range floor.table.Columns {
		if column.Mean > l.table.Columns[j].Mean*(1+1e-12) {
			return nil, errors.New("a table's floor must not lie above it")
		}
	}
	floored := *l
	floored.floor, floored.whole, floored.unshuffled = floor, nil, nil
	return &floored, nil
}

// Floor returns what WithFloor was given, or nil. The table's other methods see its losses as high as they can be.
func (l *Losses) Floor() *Losses { return l.floor }

// deriving gives a table that was derived from l the floor that follows from l's in the same way.
func (l *Losses) deriving(derived *Losses, derive func(floor *Losses) (*Losses, error)) (_ *Losses, err error) {
	if l.floor == nil {
		return derived, nil
	}
	floor := *l.floor
	floor.description = l.description
	derived.floor, err = derive(&floor)
	return derived, err
}

// extreme returns the plain table on which one side's end is proved.
func (l *Losses) extreme(side Side) *Losses {
	if l.floor == nil {
		return l
	}
	plain := *l
	if plain.floor = nil; side == Lower {
		plain = *l.floor
		plain.description = l.description
	}
	return &plain
}

func (c Claim) hasFloor() bool { return c.Losses != nil && c.Losses.floor != nil }

// worst returns the side on which unknown losses look worst.
func (d Description) worst() Side {
	if d.HigherIsBetter {
		return Lower
	}
	return Upper
}

// end returns the claim of one end of a table that has a floor.
func (c Claim) end(side Side) Claim {
	if c.Request.Side == Both {
		c.Delta /= 2
	}
	c.Request.Side, c.Request.Delta, c.Losses = side, c.Delta, c.Losses.extreme(side)
	c.Empirical = c.weightedMean()
	return c
}

// onExtremes calls a method's Compute or Check for each end of a table that has a floor, and once for any other.
func (m Method) onExtremes(ctx context.Context, c Claim, find func(context.Context, Claim) (Proof, error)) (Proof, error) {
	if !c.hasFloor() || m.question.Name != "" {
		return find(ctx, c)
	}
	both := Proof{Upper: 1}
	for _, side := range []Side{Lower, Upper} {
		if !c.Request.Side.wanted()[side.index()] {
			continue
		}
		p, err := find(ctx, c.end(side))
		if err != nil {
			return both, err
		}
		if side == Lower {
			both.Lower, both.LowerCertificate = p.Lower, p.LowerCertificate
		} else {
			both.Upper, both.UpperCertificate = p.Upper, p.UpperCertificate
		}
		if both.Empirical == nil || side == c.Description.worst() {
			both.Empirical = p.Empirical
		}
		both.Budget, both.Guarantee = p.Budget, cmp.Or(p.Guarantee, both.Guarantee)
		both.Parts, both.Notices = slices.Concat(both.Parts, p.Parts), slices.Concat(both.Notices, p.Notices)
	}
	return both, nil
}
