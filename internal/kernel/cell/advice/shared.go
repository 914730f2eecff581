package advice

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// WritesIn describes what the functions under root write to. A write is shared if it goes to a variable from outside
// its function, or to a map that the function did not make.
func WritesIn(c *program.Checked, root ast.Node) (code program.Code) {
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
		for _, target := range program.WrittenBy(node) {
			variable, _ := c.Info.Uses[program.RootOf(target)].(*types.Var)
			outside := variable != nil && (variable.Pos() < function.Pos() || variable.Pos() >= function.End())
			if !code.SharedWrite.IsValid() && (outside || isMapElement(c, target) && !madeHere[variable]) {
				code.SharedWrite = c.Fset.Position(node.Pos())
			}
			if outside && c.IDOf(program.RootOf(target)) != 0 {
				code.Assigns = append(code.Assigns, variable.Name())
			}
		}
		return true
	})
	return code
}

func isNewValue(c *program.Checked, value ast.Expr) bool {
	call, isCall := value.(*ast.CallExpr)
	_, isLiteral := value.(*ast.CompositeLit)
	return isLiteral || isCall && c.BuiltinCalled(call) == "make"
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
		if at := n.Decls[i].Code.SharedWrite; at.IsValid() {
			return at
		}
	}
	return token.Position{}
}
