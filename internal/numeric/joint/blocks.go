package joint

import (
	"context"
	"errors"

	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// A Scanner hands visit all rows of a table, some whole rows at a time. It gives the same rows at every call.
type Scanner = func(visit func(rows []float64) error) error

var errChanged = errors.New("the losses changed while they were being read")

// A table has one pass in each column. If it has fewer columns than passes, further passes follow below.
type table struct {
	Design
	columns int
	scan    Scanner
}

// each is scan, with a check of the context and of the number of values.
func each(ctx context.Context, scan Scanner, values int, visit func(rows []float64)) error {
	err := scan(func(rows []float64) error {
		visit(rows)
		values -= len(rows)
		return ctx.Err()
	})
	if err == nil && values != 0 {
		return errChanged
	}
	return err
}

const (
	// maxSegment is the most rows that a reduction sums at once. A product of so many factors of rescore is finite.
	maxSegment = 250
	// batchBlocks is about how many blocks' sums are held at once.
	batchBlocks = 4096
	// taskLosses is about how many losses a thread takes at a time.
	taskLosses = 1 << 15
)

// A reduction sums some functions of the loss over each block.
type reduction struct {
	width int // the number of functions
	// sum sets into to the sums over column[0], column[stride], … to the end of the slice.
	sum func(into, column []float64, stride int)
	// take receives the sums of some blocks of one size, block after block, in an order that the table alone fixes.
	take func(class int, sums []float64)
}

// A segment is a run of rows within one block.
type segment struct {
	start, rows int // start counts values
	class       int
	last        bool // of its block
}

// reduce makes one pass over the table. It returns a bound on the number of roundings in a block's sum.
func (t table) reduce(ctx context.Context, r reduction) (roundings float64, err error) {
	var (
		open            = make([]float64, t.columns*r.width) // the sums of the blocks that are not yet complete
		closed          [2][]float64
		batch           []segment
		sums            []float64
		row             int // within the pass
		pieces, longest int // segments in this block, and in any
	)
	hand := func(least int) {
		for class := range closed {
			if len(closed[class]) >= least*r.width {
				r.take(class, closed[class])
				closed[class] = closed[class][:0]
			}
		}
	}
	err = each(ctx, t.scan, t.N*t.Passes, func(values []float64) {
		for start := 0; start+t.columns <= len(values) && ctx.Err() == nil; {
			for batch = batch[:0]; start+t.columns <= len(values) && len(batch)*t.columns < batchBlocks; {
				s := t.segmentAt(row, start, min(maxSegment, (len(values)-start)/t.columns))
				batch, start, row = append(batch, s), start+s.rows*t.columns, (row+s.rows)%t.N
			}
			sums = t.sumSegments(r, values, batch, sums)
			for i, s := range batch {
				for j, sum := range sums[i*len(open) : (i+1)*len(open)] {
					open[j] += sum
				}
				if pieces++; s.last {
					closed[s.class] = append(closed[s.class], open...)
					clear(open)
					pieces, longest = 0, max(longest, pieces)
				}
			}
			hand(batchBlocks)
		}
	})
	hand(1)
	return float64(maxSegment + longest), err
}

// segmentAt returns the segment that begins at the given row of a pass, with at most the available rows.
func (t table) segmentAt(row, start, available int) segment {
	s, first := segment{start: start}, row-row%t.Every
	end := first + t.Every
	if end > t.N {
		end, s.class = t.N, shortBlock
	}
	s.rows = min(end-row, available)
	s.last = row+s.rows == end
	return s
}

// sumSegments returns the sums of each segment's columns, in the buffer if they fit.
func (t table) sumSegments(r reduction, values []float64, batch []segment, buffer []float64) []float64 {
	count := len(batch) * t.columns
	if cap(buffer) < count*r.width {
		buffer = make([]float64, count*r.width)
	}
	step := taskLosses / min(t.Every, maxSegment)
	parallel.For((count+step-1)/step, func(task int) {
		for i := task * step; i < min(count, (task+1)*step); i++ {
			s := batch[i/t.columns]
			first := s.start + i%t.columns
			r.sum(buffer[i*r.width:(i+1)*r.width], values[first:first+(s.rows-1)*t.columns+1], t.columns)
		}
	})
	return buffer[:count*r.width]
}
