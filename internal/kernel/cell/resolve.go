package cell

import (
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
)

// idOf returns the declaration that an identifier means, or 0 for a local or builtin one.
func (c *checked) idOf(ident *ast.Ident) id {
	object := c.info.Uses[ident]
	if object == nil {
		object = c.info.Defs[ident]
	}
	if _, imported := object.(*types.PkgName); imported || object != nil && object.Parent() == c.pkg.Scope() {
		return c.ids[object.Name()]
	}
	return c.locals[object]
}

// cut returns part of the program as source that can be written into another.
// With fixLengths, arrays keep their lengths when constants are redefined.
func (c *checked) cut(from, to token.Pos, fixLengths bool) source {
	type hole struct {
		node ast.Node
		piece
	}
	var holes []hole
	lengths := map[ast.Node]bool{}
	ast.Inspect(c.file, func(node ast.Node) bool {
		if node == nil || node.End() <= from || node.Pos() >= to {
			return false
		}
		if lengths[node] {
			holes = append(holes, hole{node, piece{text: c.info.Types[node.(ast.Expr)].Value.ExactString()}})
			return false
		}
		switch node := node.(type) {
		case *ast.ArrayType:
			if fixLengths && c.info.Types[node.Len].Value != nil {
				lengths[node.Len] = true
			}
		case *ast.Ident:
			if i := c.idOf(node); i != 0 {
				holes = append(holes, hole{node, piece{ref: i}})
			}
		}
		return true
	})
	slices.SortFunc(holes, func(a, b hole) int { return int(a.node.Pos() - b.node.Pos()) })

	var s source
	text := func(from, to token.Pos) piece {
		return piece{text: directive(c.fset.Position(from)) + c.source[from-c.file.FileStart:to-c.file.FileStart]}
	}
	for _, h := range holes {
		s = append(s, text(from, h.node.Pos()), h.piece)
		from = h.node.End()
	}
	return append(s, text(from, to))
}

func (c *checked) cutNode(node ast.Node) source { return c.cut(node.Pos(), node.End(), false) }

var qualifiedName = regexp.MustCompile("\x00([0-9]+)\x00\\.([\\pL\\pN_]+)")

// walkType spells a type, passing the names that belong to packages to name and the rest to text.
func walkType(t types.Type, text func(string), name func(*types.Package, string)) {
	var packages []*types.Package
	spelled := types.TypeString(t, func(pkg *types.Package) string {
		packages = append(packages, pkg)
		return "\x00" + strconv.Itoa(len(packages)-1) + "\x00"
	})
	done := 0
	for _, m := range qualifiedName.FindAllStringSubmatchIndex(spelled, -1) {
		text(spelled[done:m[0]])
		index, _ := strconv.Atoi(spelled[m[2]:m[3]])
		name(packages[index], spelled[m[4]:m[5]])
		done = m[1]
	}
	text(spelled[done:])
}

// typeSource returns source for a type, whatever the cells have imported.
func (c *checked) typeSource(t types.Type) (s source) {
	var ours, foreign bool
	walkType(t, func(string) {}, func(pkg *types.Package, _ string) { ours, foreign = ours || pkg == c.pkg, foreign || pkg != c.pkg })
	if foreign && !ours {
		return c.foreignType(t)
	}
	walkType(t, func(text string) { s = append(s, piece{text: text}) }, func(pkg *types.Package, name string) {
		// The interpreter keeps a package's generic types in a patch beside it.
		path, importable := bindings.Resolve(strings.TrimSuffix(pkg.Path(), "@patch"))
		switch object := pkg.Scope().Lookup(name); {
		case pkg == c.pkg && c.ids[name] != 0:
			s = append(s, piece{ref: c.ids[name]})
		case pkg == c.pkg || object == nil:
			s = append(s, piece{text: name})
		case importable && object.Exported():
			s = append(s, piece{ref: c.add(&decl{kind: importKind, name: pkg.Name(), path: path})}, piece{text: "." + name})
		default:
			s = append(s, c.foreignType(object.Type())...)
		}
	})
	return s
}

func (c *checked) foreignType(t types.Type) source {
	return source{{ref: c.add(&decl{kind: foreignKind, name: "type", foreign: t})}}
}

// shapeOf spells a type alike in every program, and returns the cells' types in it.
func (c *checked) shapeOf(t types.Type) (shape string, mentioned []id) {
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
