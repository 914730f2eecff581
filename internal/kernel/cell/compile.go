package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
)

// A compilation adds one cell to a copy of the namespace.
type compilation struct {
	*namespace
	cell     *parsed
	lines    []string
	importer types.Importer

	functions []id // the cell's functions and methods
	changed   []id // the constants, types and generic functions that are declared again and keep their ids
	steps     []step
	result    result
	linked    *checkedProgram

	errorSites  []errorSite
	unread      []token.Position // the errors that functions declare and never use
	sharedWrite token.Position   // in the statements' closures; see findSharedWrite
	trackCode   func()           // records what the statements store in variables; it needs the functions' bodies
}

func (c *compilation) run() error {
	for _, stage := range []func() error{c.addImports, c.addTypesAndConstants, c.addStatements, c.addBodies} {
		if err := stage(); err != nil {
			return err
		}
	}
	c.trackCode()
	return nil
}

// check adds to p every declaration whose name occurs in the cell, and runs the type checker.
func (c *compilation) check(p *program) (*checkedProgram, error) {
	p.includeNamed(c.cell.identifiers)
	checked, err := p.parse(token.NewFileSet())
	if err == nil {
		checked.check(c.importer)
	}
	return checked, err
}

// newDecl starts a declaration of the cell, with the comment above its position.
func (c *compilation) newDecl(k kind, name string, at token.Position, text string) *decl {
	d := &decl{kind: k, name: name, cell: c.cell.name, text: text}
	for line := at.Line - 2; line >= 0; line-- {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(c.lines[line]), "//")
		if !isComment {
			break
		}
		d.doc = strings.TrimPrefix(comment, " ") + "\n" + d.doc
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
			resolved = c.display
		}
		pkg, err := c.importer.Import(resolved)
		if err != nil {
			return c.cell.errorAt(spec.Path.Pos(), "importing %s: %v", written, err)
		}
		name := pkg.Name()
		if spec.Name != nil {
			name = spec.Name.Name
		} else if resolved == c.display {
			name = "display"
		}
		switch old := c.named(name); {
		case name == "." && !slices.Contains(c.dotImports, resolved):
			c.dotImports = append(c.dotImports, resolved)
		case name != "." && name != "_" && (old == nil || old.path != resolved):
			c.bind(&decl{kind: importKind, name: name, path: resolved})
		}
	}
	return nil
}

// unavailable returns the message for a package that cannot be imported. It lists those that can.
func unavailable(wanted string) string {
	message := "package " + strconv.Quote(wanted) + " is not compiled into coinbet"
	if meant := importsNamed(packageName(wanted)); meant != "" {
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

func packageName(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// importsNamed returns the import statements for the available packages of a name, or "".
func importsNamed(name string) string {
	var found []string
	for _, available := range bindings.Paths() {
		if packageName(available) == name {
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
	p := newProgram(c.namespace)
	for _, i := range c.functions {
		p.bodies[i] = true
		p.identifier(i)
	}
	checked, err := c.check(p)
	if err != nil {
		return err
	}
	if err := checked.err(); err != nil {
		return err
	}
	for i := range p.bodies {
		from, to := checked.bodyOf(i)
		c.decls[i].body = checked.extract(from, to, false)
		for _, written := range checked.declarations() {
			if written.Pos() <= from && from < written.End() {
				if at := checked.findSharedWrite(written); at.IsValid() {
					c.decls[i].code = &heldCode{sharedWrite: at}
				}
			}
		}
	}
	c.unread = append(c.unread, checked.unreadInFunctions()...)
	return nil
}
