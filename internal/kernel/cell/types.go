package cell

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"
	"strings"
)

// addTypesAndConstants declares the cell's types and constants. One with the name and the shape
// of an earlier one keeps that id, so that existing values and functions still fit it after its cell runs again.
func (c *compilation) addTypesAndConstants() error {
	if len(c.cell.decls) == 0 {
		return nil
	}
	earlier := map[string]*decl{}
	p := newProgram(c.namespace)
	for _, group := range c.cell.decls {
		for _, name := range declaredNames(group) {
			earlier[name.Name] = c.unbind(name.Name)
		}
		p.writef("%s\n", c.cell.withPosition(group.Pos(), group.End()))
	}
	checked, err := c.check(p)
	if err != nil {
		return err
	}
	// The cell's methods are not declared yet. The next check has them.
	checked.ignoreErrors(func(e types.Error) bool { return strings.Contains(e.Msg, "does not satisfy") })
	if err := checked.err(); err != nil {
		return err
	}
	c.chooseIDs(checked, earlier)

	for _, group := range checked.declarations()[:len(c.cell.decls)] {
		for _, name := range declaredNames(group.(*ast.GenDecl)) {
			d := c.newDecl(typeKind, name.Name, checked.fset.Position(name.Pos()), "")
			d.id, d.shape = checked.ids[name.Name], checked.shapeOfObject(checked.info.Defs[name])
			if object, isConst := checked.info.Defs[name].(*types.Const); isConst {
				checked.describeConstant(d, object)
			} else {
				spec := specOf(group.(*ast.GenDecl), name)
				d.head, d.generic = checked.extract(spec.Pos(), spec.End(), true), spec.TypeParams != nil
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
func (c *compilation) chooseIDs(checked *checkedProgram, earlier map[string]*decl) {
	kept := map[string]*decl{}
	for name, old := range earlier {
		if old == nil {
			checked.ids[name] = c.newID()
		} else {
			checked.ids[name], kept[name] = old.id, old
		}
	}
	for settled := false; !settled; {
		settled = true
		for name, old := range kept {
			if checked.shapeOfObject(checked.pkg.Scope().Lookup(name)) != old.shape {
				checked.ids[name], settled = c.newID(), false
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

// shapeOfObject returns a text that is equal for two types, or two constants, if one can stand for the other.
func (c *checkedProgram) shapeOfObject(object types.Object) string {
	if _, isConst := object.(*types.Const); isConst {
		basic, ok := object.Type().(*types.Basic)
		if ok && basic.Info()&types.IsUntyped != 0 && basic.Info()&types.IsNumeric != 0 {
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

// describeConstant stores the value of a constant, not its expression: like a variable, it does not follow
// later changes to what it was computed from.
func (c *checkedProgram) describeConstant(d *decl, object *types.Const) {
	d.kind, d.value, d.text, d.untyped = constKind, object.Val(), object.Val().ExactString(), object.Type()
	if basic, ok := object.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
		d.typ, d.untyped = c.typeSource(object.Type()), types.Typ[untypedKinds[d.value.Kind()]]
	}
}
