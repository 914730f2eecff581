package cell

import (
	"go/ast"
	"go/constant"
	"go/types"
	"maps"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// addTypesAndConstants declares the cell's types and constants. One with the name and the shape
// of an earlier one keeps that id, so that existing values and functions still fit it after its cell runs again.
func (c *compilation) addTypesAndConstants() error {
	if len(c.cell.decls) == 0 {
		return nil
	}
	earlier := map[string]*program.Decl{}
	p := program.NewFile(c.Namespace)
	for _, group := range c.cell.decls {
		for _, name := range declaredNames(group) {
			earlier[name.Name] = c.Unbind(name.Name)
		}
		p.Writef("%s\n", c.cell.withPosition(group.Pos(), group.End()))
	}
	checked, err := c.check(p)
	if err != nil {
		return err
	}
	// The cell's methods are not declared yet. The next check has them.
	checked.IgnoreErrors(func(e types.Error) bool { return program.CodeOf(e) == program.InvalidTypeArg })
	if err := checked.Err(); err != nil {
		return err
	}
	c.chooseIDs(checked, earlier)

	for _, group := range checked.Declarations()[:len(c.cell.decls)] {
		for _, name := range declaredNames(group.(*ast.GenDecl)) {
			d := c.newDecl(program.Type, name.Name, checked.Fset.Position(name.Pos()), "")
			d.ID, d.Shape = checked.IDs[name.Name], shapeOfObject(checked, checked.Info.Defs[name])
			if object, isConst := checked.Info.Defs[name].(*types.Const); isConst {
				describeConstant(checked, d, object)
			} else {
				spec := specOf(group.(*ast.GenDecl), name)
				d.Head, d.Generic = checked.Extract(spec.Pos(), spec.End(), true), spec.TypeParams != nil
			}
			if old := earlier[name.Name]; old != nil && old.ID == d.ID {
				d.Methods = c.methodsFromOtherCells(old)
				c.changed = append(c.changed, d.ID)
			}
			c.Bind(d)
		}
	}
	return nil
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

func specOf(group *ast.GenDecl, name *ast.Ident) *ast.TypeSpec {
	for _, spec := range group.Specs {
		if spec.Pos() == name.Pos() {
			return spec.(*ast.TypeSpec)
		}
	}
	return nil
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
