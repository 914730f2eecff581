package cell

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"

	"golang.org/x/tools/go/ast/astutil"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// addTypesAndConstants declares the cell's types and constants. One with the name and the shape
// of an earlier one keeps that id, so that existing values and functions still fit it after its cell runs again.
func (c *compilation) addTypesAndConstants() error {
	if len(c.cell.decls) == 0 {
		return nil
	}
	p := program.NewFile(c.Namespace)
	earlier := c.writeTypesAndConstants(p)
	checked, err := c.check(p, program.InvalidTypeArg) // a constraint may need the cell's methods, which come later
	if err != nil {
		return err
	}
	c.chooseIDs(checked, earlier)

	for name, old := range earlier {
		object := checked.Pkg.Scope().Lookup(name)
		d := c.newDecl(program.Type, name, checked.Fset.Position(object.Pos()), "")
		d.ID, d.Shape = checked.IDs[name], shapeOfObject(checked, object)
		if value, isConst := object.(*types.Const); isConst {
			describeConstant(checked, d, value)
		} else {
			path, _ := astutil.PathEnclosingInterval(checked.Syntax, object.Pos(), object.Pos())
			spec := path[1].(*ast.TypeSpec)
			d.Head, d.Generic = checked.Extract(spec.Pos(), spec.End(), true), spec.TypeParams != nil
		}
		if old != nil && old.ID == d.ID {
			d.Methods = c.methodsFromOtherCells(old)
			c.changed = append(c.changed, d.ID)
		}
		c.Bind(d)
	}
	return nil
}

// writeTypesAndConstants writes them, and returns what each of their names meant before, or nil.
func (c *compilation) writeTypesAndConstants(p *program.File) map[string]*program.Decl {
	earlier := map[string]*program.Decl{}
	for _, group := range c.cell.decls {
		for _, name := range declaredNames(group) {
			earlier[name] = c.Unbind(name)
		}
		p.Writef("%s\n", c.cell.withPosition(group.Pos(), group.End()))
	}
	return earlier
}

// chooseIDs keeps as many earlier ids as it can. Types refer to one another, so
// it starts by keeping all, and drops those whose shapes differ until none does.
func (c *compilation) chooseIDs(checked *program.Checked, earlier map[string]*program.Decl) {
	kept := map[string]*program.Decl{}
	for name, old := range earlier {
		if old == nil {
			checked.IDs[name] = c.NewID()
		} else {
			checked.IDs[name], kept[name] = old.ID, old
		}
	}
	for settled := false; !settled; {
		settled = true
		for name, old := range kept {
			if shapeOfObject(checked, checked.Pkg.Scope().Lookup(name)) != old.Shape {
				checked.IDs[name], settled = c.NewID(), false
				delete(kept, name)
			}
		}
	}
}

// methodsFromOtherCells leaves out the methods declared beside a type: its cell
// declares them again unless they were deleted from it.
func (c *compilation) methodsFromOtherCells(t *program.Decl) map[string]program.ID {
	methods := maps.Clone(t.Methods)
	maps.DeleteFunc(methods, func(_ string, method program.ID) bool { return c.Decls[method].Cell == t.Cell })
	return methods
}

// shapeOfObject returns a text that is equal for two types, or two constants, if one can stand for the other.
func shapeOfObject(c *program.Checked, object types.Object) string {
	if _, isConst := object.(*types.Const); isConst {
		basic, ok := object.Type().(*types.Basic)
		if ok && basic.Info()&types.IsUntyped != 0 && basic.Info()&types.IsNumeric != 0 {
			return "const number"
		}
		shape, _ := c.ShapeOf(object.Type())
		return "const " + shape
	}
	whole, _ := c.ShapeOf(object.Type()) // with any type parameters
	if alias, ok := object.Type().(*types.Alias); ok {
		target, _ := c.ShapeOf(alias.Rhs())
		return "alias " + whole + " " + target
	}
	underlying, _ := c.ShapeOf(object.Type().Underlying())
	return "type " + whole + " " + underlying
}

var untypedKinds = map[constant.Kind]types.BasicKind{
	constant.Bool: types.UntypedBool, constant.String: types.UntypedString,
	constant.Int: types.UntypedInt, constant.Float: types.UntypedFloat, constant.Complex: types.UntypedComplex,
}

// describeConstant stores the value of a constant, not its expression: like a variable, it does not follow
// later changes to what it was computed from.
func describeConstant(c *program.Checked, d *program.Decl, object *types.Const) {
	d.Kind, d.Value, d.Text, d.Untyped = program.Const, object.Val(), object.Val().ExactString(), object.Type()
	if basic, ok := object.Type().(*types.Basic); !ok || basic.Info()&types.IsUntyped == 0 {
		d.Type, d.Untyped = c.TypeSource(object.Type()), types.Typ[untypedKinds[d.Value.Kind()]]
	}
}
