package mc

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/coinbet/coinbet/internal/format/digest"
	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/dual"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// The kinds of a model whose losses are too many to keep, and are computed on demand. Each column
// is one draw in the first, and a pass with a fresh draw every B rows in the second.
var (
	modelDraws  = coinbet.Kind{Name: "model", Default: dualName, Draws: true, Inspect: inspectModel}
	modelPasses = coinbet.Kind{
		Name: modelPassesName, Default: jointName, Draws: true, Inspect: inspectModel, Settings: passesInput.Settings,
	}
)

func inspectModel(in coinbet.Input) (float64, error) {
	if in.Columns == nil || in.Losses != nil {
		return 0, errors.New("a model's losses are not kept: Model.Bound and Model.Verify draw them again")
	}
	_, err := everyOf(in)
	return math.NaN(), err
}

// A columnSource is an input's Columns.
type columnSource = func(ctx context.Context, columns []int, visit func(position int, losses []float64) error) error

// A stream reads an input's columns from their source. It checks the losses, and notes each column's mean.
type stream struct {
	source columnSource
	n      int
	means  []float64
	read   bool // every mean is known
}

// streamOf is nil for a claim that holds its losses.
func streamOf(c coinbet.Claim) *stream {
	if c.Losses != nil || c.Columns == nil || c.Kind == drawSummary.Name {
		return nil
	}
	return &stream{source: c.Columns, n: c.N, means: make([]float64, c.M)}
}

// A columnVisitor receives column j, also as the dual solver sees it. Several may run at once.
type columnVisitor func(j int, losses []float64, column *dual.Table) error

// some visits the listed columns.
func (s *stream) some(ctx context.Context, columns []int, bar host.Bar, visit columnVisitor) error {
	return s.source(ctx, columns, func(position int, losses []float64) error {
		j, column := columns[position], dual.FromMatrix(losses, 1)
		if !column.Valid() {
			i := slices.IndexFunc(losses, func(x float64) bool { return !(x >= 0 && x <= 1) })
			return &coinbet.LossError{Row: i + 1, Column: j + 1, Value: losses[i]}
		}
		s.means[j] = column.Columns[0].Mean
		defer bar.Add(1)
		return visit(j, losses, column)
	})
}

// each visits all columns, in any order.
func (s *stream) each(ctx context.Context, visit columnVisitor) error {
	bar := host.Start(ctx, "draws", int64(len(s.means)))
	defer bar.Finish()
	err := s.some(ctx, upTo(len(s.means)), bar, visit)
	s.read = err == nil
	return err
}

// inOrder scans all columns as one long column, one below the other.
func (s *stream) inOrder(ctx context.Context) func(visit func(losses []float64) error) error {
	return func(visit func([]float64) error) error {
		bar := host.Start(ctx, "draws", int64(len(s.means)))
		defer bar.Finish()
		held := min(len(s.means), max(16, maxKeptLosses/s.n))
		buffer := make([]float64, held*s.n)
		for columns := range slices.Chunk(upTo(len(s.means)), held) {
			err := s.some(ctx, columns, bar, func(j int, losses []float64, _ *dual.Table) error {
				copy(buffer[(j-columns[0])*s.n:], losses)
				return nil
			})
			if err == nil {
				err = visit(buffer[:len(columns)*s.n])
			}
			if err != nil {
				return err
			}
		}
		s.read = true
		return nil
	}
}

// table returns the listed columns, which must be in rising order.
func (s *stream) table(ctx context.Context, columns []int) (*coinbet.Losses, error) {
	bar := host.Start(ctx, "draws", int64(len(columns)))
	defer bar.Finish()
	values := make([]float64, s.n*len(columns))
	err := s.some(ctx, columns, bar, func(j int, losses []float64, _ *dual.Table) error {
		position, _ := slices.BinarySearch(columns, j)
		for i, x := range losses {
			values[i*len(columns)+position] = x
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return coinbet.FromMatrix(s.n, len(columns), values)
}

// observed returns p with the columns' empirical loss and fingerprint. It reads them if nothing has yet.
// A nil stream leaves p as it is.
func (s *stream) observed(ctx context.Context, p coinbet.Proof) (coinbet.Proof, error) {
	if s == nil {
		return p, nil
	}
	if !s.read {
		if err := s.each(ctx, func(int, []float64, *dual.Table) error { return nil }); err != nil {
			return p, err
		}
	}
	// Archives hold this hash, so its layout must stay: that of counts with one pair (mean, n) in each column.
	d := digest.New()
	for _, mean := range s.means {
		d.Add([]float64{1, mean, float64(s.n)})
	}
	p.Fingerprint, p.Empirical = d.Sum(0, len(s.means)), new(meanOfDraws(s.means))
	return p, nil
}

// upTo returns 0, 1, …, count − 1.
func upTo(count int) []int {
	numbers := make([]int, count)
	for j := range numbers {
		numbers[j] = j
	}
	return numbers
}
