package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
)

// The library calls losses and scenarios from several goroutines. If two write to one map, Go ends the
// process; if they share a scratch slice, the losses are wrong. A cell that can reach such a function
// therefore asks the library for one call at a time.

// findSharedWrite returns the first place, in the functions under root, that writes to a variable
// from outside its function or to a map that the function did not make. It is invalid if there is none.
func (c *checkedProgram) findSharedWrite(root ast.Node) (at token.Position) {
	madeHere := map[types.Object]bool{}
	ast.PreorderStack(root, nil, func(node ast.Node, stack []ast.Node) bool {
		function := innermostFunction(stack)
		if function == nil {
			return true
		}
		if assign, ok := node.(*ast.AssignStmt); ok && len(assign.Lhs) == len(assign.Rhs) {
			for i, value := range assign.Rhs {
				if name, ok := assign.Lhs[i].(*ast.Ident); ok {
					madeHere[c.info.ObjectOf(name)] = c.isNewValue(value)
				}
			}
		}
		if spec, ok := node.(*ast.ValueSpec); ok {
			for i, name := range spec.Names {
				madeHere[c.info.Defs[name]] = spec.Values == nil || i < len(spec.Values) && c.isNewValue(spec.Values[i])
			}
		}
		for _, target := range c.writtenBy(node) {
			variable, _ := c.info.Uses[rootOf(target)].(*types.Var)
			outside := variable != nil && (variable.Pos() < function.Pos() || variable.Pos() >= function.End())
			if !at.IsValid() && (outside || c.isMapElement(target) && !madeHere[variable]) {
				at = c.fset.Position(node.Pos())
			}
		}
		return true
	})
	return at
}

func innermostFunction(stack []ast.Node) ast.Node {
	for _, node := range slices.Backward(stack) {
		switch node.(type) {
		case *ast.FuncLit, *ast.FuncDecl:
			return node
		}
	}
	return nil
}

// writtenBy returns the places that a node writes to. For delete(m, k) that is an element of m.
func (c *checkedProgram) writtenBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.CallExpr:
		if slices.Contains([]string{"clear", "copy", "delete"}, c.builtinCalled(node)) {
			return []ast.Expr{&ast.IndexExpr{X: node.Args[0]}}
		}
	}
	return nil
}

func (c *checkedProgram) builtinCalled(call *ast.CallExpr) string {
	if builtin, ok := c.info.Uses[calleeName(call)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func (c *checkedProgram) isNewValue(value ast.Expr) bool {
	call, isCall := value.(*ast.CallExpr)
	_, isLiteral := value.(*ast.CompositeLit)
	return isLiteral || isCall && c.builtinCalled(call) == "make"
}

func (c *checkedProgram) isMapElement(target ast.Expr) (isElement bool) {
	if index, ok := target.(*ast.IndexExpr); ok {
		_, isElement = c.info.TypeOf(index.X).Underlying().(*types.Map)
	}
	return isElement
}

// reachableSharedWrite returns a shared write in the code that the cell's statements can run, if there is one.
func (c *compilation) reachableSharedWrite() token.Position {
	if c.sharedWrite.IsValid() {
		return c.sharedWrite
	}
	writes := func(d *decl) bool { return d.code != nil && d.code.sharedWrite.IsValid() }
	if !slices.ContainsFunc(slices.Collect(maps.Values(c.decls)), writes) {
		return token.Position{} // and a long session is spared the search
	}
	var roots []id
	for _, s := range c.steps {
		roots = append(roots, refs(s.code)...)
	}
	for _, i := range slices.Sorted(maps.Keys(c.reachable(roots, (*decl).keepsAlive))) {
		if d := c.decls[i]; writes(d) {
			return d.code.sharedWrite
		}
	}
	return token.Position{}
}
