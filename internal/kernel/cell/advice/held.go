// Package advice finds two hazards of notebooks in the cells' code.
//
// A closure is compiled once. If a variable holds one, and a constant that it uses is then edited, the closure keeps
// the old value. [Record] notes what the closures in each variable were built from, and [OutOfDate] names the
// variables that an edit has not reached.
//
// The library calls losses and scenarios from several goroutines. If two write to one map, Go ends the process; if
// they share a scratch slice, the losses are wrong. [WritesIn] finds such writes, so that the cell can ask the
// library for one call at a time.
package advice

import (
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"sync"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// byReference stands in program.Code for the version of a declaration whose edits the code follows.
const byReference = ""

// version returns a text that changes when a declaration is edited.
func version(n *program.Namespace, u program.Use) string {
	d := n.Decls[u.ID]
	if u.Method != "" {
		d = n.Decls[d.Methods[u.Method]]
	}
	if d == nil {
		return "deleted"
	}
	return "=" + d.Text
}

// merge adds other to h. Where one has a copy and the other a reference, the copy counts.
func merge(h *program.Code, other program.Code) {
	for u, version := range other.Uses {
		if version != byReference || h.Uses[u] == byReference {
			h.Uses[u] = version
		}
	}
	h.Assigns = slices.Compact(slices.Sorted(slices.Values(slices.Concat(h.Assigns, other.Assigns))))
	if !h.SharedWrite.IsValid() {
		h.SharedWrite = other.SharedWrite
	}
}

// A codeFinder collects the function values that one statement makes or copies.
type codeFinder struct {
	*program.Checked
	code  program.Code
	found bool
}

// codeIn returns the function values that a statement makes or copies, and whether there are any.
func codeIn(c *program.Checked, statement ast.Stmt) (code program.Code, found bool) {
	f := &codeFinder{Checked: c, code: WritesIn(c, statement)}
	f.code.Uses = map[program.Use]string{}
	ast.PreorderStack(statement, nil, func(node ast.Node, stack []ast.Node) bool {
		inClosure := program.InnermostFunction(stack) != nil
		switch node := node.(type) {
		case *ast.FuncLit:
			f.found = true
		case *ast.SelectorExpr:
			f.addMethod(node, inClosure || !program.IsCalled(node, stack))
		case *ast.Ident:
			if d := c.Decls[c.IDOf(node)]; d != nil && inClosure {
				f.addCompiledIn(d.ID)
			} else if d != nil && !isAssigned(node, stack) {
				f.addValue(d, node, program.IsCalled(node, stack))
			}
		}
		return true
	})
	return f.code, f.found
}

// addCopy adds a declaration whose later edits will not reach the code.
func (f *codeFinder) addCopy(u program.Use) { f.code.Uses[u] = version(f.Namespace, u) }

// addCompiledIn adds a declaration that a closure names. Constants and generic functions become
// part of the closure's code.
func (f *codeFinder) addCompiledIn(i program.ID) {
	switch d := f.Decls[i]; {
	case d.Kind == program.Const:
		f.addCopy(program.Use{ID: i})
	case d.Kind == program.Generic:
		f.addBody(program.Use{ID: i}, d)
	case d.Kind != program.Import && f.code.Uses[program.Use{ID: i}] == byReference:
		f.code.Uses[program.Use{ID: i}] = byReference
	}
}

// addBody adds a copy of a function or a method, and of all that is compiled into it.
func (f *codeFinder) addBody(u program.Use, d *program.Decl) {
	if f.code.Uses[u] != byReference {
		return
	}
	f.found = true
	f.addCopy(u)
	for _, i := range program.Refs(d.Head, d.Body) {
		f.addCompiledIn(i)
		for name, method := range f.Decls[i].Methods {
			if slices.Contains(d.Selects, name) {
				f.addBody(program.Use{ID: i, Method: name}, f.Decls[method])
			}
		}
	}
}

// addMethod adds a method of a cell's type. It is compiled into a closure that calls it without an interface,
// and into a method value: kept says that the selector is one of these.
func (f *codeFinder) addMethod(selector *ast.SelectorExpr, kept bool) {
	method, ok := f.Info.Uses[selector.Sel].(*types.Func)
	if !kept || !ok || method.Pkg() != f.Pkg || method.Signature().Recv() == nil {
		return
	}
	_, mentioned := f.ShapeOf(method.Signature().Recv().Type())
	if len(mentioned) > 0 && f.Decls[mentioned[0]] != nil {
		if d := f.Decls[f.Decls[mentioned[0]].Methods[method.Name()]]; d != nil {
			f.addBody(program.Use{ID: mentioned[0], Method: method.Name()}, d)
		}
	}
}

// addValue adds a declaration that the statement itself evaluates.
func (f *codeFinder) addValue(d *program.Decl, name *ast.Ident, called bool) {
	switch {
	case d.Kind == program.Var:
		if _, isFunc := f.Info.TypeOf(name).Underlying().(*types.Signature); isFunc || d.Code.Uses != nil {
			f.found = true
			merge(&f.code, d.Code)
			f.addCopy(program.Use{ID: d.ID})
		}
	case d.Kind == program.Func && !called:
		f.found = true
		f.addCompiledIn(d.ID)
	case d.Kind == program.Generic && !called, d.HasClosure:
		f.addBody(program.Use{ID: d.ID}, d)
	case d.Kind == program.Func: // it may return what other functions make
		for i := range f.Reachable(program.Refs(d.Body), (*program.Decl).Needs) {
			if inner := f.Decls[i]; inner.HasClosure && inner.Kind != program.Method {
				f.addBody(program.Use{ID: i}, inner)
			}
		}
	}
}

// isAssigned reports whether a name is the variable that an assignment changes, in whole or in part.
func isAssigned(name *ast.Ident, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(node ast.Node) bool {
		assign, ok := node.(*ast.AssignStmt)
		return ok && slices.ContainsFunc(assign.Lhs, func(target ast.Expr) bool { return program.RootOf(target) == name })
	})
}

