package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/cell/advice"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
	"github.com/coinbet/coinbet/internal/kernel/cell/unchecked"
)

// A result says what to do with the values of a cell's last expression.
type result struct {
	endsInError bool // the last value is a call's error, which fails the cell
	hidden      bool
}

// addCode declares the cell's functions and variables. It checks the statements as one function's body, which finds
// the variables' types.
func (c *compilation) addCode() error {
	p := program.NewFile(c.Namespace)
	replaced, err := c.writeHeads(p)
	if err != nil {
		return err
	}
	opens := c.writeStatements(p)
	checked, err := c.check(p, program.UnusedExpr) // a cell may have bare expressions; linking finds those in blocks
	if err != nil {
		return err
	}
	statements := flatten(checked.Declarations()[len(c.cell.funcs)].(*ast.FuncDecl).Body.List, opens)
	c.addFunctions(checked, replaced)

	w := stepWriter{c, checked, map[program.ID]types.Type{}}
	for i, statement := range statements {
		w.add(statement, i == len(statements)-1)
	}
	if err := c.addBodies(); err != nil {
		return err
	}
	for _, statement := range statements {
		advice.Record(checked, statement, c.cell.code)
	}
	if c.sharedWrite = advice.WritesIn(checked, &ast.BlockStmt{List: statements}).SharedWrite; !c.sharedWrite.IsValid() {
		c.sharedWrite = advice.SharedWriteFrom(c.Namespace, program.Refs(c.code))
	}
	return nil
}

// writeStatements writes the cell's statements, opening a block wherever Go
// would refuse to declare a name again. It returns, for each statement, whether it opened one.
func (c *compilation) writeStatements(p *program.File) (opens []bool) {
	p.Writef("func _() {\n")
	depth, declared := 1, map[string]bool{}
	for _, statement := range c.cell.statements {
		names, needsAllNew := namesDeclaredBy(statement)
		taken := 0
		for _, name := range names {
			if declared[name] {
				taken++
			}
		}
		opens = append(opens, taken > 0 && (needsAllNew || taken == len(names)))
		if opens[len(opens)-1] {
			p.Writef("{")
			depth, declared = depth+1, map[string]bool{}
		}
		for _, name := range names {
			declared[name] = true
		}
		p.Writef("%s\n", c.cell.withPosition(statement.Pos(), statement.End()))
	}
	p.Writef("%s\n", strings.Repeat("}", depth))
	return opens
}

func namesDeclaredBy(statement ast.Stmt) (names []string, needsAllNew bool) {
	if group := declarationIn(statement); group != nil {
		return declaredNames(group), true
	}
	if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		for _, left := range assign.Lhs {
			if name, ok := left.(*ast.Ident); ok && name.Name != "_" {
				names = append(names, name.Name)
			}
		}
	}
	return names, false
}

// flatten undoes the blocks that writeStatements opened.
func flatten(list []ast.Stmt, opens []bool) (statements []ast.Stmt) {
	for _, opened := range opens {
		if opened {
			list = list[0].(*ast.BlockStmt).List
		}
		statements, list = append(statements, list[0]), list[1:]
	}
	return statements
}

type stepWriter struct {
	c       *compilation
	checked *program.Checked
	types   map[program.ID]types.Type // of the variables declared so far
}

func (w stepWriter) add(statement ast.Stmt, last bool) {
	at := w.checked.Fset.Position(statement.Pos())
	if group := declarationIn(statement); group != nil {
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			w.declare(w.checked.Fset.Position(spec.Pos()), spec.Names, spec.Values)
		}
		return
	}
	if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		var names []*ast.Ident
		for _, left := range assign.Lhs {
			names = append(names, left.(*ast.Ident))
		}
		w.declare(at, names, assign.Rhs)
		return
	}
	code := w.checked.Extract(statement.Pos(), statement.End(), false)
	if bare, ok := statement.(*ast.ExprStmt); ok && !w.checked.Info.Types[bare.X].IsVoid() {
		if last {
			w.c.result = w.resultOf(bare.X)
			code = slices.Concat(program.Plain(showName+"("), code, program.Plain(")"))
		} else if unchecked.Errors(w.checked.Info, bare.X) == nil { // one that has errors stays, to be tested
			code = slices.Concat(program.Plain(dropName+"("), code, program.Plain(")"))
		}
	}
	w.addStep(at, code)
}

