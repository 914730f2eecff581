// Package unchecked makes an error that nobody looks at stop the code, as an exception would.
//
// Go refuses an err that is never used, but a cell may leave its variables unused. So [Rewrite] adds tests to every
// function of a linked program. An error that is dropped, or that no later step can read, is raised at once:
//
//	t.Save(path)       if errǃ0 := t.Save(path); errǃ0 != nil { raise }
//	r, err := f()      r, err := f(); if err != nil { raise }
//
// One that is read on every path is left alone. One that is read on some paths waits in a slot. Reading it empties the
// slot, and a full slot is raised as soon as the path can no longer read it:
//
//	r, err := f()              r, err := f(); if err != nil { put it in the slot }
//	if verbose { log(err) }    if verbose { log(readǃ(&slot, err)) }
//	save(r)                    checkǃ(&slot); save(r)
//
// This file finds the statements that receive errors, unread.go follows the paths from them, place.go makes room
// for the tests, and hooks.go has what they call.
package unchecked

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/coinbet/coinbet/internal/kernel/cell/flow"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A rewriter plans all its changes before it makes any, since the plans rest on the type check.
type rewriter struct {
	*program.Checked
	replacements map[ast.Node]func() ast.Node
	edits        []func()                     // made after the replacements
	graphs       map[ast.Node]flow.Graph      // by function
	gaps         map[ast.Node]*ast.BlockStmt  // by the empty statement in each
	defaults     map[ast.Stmt]*ast.CaseClause // by switch; see testInside

	// These belong to the function at the top level that is being read.
	top         *ast.FuncDecl
	assignments []assignment
	temporaries map[types.Object]ast.Expr // the call whose error each holds on its way to a cell's variable
	slots       map[types.Object]string   // their names, by variable
}

// An assignment puts an error into a variable, a field or an element.
type assignment struct {
	target, value ast.Expr
	step          ast.Node   // the statement, or the part of a declaration
	stack         []ast.Node // the nodes around it, outermost first
}

// Rewrite adds the tests to a program, and reports whether it needed any. It must then be checked again.
func Rewrite(c *program.Checked) bool {
	r := &rewriter{
		Checked: c, replacements: map[ast.Node]func() ast.Node{}, graphs: map[ast.Node]flow.Graph{},
		gaps: map[ast.Node]*ast.BlockStmt{}, defaults: map[ast.Stmt]*ast.CaseClause{},
	}
	for _, declaration := range c.Declarations() {
		if top, ok := declaration.(*ast.FuncDecl); ok {
			r.top, r.assignments = top, nil
			r.temporaries, r.slots = map[types.Object]ast.Expr{}, map[types.Object]string{}
			ast.PreorderStack(top, nil, r.visit)
			for _, a := range r.assignments {
				r.follow(a)
			}
		}
	}
	astutil.Apply(c.Syntax, nil, func(cursor *astutil.Cursor) bool {
		if replacement := r.replacements[cursor.Node()]; replacement != nil {
			cursor.Replace(replacement())
		}
		return true
	})
	for _, edit := range r.edits {
		edit()
	}
	return len(r.replacements)+len(r.edits) > 0
}

func (r *rewriter) visit(node ast.Node, stack []ast.Node) bool {
	switch node := node.(type) {
	case *ast.ExprStmt:
		r.watchDropped(node, stack[len(stack)-1])
	case *ast.GoStmt:
		// It is wrapped even if it has no error: a panic that leaves a go statement's compiled callee ends the process.
		_, literal := node.Call.Fun.(*ast.FuncLit)
		if r.canWrap(node.Call) && (!literal || Errors(r.Info, node.Call) != nil) {
			r.edits = append(r.edits, func() { r.wrap(node.Call, name("nil", node)) })
		}
	case *ast.DeferStmt:
		r.watchDeferred(node)
	case *ast.AssignStmt:
		r.addAssignments(node.Lhs, node.Rhs, node, stack)
	case *ast.ValueSpec:
		var targets []ast.Expr
		for _, name := range node.Names {
			targets = append(targets, name)
		}
		r.addAssignments(targets, node.Values, node, stack)
	case *ast.RangeStmt:
		switch r.Info.TypeOf(node.X).Underlying().(type) {
		case *types.Signature, *types.Chan:
			r.addAssignment(node.Key, node.X, node, stack)
			r.addAssignment(node.Value, node.X, node, stack)
		}
	}
	return true
}

// Errors tells for each value of a call, or of a receive from a channel, whether it is an error.
// It returns nil if none is, and for any other expression.
func Errors(info *types.Info, expr ast.Expr) (isError []bool) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.CallExpr:
		if info.Types[expr.Fun].IsType() {
			return nil
		}
	case *ast.UnaryExpr:
	default:
		return nil
	}
	tuple, several := info.TypeOf(expr).(*types.Tuple)
	if !several {
		tuple = types.NewTuple(types.NewVar(token.NoPos, nil, "", info.TypeOf(expr)))
	}
	for value := range tuple.Variables() {
		isError = append(isError, types.Identical(value.Type(), program.ErrorType))
	}
	if !slices.Contains(isError, true) {
		return nil
	}
	return isError
}

