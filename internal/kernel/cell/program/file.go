package program

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// Mark is a letter that nobody types. It keeps our identifiers apart from a cell's.
	Mark = "ǃ"
	// RunName names the function of a linked file that holds the cell's statements.
	RunName = "run" + Mark
	// LatestSuffix ends the name of a function value that calls whichever body is the latest.
	LatestSuffix = Mark + "latest"
)

var numberedName = regexp.MustCompile(Mark + `[0-9]+`)

// Unmarked gives the declarations in a message the names that their user knows.
func Unmarked(message string) string {
	return strings.ReplaceAll(numberedName.ReplaceAllString(message, " (as declared earlier)"), LatestSuffix, "")
}

// LineDirective returns the comment that gives the text after it a position.
func LineDirective(at token.Position) string {
	return fmt.Sprintf("/*line %s:%d:%d*/", at.Filename, at.Line, max(at.Column, 1))
}

// A File is a Go file being written: part of a cell, then every declaration that it reaches.
type File struct {
	*Namespace
	Linked      bool           // it will run: variables are pointers, and bodies are written
	Bodies      map[ID]bool    // the functions whose bodies are written
	Broken      map[ID]string  // the bodies that no longer compile, and why
	predeclared []types.Object // constants' values and compiled types, made without source
	imports     strings.Builder
	text        strings.Builder
	Included    []ID
	IDs         map[string]ID // by identifier
	funcEnds    map[int]ID    // the functions, by where each ends in text
	AsValues    map[ID]bool   // the functions that are used as values
}

// NewFile returns an empty file.
func NewFile(n *Namespace) *File {
	return &File{
		Namespace: n, Bodies: map[ID]bool{}, IDs: map[string]ID{}, funcEnds: map[int]ID{}, AsValues: map[ID]bool{},
	}
}

// Identifier includes a declaration, and returns what this file calls it.
// The id is appended, as in xǃ3, if the name now means something else. A linked program appends it to
// all but types, so that a variable named max cannot hide the builtin from an earlier function.
func (p *File) Identifier(i ID) string {
	d := p.Decls[i]
	name := d.Name
	if p.Names[name] != i || p.Linked && d.Kind != Type {
		name += Mark + strconv.Itoa(int(i))
	}
	if p.IDs[name] == 0 {
		p.IDs[name] = i
		p.Included = append(p.Included, i)
	}
	return name
}

// Needs returns what this file must declare for d. A function that is only called through its
// pointer needs just its type.
func (p *File) Needs(d *Decl) []ID {
	if d.InMemory() && !p.Bodies[d.ID] {
		return Refs(d.Type)
	}
	return d.Needs()
}

// IncludeNamed includes the declarations that have these names.
func (p *File) IncludeNamed(names []string) {
	for _, name := range names {
		if i := p.Names[name]; i != 0 {
			p.Identifier(i)
		}
	}
}

// SourceText returns the text of some source in this file, and includes what it refers to.
func (p *File) SourceText(s Source) string {
	var text strings.Builder
	for _, piece := range s {
		switch {
		case piece.Ref == 0:
			text.WriteString(piece.Text)
		case p.Linked && piece.latest:
			p.AsValues[piece.Ref] = true
			text.WriteString(p.Identifier(piece.Ref) + LatestSuffix)
		case p.Linked && p.Decls[piece.Ref].InMemory():
			text.WriteString("(*" + p.Identifier(piece.Ref) + ")")
		default:
			text.WriteString(p.Identifier(piece.Ref))
		}
	}
	return text.String()
}

// PredeclareBuiltin gives a builtin type an alias that nothing can hide, such as errorǃ.
func (p *File) PredeclareBuiltin(name string) {
	builtin := types.Universe.Lookup(name).Type()
	p.predeclared = append(p.predeclared, types.NewTypeName(token.NoPos, nil, name+Mark, builtin))
}

// Writef appends text.
func (p *File) Writef(format string, args ...any) { fmt.Fprintf(&p.text, format, args...) }

func (p *File) declare(d *Decl) {
	name := p.Identifier(d.ID)
	switch d.Kind {
	case Import:
		fmt.Fprintf(&p.imports, "import %s %q\n", name, d.Path)
	case Const:
		p.predeclared = append(p.predeclared, types.NewConst(token.NoPos, nil, name+Mark+"value", d.Untyped, d.Value))
		p.Writef("const %s %s = %[1]s%[3]svalue\n", name, p.SourceText(d.Type), Mark)
	case compiledKind:
		p.predeclared = append(p.predeclared, types.NewTypeName(token.NoPos, nil, name, d.compiled))
	case Type:
		p.Writef("type %s\n", p.SourceText(d.Head))
		for _, method := range slices.Sorted(maps.Values(d.Methods)) {
			p.Identifier(method)
		}
	case Var, Func:
		pointer := ""
		if p.Linked {
			pointer = "*"
		}
		p.Writef("var %s %s(%s)\n", name, pointer, p.SourceText(d.Type))
		if p.Bodies[d.ID] {
			p.Writef("func %s%scode", name, Mark)
			p.writeFunc(d, true)
		}
	case Generic, Method:
		p.writeFunc(d, p.Linked || p.Bodies[d.ID])
	}
}

