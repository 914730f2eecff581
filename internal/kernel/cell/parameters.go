package cell

import (
	"fmt"
	"go/types"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// Declared returns the variables and constants that a cell declares, as far as it can be parsed.
func Declared(code string) (names []string) {
	c, _ := parse("input", code) // running the cell reports the error
	names = c.constants()
	for _, statement := range c.statements {
		declared, _ := namesDeclaredBy(statement)
		names = append(names, declared...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// Assignment returns the Go that gives a variable or a constant a new value, and keeps its type.
// For a string, value is the text itself; otherwise it is a Go expression.
func (s *Session) Assignment(name, value string) (string, error) {
	d := s.names.Named(name)
	if d == nil {
		return "", fmt.Errorf("%s is not declared", name)
	}
	checked, err := s.Check("")
	if checked == nil {
		return "", err
	}
	t := checked.TypeOf(d.ID)
	if basic, ok := t.Underlying().(*types.Basic); ok && basic.Info()&types.IsString != 0 {
		value = strconv.Quote(value)
	} else if _, err := strconv.Atoi(value); err == nil && t == types.Typ[types.UntypedFloat] {
		value += ".0" // or a division by it would be one of integers
	}
	switch {
	case d.Kind != program.Const:
		return name + " = " + value, nil
	case d.Type == nil:
		return "const " + name + " = " + value, nil
	}
	return "const " + name + " " + types.TypeString(t, checked.Qualifier) + " = " + value, nil
}
