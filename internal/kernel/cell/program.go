package cell

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// mark is a letter that nobody types. It keeps our identifiers apart from a cell's.
const mark = "ǃ"

// A program is a Go file being written: part of a cell, then every declaration that it reaches.
type program struct {
	*namespace
	linked      bool                                // it will run: variables are pointers, and bodies are written
	bodies      map[id]bool                         // the functions whose bodies are written
	broken      map[id]string                       // the bodies that no longer compile, and why
	predeclared []func(*types.Package) types.Object // constants' values and compiled types, made without source
	imports     strings.Builder
	text        strings.Builder
	included    []id
	ids         map[string]id // by identifier
	spans       map[id]span   // each body's place in text
	asValues    map[id]bool   // the functions that are used as values
}

func newProgram(n *namespace) *program {
	return &program{
		namespace: n, bodies: map[id]bool{}, ids: map[string]id{}, spans: map[id]span{}, asValues: map[id]bool{},
	}
}

// identifier includes a declaration, and returns what this program calls it.
// The id is appended, as in xǃ3, if the name now means something else. A linked program appends it to
// all but types, so that a variable named max cannot hide the builtin from an earlier function.
func (p *program) identifier(i id) string {
	d := p.decls[i]
	name := d.name
	if p.names[name] != i || p.linked && d.kind != typeKind {
		name += mark + strconv.Itoa(int(i))
	}
	if p.ids[name] == 0 {
		p.ids[name] = i
		p.included = append(p.included, i)
	}
	return name
}

// includeNamed includes the declarations that have these names.
func (p *program) includeNamed(names []string) {
	for _, name := range names {
		if i := p.names[name]; i != 0 {
			p.identifier(i)
		}
	}
}

func (p *program) sourceText(s source) string {
	var text strings.Builder
	for _, piece := range s {
		switch {
		case piece.ref == 0:
			text.WriteString(piece.text)
		case p.linked && piece.latest:
			p.asValues[piece.ref] = true
			text.WriteString(p.identifier(piece.ref) + latestSuffix)
		case p.linked && p.decls[piece.ref].inMemory():
			text.WriteString("(*" + p.identifier(piece.ref) + ")")
		default:
			text.WriteString(p.identifier(piece.ref))
		}
	}
	return text.String()
}

// predeclareBuiltin gives a builtin type an alias that nothing can hide, such as errorǃ.
func (p *program) predeclareBuiltin(name string) {
	p.predeclared = append(p.predeclared, func(pkg *types.Package) types.Object {
		return types.NewTypeName(token.NoPos, pkg, name+mark, types.Universe.Lookup(name).Type())
	})
}

