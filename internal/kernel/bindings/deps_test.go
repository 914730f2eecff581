package bindings_test

import (
	"go/types"
	"testing"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
)

// Whichever package a notebook imports first, every type must be the one that its own package declares.
func TestTypesHaveOneIdentity(t *testing.T) {
	for _, written := range bindings.Paths() {
		path, _ := bindings.Resolve(written)
		context := ixgo.NewContext(0)
		if _, err := context.Importer.Import(path); err != nil {
			t.Fatal(err)
		}
		context.Loader.Iterate(func(typ types.Type, _ any) {
			named, ok := typ.(*types.Named)
			if ok && named.Obj().Pkg() != nil && named.Obj().Pkg().Scope().Lookup(named.Obj().Name()) != named.Obj() {
				t.Errorf("importing %s declares %s twice", written, named)
			}
		})
	}
}
