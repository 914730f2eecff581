package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/cell/flow"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// After a cell fails, each name that it was to set holds an old value, a zero or half a result. A cell that would read
// one is refused before it runs.

// An effect is what a cell does to a name.
type effect int

const (
	// updates is for a variable whose new value may rest on its old one, as in total += x or spec.Seed = 2.
	updates effect = iota + 1
	replaces
)

// A failedCell was to set a name.
type failedCell struct {
	label  string
	cause  string // the first line of its error, which a page that was reloaded no longer shows
	effect effect
}

// unsetNames holds the names that are not to be read. A name leaves when a cell succeeds that has as strong an effect
// on it. Cells have no identity from one run to the next, so that is how the failed cell is recognised.
type unsetNames map[string]failedCell

func (u unsetNames) add(label string, failure *Error, effects map[string]effect) {
	for name, e := range effects {
		if e >= u[name].effect {
			u[name] = failedCell{label, failure.Lines()[0], e}
		}
	}
}

func (u unsetNames) remove(effects map[string]effect) {
	maps.DeleteFunc(u, func(name string, failed failedCell) bool { return effects[name] >= failed.effect })
}

func (u unsetNames) explain(name string) string {
	const message = "%[1]s failed, and was to set %[2]s; run it again, or another cell that does\n%[1]s ended with %[3]s"
	return fmt.Sprintf(message, u[name].label, name, u[name].cause)
}

// refusal returns an error if a cell may read an unset name. It may read one that it updates, as the failed cell did.
// It may also read an error: all cells share err, and it holds no result.
func (s *Session) refusal(c *compilation, effects map[string]effect) *Error {
	var first *ast.Ident
	var message string
	for _, name := range slices.Sorted(maps.Keys(s.unset)) {
		d := c.Named(name)
		isError := d != nil && slices.Equal(d.Type, program.Plain("error"))
		if effects[name] >= s.unset[name].effect || isError {
			continue
		}
		if read := c.fateOf(name).Read; read != nil && (first == nil || read.Pos() < first.Pos()) {
			first, message = read, s.unset.explain(name)
		}
	}
	if first == nil {
		return nil
	}
	at := c.linked.Fset.Position(first.Pos())
	at.Column = 0
	return &Error{Kind: Unset, Message: message, Trace: s.quote(at)}
}

// fateOf returns what the cell's statements do with the value that a name has before them.
func (c *compilation) fateOf(name string) flow.Fate {
	linked := c.linked
	v := flow.Variable{Checked: linked, ReadThrough: func(other *ast.Ident) bool {
		used := linked.IDs[strings.TrimSuffix(other.Name, program.LatestSuffix)]
		if used == 0 {
			return false
		}
		for i := range c.Reachable([]program.ID{used}, (*program.Decl).Follows) {
			if d := c.Decls[i]; d.Name == name && (d.InMemory() || d.Kind == program.Const || d.Kind == program.Generic) {
				return true
			}
		}
		return false
	}}
	if d := c.Named(name); d != nil && d.Kind == program.Var {
		v.Object = linked.Pkg.Scope().Lookup(d.Name + program.Mark + strconv.Itoa(int(d.ID)))
	}
	return v.In(linked.Declarations()[0].(*ast.FuncDecl).Body)
}

// variablesSet returns the effects of the cell's statements, and of the functions that they can call.
func (c *compilation) variablesSet() map[string]effect {
	written := c.cell.variablesSet()
	names := slices.Collect(maps.Keys(written))
	for i := range c.Reachable(program.Refs(c.code), (*program.Decl).Follows) {
		names = append(names, c.Decls[i].Code.Assigns...)
	}
	effects := map[string]effect{}
	for _, name := range names {
		if d := c.Named(name); d != nil && d.Kind == program.Var {
			fate := c.fateOf(name)
			if effects[name] = updates; fate.Read == nil && (written[name] == replaces || fate.Replaced && !fate.Outlives) {
				effects[name] = replaces
			}
		}
	}
	return effects
}

// variablesSet returns the effects of a cell's statements as far as their text tells. The cell need not compile.
func (c *parsed) variablesSet() map[string]effect {
	effects, mentioned := map[string]effect{}, map[string]bool{}
	for _, statement := range c.statements {
		declared, _ := namesDeclaredBy(statement)
		local := map[string]bool{}
		var targets []ast.Expr
		ast.PreorderStack(statement, nil, func(node ast.Node, stack []ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok && isDeclaredBy(name, stack[len(stack)-1]) {
				local[name.Name] = true
			} else if ok {
				mentioned[name.Name] = true
			}
			if address, ok := node.(*ast.UnaryExpr); ok && address.Op == token.AND { // as in json.Unmarshal(text, &x)
				targets = append(targets, address.X)
			}
			targets = append(targets, program.WrittenBy(node)...)
			return true
		})
		for _, target := range targets {
			if root := program.RootOf(target); root != nil && root.Name != "_" && !local[root.Name] {
				effects[root.Name] = max(effects[root.Name], updates)
			}
		}
		for _, name := range declared {
			if effects[name] = max(effects[name], updates); !mentioned[name] {
				effects[name] = replaces
			}
		}
	}
	return effects
}

func isDeclaredBy(name *ast.Ident, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return parent.Tok == token.DEFINE && program.IsTarget(name, parent)
	case *ast.RangeStmt:
		return parent.Tok == token.DEFINE && program.IsTarget(name, parent)
	case *ast.ValueSpec:
		return slices.Contains(parent.Names, name)
	case *ast.Field:
		return slices.Contains(parent.Names, name)
	}
	return false
}

// declarations returns the effects of a cell's functions and constants. They hold once the cell compiles.
func (c *parsed) declarations() map[string]effect {
	effects := map[string]effect{}
	for _, name := range c.constants() {
		effects[name] = replaces
	}
	for _, f := range c.funcs {
		if f.Recv == nil {
			effects[f.Name.Name] = replaces
		}
	}
	return effects
}

// snapshot returns a function that gives the variables that a cell updates their present values back, so that after a
// failure the cell starts from them again. It does not copy what they point to.
func (s *Session) snapshot(c *compilation, effects map[string]effect) (restore func()) {
	values := map[*program.Decl]reflect.Value{}
	for name, e := range effects {
		d := s.names.Named(name)
		if e == updates && d != nil && d.Kind == program.Var && d.Memory.IsValid() && !holdsLock(d.Memory.Type()) {
			values[d] = reflect.New(d.Memory.Type()).Elem()
			values[d].Set(*d.Memory)
		}
	}
	return func() {
		for d, value := range values {
			d.Memory.Set(value)
			c.Bind(d)
		}
	}
}

// holdsLock reports whether a type contains one of package sync. A goroutine that is still running may be using it.
func holdsLock(t reflect.Type) bool {
	if t.Kind() == reflect.Array {
		return holdsLock(t.Elem())
	}
	return t.PkgPath() == "sync" || t.Kind() == reflect.Struct &&
		slices.ContainsFunc(slices.Collect(t.Fields()), func(f reflect.StructField) bool { return holdsLock(f.Type) })
}
