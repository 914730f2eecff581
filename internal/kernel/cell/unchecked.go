package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// Go refuses an err that is never used, but a cell may leave a variable for the next one. So that no
// error goes unseen, this file adds calls to a cell's statements, which errorlog.go answers:
//
//	t.Save(path)        droppedǃ(0)(t.Save(path))
//	x, err := f()       x, err := f(); assignedǃ(1, err)
//	if err != nil {…}   if readǃ(0, err) != nil {…}
//	defer w.Flush()     defer deferredǃ(2, w.Flush)()

// An errorSite is a statement that receives an error.
type errorSite struct {
	at       token.Position
	results  []int // if it drops a call's results: which of them are errors
	variable int   // if it assigns the error: the number of the variable
}

// An insertion is code that extract puts around a node.
type insertion struct {
	before, after string
	assigned      []assignedError // each is reported after the node
}

type assignedError struct {
	site   int
	target ast.Expr
}

type errorWatcher struct {
	*program.Checked
	insertions map[ast.Node]insertion
	statements []ast.Stmt
	sites      []errorSite
	variables  map[types.Object]int
}

// watchErrors plans the insertions for a cell's statements.
func watchErrors(c *program.Checked, statements []ast.Stmt) *errorWatcher {
	w := &errorWatcher{Checked: c, statements: statements, variables: map[types.Object]int{}}
	w.insertions, c.Around = map[ast.Node]insertion{}, w.around
	for i, statement := range statements {
		if _, bare := statement.(*ast.ExprStmt); bare && i == len(statements)-1 {
			break // its error fails the cell
		}
		ast.PreorderStack(statement, []ast.Node{&ast.BlockStmt{}}, func(node ast.Node, stack []ast.Node) bool {
			w.watch(node, stack[len(stack)-1])
			_, isFunction := node.(*ast.FuncLit)
			return !isFunction
		})
	}
	w.watchReads()
	return w
}

func (w *errorWatcher) watch(node, parent ast.Node) {
	if clause, ok := parent.(*ast.CommClause); ok && clause.Comm == node {
		return // the case of a select has room for nothing else
	}
	switch node := node.(type) {
	case *ast.ExprStmt:
		if results := w.errorsOf(node.X); results != nil {
			w.wrap(node.X, droppedName+"(%d)(", w.newSite(node, errorSite{results: results}))
		}
	case *ast.DeferStmt:
		w.watchLaterCall(node.Call)
	case *ast.GoStmt:
		w.watchLaterCall(node.Call)
	case *ast.AssignStmt:
		w.watchAssignment(node, parent, node.Lhs, node.Rhs)
	case *ast.DeclStmt:
		for _, spec := range declarationIn(node).Specs {
			if spec, ok := spec.(*ast.ValueSpec); ok {
				var targets []ast.Expr
				for _, name := range spec.Names {
					targets = append(targets, name)
				}
				w.watchAssignment(node, parent, targets, spec.Values)
			}
		}
	}
}

func (w *errorWatcher) newSite(node ast.Node, site errorSite) int {
	site.at = w.Fset.Position(node.Pos())
	w.sites = append(w.sites, site)
	return len(w.sites) - 1
}

// wrap makes an expression the last argument of a call that opens as format says.
func (w *errorWatcher) wrap(expr ast.Expr, format string, number int) {
	around := w.insertions[expr]
	around.before, around.after = around.before+fmt.Sprintf(format, number), around.after+")"
	w.insertions[expr] = around
}

// errorsOf returns which values of a call, or of a receive from a channel, may report a failure.
func (w *errorWatcher) errorsOf(expr ast.Expr) (results []int) {
	switch expr := ast.Unparen(expr).(type) {
	case *ast.CallExpr:
		if w.Info.Types[expr.Fun].IsType() || w.makesNewError(expr) {
			return nil
		}
	case *ast.UnaryExpr:
	default:
		return nil
	}
	tuple, several := w.Info.TypeOf(expr).(*types.Tuple)
	if !several {
		tuple = types.NewTuple(types.NewVar(token.NoPos, nil, "", w.Info.TypeOf(expr)))
	}
	for i := range tuple.Len() {
		if types.Identical(tuple.At(i).Type(), program.ErrorType) {
			results = append(results, i)
		}
	}
	return results
}

// makesNewError reports whether a call only builds an error, as errors.New does, and passes none on.
func (w *errorWatcher) makesNewError(call *ast.CallExpr) bool {
	f, ok := w.Info.Uses[program.CalleeName(call)].(*types.Func)
	return ok && (f.FullName() == "errors.New" || f.FullName() == "fmt.Errorf") &&
		!slices.ContainsFunc(call.Args, func(e ast.Expr) bool { return types.Identical(w.Info.TypeOf(e), program.ErrorType) })
}

