package main

import (
	"go/ast"
	"go/doc"
	"go/format"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/packages"
)

// An index maps "path", "path.Name" and "path.Type.Member" to a declaration
// followed by its doc comment.
type index map[string]string

func (all index) add(pkg *packages.Package) error {
	docs, err := doc.NewFromFiles(pkg.Fset, pkg.Syntax, pkg.PkgPath)
	if err != nil {
		return err
	}
	put := func(name, declaration, comment string) {
		all[pkg.PkgPath+name] = strings.TrimSpace(declaration + "\n\n" + string(docs.Text(comment)))
	}
	source := func(node ast.Node) string {
		var text strings.Builder
		_ = format.Node(&text, pkg.Fset, node) // it fails only on a writer's error
		return text.String()
	}
	put("", "package "+pkg.Name, docs.Doc)
	funcs, values := docs.Funcs, slices.Concat(docs.Consts, docs.Vars)
	for _, t := range docs.Types {
		put("."+t.Name, source(t.Decl), t.Doc)
		funcs, values = append(funcs, t.Funcs...), slices.Concat(values, t.Consts, t.Vars)
		for _, method := range t.Methods {
			put("."+t.Name+"."+method.Name, source(method.Decl), method.Doc)
		}
		for _, field := range members(t.Decl.Specs[0].(*ast.TypeSpec)) {
			for _, name := range field.Names {
				declaration := name.Name + " " + types.ExprString(field.Type)
				put("."+t.Name+"."+name.Name, declaration, field.Doc.Text()+field.Comment.Text())
			}
		}
	}
	for _, f := range funcs {
		put("."+f.Name, source(f.Decl), f.Doc)
	}
	for _, group := range values {
		for _, spec := range group.Decl.Specs {
			spec := spec.(*ast.ValueSpec)
			for _, name := range spec.Names {
				// A value's type and, for a constant, its value come from the binding.
				put("."+name.Name, "", strings.Join([]string{spec.Doc.Text(), spec.Comment.Text(), group.Doc}, "\n"))
			}
		}
	}
	return nil
}

func members(spec *ast.TypeSpec) []*ast.Field {
	switch t := spec.Type.(type) {
	case *ast.StructType:
		return t.Fields.List
	case *ast.InterfaceType:
		return t.Methods.List
	}
	return nil
}