func (w stepWriter) addStep(at token.Position, code program.Source) {
	start := program.Plain("\n" + program.LineDirective(at) + stepCall(len(w.c.steps)))
	w.c.code, w.c.steps = append(append(w.c.code, start...), code...), append(w.c.steps, at)
}

// declare turns a declaration of variables into an assignment. The values wait
// in temporaries until the step is known not to have been interrupted.
func (w stepWriter) declare(at token.Position, names []*ast.Ident, values []ast.Expr) {
	var temporaries []string
	var code, stores program.Source
	for i, name := range names {
		object := w.checked.Info.ObjectOf(name)
		temporaries = append(temporaries, fmt.Sprintf("t%s%d", program.Mark, i))
		if object == nil {
			temporaries[i] = "_"
			continue
		}
		typ := w.checked.TypeSource(object.Type())
		code = slices.Concat(code, program.Plain("var "+temporaries[i]+" "), typ, program.Plain(";"))
		if name.Name == "_" {
			continue
		}
		if w.checked.Locals[object] == 0 {
			w.checked.Locals[object] = w.variable(object, at)
		}
		stores = append(stores, program.Source{{Ref: w.checked.Locals[object]}, {Text: " = " + temporaries[i] + ";"}}...)
	}
	if len(values) > 0 { // after the names are bound: in f := wrap(f), wrap must get a copy of f, not its latest body
		right := w.checked.Extract(values[0].Pos(), values[len(values)-1].End(), false)
		code = slices.Concat(code, program.Plain(strings.Join(temporaries, ", ")+" = "), right, program.Plain(";"))
	}
	poll := program.Plain(stepCall(len(w.c.steps)))
	w.addStep(at, slices.Concat(program.Plain("{"), code, poll, stores, program.Plain("}")))
}

func stepCall(index int) string { return fmt.Sprintf("step%s(%d);", program.Mark, index) }

// variable binds a name to a new variable, or to the one that has the name and the same type.
func (w stepWriter) variable(object types.Object, at token.Position) program.ID {
	d := w.c.newDecl(program.Var, object.Name(), at, "")
	d.Type, d.Memory = w.checked.TypeSource(object.Type()), new(reflect.Value)
	// The id of a function of this same cell is not reused: its body is yet to be compiled.
	if old := w.c.Named(d.Name); old != nil && old.InMemory() && !slices.Contains(w.c.functions, old.ID) {
		if w.types[old.ID] == nil {
			w.types[old.ID] = w.checked.Pkg.Scope().Lookup(d.Name).Type()
		}
		if types.Identical(w.types[old.ID], object.Type()) {
			d.ID, d.Memory, d.Code, d.Text = old.ID, old.Memory, old.Code, old.Text
		}
	}
	w.c.Bind(d)
	w.types[d.ID] = object.Type()
	return d.ID
}

func (w stepWriter) resultOf(expr ast.Expr) result {
	r := result{hidden: w.c.cell.endsInSemicolon}
	call, isCall := ast.Unparen(expr).(*ast.CallExpr)
	if !isCall {
		return r
	}
	last := w.checked.Info.TypeOf(call)
	if tuple, ok := last.(*types.Tuple); ok {
		last = tuple.At(tuple.Len() - 1).Type()
	}
	r.endsInError = last == program.ErrorType
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		switch callee := w.checked.Info.Uses[selector.Sel]; {
		case callee == nil || callee.Pkg() == nil:
		case callee.Pkg().Path() == "fmt" && strings.Contains(strings.ToLower(callee.Name()), "print") && r.endsInError:
			r.hidden = true // the value of fmt.Println is only a count of bytes
		}
	}
	return r
}
