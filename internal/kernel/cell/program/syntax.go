package program

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
)

// ErrorType is the builtin type error.
var ErrorType = types.Universe.Lookup("error").Type()

// CalleeName returns f for the calls f(…) and x.f(…), and nil for any other.
func CalleeName(call *ast.CallExpr) *ast.Ident {
	if selector, ok := ast.Unparen(call.Fun).(*ast.SelectorExpr); ok {
		return selector.Sel
	}
	name, _ := ast.Unparen(call.Fun).(*ast.Ident)
	return name
}

// RootOf returns x for x, x.f, x[i], *x and their combinations, and nil for any other expression.
func RootOf(expr ast.Expr) *ast.Ident {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return expr
	case *ast.SelectorExpr:
		return RootOf(expr.X)
	case *ast.IndexExpr:
		return RootOf(expr.X)
	case *ast.SliceExpr:
		return RootOf(expr.X)
	case *ast.StarExpr:
		return RootOf(expr.X)
	}
	return nil
}

// IsTarget reports whether the node above an expression assigns to it.
func IsTarget(expr ast.Expr, parent ast.Node) bool {
	switch parent := parent.(type) {
	case *ast.AssignStmt:
		return slices.Contains(parent.Lhs, expr)
	case *ast.RangeStmt:
		return parent.Key == expr || parent.Value == expr
	}
	return false
}

// IsAddress reports whether a node is &x.
func IsAddress(node ast.Node) bool {
	operation, ok := node.(*ast.UnaryExpr)
	return ok && operation.Op == token.AND
}

// isValue reports whether an expression, under the nodes of stack, is read: not assigned to, and not under &.
func isValue(expr ast.Expr, stack []ast.Node) bool {
	parent := stack[len(stack)-1]
	if brackets, ok := parent.(*ast.ParenExpr); ok {
		return isValue(brackets, stack[:len(stack)-1])
	}
	return !IsAddress(parent) && !IsTarget(expr, parent)
}

// WrittenBy returns the places that a node writes to. For delete(m, k) that is an element of m.
func WrittenBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.AssignStmt:
		return node.Lhs
	case *ast.IncDecStmt:
		return []ast.Expr{node.X}
	case *ast.RangeStmt:
		return []ast.Expr{node.Key, node.Value}
	case *ast.CallExpr:
		name, ok := node.Fun.(*ast.Ident)
		if ok && len(node.Args) > 0 && slices.Contains([]string{"clear", "copy", "delete"}, name.Name) {
			return []ast.Expr{&ast.IndexExpr{X: node.Args[0]}}
		}
	}
	return nil
}

// BuiltinCalled returns the name of the builtin function that is called, or "".
func (c *Checked) BuiltinCalled(call *ast.CallExpr) string {
	if builtin, ok := c.Info.Uses[CalleeName(call)].(*types.Builtin); ok {
		return builtin.Name()
	}
	return ""
}

// InnermostFunction returns the last function literal or declaration in a stack of nodes, or nil.
func InnermostFunction(stack []ast.Node) ast.Node {
	for _, node := range slices.Backward(stack) {
		switch node.(type) {
		case *ast.FuncLit, *ast.FuncDecl:
			return node
		}
	}
	return nil
}

// IsCalled reports whether an expression, under the nodes of stack, is the function of a call.
func IsCalled(expr ast.Expr, stack []ast.Node) bool {
	call, ok := stack[len(stack)-1].(*ast.CallExpr)
	return ok && call.Fun == expr
}
