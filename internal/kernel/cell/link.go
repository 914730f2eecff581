package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// The names through which a linked program and the session reach each other.
const (
	runName  = "run" + mark
	stepName = "step" + mark
	showName = "show" + mark
	dropName = "drop" + mark // takes the values of an expression that is not the last
	pollName = "poll" + mark
	stopName = "stop" + mark

	droppedName  = "dropped" + mark
	assignedName = "assigned" + mark
	readName     = "read" + mark
	deferredName = "deferred" + mark
	watchName    = "watch" + mark

	latestSuffix = mark + "latest" // ends the name of a function's value; see piece.latest
)

const hooks = `
var ` + stepName + ` func(int)
var ` + showName + ` func(...interface{})
var ` + pollName + ` func()
var ` + stopName + ` uint32
func ` + dropName + `(...interface{}) {}
`

// errorHooks are for a cell that has error sites; see unchecked.go.
const errorHooks = `
var ` + droppedName + ` func(int) func(...interface{})
var ` + assignedName + ` func(int, error) bool
var ` + readName + ` func(int, error) error
var ` + watchName + ` func(int, interface{}) interface{}
func ` + deferredName + `[F interface{}](site int, f F) F { return ` + watchName + `(site, f).(F) }
`

// link returns the cell's program.
func (c *compilation) link(fset *token.FileSet) (*checkedProgram, error) {
	broken := map[id]string{}
	for {
		checked, err := c.write(broken).parse(fset)
		if err != nil {
			return nil, err
		}
		addPolls(checked.file)
		checked.check(c.importer)
		if len(checked.errors) == 0 && checked.exportMethods() {
			checked.check(c.importer)
		}
		if len(checked.errors) == 0 {
			return checked, nil
		}
		for i, e := range checked.errors {
			checked.errors[i].Msg = numberedName.ReplaceAllString(pointerToVariable.ReplaceAllString(e.Msg, "$1"), "")
		}
		if !c.markBrokenBody(checked, broken) {
			return nil, checked.err()
		}
	}
}

// markBrokenBody reports whether the first error is in a function of an earlier cell, and then has that
// function's body replaced by a panic. Failing the cell instead could leave no order in which to mend two cells.
func (c *compilation) markBrokenBody(checked *checkedProgram, broken map[id]string) bool {
	first := checked.errors[0]
	for i := range checked.spans {
		from, to := checked.bodyOf(i)
		if d := c.decls[i]; from <= first.Pos && first.Pos < to && d.cell != c.cell.name && broken[i] == "" {
			broken[i] = fmt.Sprintf("%s no longer compiles: %s", d.name, hideInternalNames(first.Msg))
			return true
		}
	}
	return false
}

func (c *compilation) write(broken map[id]string) *program {
	p := newProgram(c.namespace)
	p.linked, p.broken = true, broken
	if len(c.errorSites) > 0 {
		p.predeclareBuiltin("error") // a cell may have declared a type of that name
		p.writef("%s", strings.ReplaceAll(errorHooks, "error", "error"+mark))
	}
	p.writef("%sfunc %s() {\n", hooks, runName)
	for _, i := range slices.Concat(c.functions, c.toRecompile()) {
		if name := p.identifier(i); c.decls[i].kind == funcKind && !p.bodies[i] {
			p.bodies[i] = true
			p.writef("*%s = %[1]s%scode\n", name, mark)
		}
	}
	for i, s := range c.steps {
		p.writef("%s%s%s\n", lineDirective(s.at), stepCall(i), p.sourceText(s.code))
	}
	p.writef("%s}\n", stepCall(len(c.steps)))

	// The interpreter compiles the methods only of types that are converted to an interface.
	p.writef("func types%s() []interface{} { return []interface{}{", mark)
	for _, i := range slices.Sorted(maps.Keys(c.reachable(p.included, p.needs))) {
		if d := c.decls[i]; len(d.methods) > 0 && !d.generic {
			p.writef("(*%s)(nil),", p.identifier(i))
		}
	}
	p.writef("} }\n")
	return p
}

// needs returns what this program must declare for d. A function that is only called through its
// pointer needs just its type.
func (p *program) needs(d *decl) []id {
	if d.inMemory() && !p.bodies[d.id] {
		return refs(d.typ)
	}
	return d.needs()
}

// toRecompile returns the earlier functions and types that were compiled with
// something that the cell replaces.
func (c *compilation) toRecompile() (ids []id) {
	if len(c.changed) == 0 {
		return nil
	}
	compiledIn := newProgram(c.namespace).needs
	for i, d := range c.decls {
		if d.kind == funcKind || d.kind == typeKind {
			reached := c.reachable(d.needs(), compiledIn)
			if slices.ContainsFunc(c.changed, func(changed id) bool { return changed == i || reached[changed] }) {
				ids = append(ids, i)
			}
		}
	}
	slices.Sort(ids)
	return ids
}

// addPolls makes every loop look for an interrupt.
func addPolls(file *ast.File) {
	poll := func(at token.Pos) ast.Stmt {
		name := func(text string) *ast.Ident { return &ast.Ident{NamePos: at, Name: text} }
		zero := &ast.BasicLit{ValuePos: at, Kind: token.INT, Value: "0"}
		return &ast.IfStmt{
			If:   at,
			Cond: &ast.BinaryExpr{X: name(stopName), Op: token.NEQ, Y: zero},
			Body: &ast.BlockStmt{List: []ast.Stmt{&ast.ExprStmt{X: &ast.CallExpr{Fun: name(pollName), Lparen: at}}}},
		}
	}
	astutil.Apply(file, nil, func(cursor *astutil.Cursor) bool {
		switch node := cursor.Node().(type) {
		case *ast.ForStmt:
			node.Body.List = slices.Insert(node.Body.List, 0, poll(node.Pos()))
		case *ast.RangeStmt:
			node.Body.List = slices.Insert(node.Body.List, 0, poll(node.Pos()))
		case *ast.BranchStmt:
			if node.Tok == token.GOTO {
				both := []ast.Stmt{poll(node.Pos()), node}
				cursor.Replace(&ast.BlockStmt{Lbrace: node.Pos(), List: both, Rbrace: node.End()})
			}
		}
		return true
	})
}

// exportedPrefix starts the run-time name of a cell's unexported method.
const exportedPrefix = "X" + mark

// exportMethods renames the cells' unexported methods, and reports whether there
// were any. Calls between programs go by reflection, which sees only exported ones.
func (c *checkedProgram) exportMethods() (renamed bool) {
	for _, objects := range []map[*ast.Ident]types.Object{c.info.Defs, c.info.Uses} {
		for name, object := range objects {
			if f, ok := object.(*types.Func); ok && f.Pkg() == c.pkg && f.Signature().Recv() != nil && !f.Exported() {
				name.Name, renamed = exportedPrefix+f.Name(), true
			}
		}
	}
	return renamed
}
