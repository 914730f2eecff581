package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"

	"golang.org/x/tools/go/ast/astutil"
)

// The names through which a linked program and the session reach each other.
const (
	runName  = "run" + mark
	stepName = "step" + mark
	showName = "show" + mark
	pollName = "poll" + mark
	stopName = "stop" + mark
)

const hooks = `
var ` + stepName + ` func(int)
var ` + showName + ` func(...interface{})
var ` + pollName + ` func()
var ` + stopName + ` uint32
func drop` + mark + `(...interface{}) {}
`

// link returns the cell's program, and why any earlier bodies no longer compile.
func (c *compilation) link(fset *token.FileSet) (*checked, map[id]string, error) {
	broken := map[id]string{}
	for {
		done, err := c.write(broken).parse(fset)
		if err != nil {
			return nil, nil, err
		}
		addPolls(done.file)
		done.check(c.importer)
		if len(done.errors) == 0 && done.exportMethods() {
			done.check(c.importer)
		}
		if len(done.errors) == 0 {
			return done, broken, nil
		}
		for i, e := range done.errors {
			done.errors[i].Msg = numberedName.ReplaceAllString(pointerToVariable.ReplaceAllString(e.Msg, "$1"), "")
		}
		if !c.blameEarlierBody(done, broken) {
			return nil, nil, done.err()
		}
	}
}

// blameEarlierBody marks the earlier function that holds the first error, if one
// does. Failing the cell instead could leave no order in which to mend two cells.
func (c *compilation) blameEarlierBody(done *checked, broken map[id]string) bool {
	first := done.errors[0]
	for i := range done.spans {
		from, to := done.bodyOf(i)
		if d := c.decls[i]; from <= first.Pos && first.Pos < to && d.cell != c.cell.name && broken[i] == "" {
			broken[i] = fmt.Sprintf("%s no longer compiles: %s", d.name, tidy(first.Msg))
			return true
		}
	}
	return false
}

func (c *compilation) write(broken map[id]string) *program {
	p := newProgram(c.namespace)
	p.linked, p.broken = true, broken
	p.writef("%sfunc %s() {\n", hooks, runName)
	for _, i := range slices.Concat(c.functions, c.affected()) {
		if name := p.identifier(i); c.decls[i].kind == funcKind && !p.bodies[i] {
			p.bodies[i] = true
			p.writef("*%s = %[1]s%scode\n", name, mark)
		}
	}
	for i, s := range c.steps {
		p.writef("%s%s%s\n", directive(s.at), stepCall(i), p.spell(s.code))
	}
	p.writef("%s}\n", stepCall(len(c.steps)))

	// The interpreter compiles the methods only of types that enter an interface.
	p.writef("func types%s() []interface{} { return []interface{}{", mark)
	for _, i := range slices.Sorted(maps.Keys(c.reach(p.included, p.needs))) {
		if d := c.decls[i]; len(d.methods) > 0 && !d.generic {
			p.writef("(*%s)(nil),", p.identifier(i))
		}
	}
	p.writef("} }\n")
	return p
}

// needs returns what d brings into this program.
func (p *program) needs(d *decl) []id {
	if d.inMemory() && !p.bodies[d.id] {
		return refs(d.typ)
	}
	return d.needs()
}

// affected returns the earlier functions and types that were compiled with
// something that the cell replaces.
func (c *compilation) affected() (ids []id) {
	if len(c.changed) == 0 {
		return nil
	}
	compiledIn := newProgram(c.namespace).needs
	for i, d := range c.decls {
		if d.kind == funcKind || d.kind == typeKind {
			reached := c.reach(d.needs(), compiledIn)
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
		return &ast.IfStmt{
			If:   at,
			Cond: &ast.BinaryExpr{X: name(stopName), Op: token.NEQ, Y: &ast.BasicLit{ValuePos: at, Kind: token.INT, Value: "0"}},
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
				cursor.Replace(&ast.BlockStmt{Lbrace: node.Pos(), List: []ast.Stmt{poll(node.Pos()), node}, Rbrace: node.End()})
			}
		}
		return true
	})
}

// exportedPrefix starts the run-time name of a cell's unexported method.
const exportedPrefix = "X" + mark

// exportMethods renames the cells' unexported methods, and reports whether there
// were any. Calls between programs go by reflection, which sees only exported ones.
func (c *checked) exportMethods() (renamed bool) {
	for _, objects := range []map[*ast.Ident]types.Object{c.info.Defs, c.info.Uses} {
		for name, object := range objects {
			if f, ok := object.(*types.Func); ok && f.Pkg() == c.pkg && f.Signature().Recv() != nil && !f.Exported() {
				name.Name, renamed = exportedPrefix+f.Name(), true
			}
		}
	}
	return renamed
}
