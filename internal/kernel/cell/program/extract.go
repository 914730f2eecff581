package program

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
)

// IDOf returns the declaration that an identifier means, or 0 for a local or builtin one.
func (c *Checked) IDOf(ident *ast.Ident) ID {
	object := cmp.Or(c.Info.Uses[ident], c.Info.Defs[ident])
	if _, imported := object.(*types.PkgName); imported || object != nil && object.Parent() == c.Pkg.Scope() {
		return c.IDs[object.Name()]
	}
	return c.Locals[object]
}

// Extract returns part of the file as source that can be written into another. With fixLengths, arrays keep their
// lengths when constants are redefined.
func (c *Checked) Extract(from, to token.Pos, fixLengths bool) (s Source) {
	copyUpTo := func(end token.Pos) {
		s = append(s, Piece{Text: LineDirective(c.Fset.Position(from)) + c.TextBetween(from, end)})
	}
	replace := func(node ast.Node, with Piece) {
		copyUpTo(node.Pos())
		s, from = append(s, with), node.End()
	}
	ast.PreorderStack(c.Syntax, []ast.Node{nil}, func(node ast.Node, stack []ast.Node) bool {
		if node.End() <= from || node.Pos() >= to {
			return false
		}
		if array, ok := stack[len(stack)-1].(*ast.ArrayType); ok && fixLengths && array.Len == node {
			if length := c.Info.Types[array.Len].Value; length != nil {
				replace(node, Piece{Text: length.ExactString()})
				return false
			}
		}
		if name, ok := node.(*ast.Ident); ok && c.IDOf(name) != 0 {
			d := c.Decls[c.IDOf(name)]
			latest := d != nil && d.Kind == Func && !IsCalled(name, stack) && isValue(name, stack)
			replace(name, Piece{Ref: c.IDOf(name), latest: latest})
		}
		return true
	})
	copyUpTo(to)
	return s
}

// TextBetween returns part of the file's text.
func (c *Checked) TextBetween(from, to token.Pos) string {
	return c.source[from-c.Syntax.FileStart : to-c.Syntax.FileStart]
}

var qualifiedName = regexp.MustCompile("\x00([0-9]+)\x00\\.([\\pL\\pN_]+)")

// WalkType goes through the text of a type. For []time.Duration it calls text("[]"), then name(time, "Duration").
func WalkType(t types.Type, text func(string), name func(*types.Package, string)) {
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

// TypeSource returns source for a type, whatever the cells have imported.
func (c *Checked) TypeSource(t types.Type) (s Source) {
	var ours, compiled bool
	WalkType(t, func(string) {}, func(pkg *types.Package, _ string) {
		ours, compiled = ours || pkg == c.Pkg, compiled || pkg != c.Pkg
	})
	if compiled && !ours {
		return c.compiledType(t)
	}
	WalkType(t, func(text string) { s = append(s, Piece{Text: text}) }, func(pkg *types.Package, name string) {
		// The interpreter keeps a package's generic types in a second package, named PATH@patch.
		path, importable := bindings.Resolve(strings.TrimSuffix(pkg.Path(), "@patch"))
		switch object := pkg.Scope().Lookup(name); {
		case pkg == c.Pkg && c.IDs[name] != 0:
			s = append(s, Piece{Ref: c.IDs[name]})
		case pkg == c.Pkg || object == nil:
			s = append(s, Piece{Text: name})
		case importable && object.Exported():
			imported := c.Add(&Decl{Kind: Import, Name: pkg.Name(), Path: path})
			s = append(s, Piece{Ref: imported}, Piece{Text: "." + name})
		default:
			s = append(s, c.compiledType(object.Type())...)
		}
	})
	return s
}

func (c *Checked) compiledType(t types.Type) Source {
	return Source{{Ref: c.Add(&Decl{Kind: compiledKind, Name: "type", compiled: t})}}
}

// ShapeOf returns a type's shape: its text with ids for the cells' types, such as []#7, which is the same
// in every program. It returns those ids too.
func (c *Checked) ShapeOf(t types.Type) (shape string, mentioned []ID) {
	WalkType(t, func(text string) { shape += text }, func(pkg *types.Package, name string) {
		if pkg != c.Pkg {
			shape += pkg.Path() + "." + name
			return
		}
		shape += "#" + strconv.Itoa(int(c.IDs[name]))
		mentioned = append(mentioned, c.IDs[name])
	})
	return shape, mentioned
}
