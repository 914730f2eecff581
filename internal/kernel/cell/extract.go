package cell

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
)

// idOf returns the declaration that an identifier means, or 0 for a local or builtin one.
func (c *checkedProgram) idOf(ident *ast.Ident) id {
	object := c.info.Uses[ident]
	if object == nil {
		object = c.info.Defs[ident]
	}
	if _, imported := object.(*types.PkgName); imported || object != nil && object.Parent() == c.pkg.Scope() {
		return c.ids[object.Name()]
	}
	return c.locals[object]
}

// extract returns part of the program as source that can be written into another, with the planned
// insertions. With fixLengths, arrays keep their lengths when constants are redefined.
func (c *checkedProgram) extract(from, to token.Pos, fixLengths bool) source {
	type replacement struct {
		from, to token.Pos
		with     source
	}
	var replacements []replacement
	replace := func(from, to token.Pos, with source) {
		if with != nil {
			replacements = append(replacements, replacement{from, to, with})
		}
	}
	var visit func(node ast.Node, stack []ast.Node)
	visit = func(node ast.Node, stack []ast.Node) {
		if node.End() <= from || node.Pos() >= to {
			return
		}
		if from <= node.Pos() && node.End() <= to {
			before, after := c.around(node)
			replace(node.Pos(), node.Pos(), before)
			defer replace(node.End(), node.End(), after)
		}
		if length := c.arrayLength(node, stack); fixLengths && length != nil {
			replace(node.Pos(), node.End(), plain(length.ExactString()))
			return
		}
		if name, ok := node.(*ast.Ident); ok && c.idOf(name) != 0 {
			d := c.decls[c.idOf(name)]
			latest := d != nil && d.kind == funcKind && !isCalled(name, stack) && isValue(name, stack)
			replace(name.Pos(), name.End(), source{{ref: c.idOf(name), latest: latest}})
		}
		ast.Inspect(node, func(child ast.Node) bool {
			if child != nil && child != node {
				visit(child, append(stack, node))
			}
			return child == node
		})
	}
	visit(c.file, nil)
	slices.SortStableFunc(replacements, func(a, b replacement) int { return int(a.from - b.from) })

	var s source
	text := func(from, to token.Pos) piece {
		return piece{text: lineDirective(c.fset.Position(from)) + c.textBetween(from, to)}
	}
	for _, r := range replacements {
		s = append(append(s, text(from, r.from)), r.with...)
		from = r.to
	}
	return append(s, text(from, to))
}

// arrayLength returns the value of a node that is the length of an array type, or nil.
func (c *checkedProgram) arrayLength(node ast.Node, stack []ast.Node) constant.Value {
	if len(stack) > 0 {
		if array, ok := stack[len(stack)-1].(*ast.ArrayType); ok && array.Len == node {
			return c.info.Types[array.Len].Value
		}
	}
	return nil
}

func (c *checkedProgram) textBetween(from, to token.Pos) string {
	return c.source[from-c.file.FileStart : to-c.file.FileStart]
}

func (c *checkedProgram) extractNode(node ast.Node) source {
	return c.extract(node.Pos(), node.End(), false)
}

var qualifiedName = regexp.MustCompile("\x00([0-9]+)\x00\\.([\\pL\\pN_]+)")

// walkType goes through the text of a type. For []time.Duration it calls text("[]"), then name(time, "Duration").
func walkType(t types.Type, text func(string), name func(*types.Package, string)) {
	var packages []*types.Package
	spelled := types.TypeString(t, func(pkg *types.Package) string {
		packages = append(packages, pkg)
		return "\x00" + strconv.Itoa(len(packages)-1) + "\x00"
	})
	checked := 0
	for _, m := range qualifiedName.FindAllStringSubmatchIndex(spelled, -1) {
		text(spelled[checked:m[0]])
		index, _ := strconv.Atoi(spelled[m[2]:m[3]])
		name(packages[index], spelled[m[4]:m[5]])
		checked = m[1]
	}
	text(spelled[checked:])
}

// typeSource returns source for a type, whatever the cells have imported.
func (c *checkedProgram) typeSource(t types.Type) (s source) {
	var ours, compiled bool
	walkType(t, func(string) {}, func(pkg *types.Package, _ string) {
		ours, compiled = ours || pkg == c.pkg, compiled || pkg != c.pkg
	})
	if compiled && !ours {
		return c.compiledType(t)
	}
	walkType(t, func(text string) { s = append(s, piece{text: text}) }, func(pkg *types.Package, name string) {
		// The interpreter keeps a package's generic types in a second package, named PATH@patch.
		path, importable := bindings.Resolve(strings.TrimSuffix(pkg.Path(), "@patch"))
		switch object := pkg.Scope().Lookup(name); {
		case pkg == c.pkg && c.ids[name] != 0:
			s = append(s, piece{ref: c.ids[name]})
		case pkg == c.pkg || object == nil:
			s = append(s, piece{text: name})
		case importable && object.Exported():
			imported := c.add(&decl{kind: importKind, name: pkg.Name(), path: path})
			s = append(s, piece{ref: imported}, piece{text: "." + name})
		default:
			s = append(s, c.compiledType(object.Type())...)
		}
	})
	return s
}

func (c *checkedProgram) compiledType(t types.Type) source {
	return source{{ref: c.add(&decl{kind: compiledKind, name: "type", compiled: t})}}
}

// shapeOf returns a type's shape: its text with ids for the cells' types, such as []#7, which is the same
// in every program. It returns those ids too.
func (c *checkedProgram) shapeOf(t types.Type) (shape string, mentioned []id) {
	walkType(t, func(text string) { shape += text }, func(pkg *types.Package, name string) {
		if pkg != c.pkg {
			shape += pkg.Path() + "." + name
			return
		}
		shape += "#" + strconv.Itoa(int(c.ids[name]))
		mentioned = append(mentioned, c.ids[name])
	})
	return shape, mentioned
}
