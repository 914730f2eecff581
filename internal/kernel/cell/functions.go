package cell

import (
	"go/ast"
	"go/types"
	"reflect"
)

// writeHeads writes the heads of the cell's functions, which is all but their bodies, and returns what
// each replaces: an earlier declaration of its name, or nil.
func (c *compilation) writeHeads(p *program) ([]*decl, error) {
	replaced := make([]*decl, len(c.cell.funcs))
	for i, f := range c.cell.funcs {
		if f.Body == nil {
			return nil, c.cell.errorAt(f.Name.Pos(), "missing function body")
		}
		if f.Recv == nil && f.Name.Name == "init" {
			return nil, c.cell.errorAt(f.Name.Pos(), "a cell has no init function; write its statements in the cell")
		}
		if f.Recv == nil {
			replaced[i] = c.unbind(f.Name.Name)
		} else if owner := c.receiverOf(f); owner != nil {
			c.setMethod(owner.id, f.Name.Name, 0)
		}
		if old := replaced[i]; old != nil && old.cell == c.cell.name {
			return nil, c.cell.errorAt(f.Name.Pos(), "%s is declared twice in this cell", old.name)
		}
		p.writef("%s{ for {} }\n", c.cell.withPosition(f.Pos(), f.Body.Pos()))
	}
	for _, old := range replaced {
		if old != nil {
			p.identifier(old.id)
		}
	}
	return replaced, nil
}

// receiverOf returns the cells' type that a method is declared on, or nil.
func (c *compilation) receiverOf(method *ast.FuncDecl) (owner *decl) {
	for _, receiver := range method.Recv.List {
		for node := range ast.Preorder(receiver.Type) {
			if name, ok := node.(*ast.Ident); ok {
				owner = c.named(name.Name)
				break
			}
		}
	}
	if owner == nil || owner.kind != typeKind {
		return nil
	}
	return owner
}

// addFunctions declares the functions that writeHeads wrote. Their bodies are still plain text.
func (c *compilation) addFunctions(checked *checkedProgram, replaced []*decl) {
	added := make([]*decl, len(c.cell.funcs))
	for i, f := range c.cell.funcs {
		d := c.newDecl(funcKind, f.Name.Name, c.cell.fset.Position(f.Pos()), c.cell.between(f.Pos(), f.End()))
		d.id, d.body = c.newID(), plain(c.cell.withPosition(f.Body.Pos(), f.Body.End()))
		added[i] = d
		for node := range ast.Preorder(f.Body) {
			switch node := node.(type) {
			case *ast.FuncLit:
				d.hasClosure = true
			case *ast.SelectorExpr:
				d.selects = append(d.selects, node.Sel.Name)
			}
		}
		signature := checked.info.Defs[checked.declarations()[i].(*ast.FuncDecl).Name].Type()
		switch old := replaced[i]; {
		case f.Recv != nil:
			d.kind = methodKind
			continue
		case f.Type.TypeParams != nil:
			d.kind = genericKind
			if old != nil && old.kind == genericKind && types.Identical(checked.typeOf(old.id), signature) {
				d.id = old.id
				c.changed = append(c.changed, d.id)
			}
		case old != nil && old.inMemory() && types.Identical(checked.typeOf(old.id), signature):
			d.id, d.memory, d.typ = old.id, old.memory, checked.typeSource(signature)
		default:
			d.memory, d.typ = new(reflect.Value), checked.typeSource(signature)
		}
		checked.ids[d.name] = d.id
	}
	for i, d := range added {
		f := checked.declarations()[i].(*ast.FuncDecl)
		from := f.Pos()
		if d.kind == funcKind {
			from = f.Type.Params.Pos()
		}
		d.head = checked.extract(from, f.Body.Pos(), true)
		if d.name == "_" {
			continue
		}
		c.functions = append(c.functions, d.id)
		if d.kind != methodKind {
			c.bind(d)
			continue
		}
		owner := c.receiverOf(c.cell.funcs[i])
		c.setMethod(owner.id, d.name, c.add(d))
		c.changed = append(c.changed, owner.id)
	}
}
