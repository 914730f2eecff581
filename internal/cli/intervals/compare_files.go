package intervals

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// readModels returns a table with a column for each model.
func (f *compareFlags) readModels(paths []string, shuffle bool) (*coinbet.Losses, error) {
	if len(paths) == 1 {
		return f.readTable(paths[0], shuffle)
	}
	p, err := f.pair(paths, f.readModel)
	if err != nil {
		return nil, err
	}
	var values []float64
	if err := p.scan(func(row []float64) error { values = append(values, row...); return nil }); err != nil {
		return nil, err
	}
	losses, err := coinbet.FromMatrix(len(values)/p.M(), p.M(), values)
	if err == nil {
		losses, err = losses.Described(p.Description())
	}
	if err != nil {
		return nil, err
	}
	return f.arranged(losses, shuffle || f.cmd.Flags().Changed("shuffle"))
}

// openModels is readModels for rows as they arrive. Regular files are paired in full before any verdict.
func (f *compareFlags) openModels(ctx context.Context, paths []string) (*feed, error) {
	if len(paths) == 1 {
		return f.openFeed(ctx, f.out, paths[0])
	}
	if f.shuffles(paths) || !slices.ContainsFunc(paths, isStream) {
		losses, err := f.readModels(paths, f.shuffles(paths))
		if err != nil {
			return nil, err
		}
		return feedTable(ctx, f.out, paths, losses)
	}
	p, err := f.pair(paths, f.openModel)
	if err != nil {
		return nil, err
	}
	return f.feedStream(ctx, f.out, paths, p, p.scan), nil
}

// pair opens a file for each model.
func (f *compareFlags) pair(paths []string, open func(path string) (*modelFile, error)) (*pairing, error) {
	p := &pairing{}
	for i, path := range paths {
		file, err := open(path)
		if err != nil {
			p.close()
			return nil, err
		}
		file.path, file.name = shownPath(path), modelName(paths, i)
		if p.files = append(p.files, file); file.M() != 1 {
			p.close()
			return nil, fmt.Errorf("each of several files is one model, but %s has %d columns: name the loss with --loss",
				file.path, file.M())
		}
	}
	if f.byPosition {
		return p, nil
	}
	bare := slices.IndexFunc(p.files, func(file *modelFile) bool { return !file.labelled })
	if p.byLabel = bare < 0; !p.byLabel && slices.ContainsFunc(p.files, func(file *modelFile) bool { return file.labelled }) {
		p.close()
		return nil, notice.Refuse("only-some-labelled", "%s has no row labels, and another file has: if all list the examples "+
			"in one order, say so with %s", p.files[bare].path, notice.Option{Flag: "by-position"})
	}
	return p, nil
}

func (f *compareFlags) readModel(path string) (*modelFile, error) {
	losses, labels, err := f.files.ReadLabelled(f.cmd, path)
	if err != nil {
		return nil, err
	}
	column, err := losses.Column(0)
	read := 0
	next := func() (row labelledLoss, err error) {
		if read == len(column) {
			return row, io.EOF
		}
		if row.loss = column[read]; labels.Values != nil {
			row.label = labels.Values[read]
		}
		read++
		return row, nil
	}
	return &modelFile{Hypotheses: losses, labelled: labels.Values != nil, next: next, close: func() {}}, err
}

// openModel reads the first row at once, since only that shows whether a stream has labels.
func (f *compareFlags) openModel(path string) (*modelFile, error) {
	rows, err := f.files.Rows(f.cmd, path)
	if err != nil {
		return nil, err
	}
	read := func() (labelledLoss, error) {
		row, err := rows.Next()
		if err != nil {
			return labelledLoss{}, err
		}
		return labelledLoss{rows.Label(), row[0]}, nil
	}
	first, firstErr := read()
	file := &modelFile{Hypotheses: rows, labelled: first.label != "", close: rows.Close}
	file.next = func() (labelledLoss, error) {
		file.next = read
		return first, firstErr
	}
	return file, nil
}

func shownPath(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// modelName returns a file's name without folder and extension. It keeps those where the files need them to differ.
func modelName(paths []string, i int) string {
	stem := func(path string) string {
		name := strings.TrimSuffix(filepath.Base(shownPath(path)), ".gz")
		return strings.TrimSuffix(name, filepath.Ext(name))
	}
	for j, other := range paths {
		if j != i && stem(other) == stem(paths[i]) {
			return filepath.ToSlash(filepath.Clean(paths[i]))
		}
	}
	return stem(paths[i])
}

// A modelFile holds the losses of one model.
type modelFile struct {
	lossfile.Hypotheses
	path, name string
	labelled   bool
	next       func() (labelledLoss, error) // returns io.EOF after the last row
	close      func()
}

type labelledLoss struct {
	label string
	loss  float64
}