// watchLaterCall watches the call of a defer or go statement. It leaves out a generic function,
// which is no value, and a literal, whose recover works only if defer calls it directly.
func (w *errorWatcher) watchLaterCall(call *ast.CallExpr) {
	name := program.CalleeName(call)
	if _, generic := w.Info.Instances[name]; name == nil || generic {
		return
	}
	if results := w.errorsOf(call); results != nil {
		w.wrap(call.Fun, deferredName+"(%d, ", w.newSite(call, errorSite{results: results}))
	}
}

func (w *errorWatcher) watchAssignment(statement, parent ast.Node, targets, values []ast.Expr) {
	host := statement // the node after which the errors are reported
	switch parent := parent.(type) {
	case *ast.BlockStmt, *ast.CaseClause, *ast.CommClause, *ast.LabeledStmt:
	case *ast.IfStmt:
		host = parent.Cond
	default:
		return // the head of a for or a switch
	}
	for i, value := range values {
		for _, result := range w.errorsOf(value) {
			target := targets[i+result] // either there is one value, or each has one result
			if variable, ok := w.variableOf(target, statement); ok {
				around := w.insertions[host]
				site := w.newSite(value, errorSite{variable: variable})
				around.assigned = append(around.assigned, assignedError{site, target})
				w.insertions[host] = around
			}
		}
	}
}

// variableOf numbers the place to which an error is assigned, if it is to be watched. A field or an
// element is watched only if the rest of the cell never mentions the variable that holds it.
func (w *errorWatcher) variableOf(target ast.Expr, statement ast.Node) (number int, watched bool) {
	root := program.RootOf(target)
	object := w.Info.ObjectOf(root)
	if object == nil || root.Name == "_" || !types.Identical(w.Info.TypeOf(target), program.ErrorType) {
		return 0, false
	}
	if root != target {
		for use, used := range w.Info.Uses {
			if used == object && statement.End() <= use.Pos() && use.Pos() < w.statements[len(w.statements)-1].End() {
				return 0, false
			}
		}
		return -1 - len(w.sites), !hasEffects(target) // it is evaluated a second time
	}
	if _, known := w.variables[object]; !known {
		w.variables[object] = len(w.variables)
	}
	return w.variables[object], true
}

func hasEffects(expr ast.Expr) bool {
	for node := range ast.Preorder(expr) {
		switch node.(type) {
		case *ast.CallExpr, *ast.UnaryExpr:
			return true
		}
	}
	return false
}

// watchReads wraps each use of a watched variable's value, in closures too.
func (w *errorWatcher) watchReads() {
	for _, statement := range w.statements {
		ast.PreorderStack(statement, nil, func(node ast.Node, stack []ast.Node) bool {
			if name, ok := node.(*ast.Ident); ok {
				if variable, watched := w.variables[w.Info.Uses[name]]; watched && program.IsValue(name, stack) {
					w.wrap(name, readName+"(%d, ", variable)
				}
			}
			return true
		})
	}
}

// reportAssigned returns the calls that report a node's assigned errors, each followed by separator.
func (w *errorWatcher) reportAssigned(node ast.Node, separator string) (calls program.Source) {
	for _, a := range w.insertions[node].assigned {
		opening := fmt.Sprintf("%s(%d, ", assignedName, a.site)
		calls = slices.Concat(calls, program.Plain(opening), w.ExtractNode(a.target), program.Plain(")"+separator))
	}
	return calls
}

// around returns the code to put before and after a node.
func (w *errorWatcher) around(node ast.Node) (before, after program.Source) {
	in, found := w.insertions[node]
	if !found {
		return nil, nil
	}
	if _, isStatement := node.(ast.Stmt); isStatement {
		return nil, slices.Concat(program.Plain(";"), w.reportAssigned(node, ";"))
	}
	if in.assigned != nil { // the condition of an if; the comparison suits every boolean type
		return slices.Concat(w.reportAssigned(node, " == true && "), program.Plain("(")), program.Plain(")")
	}
	return program.Plain(in.before), program.Plain(in.after)
}

// unreadInFunctions returns where the cell's functions and closures declare an error that they never use.
func unreadInFunctions(c *program.Checked) (places []token.Position) {
	ast.PreorderStack(c.Syntax, nil, func(node ast.Node, stack []ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok || !slices.Contains(c.Unused, name.Pos()) || !types.Identical(c.Info.TypeOf(name), program.ErrorType) {
			return true
		}
		if f, ok := stack[1].(*ast.FuncDecl); ok && f.Name.Name != "_" || program.InnermostFunction(stack[2:]) != nil {
			places = append(places, c.Fset.Position(name.Pos()))
		}
		return true
	})
	return places
}
