package bindings_test

import (
	"go/constant"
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

// A centimetre is 72/2.54 points.
func TestConstantsAreExact(t *testing.T) {
	for _, written := range bindings.Paths() {
		path, _ := bindings.Resolve(written)
		pkg, _ := ixgo.LookupPackage(path)
		for name, c := range pkg.UntypedConsts {
			if c.Value == nil || c.Value.Kind() == constant.Unknown {
				t.Errorf("%s.%s has no value", written, name)
			}
		}
	}
	vg, _ := ixgo.LookupPackage("gonum.org/v1/plot/vg")
	if got, _ := constant.Float64Val(vg.TypedConsts["Centimeter"].Value); got != 72/2.54 {
		t.Errorf("got %v points", got)
	}
}
