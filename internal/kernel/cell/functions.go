package cell

import (
	"go/ast"
	"go/types"
	"reflect"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// writeHeads writes the heads of the cell's functions, which is all but their bodies, and returns what
// each replaces: an earlier declaration of its name, or nil.
func (c *compilation) writeHeads(p *program.File) ([]*program.Decl, error) {
	replaced := make([]*program.Decl, len(c.cell.funcs))
	for i, f := range c.cell.funcs {
		if f.Body == nil {
			return nil, c.cell.errorAt(f.Name.Pos(), "missing function body")
		}
		if f.Recv == nil && f.Name.Name == "init" {
			return nil, c.cell.errorAt(f.Name.Pos(), "a cell has no init function; write its statements in the cell")
		}
		if f.Recv == nil {
			replaced[i] = c.Unbind(f.Name.Name)
		} else if owner := c.receiverOf(f); owner != nil {
			c.SetMethod(owner.ID, f.Name.Name, 0)
		}
		if old := replaced[i]; old != nil && old.Cell == c.cell.name {
			return nil, c.cell.errorAt(f.Name.Pos(), "%s is declared twice in this cell", old.Name)
		}
		p.Writef("%s{ for {} }\n", c.cell.withPosition(f.Pos(), f.Body.Pos()))
	}
	for _, old := range replaced {
		if old != nil {
			p.Identifier(old.ID)
		}
	}
	return replaced, nil
}

// receiverOf returns the cells' type that a method is declared on, or nil.
func (c *compilation) receiverOf(method *ast.FuncDecl) (owner *program.Decl) {
	for _, receiver := range method.Recv.List {
		for node := range ast.Preorder(receiver.Type) {
			if name, ok := node.(*ast.Ident); ok {
				owner = c.Named(name.Name)
				break
			}
		}
	}
	if owner == nil || owner.Kind != program.Type {
		return nil
	}
	return owner
}

// addFunctions declares the functions that writeHeads wrote. Their bodies are still plain text.
func (c *compilation) addFunctions(checked *program.Checked, replaced []*program.Decl) {
	added := make([]*program.Decl, len(c.cell.funcs))
	for i, f := range c.cell.funcs {
		d := c.newDecl(program.Func, f.Name.Name, c.cell.fset.Position(f.Pos()), c.cell.between(f.Pos(), f.End()))
		d.ID, d.Body = c.NewID(), program.Plain(c.cell.withPosition(f.Body.Pos(), f.Body.End()))
		added[i] = d
		for node := range ast.Preorder(f.Body) {
			switch node := node.(type) {
			case *ast.FuncLit:
				d.HasClosure = true
			case *ast.SelectorExpr:
				d.Selects = append(d.Selects, node.Sel.Name)
			}
		}
		signature := checked.Info.Defs[checked.Declarations()[i].(*ast.FuncDecl).Name].Type()
		switch old := replaced[i]; {
		case f.Recv != nil:
			d.Kind = program.Method
			continue
		case f.Type.TypeParams != nil:
			d.Kind = program.Generic
			if old != nil && old.Kind == program.Generic && types.Identical(checked.TypeOf(old.ID), signature) {
				d.ID = old.ID
				c.changed = append(c.changed, d.ID)
			}
		case old != nil && old.InMemory() && types.Identical(checked.TypeOf(old.ID), signature):
			d.ID, d.Memory, d.Type = old.ID, old.Memory, checked.TypeSource(signature)
		default:
			d.Memory, d.Type = new(reflect.Value), checked.TypeSource(signature)
		}
		checked.IDs[d.Name] = d.ID
	}
	for i, d := range added {
		f := checked.Declarations()[i].(*ast.FuncDecl)
		from := f.Pos()
		if d.Kind == program.Func {
			from = f.Type.Params.Pos()
		}
		d.Head = checked.Extract(from, f.Body.Pos(), true)
		if d.Name == "_" {
			continue
		}
		c.functions = append(c.functions, d.ID)
		if d.Kind != program.Method {
			c.Bind(d)
			continue
		}
		owner := c.receiverOf(c.cell.funcs[i])
		c.SetMethod(owner.ID, d.Name, c.Add(d))
		c.changed = append(c.changed, owner.ID)
	}
}
