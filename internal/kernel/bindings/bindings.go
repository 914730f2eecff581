// Package bindings compiles into the program the packages that cells can
// import, and their doc comments.
//
// The files named *.gen.go and the folder docs are generated. After a change to
// the API or the comments of a package under pkg, run
//
//	go generate ./internal/kernel/bindings
package bindings

//go:generate go run ./gen

import (
	"go/constant"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
)

var generated []string

// register adds a generated binding. load runs when a cell first needs the package.
func register(path string, load func() *ixgo.Package) {
	generated = append(generated, path)
	ixgo.RegisterPackageLazy(path, load)
}

// Paths lists the import paths that cells can write, in order.
func Paths() []string {
	paths := slices.Concat(catalog.Standard, generated)
	paths[slices.Index(paths, catalog.Display)] = "display"
	paths = slices.DeleteFunc(paths, func(path string) bool { return path == catalog.Gophernotes })
	slices.Sort(paths)
	return paths
}

// Resolve returns the package that an import path means, if cells can import it.
func Resolve(path string) (string, bool) {
	if path == "display" {
		return catalog.Display, true
	}
	return path, slices.Contains(catalog.Standard, path) || slices.Contains(generated, path)
}

// Name returns the name of the package that has an import path.
func Name(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// valueOf returns the value of a constant expression.
func valueOf(expression string) constant.Value {
	result, _ := types.Eval(token.NewFileSet(), nil, token.NoPos, expression) // the generator wrote it
	return result.Value
}
