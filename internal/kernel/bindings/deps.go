package bindings

import (
	"maps"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/goplus/ixgo"
)

// withDeps lists the other bound packages whose types pkg mentions, so that the
// interpreter loads them first. If it meets a type such as time.Duration before
// the type's package, it declares it twice, and the two are not assignable.
func withDeps(pkg *ixgo.Package) *ixgo.Package {
	pkg.Deps = map[string]string{}
	bound, seen := ixgo.PackageList(), map[reflect.Type]bool{}
	for queue := declaredTypes(pkg); len(queue) > 0; queue = queue[1:] {
		t := queue[0]
		if seen[t] {
			continue
		}
		seen[t] = true
		if t.PkgPath() != pkg.Path && slices.Contains(bound, t.PkgPath()) {
			pkg.Deps[t.PkgPath()] = path.Base(t.PkgPath())
			if !strings.Contains(t.Name(), "[") { // only type arguments are not its own package's concern
				continue
			}
		}
		queue = append(queue, parts(t)...)
	}
	return pkg
}

func declaredTypes(pkg *ixgo.Package) (types []reflect.Type) {
	for _, group := range []map[string]reflect.Type{pkg.Interfaces, pkg.NamedTypes, pkg.AliasTypes} {
		types = slices.AppendSeq(types, maps.Values(group))
	}
	for _, group := range []map[string]reflect.Value{pkg.Funcs, pkg.Vars} {
		for _, value := range group {
			types = append(types, value.Type())
		}
	}
	for _, constant := range pkg.TypedConsts {
		types = append(types, constant.Typ)
	}
	return types
}

// parts returns the types that t is made of, and those of its methods.
func parts(t reflect.Type) (types []reflect.Type) {
	switch t.Kind() {
	case reflect.Map:
		types = append(types, t.Key(), t.Elem())
	case reflect.Array, reflect.Chan, reflect.Pointer, reflect.Slice:
		types = append(types, t.Elem())
	case reflect.Func:
		types = slices.AppendSeq(slices.Collect(t.Ins()), t.Outs())
	case reflect.Struct:
		for field := range t.Fields() {
			types = append(types, field.Type)
		}
	}
	if t.Name() != "" {
		if t.Kind() != reflect.Interface {
			t = reflect.PointerTo(t)
		}
		for method := range t.Methods() {
			types = append(types, method.Type)
		}
	}
	return types
}
