package unchecked

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/kernel/cell/flow"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// graph returns a function's graph. It first puts a gap before each statement: a block, for a test to go into, that
// holds an empty statement, by which the graph knows it.
func (r *rewriter) graph(function ast.Node) flow.Graph {
	if r.graphs[function] != nil {
		return r.graphs[function]
	}
	body := bodyOf(function)
	var lists []*[]ast.Stmt
	ast.PreorderStack(body, []ast.Node{function}, func(node ast.Node, stack []ast.Node) bool {
		switch node := node.(type) {
		case *ast.BlockStmt:
			switch stack[len(stack)-1].(type) {
			case *ast.SwitchStmt, *ast.TypeSwitchStmt, *ast.SelectStmt: // their blocks hold cases
			default:
				lists = append(lists, &node.List)
			}
		case *ast.CaseClause:
			lists = append(lists, &node.Body)
		case *ast.CommClause:
			lists = append(lists, &node.Body)
		}
		_, isClosure := node.(*ast.FuncLit)
		return !isClosure
	})
	for _, list := range lists {
		var spaced []ast.Stmt
		for _, statement := range *list {
			spaced = append(spaced, r.newGap(statement), statement)
		}
		if len(spaced) == 0 || assigns(spaced[len(spaced)-1]) { // a gap after a return would hide it from Go
			spaced = append(spaced, r.newGap(body))
		}
		*list = spaced
	}
	r.graphs[function] = flow.New(r.Checked, body)
	return r.graphs[function]
}

func (r *rewriter) newGap(at ast.Node) *ast.BlockStmt {
	empty := &ast.EmptyStmt{Semicolon: at.Pos(), Implicit: true}
	r.gaps[empty] = block(at, empty)
	return r.gaps[empty]
}

func assigns(statement ast.Stmt) bool {
	switch statement := statement.(type) {
	case *ast.AssignStmt, *ast.DeclStmt:
		return true
	case *ast.LabeledStmt:
		return assigns(statement.Stmt)
	}
	return false
}

func (r *rewriter) fill(gap *ast.BlockStmt, test ast.Stmt) {
	r.edits = append(r.edits, func() { gap.List = append(gap.List, test) })
}

// bodyEntered returns the statements that receive the error of a range or of a select's case, and nil for any other.
func bodyEntered(a assignment) *[]ast.Stmt {
	if loop, ok := a.step.(*ast.RangeStmt); ok {
		return &loop.Body.List
	}
	if clause, ok := a.stack[len(a.stack)-1].(*ast.CommClause); ok && clause.Comm == a.step {
		return &clause.Body
	}
	return nil
}

// isLoopStart reports whether an assignment starts a for. Its test is in the condition, and so runs on every turn.
func isLoopStart(a assignment) bool {
	loop, ok := a.stack[len(a.stack)-1].(*ast.ForStmt)
	return ok && loop.Init == a.step
}

// testAfter plans the test that follows an assignment. It puts an error into the slot, or raises it if slot is nil.
func (r *rewriter) testAfter(a assignment, slot ast.Expr) {
	test := r.keep(a.target, a.value, slot)
	if body := bodyEntered(a); body != nil {
		r.fill((*body)[0].(*ast.BlockStmt), evaluate(test))
		return
	}
	switch parent := a.stack[len(a.stack)-1].(type) {
	case *ast.IfStmt:
		r.testFirst(&parent.Cond, test)
	case *ast.ForStmt:
		r.testFirst(&parent.Cond, test)
	case *ast.SwitchStmt:
		r.testInside(parent, &parent.Init, test)
	case *ast.TypeSwitchStmt:
		r.testInside(parent, &parent.Init, test)
	default:
		r.graph(program.InnermostFunction(a.stack)).Walk(a.step, func(next ast.Node) bool {
			if r.gaps[next] != nil {
				r.fill(r.gaps[next], evaluate(test))
			}
			return r.gaps[next] == nil
		})
	}
}

// testFirst puts a test in front of a condition, which may be missing.
func (r *rewriter) testFirst(condition *ast.Expr, test ast.Expr) {
	r.edits = append(r.edits, func() {
		if *condition != nil {
			test = &ast.BinaryExpr{X: test, OpPos: test.Pos(), Op: token.LAND, Y: *condition}
		}
		*condition = test
	})
}

// testInside turns switch x, err := f(); x {…} into switch x, err := f(); { default: test; switch x {…} }.
// The outer switch takes the place of the old one, so a label still fits it.
func (r *rewriter) testInside(old ast.Stmt, init *ast.Stmt, test ast.Expr) {
	if r.defaults[old] == nil {
		only := &ast.CaseClause{Case: old.Pos(), Colon: old.Pos(), Body: []ast.Stmt{old}}
		r.defaults[old], r.replacements[old] = only, func() ast.Node {
			outer := &ast.SwitchStmt{Switch: old.Pos(), Init: *init, Body: block(old, only)}
			*init = nil
			return outer
		}
	}
	r.defaults[old].Body = slices.Insert(r.defaults[old].Body, 0, evaluate(test))
}

// slotFor returns the name of a variable's slot. Each call of the owner has its own, and checks it last of all.
func (r *rewriter) slotFor(variable types.Object, owner ast.Node) string {
	if slot, declared := r.slots[variable]; declared {
		return slot
	}
	slot := "slot" + program.Mark + strconv.Itoa(len(r.slots))
	r.slots[variable] = slot
	body := bodyOf(owner)
	r.edits = append(r.edits, func() { body.List = append(declareSlot(slot, closeName, body), body.List...) })
	for _, read := range r.usesOf(variable) {
		if !read.isAddressed {
			r.replacements[read.Expr] = func() ast.Node { return call(readName, read, addressOf(slot, read), read.Expr) }
		}
	}
	return slot
}
