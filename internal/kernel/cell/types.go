package cell

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"strings"
)

// addTypesAndConstants declares the cell's types and constants. One of the same
// shape as its namesake replaces it in place, so that running a cell again does
// not strand the values and functions of its types.
func (c *compilation) addTypesAndConstants() error {
	if len(c.cell.decls) == 0 {
		return nil
	}
	earlier := map[string]*decl{}
	p := newProgram(c.namespace)
	for _, group := range c.cell.decls {
		for _, name := range declaredNames(group) {
			earlier[name.Name] = c.take(name.Name)
		}
		p.writef("%s\n", c.cell.located(group.Pos(), group.End()))
	}
	done, err := c.check(p)
	if err != nil {
		return err
	}
	// The cell's methods are not declared yet. The next check has them.
	done.forgive(func(e types.Error) bool { return strings.Contains(e.Msg, "does not satisfy") })
	if err := done.err(); err != nil {
		return err
	}
	c.chooseIDs(done, earlier)

	for _, group := range done.written()[:len(c.cell.decls)] {
		for _, name := range declaredNames(group.(*ast.GenDecl)) {
			d := c.newDecl(typeKind, name.Name, done.fset.Position(name.Pos()), "")
			d.id, d.shape = done.ids[name.Name], done.shapeOfObject(done.info.Defs[name])
			if object, isConst := done.info.Defs[name].(*types.Const); isConst {
				done.describeConstant(d, object)
			} else {
				spec := specOf(group.(*ast.GenDecl), name)
				d.head, d.generic = done.cut(spec.Pos(), spec.End(), true), spec.TypeParams != nil
			}
			if old := earlier[name.Name]; old != nil && old.id == d.id {
				d.methods = c.methodsFromOtherCells(old)
				c.changed = append(c.changed, d.id)
			}
			c.bind(d)
		}
	}
	return nil
}

// chooseIDs keeps as many earlier ids as it can. Types refer to one another, so
// it starts by keeping all, and drops those whose shapes differ until none does.
func (c *compilation) chooseIDs(done *checked, earlier map[string]*decl) {
	kept := map[string]*decl{}
	for name, old := range earlier {
		if old == nil {
			done.ids[name] = c.newID()
		} else {
			done.ids[name], kept[name] = old.id, old
		}
	}
	for settled := false; !settled; {
		settled = true
		for name, old := range kept {
			if done.shapeOfObject(done.pkg.Scope().Lookup(name)) != old.shape {
				done.ids[name], settled = c.newID(), false
				delete(kept, name)
			}
		}
	}
}

// methodsFromOtherCells leaves out the methods declared beside a type: its cell
// declares them again unless they were deleted from it.
func (c *compilation) methodsFromOtherCells(t *decl) map[string]id {
	methods := maps.Clone(t.methods)
	maps.DeleteFunc(methods, func(_ string, method id) bool { return c.decls[method].cell == t.cell })
	return methods
}

func specOf(group *ast.GenDecl, name *ast.Ident) *ast.TypeSpec {
	for _, spec := range group.Specs {
		if spec.Pos() == name.Pos() {
			return spec.(*ast.TypeSpec)
		}
	}
	return nil
}

func (c *checked) shapeOfObject(object types.Object) string {
	if _, isConst := object.(*types.Const); isConst {
		if basic, ok := object.Type().(*types.Basic); ok && basic.Info()&types.IsUntyped != 0 && basic.Info()&types.IsNumeric != 0 {
			return "const number"
		}
		shape, _ := c.shapeOf(object.Type())
		return "const " + shape
	}
	whole, _ := c.shapeOf(object.Type()) // with any type parameters
	if alias, ok := object.Type().(*types.Alias); ok {
		target, _ := c.shapeOf(alias.Rhs())
		return "alias " + whole + " " + target
	}
	underlying, _ := c.shapeOf(object.Type().Underlying())
	return "type " + whole + " " + underlying
}

var untypedKinds = map[constant.Kind]types.BasicKind{
	constant.Bool: types.UntypedBool, constant.String: types.UntypedString,
	constant.Int: types.UntypedInt, constant.Float: types.UntypedFloat, constant.Complex: types.UntypedComplex,
}

// describeConstant keeps a constant by its value, as a variable is kept.
func (c *checked) describeConstant(d *decl, object *types.Const) {
	d.kind, d.value, d.text, d.untyped = constKind, object.Val(), object.Val().ExactString(), object.Type()
	if basic, ok := object.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
		d.typ, d.untyped = c.typeSource(object.Type()), types.Typ[untypedKinds[d.value.Kind()]]
	}
}
