package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
	"github.com/coinbet/coinbet/internal/kernel/cell/advice"
	"github.com/coinbet/coinbet/internal/kernel/cell/flow"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A compilation adds one cell to a copy of the namespace.
type compilation struct {
	*program.Namespace
	cell     *parsed
	lines    []string
	importer types.Importer

	functions []program.ID // the cell's functions and methods
	changed   []program.ID // the constants, types and generic functions that are declared again and keep their ids
	steps     []step
	result    result
	linked    *program.Checked
	body      *ast.BlockStmt // of the linked function that holds the steps
	graph     flow.Graph     // of body, once it is needed

	sharedWrite token.Position // in any function that the statements can call; see package advice
	recordCode  func()         // calls advice.Record, which must wait for the functions' bodies
}

func (c *compilation) run() error {
	for _, stage := range []func() error{c.addImports, c.addTypesAndConstants, c.addStatements, c.addBodies} {
		if err := stage(); err != nil {
			return err
		}
	}
	c.recordCode()
	for _, s := range c.steps {
		if !c.sharedWrite.IsValid() {
			c.sharedWrite = advice.SharedWriteFrom(c.Namespace, program.Refs(s.code))
		}
	}
	return nil
}

// check adds to p every declaration whose name occurs in the cell, and runs the type checker.
func (c *compilation) check(p *program.File) (*program.Checked, error) {
	p.IncludeNamed(c.cell.identifiers)
	checked, err := p.Parse(token.NewFileSet())
	if err == nil {
		checked.Check(c.importer)
	}
	return checked, err
}

// Check type-checks a cell beside all that the session has declared, and neither runs nor keeps it. It fails only on
// an error of syntax.
func (s *Session) Check(code string) (*program.Checked, error) {
	cell, err := parse("input", code)
	if err != nil {
		return nil, err
	}
	c := &compilation{Namespace: s.names.Clone(), cell: cell, importer: s.context.Importer}
	_ = c.addImports() // the rest may not need the one that failed
	p := program.NewFile(c.Namespace)
	for _, group := range cell.decls {
		for _, name := range declaredNames(group) {
			c.Unbind(name.Name)
		}
		p.Writef("%s\n", cell.withPosition(group.Pos(), group.End()))
	}
	for _, f := range cell.funcs {
		if f.Recv == nil {
			c.Unbind(f.Name.Name)
		}
		p.Writef("%s\n", cell.withPosition(f.Pos(), f.End()))
	}
	c.writeStatements(p)
	p.IncludeNamed(slices.Collect(maps.Keys(c.Names)))
	return c.check(p)
}

// newDecl starts a declaration of the cell, with the comment above its position.
func (c *compilation) newDecl(k program.Kind, name string, at token.Position, text string) *program.Decl {
	d := &program.Decl{Kind: k, Name: name, Cell: c.cell.name, Text: text}
	for line := at.Line - 2; line >= 0; line-- {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(c.lines[line]), "//")
		if !isComment {
			break
		}
		d.Doc = strings.TrimPrefix(comment, " ") + "\n" + d.Doc
	}
	return d
}

func (c *compilation) addImports() error {
	for _, spec := range c.cell.imports {
		written, _ := strconv.Unquote(spec.Path.Value)
		resolved, available := bindings.Resolve(written)
		if !available {
			return c.cell.errorAt(spec.Path.Pos(), "%s", unavailable(written))
		}
		if resolved == catalog.Display {
			resolved = c.Display
		}
		pkg, err := c.importer.Import(resolved)
		if err != nil {
			return c.cell.errorAt(spec.Path.Pos(), "importing %s: %v", written, err)
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		} else if resolved == c.Display {
			name = "display"
		}
		switch old := c.Named(name); {
		case name == "." && !slices.Contains(c.DotImports, resolved):
			c.DotImports = append(c.DotImports, resolved)
		case name != "." && name != "_" && (old == nil || old.Path != resolved):
			c.Bind(&program.Decl{Kind: program.Import, Name: name, Path: resolved})
		}
	}
	return nil
}

// unavailable returns the message for a package that cannot be imported. It lists those that can.
func unavailable(wanted string) string {
	message := "package " + strconv.Quote(wanted) + " is not compiled into coinbet"
	if meant := importsNamed(bindings.Name(wanted)); meant != "" {
		message += "; did you mean " + meant + "?"
	}
	const ours, gonum = catalog.Module + "/pkg/", "gonum.org/v1/"
	groups := map[string][]string{}
	for _, available := range bindings.Paths() {
		prefix := ""
		for _, candidate := range []string{ours, gonum} {
			if strings.HasPrefix(available, candidate) {
				prefix = candidate
			}
		}
		groups[prefix] = append(groups[prefix], strings.TrimPrefix(available, prefix))
	}
	return message + "\nCells can import:" +
		"\n  under " + ours + ": " + strings.Join(groups[ours], ", ") +
		"\n  under " + gonum + ": " + strings.Join(groups[gonum], ", ") +
		"\n  " + strings.Join(groups[""], ", ")
}

// importsNamed returns the import statements for the available packages of a name, or "".
func importsNamed(name string) string {
	var found []string
	for _, available := range bindings.Paths() {
		if bindings.Name(available) == name {
			found = append(found, "import "+strconv.Quote(available))
		}
	}
	return strings.Join(found, " or ")
}

// declaredNames returns the identifiers that a declaration of types, constants or variables introduces.
func declaredNames(decl *ast.GenDecl) (names []*ast.Ident) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name)
		case *ast.ValueSpec:
			names = append(names, spec.Names...)
		}
	}
	return slices.DeleteFunc(names, func(name *ast.Ident) bool { return name.Name == "_" })
}

// addBodies checks the bodies of the cell's functions, and replaces the names in them by ids. It comes
// last, since a body may use the cell's variables.
func (c *compilation) addBodies() error {
	if len(c.functions) == 0 {
		return nil
	}
	p := program.NewFile(c.Namespace)
	for _, i := range c.functions {
		p.Bodies[i] = true
		p.Identifier(i)
	}
	checked, err := c.check(p)
	if err != nil {
		return err
	}
	if err := checked.Err(); err != nil {
		return err
	}
	for i := range p.Bodies {
		from, to := checked.BodyOf(i)
		c.Decls[i].Body = checked.Extract(from, to, false)
		for _, written := range checked.Declarations() {
			if written.Pos() <= from && from < written.End() {
				if code := advice.WritesIn(checked, written); code.SharedWrite.IsValid() {
					c.Decls[i].Code = code
				}
			}
		}
	}
	return nil
}
