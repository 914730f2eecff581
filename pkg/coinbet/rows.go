package coinbet

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// Scan hands visit all rows, in blocks of whole rows. visit must not change them.
func (l *Losses) Scan(visit func(rows []float64) error) error {
	switch {
	case l.unbuilt():
		return errNoLosses
	case l.counts != nil:
		return errNoRows
	case l.scanner != nil:
		return l.scanner(visit)
	default:
		return visit(l.values)
	}
}

// eachRow hands add one row at a time.
func (l *Losses) eachRow(ctx context.Context, add func(row ...float64) error) error {
	return l.Scan(func(rows []float64) error {
		for row := range slices.Chunk(rows, l.m) {
			if err := errors.Join(ctx.Err(), add(row...)); err != nil {
				return err
			}
		}
		return nil
	})
}

// each visits every loss of every column j, with the number of times that it occurs.
func (l *Losses) each(ctx context.Context, visit func(j int, x, count float64)) error {
	if l.counts != nil {
		for j, counts := range l.counts {
			for _, c := range counts {
				visit(j, c.Loss, float64(c.Count))
			}
		}
		return nil
	}
	return l.Scan(func(rows []float64) error {
		j := 0
		for i, x := range rows {
			if i%(1<<20) == 0 && ctx.Err() != nil {
				return ctx.Err()
			}
			visit(j, x, 1)
			if j++; j == l.m {
				j = 0
			}
		}
		return nil
	})
}

// maxExpanded is the longest column that Column builds from counts.
const maxExpanded = 1 << 28

// Column returns a copy of the losses of hypothesis j, counted from 0.
func (l *Losses) Column(j int) ([]float64, error) {
	if l.unbuilt() {
		return nil, errNoLosses
	}
	if j < 0 || j >= l.m {
		return nil, fmt.Errorf("there is no column %d: the table has columns 0 to %d", j, l.m-1)
	}
	if l.counts != nil && l.n > maxExpanded {
		return nil, fmt.Errorf("%d counted losses are too many to list one by one", l.n)
	}
	column := make([]float64, 0, l.n)
	if l.counts != nil {
		for _, c := range l.counts[j] {
			for range c.Count {
				column = append(column, c.Loss)
			}
		}
		return column, nil
	}
	err := l.Scan(func(rows []float64) error {
		for i := j; i < len(rows); i += l.m {
			column = append(column, rows[i])
		}
		return nil
	})
	return column, err
}

// Head returns the first n rows.
func (l *Losses) Head(n int) (*Losses, error) {
	if l.unbuilt() {
		return nil, errNoLosses
	}
	var head *Losses
	var err error
	switch {
	case n < 1 || n > l.n:
		return nil, fmt.Errorf("cannot take the first %d rows of a table of %d", n, l.n)
	case n == l.n:
		return l, nil
	case l.counts != nil:
		return nil, errNoRows
	case l.description.Groups != nil:
		return nil, notice.Refuse("in-groups", "a table in groups has no first rows: they would all be of its first group")
	case l.scanner != nil:
		head, err = FromScanner(l.m, firstValues(l.scanner, n*l.m))
	default:
		head, err = FromMatrix(n, l.m, l.values[:n*l.m])
	}
	if err != nil {
		return nil, err
	}
	head.description, head.whole = l.description, l.Whole()
	return l.deriving(head, func(floor *Losses) (*Losses, error) { return floor.Head(n) })
}

func firstValues(scan scanner, count int) scanner {
	return func(visit func([]float64) error) error {
		enough, left := errors.New("enough rows"), count
		err := scan(func(rows []float64) error {
			rows = rows[:min(left, len(rows))]
			if err := visit(rows); err != nil {
				return err
			}
			if left -= len(rows); left == 0 {
				return enough
			}
			return nil
		})
		if errors.Is(err, enough) {
			return nil
		}
		return err
	}
}

// Whole returns the table that Head took these rows from, or else l.
func (l *Losses) Whole() *Losses {
	if l.whole != nil {
		return l.whole
	}
	return l
}

// maxShuffled is the largest number of losses, 2 GiB of them, that Shuffled brings into memory from FromScanner.
const maxShuffled = 1 << 28

