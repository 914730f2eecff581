package unchecked

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/coinbet/coinbet/internal/kernel/cell/flow"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// An errorVariable is a variable that has received an error, seen from the function that assigned it.
type errorVariable struct {
	flow.Variable
	name  *ast.Ident
	graph flow.Graph

	isOwn        bool // the function declares it
	isResult     bool // it is a named result, of this function or of one around it
	readOutside  bool // the code around this closure may read it after the closure returns
	readAnywhere bool // a closure that was made earlier may read it
}

// at returns what one step does with the error.
func (v errorVariable) at(step ast.Node) flow.Fate {
	if exit, ok := step.(*ast.ReturnStmt); ok && v.isResult && (exit.Results == nil || !v.isOwn) {
		return flow.Fate{Read: v.name}
	}
	return v.At(step)
}

// after reports whether the error may be read after a step, and whether it may be lost.
func (v errorVariable) after(step ast.Node) (read, lost bool) {
	v.graph.Walk(step, func(next ast.Node) bool {
		fate := v.at(next)
		_, isGap := next.(*ast.EmptyStmt)
		read = read || fate.Read != nil || fate.Outlives && v.readOutside || v.readAnywhere && !isGap && !fate.Replaced
		lost = lost || fate.Replaced || fate.Outlives
		return fate == flow.Fate{}
	})
	return read, lost
}

// follow looks along the paths from an assignment, and plans the tests that its error needs.
func (r *rewriter) follow(a assignment) {
	function := program.InnermostFunction(a.stack)
	v := errorVariable{name: flow.NameOf(r.Checked, a.target), graph: r.graph(function)}
	if v.name == nil {
		r.followElement(a)
		return
	}
	v.Variable = flow.Variable{Checked: r.Checked, Object: r.Info.ObjectOf(v.name)}
	if slices.ContainsFunc(r.usesOf(v.Object), func(u use) bool { return u.isAddressed && u.Pos() < a.step.Pos() }) {
		return // anything may read it through the pointer
	}
	owner := r.ownerOf(v.Object, a.stack)
	v.isOwn, v.isResult = function == owner, v.Object.(*types.Var).Kind() == types.ResultVar
	v.readOutside, v.readAnywhere = !v.isOwn && r.isReadAround(v.Object, a, function), r.isReadByEarlierClosure(v, a)

	start := a.step
	if body := bodyEntered(a); body != nil {
		start = (*body)[0].(*ast.BlockStmt).List[0]
	}
	switch read, lost := v.after(start); {
	case !read:
		r.testAfter(a, name("nil", a.value))
	case lost && (v.isOwn || !v.isResult) && !isLoopStart(a):
		slot := r.slotFor(v.Object, owner)
		r.testAfter(a, addressOf(slot, a.value))
		v.graph.Walk(start, func(step ast.Node) bool { return r.settleAt(step, v, a, slot) })
	}
}

// settleAt empties or checks a slot in a gap, if that is where its error's fate is decided. It reports whether the
// error can still be waiting after the step.
func (r *rewriter) settleAt(step ast.Node, v errorVariable, a assignment, slot string) bool {
	gap := r.gaps[step]
	if gap == nil {
		return !v.at(step).Replaced
	}
	if read, _ := v.after(step); !read {
		r.fill(gap, &ast.ExprStmt{X: call(checkName, a.value, addressOf(slot, a.value))})
		return false
	}
	// This covers the reads that are not evaluated here: in a new closure, after a ||, under & or by a bare return.
	if next := v.graph[step]; len(next) == 1 && v.at(next[0]).Read != nil {
		r.fill(gap, &ast.ExprStmt{X: call(readName, a.value, addressOf(slot, a.value), again(a.target))})
		return false
	}
	return true
}

// followElement tests an error that goes into a field or an element of a cell's variable, if the cell then leaves
// that variable alone. Any other is in the keeping of its data structure.
func (r *rewriter) followElement(a assignment) {
	for node := range ast.Preorder(a.target) {
		switch node.(type) {
		case *ast.CallExpr, *ast.UnaryExpr:
			return // the test would evaluate it a second time
		}
	}
	root, function := program.RootOf(a.target), program.InnermostFunction(a.stack)
	inCell := function == r.top && r.top.Name.Name == program.RunName
	if inCell && r.IDOf(root) != 0 && !r.isReadAround(r.Info.ObjectOf(root), a, a.step) {
		r.testAfter(a, name("nil", a.value))
	}
}

// ownerOf returns the function that declares a variable. For a variable of the cells, it is the one at the top level.
func (r *rewriter) ownerOf(variable types.Object, stack []ast.Node) ast.Node {
	for _, node := range slices.Backward(stack) {
		if _, ok := node.(*ast.FuncLit); ok && contains(node, variable.Pos()) {
			return node
		}
	}
	return r.top
}

func contains(node ast.Node, at token.Pos) bool { return node.Pos() <= at && at < node.End() }

func bodyOf(function ast.Node) *ast.BlockStmt {
	if literal, ok := function.(*ast.FuncLit); ok {
		return literal.Body
	}
	return function.(*ast.FuncDecl).Body
}

// A use is an expression that is a variable, and is not there to be assigned to.
type use struct {
	ast.Expr
	isAddressed bool
}

func (r *rewriter) usesOf(variable types.Object) (uses []use) {
	ast.PreorderStack(r.top, nil, func(node ast.Node, stack []ast.Node) bool {
		expr, _ := node.(ast.Expr)
		name := flow.NameOf(r.Checked, expr)
		if name != nil && r.Info.Uses[name] == variable && !program.IsTarget(expr, stack[len(stack)-1]) {
			uses = append(uses, use{expr, program.IsAddress(stack[len(stack)-1])})
		}
		return name == nil
	})
	return uses
}

// isReadAround reports whether code outside a node reads a variable, and can run after an assignment in that node:
// it stands further down, or in the same loop.
func (r *rewriter) isReadAround(variable types.Object, a assignment, node ast.Node) bool {
	from := node.Pos()
	for _, around := range a.stack {
		switch around.(type) {
		case *ast.ForStmt, *ast.RangeStmt, *ast.FuncLit:
			from = min(from, around.Pos())
		}
	}
	return slices.ContainsFunc(r.usesOf(variable), func(u use) bool { return u.Pos() >= from && !contains(node, u.Pos()) })
}

func (r *rewriter) isReadByEarlierClosure(v errorVariable, a assignment) bool {
	for node := range ast.Preorder(r.top) {
		if closure, ok := node.(*ast.FuncLit); ok && closure.End() <= a.step.Pos() && v.In(closure.Body).Read != nil {
			return true
		}
	}
	return false
}
