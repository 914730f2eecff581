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

// IsValue reports whether an expression, under the nodes of stack, is read: not assigned to, and not under &.
func IsValue(expr ast.Expr, stack []ast.Node) bool {
	if len(stack) == 0 {
		return true
	}
	switch parent := stack[len(stack)-1].(type) {
	case *ast.ParenExpr:
		return IsValue(parent, stack[:len(stack)-1])
	case *ast.AssignStmt:
		return !slices.Contains(parent.Lhs, expr)
	case *ast.RangeStmt:
		return parent.Key != expr && parent.Value != expr
	case *ast.UnaryExpr:
		return parent.Op != token.AND
	}
	return true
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
	if len(stack) == 0 {
		return false
	}
	call, ok := stack[len(stack)-1].(*ast.CallExpr)
	return ok && call.Fun == expr
}
