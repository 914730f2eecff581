package cell

import (
	"errors"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"reflect"
	"slices"

	"github.com/goplus/ixgo"
)

// load hands a linked program to the interpreter, and points it at the variables' memory.
func (s *Session) load(done *checked) (interp *ixgo.Interp, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the interpreter cannot compile this cell: %v", cause)
		}
	}()
	if _, _, free := ixgo.IcallStat(); free < methodReserve {
		return nil, errors.New("this session has declared too many methods; restart the kernel")
	}
	done.importUsedPackages()
	defer s.context.Builder.Reset()
	main, err := s.context.Builder.BuildMain(&ixgo.SourcePackage{Context: s.context, Package: done.pkg, Info: done.info, Files: []*ast.File{done.file}})
	if err != nil {
		return nil, err
	}
	s.types.begin(done, main.Prog)
	if interp, err = s.context.NewInterp(main); err != nil {
		return nil, fmt.Errorf("the interpreter cannot compile this cell: %w", err)
	}
	s.types.bindMethods(interp)
	s.dispatcher.add(interp)
	for name, i := range done.ids {
		if d := done.decls[i]; d.inMemory() {
			address, _ := interp.GetVarAddr(name)
			pointer := reflect.ValueOf(address)
			t := pointer.Type().Elem().Elem()
			if !d.memory.IsValid() {
				*d.memory = reflect.New(t).Elem()
			}
			// An id keeps its type, so every program's view has the same layout.
			pointer.Elem().Set(view(*d.memory, t).Addr())
		}
	}
	if successors := s.types.successors(); len(successors) > 0 {
		r := retagger{successors, map[visit]bool{}}
		for _, d := range done.decls {
			if d.kind == varKind && d.memory.IsValid() {
				r.walk(*d.memory)
			}
		}
	}
	return interp, nil
}

func setHook[F any](interp *ixgo.Interp, name string, hook F) {
	address, _ := interp.GetVarAddr(name)
	*address.(*F) = hook
}

// importUsedPackages adds the packages whose methods the program may call without
// importing them, as on a time.Duration from a result. The interpreter finds code only in imports.
func (c *checked) importUsedPackages() {
	used := map[*types.Package]bool{}
	use := func(pkg *types.Package, _ string) { used[pkg] = true }
	for _, pkg := range c.pkg.Imports() {
		used[pkg] = true
	}
	for _, object := range c.info.Uses {
		if name, ok := object.(*types.TypeName); ok && name.IsAlias() {
			walkType(types.Unalias(name.Type()), func(string) {}, use)
		}
		used[object.Pkg()] = true
	}
	for _, instance := range c.info.Instances {
		for argument := range instance.TypeArgs.Types() {
			walkType(argument, func(string) {}, use)
		}
	}
	delete(used, nil)
	delete(used, c.pkg)
	c.pkg.SetImports(slices.Collect(maps.Keys(used)))
}