func (p *program) writef(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func (p *program) declare(d *decl) {
	name := p.identifier(d.id)
	switch d.kind {
	case importKind:
		fmt.Fprintf(&p.imports, "import %s %q\n", name, d.path)
	case constKind:
		p.predeclared = append(p.predeclared, func(pkg *types.Package) types.Object {
			return types.NewConst(token.NoPos, pkg, name+mark+"value", d.untyped, d.value)
		})
		p.writef("const %s %s = %[1]s%[3]svalue\n", name, p.sourceText(d.typ), mark)
	case compiledKind:
		p.predeclared = append(p.predeclared, func(pkg *types.Package) types.Object {
			return types.NewTypeName(token.NoPos, pkg, name, d.compiled)
		})
	case typeKind:
		p.writef("type %s\n", p.sourceText(d.head))
		for _, method := range slices.Sorted(maps.Values(d.methods)) {
			p.identifier(method)
		}
	case varKind, funcKind:
		pointer := ""
		if p.linked {
			pointer = "*"
		}
		p.writef("var %s %s(%s)\n", name, pointer, p.sourceText(d.typ))
		if p.bodies[d.id] {
			p.writef("func %s%scode", name, mark)
			p.writeFunc(d, true)
		}
	case genericKind, methodKind:
		p.writeFunc(d, p.linked || p.bodies[d.id])
	}
}

func (p *program) writeFunc(d *decl, withBody bool) {
	p.text.WriteString(p.sourceText(d.head))
	from := p.text.Len()
	if reason, broken := p.broken[d.id]; broken {
		p.writef("{ panic(%q) }", reason)
	} else if withBody {
		p.text.WriteString(p.sourceText(d.body))
	} else {
		p.text.WriteString("{ for {} }")
	}
	p.spans[d.id] = span{from: from, to: p.text.Len()}
	p.text.WriteString("\n")
}

// A checkedProgram has been through the type checker, perhaps with errors.
type checkedProgram struct {
	*program
	fset   *token.FileSet
	source string
	start  token.Pos // of program.text
	file   *ast.File
	pkg    *types.Package
	info   *types.Info
	errors []types.Error
	locals map[types.Object]id // the cell's variables: in this check they are a function's locals
	unused []token.Pos         // the variables that are never used

	insertions map[ast.Node]insertion
}

// parse appends the included declarations, and those that they include in turn, and parses the file.
func (p *program) parse(fset *token.FileSet) (*checkedProgram, error) {
	c := &checkedProgram{program: p, fset: fset, locals: map[types.Object]id{}, insertions: map[ast.Node]insertion{}}
	for i := 0; i < len(p.included); i++ {
		p.declare(p.decls[p.included[i]])
	}
	for i := range p.asValues {
		p.writef("var %s%s (%s)\n", p.identifier(i), latestSuffix, p.sourceText(p.decls[i].typ))
	}
	for _, path := range p.dotImports {
		fmt.Fprintf(&p.imports, "import . %q\n", path)
	}
	header := "package notebook\n" + p.imports.String() // in package main, the name main is special
	c.source = header + p.text.String()
	var err error
	c.file, err = parser.ParseFile(fset, "", c.source, parser.SkipObjectResolution)
	c.start = c.file.FileStart + token.Pos(len(header))
	return c, err
}

// check runs the type checker. A variable or function may have the name of a builtin type, such as
// error. No cell could take that back, so where a type is needed the name still means the builtin one.
func (c *checkedProgram) check(importer types.Importer) {
	c.checkOnce(importer)
	for renamed := len(c.errors) > 0; renamed; {
		renamed = false
		for node := range ast.Preorder(c.file) {
			if name, ok := node.(*ast.Ident); ok && c.hidesBuiltinType(name) {
				defer func(original string) { name.Name = original }(name.Name)
				c.predeclareBuiltin(name.Name)
				name.Name, renamed = name.Name+mark, true
			}
		}
		if renamed {
			c.checkOnce(importer)
		}
	}
}

func (c *checkedProgram) hidesBuiltinType(name *ast.Ident) bool {
	_, builtin := types.Universe.Lookup(name.Name).(*types.TypeName)
	return builtin && slices.ContainsFunc(c.errors, func(e types.Error) bool {
		return e.Pos == name.Pos() && strings.HasSuffix(e.Msg, " is not a type")
	})
}

// checkOnce runs the type checker. What is unused is no error in a notebook.
func (c *checkedProgram) checkOnce(importer types.Importer) {
	c.errors, c.unused, c.pkg = nil, nil, types.NewPackage("main", "notebook")
	for _, object := range c.predeclared {
		c.pkg.Scope().Insert(object(c.pkg))
	}
	c.info = &types.Info{
		Types:        map[ast.Expr]types.TypeAndValue{},
		Defs:         map[*ast.Ident]types.Object{},
		Uses:         map[*ast.Ident]types.Object{},
		Implicits:    map[ast.Node]types.Object{},
		Scopes:       map[ast.Node]*types.Scope{},
		Selections:   map[*ast.SelectorExpr]*types.Selection{},
		Instances:    map[*ast.Ident]types.Instance{},
		FileVersions: map[*ast.File]string{},
	}
	config := types.Config{Importer: importer, DisableUnusedImportCheck: true, Error: func(err error) {
		e := err.(types.Error) //nolint:errorlint // documented to be a types.Error
		if strings.Contains(e.Msg, "declared and not used") {
			c.unused = append(c.unused, e.Pos)
		} else {
			c.errors = append(c.errors, e)
		}
	}}
	_ = types.NewChecker(&config, c.fset, c.pkg, c.info).Files([]*ast.File{c.file}) // Error has seen them all
}

// ignoreErrors drops the errors that match.
func (c *checkedProgram) ignoreErrors(match func(types.Error) bool) {
	c.errors = slices.DeleteFunc(c.errors, match)
}

func (c *checkedProgram) err() error {
	var list scanner.ErrorList
	for _, e := range c.errors {
		list.Add(c.fset.Position(e.Pos), e.Msg)
	}
	return list.Err()
}

// declarations returns the declarations after the imports, in the order of writing.
func (c *checkedProgram) declarations() []ast.Decl { return c.file.Decls[len(c.file.Imports):] }

// bodyOf returns where a function's body starts and ends.
func (c *checkedProgram) bodyOf(i id) (from, to token.Pos) {
	return c.start + token.Pos(c.spans[i].from), c.start + token.Pos(c.spans[i].to)
}

// qualifier names packages in types as a cell does.
func (c *checkedProgram) qualifier(pkg *types.Package) string {
	if pkg == c.pkg {
		return ""
	}
	return pkg.Name()
}

// typeOf returns the type of an included declaration.
func (c *checkedProgram) typeOf(i id) types.Type { return c.pkg.Scope().Lookup(c.identifier(i)).Type() }
