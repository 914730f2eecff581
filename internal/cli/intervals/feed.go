package intervals

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A feed delivers rows from its own goroutine, so that Ctrl-C ends the wait for a silent pipe.
// It keeps what the archive will need of them.
type feed struct {
	m           int
	description coinbet.Description
	rows        chan []float64
	err         error // read it once rows is closed

	out   *output
	paths []string
	table *coinbet.Losses // all the rows, if they were at hand from the start
	kept  []float64       // otherwise those so far
	n     int
}

// isStream is false of a folder, and of a file that the shell has put on standard input.
func (f *requestFlags) isStream(path string) bool {
	info, err := os.Stat(path)
	if stdin, isFile := f.cmd.InOrStdin().(*os.File); path == "-" && !isFile {
		return true
	} else if path == "-" {
		info, err = stdin.Stat()
	}
	return err != nil || !info.Mode().IsRegular() && !info.IsDir()
}

// shuffles reports whether rows whose order matters are put in a random one. Those of a pipe are not all at hand.
func (f *requestFlags) shuffles(paths []string) bool {
	return f.cmd.Flags().Changed("shuffle") || !f.req.InOrder && !slices.ContainsFunc(paths, f.isStream)
}

// openFeed reads regular files in full, so that they are checked before any result.
func (f *requestFlags) openFeed(ctx context.Context, out *output, paths ...string) (*feed, error) {
	if f.shuffles(paths) || !slices.ContainsFunc(paths, f.isStream) {
		losses, err := f.readModels(paths, f.shuffles(paths))
		if err != nil {
			return nil, err
		}
		if losses.Floor() != nil || losses.Description().Groups != nil {
			return nil, notice.Refuse("fixed-n", "%s and %s need all the rows at once", notice.Option{Flag: "by"},
				notice.Option{Flag: "missing"}.Is("worst"))
		}
		return feedTable(ctx, out, paths, losses)
	}
	source, err := f.files.Rows(f.cmd, paths...)
	if err != nil {
		return nil, err
	}
	rows := &feed{m: source.M(), description: f.direction.apply(source.Description()), out: out, paths: paths}
	return rows.start(ctx, func(visit func([]float64) error) error {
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

func feedTable(ctx context.Context, out *output, paths []string, losses *coinbet.Losses) (*feed, error) {
	if err := out.readFrom(losses, paths...); err != nil {
		return nil, err
	}
	rows := &feed{m: losses.M(), description: losses.Description(), out: out, paths: paths, table: losses}
	return rows.start(ctx, losses.Scan), nil
}

func (f *feed) start(ctx context.Context, scan func(visit func(rows []float64) error) error) *feed {
	f.rows = make(chan []float64, max(1, 4096/f.m))
	go func() {
		defer close(f.rows)
		f.err = scan(func(rows []float64) error {
			for row := range slices.Chunk(rows, f.m) {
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

// M returns the number of losses in a row.
func (f *feed) M() int { return f.m }

// Description describes the columns.
func (f *feed) Description() coinbet.Description { return f.description }

func (f *feed) keeps() bool { return f.table == nil && !f.out.noSave && !f.out.template.HashOnly }

// next returns nil at the end of the rows, and once ctx is done. It also ends rows that the archive could not keep.
func (f *feed) next(ctx context.Context) ([]float64, error) {
	if f.keeps() && len(f.kept)+f.m > limits.MaxKept {
		if err := f.out.template.ReadFrom(f.out.cmd.Context(), len(f.kept)+f.m, f.paths...); err != nil {
			f.out.warn([]notice.Notice{notice.ForAuthor("stopped-at-limit", "stopped after %d rows: %v", f.n, err)})
			return nil, nil
		}
		f.kept = nil
	}
	select {
	case row, open := <-f.rows:
		if !open && ctx.Err() == nil {
			return nil, f.err
		}
		if f.n += len(row) / f.m; f.keeps() {
			f.kept = append(f.kept, row...)
		}
		return row, nil
	case <-ctx.Done():
		return nil, nil
	}
}

// taken returns the rows that next has returned, or nil if they were not kept.
func (f *feed) taken() (*coinbet.Losses, error) {
	if f.table != nil {
		return f.table.Head(f.n)
	}
	if err := f.out.template.ReadFrom(f.out.cmd.Context(), len(f.kept), f.paths...); err != nil || f.kept == nil {
		return nil, err
	}
	return coinbet.FromMatrix(f.n, f.m, f.kept)
}
