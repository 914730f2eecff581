// Package flow follows the paths through a function of a linked program, to see what becomes of a variable's value.
package flow

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/cfg"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A Graph gives the steps that may follow each step of a function. A step is a simple statement, or an expression in
// the head of an if, a for or a switch. The function's body stands for its start, and a return for each of its ends.
type Graph map[ast.Node][]ast.Node

// New returns the graph of a function's body.
func New(c *program.Checked, body *ast.BlockStmt) Graph {
	blocks := cfg.New(body, func(call *ast.CallExpr) bool { return c.BuiltinCalled(call) != "panic" }).Blocks
	g := Graph{body: firstSteps(blocks[:1])}
	for _, block := range blocks {
		next := firstSteps(block.Succs)
		for _, step := range slices.Backward(block.Nodes) {
			g[step], next = next, []ast.Node{step}
		}
	}
	return g
}

// firstSteps returns the steps with which some blocks start. An empty block starts as those after it do.
func firstSteps(blocks []*cfg.Block) (steps []ast.Node) {
	seen := map[*cfg.Block]bool{}
	for queue := slices.Clone(blocks); len(queue) > 0; queue = queue[1:] {
		if block := queue[0]; len(block.Nodes) > 0 {
			steps = append(steps, block.Nodes[0])
		} else if !seen[block] {
			seen[block], queue = true, append(queue, block.Succs...)
		}
	}
	return steps
}

// Walk visits the steps that can come after one, nearest first. A path ends where goOn returns false.
func (g Graph) Walk(after ast.Node, goOn func(step ast.Node) bool) {
	seen := map[ast.Node]bool{}
	for queue := slices.Clone(g[after]); len(queue) > 0; queue = queue[1:] {
		if step := queue[0]; !seen[step] {
			if seen[step] = true; goOn(step) {
				queue = append(queue, g[step]...)
			}
		}
	}
}

// A Variable is the subject of a question about a program.
type Variable struct {
	*program.Checked
	Object types.Object
	// ReadThrough, if set, reports whether to use another name is to read the variable, as with a function that does.
	ReadThrough func(*ast.Ident) bool
}

// A Fate is what may become of a value. Several may, on different paths.
type Fate struct {
	Read     *ast.Ident // the nearest place that reads it, or nil
	Replaced bool       // it is overwritten unread
	Outlives bool       // the function returns with it unread
}

// In returns the fate of the value that v has when a function is called.
func (v Variable) In(body *ast.BlockStmt) (fate Fate) {
	New(v.Checked, body).Walk(body, func(next ast.Node) bool {
		here := v.At(next)
		fate = Fate{cmp.Or(fate.Read, here.Read), fate.Replaced || here.Replaced, fate.Outlives || here.Outlives}
		return here == Fate{}
	})
	return fate
}

// At returns what one step does with v's value. To make a closure that reads the value is to read it.
func (v Variable) At(step ast.Node) (fate Fate) {
	ast.Inspect(step, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncLit:
			fate.Read = cmp.Or(fate.Read, v.In(node.Body).Read)
			return false
		case *ast.Ident:
			switch named := v.Object != nil && v.Info.ObjectOf(node) == v.Object; {
			case v.replaces(step, node):
				fate.Replaced = fate.Replaced || named
			case named || v.ReadThrough != nil && v.ReadThrough(node):
				fate.Read = cmp.Or(fate.Read, node)
			}
		}
		return true
	})
	if fate.Read != nil {
		return Fate{Read: fate.Read} // the right side of an assignment comes first
	}
	_, fate.Outlives = step.(*ast.ReturnStmt)
	return fate
}

// NameOf returns the name in an expression that is a whole variable, or nil. The cells' variables are written (*x).
func NameOf(c *program.Checked, expr ast.Expr) *ast.Ident {
	star, isStar := ast.Unparen(expr).(*ast.StarExpr)
	if isStar {
		expr = star.X
	}
	if name, ok := ast.Unparen(expr).(*ast.Ident); ok && isStar == (c.IDOf(name) != 0) {
		return name
	}
	return nil
}

// replaces reports whether a step declares a name, or gives it a whole new value.
func (v Variable) replaces(step ast.Node, name *ast.Ident) bool {
	assign, ok := step.(*ast.AssignStmt)
	return v.Info.Defs[name] != nil || ok && (assign.Tok == token.ASSIGN || assign.Tok == token.DEFINE) &&
		slices.ContainsFunc(assign.Lhs, func(target ast.Expr) bool { return NameOf(v.Checked, target) == name })
}
