package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"sync"
)

// A heldCode describes the closures and other function values inside a variable, such as the Loss of
// a model. They cannot be compiled again, so an edit of what they were built from needs a note.
type heldCode struct {
	// uses gives the version of each declaration that the code was built from. It is byReference
	// where the code follows later edits, as it does those of a function or a variable that it names.
	uses        map[use]string
	sharedWrite token.Position // see findSharedWrite
}

const byReference = ""

// A use names a declaration, or a method of one.
type use struct {
	id     id
	method string
}

// version returns a text that changes when a declaration is edited.
func (n *namespace) version(u use) string {
	d := n.decls[u.id]
	if u.method != "" {
		d = n.decls[d.methods[u.method]]
	}
	if d == nil {
		return "deleted"
	}
	return "=" + d.text
}

func (h *heldCode) add(other *heldCode) {
	if other == nil {
		return
	}
	for u, version := range other.uses {
		if version != byReference || h.uses[u] == byReference {
			h.uses[u] = version
		}
	}
	if !h.sharedWrite.IsValid() {
		h.sharedWrite = other.sharedWrite
	}
}

// A codeFinder collects the function values that one statement makes or copies.
type codeFinder struct {
	*checkedProgram
	heldCode
	found bool
}

// codeIn returns the function values that a statement makes or copies, or nil if there are none.
func (c *checkedProgram) codeIn(statement ast.Stmt) *heldCode {
	f := &codeFinder{checkedProgram: c, heldCode: heldCode{map[use]string{}, c.findSharedWrite(statement)}}
	ast.PreorderStack(statement, nil, func(node ast.Node, stack []ast.Node) bool {
		inClosure := innermostFunction(stack) != nil
		switch node := node.(type) {
		case *ast.FuncLit:
			f.found = true
		case *ast.SelectorExpr:
			f.addMethod(node, inClosure || !isCalled(node, stack))
		case *ast.Ident:
			if d := c.decls[c.idOf(node)]; d != nil && inClosure {
				f.addCompiledIn(d.id)
			} else if d != nil && !isAssigned(node, stack) {
				f.addValue(d, node, isCalled(node, stack))
			}
		}
		return true
	})
	if !f.found {
		return nil
	}
	return &f.heldCode
}

func (f *codeFinder) addCopy(u use) { f.uses[u] = f.version(u) }

// addCompiledIn adds a declaration that a closure names. Constants and generic functions become
// part of the closure's code.
func (f *codeFinder) addCompiledIn(i id) {
	switch d := f.decls[i]; {
	case d.kind == constKind:
		f.addCopy(use{id: i})
	case d.kind == genericKind:
		f.addBody(use{id: i}, d)
	case d.kind != importKind && f.uses[use{id: i}] == byReference:
		f.uses[use{id: i}] = byReference
	}
}

// addBody adds a copy of a function or a method, and of all that is compiled into it.
func (f *codeFinder) addBody(u use, d *decl) {
	if f.uses[u] != byReference {
		return
	}
	f.found = true
	f.addCopy(u)
	for _, i := range refs(d.head, d.body) {
		f.addCompiledIn(i)
		for name, method := range f.decls[i].methods {
			if slices.Contains(d.selects, name) {
				f.addBody(use{i, name}, f.decls[method])
			}
		}
	}
}

// addMethod adds a method of a cell's type, if the code that is kept calls it without an interface.
func (f *codeFinder) addMethod(selector *ast.SelectorExpr, kept bool) {
	method, ok := f.info.Uses[selector.Sel].(*types.Func)
	if !kept || !ok || method.Pkg() != f.pkg || method.Signature().Recv() == nil {
		return
	}
	_, mentioned := f.shapeOf(method.Signature().Recv().Type())
	if len(mentioned) > 0 && f.decls[mentioned[0]] != nil {
		if d := f.decls[f.decls[mentioned[0]].methods[method.Name()]]; d != nil {
			f.addBody(use{mentioned[0], method.Name()}, d)
		}
	}
}

// addValue adds a declaration that the statement itself evaluates.
func (f *codeFinder) addValue(d *decl, name *ast.Ident, called bool) {
	switch {
	case d.kind == varKind:
		if _, isFunc := f.info.TypeOf(name).Underlying().(*types.Signature); isFunc || d.code != nil {
			f.found = true
			f.add(d.code)
			f.addCopy(use{id: d.id})
		}
	case d.kind == funcKind && !called:
		f.found = true
		f.addCompiledIn(d.id)
	case d.kind == genericKind && !called, d.hasClosure:
		f.addBody(use{id: d.id}, d)
	case d.kind == funcKind && len(refs(d.body)) > 0: // it may return what other functions make
		for i := range f.reachable(refs(d.body), (*decl).needs) {
			if inner := f.decls[i]; inner.hasClosure && inner.kind != methodKind {
				f.addBody(use{id: i}, inner)
			}
		}
	}
}

func isCalled(expr ast.Expr, stack []ast.Node) bool {
	if len(stack) == 0 {
		return false
	}
	call, ok := stack[len(stack)-1].(*ast.CallExpr)
	return ok && call.Fun == expr
}

// isAssigned reports whether a name is the variable that an assignment changes, in whole or in part.
func isAssigned(name *ast.Ident, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(node ast.Node) bool {
		assign, ok := node.(*ast.AssignStmt)
		return ok && slices.ContainsFunc(assign.Lhs, func(target ast.Expr) bool { return rootOf(target) == name })
	})
}

// storeCode records the function values of a statement in the variables that it may put them in.
func (w stepWriter) storeCode(statement ast.Stmt) {
	findCode := sync.OnceValue(func() *heldCode { return w.checked.codeIn(statement) })
	store := func(target ast.Expr, replaces bool) {
		root := rootOf(target)
		old := w.c.decls[w.checked.idOf(root)]
		if old == nil || old.kind != varKind || !canHoldCode(w.checked.info.TypeOf(target), map[types.Type]bool{}) {
			return
		}
		changed, code := *old, findCode()
		if replaces && root == target {
			changed.code, changed.text = nil, w.versionOf(statement)
		}
		if code != nil {
			merged := &heldCode{uses: map[use]string{}}
			merged.add(changed.code)
			merged.add(code)
			maps.DeleteFunc(merged.uses, func(u use, _ string) bool { return u.id == old.id })
			changed.code = merged
		}
		w.c.add(&changed)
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
				if method, ok := call.Fun.(*ast.SelectorExpr); ok && w.checked.info.Selections[method] != nil {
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
func (w stepWriter) versionOf(statement ast.Stmt) string {
	if assign, ok := statement.(*ast.AssignStmt); ok && len(assign.Rhs) == 1 {
		if literal, ok := assign.Rhs[0].(*ast.FuncLit); ok {
			return w.checked.textBetween(literal.Pos(), literal.End())
		}
	}
	return w.c.cell.code
}

// canHoldCode reports whether a value of a type may contain a cell's function. It does not look
// behind the pointers and interfaces in a compiled struct, or every result would count.
func canHoldCode(t types.Type, seen map[types.Type]bool) bool {
	if t == nil || seen[t] || types.Identical(t, errorType) {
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
