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
	shadowed map[string]id // for each name that it declares, the id that had the name before, or 0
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
	checked, err := c.check(p)
	if err != nil {
		return err
	}
	statements := flatten(checked.declarations()[len(c.cell.funcs)].(*ast.FuncDecl).Body.List, opens)
	checked.ignoreErrors(func(e types.Error) bool {
		return strings.HasSuffix(e.Msg, " is not used") && slices.ContainsFunc(statements, func(s ast.Stmt) bool {
			_, bare := s.(*ast.ExprStmt)
			return bare && s.Pos() <= e.Pos && e.Pos < s.End()
		})
	})
	if err := checked.err(); err != nil {
		return err
	}
	c.addFunctions(checked, replaced)

	c.unread = checked.unreadInFunctions()
	c.errorSites = checked.watchErrors(statements)
	w := stepWriter{c, checked, map[id]types.Type{}}
	for i, statement := range statements {
		w.add(statement, i == len(statements)-1)
	}
	c.sharedWrite = checked.findSharedWrite(&ast.BlockStmt{List: statements})
	c.trackCode = func() {
		for _, statement := range statements {
			w.storeCode(statement)
		}
	}
	return nil
}

// writeStatements writes the cell's statements, opening a block wherever Go
// would refuse to declare a name again. It returns, for each statement, whether it opened one.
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
		p.writef("%s\n", c.cell.withPosition(statement.Pos(), statement.End()))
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
	c       *compilation
	checked *checkedProgram
	types   map[id]types.Type // of the variables declared so far
}

func (w stepWriter) add(statement ast.Stmt, last bool) {
	at := w.checked.fset.Position(statement.Pos())
	if group := declarationIn(statement); group != nil {
		for _, spec := range group.Specs {
			spec := spec.(*ast.ValueSpec)
			w.declare(w.checked.fset.Position(spec.Pos()), spec.Names, spec.Values)
		}
		w.reportAssigned(statement)
		return
	}
	if assign, ok := statement.(*ast.AssignStmt); ok && assign.Tok == token.DEFINE {
		var names []*ast.Ident
		for _, left := range assign.Lhs {
			names = append(names, left.(*ast.Ident))
		}
		w.declare(at, names, assign.Rhs)
		w.reportAssigned(statement)
		return
	}
	code := w.checked.extractNode(statement)
	if bare, ok := statement.(*ast.ExprStmt); ok && w.hasLooseValues(bare) {
		function := dropName
		if last {
			function, w.c.result = showName, w.resultOf(bare.X)
		}
		code = slices.Concat(plain(function+"("), code, plain(")"))
	}
	w.c.steps = append(w.c.steps, step{at: at, code: code})
}

// hasLooseValues reports whether a statement has values that no insertion has taken yet.
func (w stepWriter) hasLooseValues(bare *ast.ExprStmt) bool {
	return !w.checked.info.Types[bare.X].IsVoid() && !strings.HasPrefix(w.checked.insertions[bare.X].before, droppedName)
}

// reportAssigned ends the last step by reporting the errors that a declaration has assigned.
func (w stepWriter) reportAssigned(declaration ast.Stmt) {
	if calls := w.checked.reportAssigned(declaration, ";"); calls != nil {
		last := &w.c.steps[len(w.c.steps)-1]
		last.code = slices.Concat(last.code, plain(";"), calls)
	}
}

// declare turns a declaration of variables into an assignment. The values wait
// in temporaries until the step is known not to have been interrupted.
func (w stepWriter) declare(at token.Position, names []*ast.Ident, values []ast.Expr) {
	var right source
	if len(values) > 0 {
		right = w.checked.extract(values[0].Pos(), values[len(values)-1].End(), false)
	}
	s := step{at: at, code: plain("{"), shadowed: map[string]id{}}
	var temporaries []string
	var stores source
	for i, name := range names {
		object := w.checked.info.ObjectOf(name)
		temporaries = append(temporaries, fmt.Sprintf("t%s%d", mark, i))
		if object == nil {
			temporaries[i] = "_"
			continue
		}
		s.code = slices.Concat(s.code, plain("var "+temporaries[i]+" "), w.checked.typeSource(object.Type()), plain(";"))
		if name.Name == "_" {
			continue
		}
		if w.checked.locals[object] == 0 {
			s.shadowed[name.Name] = w.c.names[name.Name]
			w.checked.locals[object] = w.variable(object, at)
		}
		stores = append(stores, piece{ref: w.checked.locals[object]}, piece{text: " = " + temporaries[i] + ";"})
	}
	if right != nil {
		s.code = slices.Concat(s.code, plain(strings.Join(temporaries, ", ")+" = "), right, plain(";"))
	}
	s.code = slices.Concat(s.code, plain(stepCall(len(w.c.steps))), stores, plain("}"))
	w.c.steps = append(w.c.steps, s)
}

func stepCall(index int) string { return fmt.Sprintf("step%s(%d);", mark, index) }

// variable binds a name to a new variable, or to the one that has the name and the same type.
func (w stepWriter) variable(object types.Object, at token.Position) id {
	d := w.c.newDecl(varKind, object.Name(), at, "")
	d.typ, d.memory = w.checked.typeSource(object.Type()), new(reflect.Value)
	// The id of a function of this same cell is not reused: its body is yet to be compiled.
	if old := w.c.named(d.name); old != nil && old.inMemory() && !slices.Contains(w.c.functions, old.id) {
		if w.types[old.id] == nil {
			w.types[old.id] = w.checked.pkg.Scope().Lookup(d.name).Type()
		}
		if types.Identical(w.types[old.id], object.Type()) {
			d.id, d.memory, d.code, d.text = old.id, old.memory, old.code, old.text
		}
	}
	w.c.bind(d)
	w.types[d.id] = object.Type()
	return d.id
}

func (w stepWriter) resultOf(expr ast.Expr) result {
	r := result{hidden: w.c.cell.endsInSemicolon}
	call, isCall := ast.Unparen(expr).(*ast.CallExpr)
	if !isCall {
		return r
	}
	last := w.checked.info.TypeOf(call)
	if tuple, ok := last.(*types.Tuple); ok {
		last = tuple.At(tuple.Len() - 1).Type()
	}
	r.endsInError = last == errorType
	if selector, ok := call.Fun.(*ast.SelectorExpr); ok {
		switch callee := w.checked.info.Uses[selector.Sel]; {
		case callee == nil || callee.Pkg() == nil:
		case callee.Pkg().Path() == "fmt" && strings.Contains(strings.ToLower(callee.Name()), "print") && r.endsInError:
			r.hidden = true // the value of fmt.Println is only a count of bytes
		}
	}
	return r
}
