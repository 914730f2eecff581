package cell

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"regexp"
	"slices"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
	"github.com/coinbet/coinbet/internal/kernel/cell/unchecked"
)

// The names through which a linked program and the session reach each other.
const (
	stepName = "step" + program.Mark
	showName = "show" + program.Mark
	dropName = "drop" + program.Mark // takes the values of an expression that is not the last
	pollName = "poll" + program.Mark
	stopName = "stop" + program.Mark
)

// hooks declares them. Its first line keeps what follows from counting as lines of a cell.
const hooks = `//line hooks:1
var ` + stepName + ` func(int)
var ` + showName + ` func(...interface{})
var ` + pollName + ` func()
var ` + stopName + ` uint32
func ` + dropName + `(...interface{}) {}
`

// linkedName matches (*xǃ3) and Tǃ3, which a linked program has for the user's x and T.
var linkedName = regexp.MustCompile(`\(\*([\pL\pN_]+)` + program.Mark + `[0-9]+\)|` + program.Mark + `[0-9]+`)

// link writes and checks the cell's program.
func (c *compilation) link() error {
	broken := map[program.ID]string{}
	for {
		checked, err := c.write(broken).Parse(c.context.FileSet)
		if err != nil {
			return err
		}
		addPolls(checked.Syntax)
		checked.Check(c.context.Importer)
		for _, rewrite := range []func(*program.Checked) bool{unchecked.Rewrite, exportMethods} {
			if len(checked.Errors) == 0 && rewrite(checked) {
				checked.Check(c.context.Importer)
			}
		}
		if len(checked.Errors) == 0 {
			c.linked = checked
			return nil
		}
		for i, e := range checked.Errors {
			checked.Errors[i].Msg = linkedName.ReplaceAllString(e.Msg, "$1")
		}
		if !c.markBrokenBody(checked, broken) {
			return checked.Err()
		}
	}
}

// markBrokenBody reports whether the first error is in a function of an earlier cell, and then has that
// function's body replaced by a panic. Failing the cell instead could leave no order in which to mend two cells.
func (c *compilation) markBrokenBody(checked *program.Checked, broken map[program.ID]string) bool {
	first := checked.Errors[0]
	for i, f := range checked.Funcs {
		from, to := f.Body.Pos(), f.Body.End()
		if d := c.Decls[i]; from <= first.Pos && first.Pos < to && d.Cell != c.cell.name && broken[i] == "" {
			broken[i] = fmt.Sprintf("%s no longer compiles: %s", d.Name, hideInternalNames(first.Msg))
			return true
		}
	}
	return false
}

func (c *compilation) write(broken map[program.ID]string) *program.File {
	p := program.NewFile(c.Namespace)
	p.Linked, p.Broken = true, broken
	p.Writef("func %s() {\n", program.RunName)
	for _, i := range slices.Concat(c.functions, c.toRecompile()) {
		if name := p.Identifier(i); c.Decls[i].Kind == program.Func && !p.Bodies[i] {
			p.Bodies[i] = true
			p.Writef("*%s = %[1]s%scode\n", name, program.Mark)
		}
	}
	p.Writef("%s\n%s}\n%s", p.SourceText(c.code), stepCall(len(c.steps)), hooks)
	unchecked.Declare(p)

	// The interpreter compiles the methods only of types that are converted to an interface.
	p.Writef("func types%s() []interface{} { return []interface{}{", program.Mark)
	for _, i := range slices.Sorted(maps.Keys(c.Reachable(p.Included, p.Needs))) {
		if d := c.Decls[i]; len(d.Methods) > 0 && !d.Generic {
			p.Writef("(*%s)(nil),", p.Identifier(i))
		}
	}
	p.Writef("} }\n")
	return p
}

// toRecompile returns the earlier functions and types that contain a copy of what the cell declares again:
// a constant, a method or a generic function.
func (c *compilation) toRecompile() (ids []program.ID) {
	if len(c.changed) == 0 {
		return nil
	}
	compiledIn := program.NewFile(c.Namespace).Needs
	for i, d := range c.Decls {
		if d.Kind == program.Func || d.Kind == program.Type {
			reached := c.Reachable(d.Needs(), compiledIn)
			if slices.ContainsFunc(c.changed, func(changed program.ID) bool { return changed == i || reached[changed] }) {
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
const exportedPrefix = "X" + program.Mark

// exportMethods renames the cells' unexported methods, and reports whether there
// were any. Between programs the interpreter finds a method by its name alone, and might
// take an unexported one of an embedded compiled type.
func exportMethods(c *program.Checked) (renamed bool) {
	for _, objects := range []map[*ast.Ident]types.Object{c.Info.Defs, c.Info.Uses} {
		for name, object := range objects {
			if f, ok := object.(*types.Func); ok && f.Pkg() == c.Pkg && f.Signature().Recv() != nil && !f.Exported() {
				name.Name, renamed = exportedPrefix+f.Name(), true
			}
		}
	}
	return renamed
}
