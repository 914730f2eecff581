package cell

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
	"github.com/coinbet/coinbet/internal/kernel/cell/advice"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A compilation adds one cell to a copy of the namespace.
type compilation struct {
	*program.Namespace
	cell    *parsed
	context *ixgo.Context

	functions []program.ID     // the cell's functions and methods
	changed   []program.ID     // the constants, types and generic functions that are declared again and keep their ids
	code      program.Source   // the statements, rewritten to use the namespace's variables
	steps     []token.Position // where each of those starts
	result    result
	linked    *program.Checked

	sharedWrite token.Position // in any function that the statements can call; see package advice
}

// check adds to p every declaration whose name occurs in the cell, and runs the type checker. Errors that have one of
// the ignored codes are left to a later check.
func (c *compilation) check(p *program.File, ignored ...int64) (*program.Checked, error) {
	p.IncludeNamed(c.cell.identifiers)
	checked, err := p.Parse(token.NewFileSet())
	if err != nil {
		return nil, err
	}
	checked.Check(c.context.Importer)
	return checked, checked.Err(ignored...)
}

// Check type-checks a cell beside all that the session has declared, and neither runs nor keeps it. It returns nil
// only for an error of syntax.
func (s *Session) Check(code string) (*program.Checked, error) {
	cell, err := parse("input", code)
	if err != nil {
		return nil, err
	}
	c := &compilation{Namespace: s.names.Clone(), cell: cell, context: s.context}
	_ = c.addImports() // the rest may not need the one that failed
	p := program.NewFile(c.Namespace)
	c.writeTypesAndConstants(p)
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
		comment, isComment := strings.CutPrefix(strings.TrimSpace(c.cell.lines[line]), "//")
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
		pkg, err := c.context.Importer.Import(resolved)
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

// declaredNames returns the names that a declaration of types, constants or variables introduces.
func declaredNames(decl *ast.GenDecl) (names []string) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			names = append(names, spec.Name.Name)
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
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
	for i := range p.Bodies {
		f := checked.Funcs[i]
		c.Decls[i].Body, c.Decls[i].Code = checked.Extract(f.Body.Pos(), f.Body.End(), false), advice.WritesIn(checked, f)
	}
	return nil
}
