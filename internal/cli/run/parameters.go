package run

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
)

// The tags are papermill's.
const (
	parametersTag = "parameters"
	injectedTag   = "injected-parameters"
)

// An injection is the cell that sets the parameters of the command line. The zero value sets none.
type injection struct {
	cell          *notebook.Cell
	names, values []string
}

// inject adds an empty cell after the one tagged parameters, in place of any from an earlier run.
func inject(book *notebook.Notebook, settings []string) (in injection, err error) {
	if len(settings) == 0 {
		return in, nil
	}
	book.Cells = slices.DeleteFunc(book.Cells, func(c *notebook.Cell) bool { return c.HasTag(injectedTag) })
	isParameters := func(c *notebook.Cell) bool { return c.Type == "code" && c.HasTag(parametersTag) }
	at := slices.IndexFunc(book.Cells, isParameters)
	if at < 0 || slices.ContainsFunc(book.Cells[at+1:], isParameters) {
		return in, errors.New("-p needs exactly one code cell with the tag parameters")
	}
	declared := cell.Declared(string(book.Cells[at].Source))
	for _, setting := range settings {
		name, value, found := strings.Cut(setting, "=")
		switch {
		case !found:
			return in, fmt.Errorf("-p %s has no value; write -p NAME=VALUE", setting)
		case !slices.Contains(declared, name):
			return in, fmt.Errorf("-p %s: the parameters cell declares no %s, only %v", setting, name, declared)
		case slices.Contains(in.names, name):
			return in, fmt.Errorf("-p sets %s twice", name)
		}
		in.names, in.values = append(in.names, name), append(in.values, value)
	}
	in.cell = notebook.NewCodeCell(injectedTag)
	book.Cells = slices.Insert(book.Cells, at+1, in.cell)
	return in, nil
}

// write fills the cell. It needs the parameters' types, so their own cell must have run.
func (in injection) write(session *cell.Session) error {
	lines := make([]string, len(in.names))
	for i, name := range in.names {
		var err error
		if lines[i], err = session.Assignment(name, in.values[i]); err != nil {
			return fmt.Errorf("-p %s: %w", name, err)
		}
	}
	in.cell.Source = notebook.Text(strings.Join(lines, "\n"))
	return nil
}
