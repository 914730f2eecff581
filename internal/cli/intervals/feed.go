package intervals

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/coinbet/coinbet/pkg/lossfile"
)

// A feed delivers a file's rows from its own goroutine, so that Ctrl-C ends the wait for a silent pipe.
type feed struct {
	lossfile.Hypotheses
	rows chan []float64
	err  error // read it once rows is closed
}

func (f *requestFlags) openFeed(ctx context.Context, path string) (*feed, error) {
	if f.shuffleSeed() != nil {
		losses, err := f.readLosses(path)
		if err != nil {
			return nil, err
		}
		return startFeed(ctx, losses, losses.Scan), nil
	}
	source, err := f.files.Rows(f.cmd, path)
	if err != nil {
		return nil, err
	}
	return startFeed(ctx, source, func(visit func([]float64) error) error {
		defer source.Close()
		for {
			row, err := source.Next()
			if err == nil {
				err = visit(row)
			}
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
		}
	}), nil
}

func startFeed(ctx context.Context, of lossfile.Hypotheses, scan func(visit func(rows []float64) error) error) *feed {
	m := of.M()
	f := &feed{Hypotheses: of, rows: make(chan []float64, max(1, 4096/m))}
	go func() {
		defer close(f.rows)
		f.err = scan(func(rows []float64) error {
			for row := range slices.Chunk(rows, m) {
				select {
				case f.rows <- slices.Clone(row):
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			return nil
		})
	}()
	return f
}

// next returns nil at the end of the rows, and once ctx is done.
func (f *feed) next(ctx context.Context) ([]float64, error) {
	select {
	case row, open := <-f.rows:
		if !open && ctx.Err() == nil {
			return nil, f.err
		}
		return row, nil
	case <-ctx.Done():
		return nil, nil
	}
}
