package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"reflect"
	"slices"
	"strings"
)

// A step is one of a cell's statements, rewritten to use the namespace's variables.
type step struct {
	at       token.Position
	code     source
	shadowed map[string]id // what had each name that the step takes, or 0
}

// A result says what to do with the values of a cell's last expression.
type result struct {
	endsInError bool // the last value is a call's error, which fails the cell
	hidden      bool
}

// addStatements checks the statements as one function's body, which finds the
// types of the variables that they declare.
func (c *compilation) addStatements() error {
	p := newProgram(c.namespace)
	replaced, err := c.writeHeads(p)
	if err != nil {
		return err
	}
	opens := c.writeStatements(p)
	done, err := c.check(p)
	if err != nil {
		return err
	}
	statements := flatten(done.written()[len(c.cell.funcs)].(*ast.FuncDecl).Body.List, opens)
	done.forgive(func(e types.Error) bool {
		return strings.HasSuffix(e.Msg, " is not used") && slices.ContainsFunc(statements, func(s ast.Stmt) bool {
			_, bare := s.(*ast.ExprStmt)
			return bare && s.Pos() <= e.Pos && e.Pos < s.End()
		})
	})
	if err := done.err(); err != nil {
		return err
	}
	c.addFunctions(done, replaced)

	w := stepWriter{c, done, map[id]types.Type{}}
	for i, statement := range statements {
		w.add(statement, i == len(statements)-1)
	}
	return nil
}

// writeStatements writes the cell's statements, opening a block wherever Go
// would refuse to declare a name again. It returns where it did.
func (c *compilation) writeStatements(p *program) (opens []bool) {
	p.writef("func _() {\n")
	depth, declared := 1, map[string]bool{}
	for _, statement := range c.cell.statements {
		names, needsAllNew := namesDeclaredBy(statement)
		taken := 0
		for _, name := range names {
			if declared[name.Name] {
				taken++
			}
		}
		opens = append(opens, taken > 0 && (needsAllNew || taken == len(names)))
		if opens[len(opens)-1] {
			p.writef("{")
			depth, declared = depth+1, map[string]bool{}
		}
		for _, name := range names {
			declared[name.Name] = true
		}
		p.writef("%s\n", c.cell.located(statement.Pos(), statement.End()))
	}
	p.writef("%s\n", strings.Repeat("}", depth))
	return opens
}

func namesDeclaredBy(statement ast.Stmt) (names []*ast.Ident, needsAllNew bool) {
	if group := declarationIn(statement); group != nil {
		return declaredNames(group), true
	}
	if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		for _, left := range assign.Lhs {
			if name, ok := left.(*ast.Ident); ok && name.Name != "_" {
				names = append(names, name)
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
	c     *compilation
	done  *checked
	types map[id]types.Type // of the variables declared so far
}

func (w stepWriter) add(statement ast.Stmt, last bool) {
	at := w.done.fset.Position(statement.Pos())
	if group := declarationIn(statement); group != nil {
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			w.declare(w.done.fset.Position(spec.Pos()), spec.Names, spec.Values)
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
	code := w.done.cutNode(statement)
	if bare, ok := statement.(*ast.ExprStmt); ok && !w.done.info.Types[bare.X].IsVoid() {
		function := "drop"
		if last {
			function, w.c.result = "show", w.resultOf(bare.X)
		}
		code = slices.Concat(plain(function+mark+"("), code, plain(")"))
	}
	w.c.steps = append(w.c.steps, step{at: at, code: code})
}

// declare turns a declaration of variables into an assignment. The values wait
// in temporaries until the step is known not to have been interrupted.
func (w stepWriter) declare(at token.Position, names []*ast.Ident, values []ast.Expr) {
	var right source
	if len(values) > 0 {
		right = w.done.cut(values[0].Pos(), values[len(values)-1].End(), false)
	}
	s := step{at: at, code: plain("{"), shadowed: map[string]id{}}
	var temporaries []string
	var stores source
	for i, name := range names {
		object := w.done.info.ObjectOf(name)
		temporaries = append(temporaries, fmt.Sprintf("t%s%d", mark, i))
		if object == nil {
			temporaries[i] = "_"
			continue
		}
		s.code = slices.Concat(s.code, plain("var "+temporaries[i]+" "), w.done.typeSource(object.Type()), plain(";"))
		if name.Name == "_" {
			continue
		}
		if w.done.locals[object] == 0 {
			s.shadowed[name.Name] = w.c.names[name.Name]
			w.done.locals[object] = w.variable(object, at, values)
		}
		stores = append(stores, piece{ref: w.done.locals[object]}, piece{text: " = " + temporaries[i] + ";"})
	}
	if right != nil {
		s.code = slices.Concat(s.code, plain(strings.Join(temporaries, ", ")+" = "), right, plain(";"))
	}
	s.code = slices.Concat(s.code, plain(stepCall(len(w.c.steps))), stores, plain("}"))
	w.c.steps = append(w.c.steps, s)
}

func stepCall(index int) string { return fmt.Sprintf("step%s(%d);", mark, index) }

// variable binds a name to a new variable, or to the one that has the name and the same type.
func (w stepWriter) variable(object types.Object, at token.Position, values []ast.Expr) id {
	d := w.c.newDecl(varKind, object.Name(), at, "")
	d.typ, d.memory, d.closes = w.done.typeSource(object.Type()), new(reflect.Value), w.closedOver(values)
	// A function of this cell keeps its id: its body is yet to be compiled.
	if old := w.c.named(d.name); old != nil && old.inMemory() && !slices.Contains(w.c.functions, old.id) {
		if w.types[old.id] == nil {
			w.types[old.id] = w.done.pkg.Scope().Lookup(d.name).Type()
		}
		if types.Identical(w.types[old.id], object.Type()) {
			d.id, d.memory = old.id, old.memory
		}
	}
	w.c.bind(d)
	w.types[d.id] = object.Type()
	return d.id
}

func (w stepWriter) closedOver(values []ast.Expr) (ids []id) {
	for _, value := range values {
		for node := range ast.Preorder(value) {
			if literal, ok := node.(*ast.FuncLit); ok {
				ids = append(ids, refs(w.done.cutNode(literal))...)
			}
		}
	}
	return ids
}

func (w stepWriter) resultOf(expr ast.Expr) result {
	r := result{hidden: w.c.cell.quiet}
	call, isCall := ast.Unparen(expr).(*ast.CallExpr)
	if !isCall {
		return r
	}
	last := w.done.info.TypeOf(call)
	if tuple, ok := last.(*types.Tuple); ok {
		last = tuple.At(tuple.Len() - 1).Type()
	}
	r.endsInError = last == types.Universe.Lookup("error").Type()
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		switch callee := w.done.info.Uses[selector.Sel]; {
		case callee == nil || callee.Pkg() == nil:
		case callee.Pkg().Path() == "fmt" && strings.Contains(strings.ToLower(callee.Name()), "print") && r.endsInError:
			r.hidden = true // nobody wants the count of bytes
		}
	}
	return r
}