func (r *rewriter) isError(expr ast.Expr) bool {
	return types.Identical(r.Info.TypeOf(expr), program.ErrorType)
}

// watchDropped gives names to the errors of a statement that drops its values, and tests them.
func (r *rewriter) watchDropped(statement *ast.ExprStmt, parent ast.Node) {
	isError := Errors(r.Info, statement.X)
	if isError == nil {
		return
	}
	if clause, ok := parent.(*ast.CommClause); ok && clause.Comm == statement {
		return // a select may wait for a channel only to learn that its sender has finished
	}
	r.replacements[statement] = func() ast.Node {
		assign := &ast.AssignStmt{TokPos: statement.Pos(), Tok: token.DEFINE, Rhs: []ast.Expr{statement.X}}
		tested := block(statement, assign)
		for i, watched := range isError {
			target := name("_", statement)
			if watched {
				target.Name = "err" + program.Mark + strconv.Itoa(i)
				tested.List = append(tested.List, evaluate(r.keep(target, statement, name("nil", statement))))
			}
			assign.Lhs = append(assign.Lhs, target)
		}
		if isHead(parent) { // which has no room for a block
			literal := &ast.FuncLit{Type: &ast.FuncType{Func: statement.Pos(), Params: &ast.FieldList{}}, Body: tested}
			return &ast.ExprStmt{X: &ast.CallExpr{Fun: literal, Lparen: statement.Pos()}}
		}
		return tested
	}
}

// isHead reports whether the statements directly under a node are in its head.
func isHead(parent ast.Node) bool {
	switch parent.(type) {
	case *ast.IfStmt, *ast.ForStmt, *ast.SwitchStmt, *ast.TypeSwitchStmt:
		return true
	}
	return false
}

// watchDeferred has a deferred call put its error in a slot, and defers raising it.
func (r *rewriter) watchDeferred(statement *ast.DeferStmt) {
	if r.canWrap(statement.Call) && Errors(r.Info, statement.Call) != nil {
		r.replacements[statement] = func() ast.Node {
			const slot = "slot" + program.Mark
			r.wrap(statement.Call, addressOf(slot, statement))
			return block(statement, append(declareSlot(slot, checkDeferredName, statement), statement)...)
		}
	}
}

// canWrap reports whether the call of a go or defer statement can be made by another function. A builtin or a generic
// function is no value, and recover works only in a function that defer calls directly.
func (r *rewriter) canWrap(call *ast.CallExpr) bool {
	for node := range ast.Preorder(call.Fun) {
		if inner, ok := node.(*ast.CallExpr); ok && r.BuiltinCalled(inner) == "recover" {
			return false
		}
	}
	_, generic := r.Info.Instances[program.CalleeName(call)]
	return !generic && r.BuiltinCalled(call) == ""
}

func (r *rewriter) wrap(later *ast.CallExpr, slot ast.Expr) {
	later.Fun = call(wrapName, later, slot, r.place(later), later.Fun)
}

func (r *rewriter) addAssignments(targets, values []ast.Expr, step ast.Node, stack []ast.Node) {
	for i, value := range values {
		if origin := r.temporaries[r.Info.Uses[flow.NameOf(r.Checked, value)]]; origin != nil {
			r.addAssignment(targets[i], origin, step, stack)
		}
		for j, isError := range Errors(r.Info, value) {
			if isError && !r.buildsError(value) {
				r.addAssignment(targets[i+j], value, step, stack) // either there is one value, or each has one result
			}
		}
	}
}

func (r *rewriter) addAssignment(target, value ast.Expr, step ast.Node, stack []ast.Node) {
	switch local, _ := target.(*ast.Ident); {
	case target == nil || local != nil && local.Name == "_" || !r.isError(target):
	case local != nil && strings.Contains(local.Name, program.Mark):
		r.temporaries[r.Info.ObjectOf(local)] = value
	default:
		r.assignments = append(r.assignments, assignment{target, value, step, slices.Clone(stack)})
	}
}

// buildsError reports whether an expression only makes an error, as in ErrEmpty := errors.New(…), and passes none on.
func (r *rewriter) buildsError(expr ast.Expr) bool {
	call, ok := ast.Unparen(expr).(*ast.CallExpr)
	if !ok || slices.ContainsFunc(call.Args, r.isError) {
		return false
	}
	f, ok := r.Info.Uses[program.CalleeName(call)].(*types.Func)
	return ok && (f.FullName() == "errors.New" || f.FullName() == "fmt.Errorf")
}