// Shuffled returns the rows in a random order that the seed fixes. Those of a group stay in it.
// The new table is held in memory.
func (l *Losses) Shuffled(seed uint64) (*Losses, error) {
	if l.unbuilt() {
		return nil, errNoLosses
	}
	if l.counts != nil {
		return nil, errNoRows
	}
	if l.scanner != nil && l.n > maxShuffled/l.m {
		return nil, notice.Refuse("too-large-to-shuffle", "a shuffle needs all %d × %d losses in memory, and takes at most %d: "+
			"if the rows stand in a random order, say so with %s", l.n, l.m, maxShuffled, optionInOrder)
	}
	rng, groups := rand.New(rand.NewPCG(seed, 0x73687566666c65)), l.description.Groups
	if groups == nil {
		groups = []Group{{N: l.n}}
	}
	place := make([]int, l.n)
	for i := range place {
		place[i] = i
	}
	for j, first := range groupStarts(groups)[:len(groups)] {
		own := place[first:][:groups[j].N]
		rng.Shuffle(len(own), func(a, b int) { own[a], own[b] = own[b], own[a] })
	}
	shuffled, err := l.moved(place)
	if err != nil {
		return nil, err
	}
	if shuffled.description.Shuffle = &seed; l.description.Groups == nil { // the rows and the seed alone give it again
		shuffled.unshuffled, shuffled.shuffleSeed = l, seed
	}
	return shuffled, nil
}

// moved returns the table with row i at place[i].
func (l *Losses) moved(place []int) (*Losses, error) {
	values, left := make([]float64, l.n*l.m), place
	err := l.Scan(func(rows []float64) error {
		count, perTask := min(len(left), len(rows)/l.m), max(1, 1<<16/l.m)
		parallel.For((count+perTask-1)/perTask, func(task int) {
			for i := task * perTask; i < min(count, (task+1)*perTask); i++ {
				copy(values[left[i]*l.m:], rows[i*l.m:][:l.m])
			}
		})
		left = left[count:]
		return nil
	})
	if err != nil {
		return nil, err
	}
	moved, err := FromMatrix(l.n, l.m, values)
	if err != nil {
		return nil, err
	}
	moved.description = l.description
	return l.deriving(moved, func(floor *Losses) (*Losses, error) { return floor.moved(place) })
}

// InRandomOrder returns the input for a result that depends on the order of its rows: shuffled by the seed 0,
// unless it was shuffled already or the request takes it InOrder. A file is often sorted, and then its head is no sample.
func (in Input) InRandomOrder(req Request) (_ Input, err error) {
	if req.InOrder || in.Description.Shuffle != nil || !in.InRows() {
		return in, nil
	}
	in.Description.Shuffle = new(uint64)
	if in.Losses, err = in.Losses.Described(in.Description); err == nil {
		in.Losses, err = in.Losses.Shuffled(0)
	}
	return in, err
}

// Unshuffled returns the table and the seed that Shuffled made this table from, or nil if it did not.
func (l *Losses) Unshuffled() (*Losses, uint64) { return l.unshuffled, l.shuffleSeed }

// Select returns the given columns, counted from 0. The result remembers that they were
// picked from a larger pool, so a bound on it still needs a prior over the pool, or KL.
func (l *Losses) Select(columns ...int) (*Losses, error) {
	if l.unbuilt() {
		return nil, errNoLosses
	}
	d := l.description
	d.Names, d.Picked, d.Pool = nil, nil, max(l.m, d.Pool)
	var counts [][]Count
	for _, j := range columns {
		if j < 0 || j >= l.m {
			return nil, fmt.Errorf("there is no column %d: the table has columns 0 to %d", j, l.m-1)
		}
		if l.counts != nil {
			counts = append(counts, l.counts[j])
		}
		if len(l.description.Names) > 0 {
			d.Names = append(d.Names, l.description.Names[j])
		}
		if l.description.Picked != nil {
			j = l.description.Picked[j]
		}
		d.Picked = append(d.Picked, j)
	}
	selected, err := FromCounts(counts...)
	if l.counts == nil {
		selected, err = l.copyColumns(columns)
	}
	if err == nil {
		selected, err = l.deriving(selected, func(floor *Losses) (*Losses, error) { return floor.copyColumns(columns) })
	}
	if err != nil {
		return nil, err
	}
	return selected.Described(d)
}

// Alone returns one column as a table of its own. Unlike Select it forgets the others, so its caller must pay for the pick.
func (l *Losses) Alone(j int) (*Losses, error) {
	alone, err := l.Select(j)
	if err == nil {
		alone.description.Pool, alone.description.Picked = 0, nil
	}
	if err == nil && l.groupMeans != nil {
		alone.groupMeans, err = l.groupMeans.Select(j)
	}
	return alone, err
}

// copyColumns takes the columns in one pass over the rows.
func (l *Losses) copyColumns(columns []int) (*Losses, error) {
	values := make([]float64, 0, l.n*len(columns))
	err := l.Scan(func(rows []float64) error {
		for ; len(rows) > 0; rows = rows[l.m:] {
			for _, j := range columns {
				values = append(values, rows[j])
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return FromMatrix(l.n, len(columns), values)
}
