package lossfile

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/numpy"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// heldCells is the size above which an array stays in its file. It is 128 MiB as float64.
var heldCells = 1 << 24

// arrayTable picks and converts an array's columns. It has no fields, so the other stages have nothing to do.
func (r *reading) arrayTable(a *numpy.Array) (*table, error) {
	if r.Header == Present || r.Index == Present || r.Group+r.Label+r.Model+r.By != "" || len(r.SkipRows)+len(r.Where) > 0 {
		return nil, misuse("a NumPy array has no header, labels or fields; leave out the options that refer to them")
	}
	if r.Transpose {
		a.Transpose()
	}
	picked, d, err := r.pick(a.Columns, nil)
	if err != nil {
		return nil, err
	}
	t, scanner := &table{source: r.name, m: len(picked), description: d, evidence: new(evidence)}, a.Scanner(picked)
	streams := a.Rows*t.m > heldCells && a.Path != "" && !r.InMemory
	if !streams && a.Rows*t.m > record.MaxCells {
		return nil, notice.Refuse("too-large-to-shuffle", "a shuffle needs all %d × %d losses in memory, and takes at most "+
			"%d: if the rows stand in a random order, say so with %s", a.Rows, t.m, record.MaxCells, optionInOrder)
	}
	var losses *coinbet.Losses
	clipped, unscored := 0, 0
	// A streamed table is scanned again after this call has returned.
	scan := func(visit func(rows []float64) error) error {
		ctx, release := host.Attach(cmp.Or(r.Context, context.Background()))
		defer release()
		if !streams {
			ctx = host.With(ctx, host.Host{})
		}
		bar, done := host.Start(ctx, "reading "+r.name, int64(a.Rows)), 0
		defer bar.Finish()
		err := scanner.Scan(func(rows []float64) error {
			if count := r.recoding.apply(rows, nil); losses == nil {
				unscored += count
			}
			if !r.scale.plain() { // package coinbet checks [0, 1] for free
				count, bad := r.scale.toUnit(rows)
				if bad >= 0 {
					return &coinbet.LossError{Row: done + bad/t.m + 1, Column: bad%t.m + 1, Value: rows[bad]}
				} else if losses == nil {
					clipped += count
				}
			}
			done += len(rows) / t.m
			bar.Add(int64(len(rows) / t.m))
			return cmp.Or(visit(rows), ctx.Err())
		})
		if losses != nil && notice.Of(err).Code == "file-changed" {
			return r.failed(err)
		}
		return err
	}
	if streams {
		losses, err = coinbet.FromScanner(t.m, scan)
	} else {
		values := make([]float64, 0, a.Rows*t.m)
		if err = scan(func(rows []float64) error { values = append(values, rows...); return nil }); err == nil {
			losses, err = coinbet.FromMatrix(a.Rows, t.m, values)
		}
	}
	if bad, ok := errors.AsType[*coinbet.LossError](err); ok {
		row, column := bad.Row, picked[bad.Column-1]+1
		if r.Transpose {
			row, column = column, row
		}
		words, code := r.scale.fault(bad.Value, "")
		words.add("; see %s", map[string]notice.Option{"missing-loss": optionMissing.Is(worst), "just-outside": optionClip,
			"out-of-range": optionRange}[code])
		return nil, fmt.Errorf("row %d, column %d: %w", row, column, words.refusal(code))
	} else if err != nil {
		return nil, err
	}
	r.warnClipped(clipped)
	r.warnUnscored(unscored)
	t.description.Notices = r.notices
	return t, t.hold(losses)
}
