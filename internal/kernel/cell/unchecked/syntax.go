package unchecked

import (
	"fmt"
	"go/ast"
	"go/token"
)

// These functions build the added code. It takes its position from the node at.

func name(text string, at ast.Node) *ast.Ident { return &ast.Ident{NamePos: at.Pos(), Name: text} }

func addressOf(slot string, at ast.Node) ast.Expr {
	return &ast.UnaryExpr{OpPos: at.Pos(), Op: token.AND, X: name(slot, at)}
}

func call(function string, at ast.Node, arguments ...ast.Expr) *ast.CallExpr {
	return &ast.CallExpr{Fun: name(function, at), Lparen: at.Pos(), Args: arguments, Rparen: at.Pos()}
}

func block(at ast.Node, statements ...ast.Stmt) *ast.BlockStmt {
	return &ast.BlockStmt{Lbrace: at.Pos(), List: statements, Rbrace: at.Pos()}
}

// evaluate returns the statement if test {}.
func evaluate(test ast.Expr) ast.Stmt {
	return &ast.IfStmt{If: test.Pos(), Cond: test, Body: block(test)}
}

// declareSlot returns var slot error; defer last(&slot).
func declareSlot(slot, last string, at ast.Node) []ast.Stmt {
	spec := &ast.ValueSpec{Names: []*ast.Ident{name(slot, at)}, Type: name(errorName, at)}
	return []ast.Stmt{
		&ast.DeclStmt{Decl: &ast.GenDecl{TokPos: at.Pos(), Tok: token.VAR, Specs: []ast.Spec{spec}}},
		&ast.DeferStmt{Defer: at.Pos(), Call: call(last, at, addressOf(slot, at))},
	}
}

// place returns a string such as "cell3:2", for the line of a node.
func (r *rewriter) place(at ast.Node) ast.Expr {
	position := r.Fset.Position(at.Pos())
	text := fmt.Sprintf(`"%s:%d"`, position.Filename, position.Line)
	return &ast.BasicLit{ValuePos: at.Pos(), Kind: token.STRING, Value: text}
}

// again returns an assignment's target for use as a value. A name that is being declared cannot also be a use.
func again(target ast.Expr) ast.Expr {
	if declared, ok := target.(*ast.Ident); ok {
		return name(declared.Name, declared)
	}
	return target
}

// keep returns the test err == nil || keepǃ(slot, place, err) == nil, which is always true.
func (r *rewriter) keep(err ast.Expr, at ast.Node, slot ast.Expr) ast.Expr {
	err = again(err)
	isNil := func(value ast.Expr) ast.Expr {
		return &ast.BinaryExpr{X: value, OpPos: at.Pos(), Op: token.EQL, Y: name("nil", at)}
	}
	kept := call(keepName, at, slot, r.place(at), err)
	return &ast.BinaryExpr{X: isNil(err), OpPos: at.Pos(), Op: token.LOR, Y: isNil(kept)}
}
