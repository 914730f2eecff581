package coinbet

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/internal/numeric/vec"
)

// Losses is a checked table of losses in [0, 1], with one row per example and one
// column per hypothesis. It never changes, and is safe for concurrent use.
type Losses struct {
	n, m        int
	table       *dual.Table
	description Description
	whole       *Losses // nil unless this is the head of a table
	unshuffled  *Losses // nil unless this is the result of Shuffled
	shuffleSeed uint64
	hash        func() string // of its own values, without the floor
	floor       *Losses       // nil unless some losses are unknown
	groupMeans  *Losses       // nil unless the rows are hands: one row, with each column's mean over the groups

	// One of these holds the losses.
	values  []float64
	scanner scanner
	counts  [][]Count
}

// A LossError reports a loss that is NaN or outside [0, 1]. Row and Column count from 1.
type LossError struct {
	Row, Column int
	Value       float64
}

// Error implements error.
func (e *LossError) Error() string {
	return fmt.Sprintf("the loss in row %d, column %d is %v; losses must be numbers in [0, 1]", e.Row, e.Column, e.Value)
}

// firstBadLoss returns a *LossError for the first one in rows, which follow that many earlier rows, or nil.
func firstBadLoss(rows []float64, m, earlier int) error {
	for i, x := range rows {
		if !(x >= 0 && x <= 1) {
			return &LossError{Row: earlier + i/m + 1, Column: i%m + 1, Value: x}
		}
	}
	return nil
}

var errEmpty = errors.New("the table of losses is empty: it needs at least one row and one column")

// FromMatrix takes n rows of m losses, one row after another. It keeps the slice
// without copying it, so the caller must not change it afterwards.
func FromMatrix(n, m int, rowMajor []float64) (*Losses, error) {
	if n < 1 || m < 1 {
		return nil, errEmpty
	}
	if len(rowMajor)/m != n || len(rowMajor)%m != 0 {
		return nil, fmt.Errorf("%d losses do not make %d rows of %d columns", len(rowMajor), n, m)
	}
	l := heldRows(rowMajor, dual.FromMatrix(rowMajor, m))
	if !l.table.Valid() {
		return nil, firstBadLoss(rowMajor, m, 0)
	}
	return l, nil
}

func heldRows(rowMajor []float64, table *dual.Table) *Losses {
	m := len(table.Columns)
	n := len(rowMajor) / m
	return &Losses{n: n, m: m, values: rowMajor, table: table, hash: sync.OnceValue(func() string {
		d := digest.New()
		d.Add(rowMajor)
		return d.Sum(n, m)
	})}
}

// withMoments takes checked rows whose moments are known, at a cost that does not grow with their number.
func withMoments(rowMajor []float64, moments []vec.Moments, d Description) *Losses {
	scan := func(visit func([]float64) error) error { return visit(rowMajor) }
	l := heldRows(rowMajor, dual.FromScanner(moments, len(rowMajor)/len(moments), scan))
	l.description = d
	return l
}

// FromRows copies a table that is given as one slice per example.
func FromRows(rows [][]float64) (*Losses, error) {
	m, err := commonLength("row", rows)
	if err != nil {
		return nil, err
	}
	return FromMatrix(len(rows), m, slices.Concat(rows...))
}

// FromColumns copies a table that is given as one slice per hypothesis.
func FromColumns(columns ...[]float64) (*Losses, error) {
	n, err := commonLength("column", columns)
	if err != nil {
		return nil, err
	}
	values := make([]float64, 0, n*len(columns))
	for i := range n {
		for _, column := range columns {
			values = append(values, column[i])
		}
	}
	return FromMatrix(n, len(columns), values)
}

func commonLength(kind string, lines [][]float64) (int, error) {
	if len(lines) == 0 {
		return 0, errEmpty
	}
	for i, line := range lines {
		if len(line) != len(lines[0]) {
			return 0, fmt.Errorf("the table is ragged: %s %d has %d losses, but %s 1 has %d", kind, i+1, len(line), kind,
				len(lines[0]))
		}
	}
	return len(lines[0]), nil
}

