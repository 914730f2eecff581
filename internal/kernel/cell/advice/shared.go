package advice

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// SharedWriteIn returns the first place, in the functions under root, that writes to a variable
// from outside its function or to a map that the function did not make. It is invalid if there is none.
func SharedWriteIn(c *program.Checked, root ast.Node) (at token.Position) {
	madeHere := map[types.Object]bool{}
	ast.PreorderStack(root, nil, func(node ast.Node, stack []ast.Node) bool {
		function := program.InnermostFunction(stack)
		if function == nil {
			return true
		}
		if assign, ok := node.(*ast.AssignStmt); ok && len(assign.Lhs) == len(assign.Rhs) {
			for i, value := range assign.Rhs {
				if name, ok := assign.Lhs[i].(*ast.Ident); ok {
					madeHere[c.Info.ObjectOf(name)] = isNewValue(c, value)
				}
			}
		}
		if spec, ok := node.(*ast.ValueSpec); ok {
			for i, name := range spec.Names {
				madeHere[c.Info.Defs[name]] = spec.Values == nil || i < len(spec.Values) && isNewValue(c, spec.Values[i])
			}
		}
		for _, target := range writtenBy(c, node) {
			variable, _ := c.Info.Uses[program.RootOf(target)].(*types.Var)
			outside := variable != nil && (variable.Pos() < function.Pos() || variable.Pos() >= function.End())
			if !at.IsValid() && (outside || isMapElement(c, target) && !madeHere[variable]) {
				at = c.Fset.Position(node.Pos())
			}
		}
		return true
	})
	return at
}

// writtenBy returns the places that a node writes to. For delete(m, k) that is an element of m.
func writtenBy(c *program.Checked, node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.CallExpr:
		if slices.Contains([]string{"clear", "copy", "delete"}, builtinCalled(c, node)) {
			return []ast.Expr{&ast.IndexExpr{X: node.Args[0]}}
		}
	}
	return nil
}

func builtinCalled(c *program.Checked, call *ast.CallExpr) string {
	if builtin, ok := c.Info.Uses[program.CalleeName(call)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

func isNewValue(c *program.Checked, value ast.Expr) bool {
	call, isCall := value.(*ast.CallExpr)
	_, isLiteral := value.(*ast.CompositeLit)
	return isLiteral || isCall && builtinCalled(c, call) == "make"
}

func isMapElement(c *program.Checked, target ast.Expr) (isElement bool) {
	if index, ok := target.(*ast.IndexExpr); ok {
		_, isElement = c.Info.TypeOf(index.X).Underlying().(*types.Map)
	}
	return isElement
}

// SharedWriteFrom returns a shared write in the functions that the roots lead to, if there is one.
func SharedWriteFrom(n *program.Namespace, roots []program.ID) token.Position {
	for _, i := range slices.Sorted(maps.Keys(n.Reachable(roots, (*program.Decl).KeepsAlive))) {
		if code := n.Decls[i].Code; code != nil && code.SharedWrite.IsValid() {
			return code.SharedWrite
		}
	}
	return token.Position{}
}
