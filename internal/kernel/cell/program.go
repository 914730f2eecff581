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
	linked   bool                                // it will run: variables are pointers, and bodies are written
	bodies   map[id]bool                         // the functions whose bodies are written
	broken   map[id]string                       // the bodies that no longer compile, and why
	given    []func(*types.Package) types.Object // what source cannot say
	imports  strings.Builder
	text     strings.Builder
	included []id
	ids      map[string]id // by identifier
	spans    map[id]span   // each body's place in text
}

func newProgram(n *namespace) *program {
	return &program{namespace: n, bodies: map[id]bool{}, ids: map[string]id{}, spans: map[id]span{}}
}

// identifier includes a declaration, and returns what this program calls it.
// Linked programs number all but types, so that nothing hides a builtin like max.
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

// mention includes the declarations that have these names.
func (p *program) mention(names []string) {
	for _, name := range names {
		if i := p.names[name]; i != 0 {
			p.identifier(i)
		}
	}
}

func (p *program) spell(s source) string {
	var text strings.Builder
	for _, piece := range s {
		switch {
		case piece.ref == 0:
			text.WriteString(piece.text)
		case p.linked && p.decls[piece.ref].inMemory():
			text.WriteString("(*" + p.identifier(piece.ref) + ")")
		default:
			text.WriteString(p.identifier(piece.ref))
		}
	}
	return text.String()
}

func (p *program) writef(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func (p *program) declare(d *decl) {
	name := p.identifier(d.id)
	switch d.kind {
	case importKind:
		fmt.Fprintf(&p.imports, "import %s %q\n", name, d.path)
	case constKind:
		p.given = append(p.given, func(pkg *types.Package) types.Object {
			return types.NewConst(token.NoPos, pkg, name+mark+"value", d.untyped, d.value)
		})
		p.writef("const %s %s = %[1]s%[3]svalue\n", name, p.spell(d.typ), mark)
	case foreignKind:
		p.given = append(p.given, func(pkg *types.Package) types.Object {
			return types.NewTypeName(token.NoPos, pkg, name, d.foreign)
		})
	case typeKind:
		p.writef("type %s\n", p.spell(d.head))
		for _, method := range slices.Sorted(maps.Values(d.methods)) {
			p.identifier(method)
		}
	case varKind, funcKind:
		pointer := ""
		if p.linked {
			pointer = "*"
		}
		p.writef("var %s %s(%s)\n", name, pointer, p.spell(d.typ))
		if p.bodies[d.id] {
			p.writef("func %s%scode", name, mark)
			p.writeFunc(d, true)
		}
	case genericKind, methodKind:
		p.writeFunc(d, p.linked || p.bodies[d.id])
	}
}

func (p *program) writeFunc(d *decl, withBody bool) {
	p.text.WriteString(p.spell(d.head))
	from := p.text.Len()
	if reason, broken := p.broken[d.id]; broken {
		p.writef("{ panic(%q) }", reason)
	} else if withBody {
		p.text.WriteString(p.spell(d.body))
	} else {
		p.text.WriteString("{ for {} }")
	}
	p.spans[d.id] = span{from: from, to: p.text.Len()}
	p.text.WriteString("\n")
}

// A checked program has been through the type checker, perhaps with errors.
type checked struct {
	*program
	fset   *token.FileSet
	source string
	start  token.Pos // of program.text
	file   *ast.File
	pkg    *types.Package
	info   *types.Info
	errors []types.Error
	locals map[types.Object]id // a cell's variables, while they are a function's
}

// parse ends the program with the declarations that it has reached.
func (p *program) parse(fset *token.FileSet) (*checked, error) {
	c := &checked{program: p, fset: fset, locals: map[types.Object]id{}}
	for i := 0; i < len(p.included); i++ {
		p.declare(p.decls[p.included[i]])
	}
	for _, path := range p.dotted {
		fmt.Fprintf(&p.imports, "import . %q\n", path)
	}
	header := "package notebook\n" + p.imports.String() // in package main, the name main is special
	c.source = header + p.text.String()
	var err error
	c.file, err = parser.ParseFile(fset, "", c.source, parser.SkipObjectResolution)
	c.start = c.file.FileStart + token.Pos(len(header))
	return c, err
}

// check runs the type checker. What is unused is no error in a notebook.
func (c *checked) check(importer types.Importer) {
	c.errors, c.pkg = nil, types.NewPackage("main", "notebook")
	for _, object := range c.given {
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
		if e := err.(types.Error); !strings.Contains(e.Msg, "declared and not used") { //nolint:errorlint // documented to be a types.Error
			c.errors = append(c.errors, e)
		}
	}}
	_ = types.NewChecker(&config, c.fset, c.pkg, c.info).Files([]*ast.File{c.file}) // Error has seen them all
}

// forgive drops the errors that match.
func (c *checked) forgive(match func(types.Error) bool) {
	c.errors = slices.DeleteFunc(c.errors, match)
}

func (c *checked) err() error {
	var list scanner.ErrorList
	for _, e := range c.errors {
		list.Add(c.fset.Position(e.Pos), e.Msg)
	}
	return list.Err()
}

// written returns the declarations after the imports, in the order of writing.
func (c *checked) written() []ast.Decl { return c.file.Decls[len(c.file.Imports):] }

// bodyOf returns where a function's body starts and ends.
func (c *checked) bodyOf(i id) (from, to token.Pos) {
	return c.start + token.Pos(c.spans[i].from), c.start + token.Pos(c.spans[i].to)
}

// typeOf returns the type of an included declaration.
func (c *checked) typeOf(i id) types.Type { return c.pkg.Scope().Lookup(c.identifier(i)).Type() }