// FromScaled copies rows of losses that lie in [low, high]. Results are reported on that scale.
// The range must be known before the data are seen.
func FromScaled(rows [][]float64, low, high float64) (*Losses, error) {
	scale := Range{low, high}
	if !(low < high) || math.IsInf(low, 0) {
		return nil, fmt.Errorf("[%v, %v] is no range: it needs a finite lower end, and a higher one", low, high)
	}
	if err := scale.Check(); err != nil {
		return nil, err
	}
	m, err := commonLength("row", rows)
	if err != nil {
		return nil, err
	}
	values := slices.Concat(rows...)
	for i, x := range values {
		if !(x >= low && x <= high) {
			return nil, fmt.Errorf("the loss in row %d, column %d is %v; losses must be numbers in [%v, %v]", i/m+1, i%m+1, x,
				low, high)
		}
		values[i] = scale.Unit(x)
	}
	l, err := FromMatrix(len(rows), m, values)
	if err != nil {
		return nil, err
	}
	return l.Described(Description{Range: scale})
}

type scanner = func(visit func(rows []float64) error) error

// FromScanner takes a table of m columns that is too large for memory. It scans it once
// now, and again for each pass of the solver, which usually needs one or two.
//
// scan hands visit all rows, in blocks of whole rows, one row after another. It stops at visit's first error and
// returns it. It must give the same rows at every call, and may reuse a block once visit has returned.
func FromScanner(m int, scan func(visit func(rows []float64) error) error) (*Losses, error) {
	if m < 1 || scan == nil {
		return nil, errEmpty
	}
	ctx, release := host.Attach(context.Background())
	defer release()
	l := &Losses{m: m, scanner: scan}
	moments, d := vec.NewMoments(m), digest.New()
	err := scan(func(rows []float64) error {
		if len(rows)%m != 0 {
			return fmt.Errorf("a block of %d losses is no whole number of rows of %d", len(rows), m)
		}
		vec.AddMoments(moments, rows)
		for j := range moments {
			if !moments[j].InRange() {
				return firstBadLoss(rows, m, l.n)
			}
		}
		d.Add(rows)
		l.n += len(rows) / m
		return ctx.Err()
	})
	if err != nil {
		return nil, err
	}
	if l.n == 0 {
		return nil, errEmpty
	}
	name := d.Sum(l.n, m)
	l.hash = func() string { return name }
	l.table = dual.FromScanner(moments, l.n, scan)
	return l, nil
}

// unbuilt is true of nil and of the zero value.
func (l *Losses) unbuilt() bool { return l == nil || l.table == nil }

// built is for the methods that have no error to return. A nil table comes from a call whose error went unread.
func (l *Losses) built() *Losses {
	if l.unbuilt() {
		panic(errNoLosses)
	}
	return l
}

// N returns the number of examples.
func (l *Losses) N() int { return l.built().n }

// M returns the number of hypotheses.
func (l *Losses) M() int { return l.built().m }

// Binary reports whether every loss is 0 or 1.
func (l *Losses) Binary() bool { return l.built().table.Binary() }

// Means returns each hypothesis's mean loss, on the scale [0, 1].
func (l *Losses) Means() []float64 {
	means := make([]float64, l.M())
	for j, c := range l.table.Columns {
		means[j] = c.Mean
	}
	return means
}

// Hash returns a SHA-256, in hexadecimal, of the table's shape and values alone.
func (l *Losses) Hash() string {
	if l.floor != nil {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(l.hash()+l.floor.hash())))
	}
	return l.hash()
}

// Description returns what is known of the table's columns and scale.
func (l *Losses) Description() Description { return l.built().description.clone() }

// Described returns the same losses with another description.
func (l *Losses) Described(d Description) (*Losses, error) {
	if l.unbuilt() {
		return nil, errNoLosses
	}
	if err := cmp.Or(d.check(l.m), l.checkGroups(d.Groups)); err != nil {
		return nil, err
	}
	described := *l
	described.description = d.clone()
	if l.whole != nil {
		whole := *l.whole
		whole.description = described.description
		described.whole = &whole
	}
	return &described, nil
}

// String gives the table's shape.
func (l *Losses) String() string {
	if l.unbuilt() {
		return "no losses"
	}
	return fmt.Sprintf("losses of %d examples × %d hypotheses", l.n, l.m)
}
