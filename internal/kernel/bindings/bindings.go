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

// Paths lists the import paths that cells can write, in order.
func Paths() []string {
	paths := slices.DeleteFunc(ixgo.PackageList(), func(path string) bool {
		return !catalog.Has(path) || path == catalog.Display || path == catalog.Gophernotes
	})
	return slices.Sorted(slices.Values(append(paths, "display")))
}

// Resolve returns the package that an import path means, if cells can import it.
func Resolve(path string) (string, bool) {
	if path == "display" {
		return catalog.Display, true
	}
	return path, catalog.Has(path) && slices.Contains(ixgo.PackageList(), path)
}

// Name returns the name of the package that has an import path.
func Name(importPath string) string { return path.Base(strings.TrimSuffix(importPath, "/v2")) }

// valueOf returns the value of a constant expression.
func valueOf(expression string) constant.Value {
	result, _ := types.Eval(token.NewFileSet(), nil, token.NoPos, expression) // the generator wrote it
	return result.Value
}
