package intervals

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A feed delivers rows from its own goroutine, so that Ctrl-C ends the wait for a silent pipe.
type feed struct {
	coinbet.Input // has Losses only if all the rows were at hand from the start
	out           *output
	paths         []string
	rows          chan []float64
	err           error // read it once rows is closed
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

// openFeed reads regular files in full, so that they are checked before any result. It shuffles them, unless --in-order
// is given. A pipe is read as its rows are wanted, unless --shuffle needs them all.
func (f *requestFlags) openFeed(paths []string) (*feed, error) {
	if f.given("shuffle") || !slices.ContainsFunc(paths, f.isStream) {
		losses, err := f.readTable(paths, !f.req.InOrder)
		if err != nil {
			return nil, err
		}
		if losses.Floor() != nil || losses.Description().Groups != nil {
			return nil, notice.Refuse("fixed-n", "%s and %s need all the rows at once", notice.Option{Flag: "by"},
				notice.Option{Flag: "missing"}.Is("worst"))
		}
		return startFeed(losses.Input(), f.output, paths, losses.Scan), nil
	}
	source, err := f.files.Rows(f.cmd, paths...)
	if err != nil {
		return nil, err
	}
	in := coinbet.Input{Kind: coinbet.TableInput.Name, M: source.M(), Description: f.directed(source.Description())}
	return startFeed(in, f.output, paths, func(visit func([]float64) error) error {
		defer source.Close()
		for {
			row, err := source.Next()
			if errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			if err := visit(row); err != nil {
				return err
			}
		}
	}), nil
}

func startFeed(in coinbet.Input, out *output, paths []string, scan func(visit func(rows []float64) error) error) *feed {
	f, ctx := &feed{Input: in, out: out, paths: paths, rows: make(chan []float64, max(1, 4096/in.M))}, out.cmd.Context()
	go func() {
		defer close(f.rows)
		f.err = scan(func(rows []float64) error {
			for row := range slices.Chunk(rows, in.M) {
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

// follow hands add one row after another: until there are enough, they end, a signal comes, or the archive could not keep
// another. It returns the table of those rows, or nil if there were none or they are not to be kept.
func (f *feed) follow(add func(row ...float64) error, enough func() bool) (*coinbet.Losses, error) {
	ctx, _ := shell.UntilSignal(f.out.cmd) // it lasts until the command ends, so that a signal cannot stop the storing
	keeps := f.Losses == nil && !f.out.noSave && !f.out.template.HashOnly
	var kept []float64
	n := 0
	for ; !enough(); n++ {
		if keeps && len(kept)+f.M > limits.MaxKept {
			cause := f.out.template.ReadFrom(ctx, len(kept)+f.M, f.paths...)
			shell.Warn(f.out.cmd, notice.ForAuthor("stopped-at-limit", "stopped after %d rows: %v", n, cause))
			break
		}
		row, err := f.next(ctx)
		if err == nil && row == nil {
			break
		}
		if err == nil {
			err = add(row...)
		}
		if err != nil {
			return nil, err
		}
		if keeps {
			kept = append(kept, row...)
		}
	}
	if f.Losses != nil && n > 0 {
		return f.Losses.Head(n)
	}
	if err := f.out.template.ReadFrom(ctx, len(kept), f.paths...); err != nil || kept == nil {
		return nil, err
	}
	return coinbet.FromMatrix(n, f.M, kept)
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