// Record notes the function values of a statement in the variables that it may put them in.
// cell is the text of the statement's cell.
func Record(c *program.Checked, statement ast.Stmt, cell string) {
	findCode := sync.OnceValues(func() (program.Code, bool) { return codeIn(c, statement) })
	store := func(target ast.Expr, replaces bool) {
		root := program.RootOf(target)
		old := c.Decls[c.IDOf(root)]
		if old == nil || old.Kind != program.Var || !canHoldCode(c.Info.TypeOf(target), map[types.Type]bool{}) {
			return
		}
		changed := *old
		if replaces && root == target {
			changed.Code, changed.Text = program.Code{}, versionOf(c, statement, cell)
		}
		if code, found := findCode(); found {
			merged := program.Code{Uses: map[program.Use]string{}}
			merge(&merged, changed.Code)
			merge(&merged, code)
			maps.DeleteFunc(merged.Uses, func(u program.Use, _ string) bool { return u.ID == old.ID })
			changed.Code = merged
		}
		c.Add(&changed)
	}
	ast.Inspect(statement, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.AssignStmt:
			for _, target := range node.Lhs {
				store(target, node == statement)
			}
		case *ast.ValueSpec:
			for _, name := range node.Names {
				store(name, true)
			}
		case *ast.ExprStmt: // a call such as list.Add(f)
			if call, ok := node.X.(*ast.CallExpr); ok {
				if method, ok := call.Fun.(*ast.SelectorExpr); ok && c.Info.Selections[method] != nil {
					store(method.X, false)
				}
			}
		}
		_, isFunction := node.(*ast.FuncLit)
		return !isFunction
	})
}

// versionOf returns the text on which the value of an assignment depends: that of a function
// literal alone, or else the whole cell.
func versionOf(c *program.Checked, statement ast.Stmt, cell string) string {
	if assign, ok := statement.(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
		if literal, ok := assign.Rhs[0].(*ast.FuncLit); ok {
			return c.TextBetween(literal.Pos(), literal.End())
		}
	}
	return cell
}

// canHoldCode reports whether a value of a type may contain a cell's function. It does not look
// behind the pointers and interfaces in a compiled struct, or every result would count.
func canHoldCode(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] || types.Identical(t, program.ErrorType) {
		return false
	}
	seen[t] = true
	switch t := t.Underlying().(type) {
	case *types.Signature, *types.Interface:
		return true
	case interface{ Elem() types.Type }:
		return canHoldCode(t.Elem(), seen)
	case *types.Struct:
		for field := range t.Fields() {
			_, isPointer := field.Type().Underlying().(*types.Pointer)
			indirect := isPointer || types.IsInterface(field.Type())
			ours := field.Pkg() != nil && field.Pkg().Path() == "main"
			if (ours || !indirect) && canHoldCode(field.Type(), seen) {
				return true
			}
		}
	}
	return false
}