func (p *File) writeFunc(d *Decl, withBody bool) {
	p.text.WriteString(p.SourceText(d.Head))
	if reason, broken := p.Broken[d.ID]; broken {
		p.Writef("{ panic(%q) }", reason)
	} else if withBody {
		p.text.WriteString(p.SourceText(d.Body))
	} else {
		p.text.WriteString("{ for {} }")
	}
	p.funcEnds[p.text.Len()] = d.ID
	p.text.WriteString("\n")
}

// A Checked file has been through the type checker, perhaps with errors.
type Checked struct {
	*File
	Fset   *token.FileSet
	source string
	Syntax *ast.File
	Pkg    *types.Package
	Info   *types.Info
	Errors []types.Error
	Funcs  map[ID]*ast.FuncDecl // the included functions that are written with a body
	Locals map[types.Object]ID  // the cell's variables: in this check they are a function's locals
}

// Parse appends the included declarations, and those that they include in turn, and parses the file.
func (p *File) Parse(fset *token.FileSet) (*Checked, error) {
	c := &Checked{File: p, Fset: fset, Funcs: map[ID]*ast.FuncDecl{}, Locals: map[types.Object]ID{}}
	for i := 0; i < len(p.Included); i++ {
		p.declare(p.Decls[p.Included[i]])
	}
	for i := range p.AsValues {
		p.Writef("var %s%s (%s)\n", p.Identifier(i), LatestSuffix, p.SourceText(p.Decls[i].Type))
	}
	for _, path := range p.DotImports {
		fmt.Fprintf(&p.imports, "import . %q\n", path)
	}
	header := "package notebook\n" + p.imports.String() // in package main, the name main is special
	c.source = header + p.text.String()
	var err error
	c.Syntax, err = parser.ParseFile(fset, "", c.source, parser.SkipObjectResolution)
	for _, decl := range c.Syntax.Decls {
		if i := p.funcEnds[int(decl.End()-c.Syntax.FileStart)-len(header)]; i != 0 {
			c.Funcs[i], _ = decl.(*ast.FuncDecl)
		}
	}
	return c, err
}

// Check runs the type checker. A cell may name a variable after a builtin type, as in error := 0.5, which would hide
// that type from all later cells. So where a type is needed, the name still means the builtin one.
func (c *Checked) Check(importer types.Importer) {
	c.checkOnce(importer)
	for renamed := len(c.Errors) > 0; renamed; {
		renamed = false
		for node := range ast.Preorder(c.Syntax) {
			if name, ok := node.(*ast.Ident); ok && c.hidesBuiltinType(name) {
				defer func(original string) { name.Name = original }(name.Name)
				c.PredeclareBuiltin(name.Name)
				name.Name, renamed = name.Name+Mark, true
			}
		}
		if renamed {
			c.checkOnce(importer)
		}
	}
}

func (c *Checked) hidesBuiltinType(name *ast.Ident) bool {
	_, builtin := types.Universe.Lookup(name.Name).(*types.TypeName)
	return builtin && slices.ContainsFunc(c.Errors, func(e types.Error) bool {
		return e.Pos == name.Pos() && codeOf(e) == notAType
	})
}

// checkOnce runs the type checker. What is unused is no error in a notebook.
func (c *Checked) checkOnce(importer types.Importer) {
	c.Errors, c.Pkg = nil, types.NewPackage("main", "notebook")
	for _, object := range c.predeclared {
		c.Pkg.Scope().Insert(object)
	}
	c.Info = &types.Info{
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
		if codeOf(e) != unusedVar && codeOf(e) != unusedLabel {
			c.Errors = append(c.Errors, e)
		}
	}}
	_ = types.NewChecker(&config, c.Fset, c.Pkg, c.Info).Files([]*ast.File{c.Syntax}) // Error has seen them all
}

// The codes of the type checker's errors, from Go's internal/types/errors. They never change.
const (
	notAType       = 25
	UnusedExpr     = 100
	unusedVar      = 101
	unusedLabel    = 122
	InvalidTypeArg = 139
)

// codeOf returns the code of an error, which go/types does not export.
func codeOf(e types.Error) int64 { return reflect.ValueOf(e).FieldByName("go116code").Int() }

// Err returns the errors whose codes are not ignored, as a scanner.ErrorList.
func (c *Checked) Err(ignored ...int64) error {
	var list scanner.ErrorList
	for _, e := range c.Errors {
		if !slices.Contains(ignored, codeOf(e)) {
			list.Add(c.Fset.Position(e.Pos), e.Msg)
		}
	}
	return list.Err()
}

// Declarations returns the declarations after the imports, in the order of writing.
func (c *Checked) Declarations() []ast.Decl { return c.Syntax.Decls[len(c.Syntax.Imports):] }

// Qualifier names packages in types as a cell does.
func (c *Checked) Qualifier(pkg *types.Package) string {
	if pkg == c.Pkg {
		return ""
	}
	return pkg.Name()
}

// TypeOf returns the type of an included declaration.
func (c *Checked) TypeOf(i ID) types.Type { return c.Pkg.Scope().Lookup(c.Identifier(i)).Type() }
