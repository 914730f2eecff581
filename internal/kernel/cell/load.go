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

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// load hands a linked program to the interpreter, and points it at the variables' memory.
func (s *Session) load(checked *program.Checked) (interp *ixgo.Interp, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the interpreter cannot compile this cell: %v", cause)
		}
	}()
	if _, _, free := ixgo.IcallStat(); free < methodReserve {
		return nil, errors.New("this session has declared too many methods; restart the kernel")
	}
	importUsedPackages(checked)
	defer s.context.Builder.Reset()
	main, err := s.context.Builder.BuildMain(&ixgo.SourcePackage{
		Context: s.context, Package: checked.Pkg, Info: checked.Info, Files: []*ast.File{checked.Syntax},
	})
	if err != nil {
		return nil, err
	}
	s.types.begin(checked, main.Prog)
	if interp, err = s.context.NewInterp(main); err != nil {
		return nil, fmt.Errorf("the interpreter cannot compile this cell: %w", err)
	}
	s.types.bindMethods(interp)
	s.typeRegistry.add(interp)
	for name, i := range checked.IDs {
		if d := checked.Decls[i]; d.InMemory() {
			pointer := global(interp, name)
			t := pointer.Type().Elem()
			if !d.Memory.IsValid() {
				*d.Memory = reflect.New(t).Elem()
			}
			// Programs may have different reflect types for one id, but the layout in memory is the same.
			memory := reinterpret(*d.Memory, t)
			pointer.Set(memory.Addr())
			if checked.AsValues[i] {
				callLatest := func(arguments []reflect.Value) []reflect.Value { return program.Call(memory, arguments) }
				global(interp, name+program.LatestSuffix).Set(reflect.MakeFunc(t, callLatest))
			}
		}
	}
	if successors := s.types.successors(); len(successors) > 0 {
		r := retagger{successors, map[visit]bool{}}
		for _, d := range checked.Decls {
			if d.Kind == program.Var && d.Memory.IsValid() {
				r.walk(*d.Memory)
			}
		}
	}
	return interp, nil
}

// global returns a variable of a program.
func global(interp *ixgo.Interp, name string) reflect.Value {
	address, _ := interp.GetVarAddr(name)
	return reflect.ValueOf(address).Elem()
}

// importUsedPackages adds the packages whose methods the program may call without
// importing them, as on a time.Duration from a result. The interpreter finds code only in imports.
func importUsedPackages(c *program.Checked) {
	used := map[*types.Package]bool{}
	use := func(pkg *types.Package, _ string) { used[pkg] = true }
	for _, pkg := range c.Pkg.Imports() {
		used[pkg] = true
	}
	for _, object := range c.Info.Uses {
		if name, ok := object.(*types.TypeName); ok && name.IsAlias() {
			program.WalkType(types.Unalias(name.Type()), func(string) {}, use)
		}
		used[object.Pkg()] = true
	}
	for _, instance := range c.Info.Instances {
		for argument := range instance.TypeArgs.Types() {
			program.WalkType(argument, func(string) {}, use)
		}
	}
	delete(used, nil)
	delete(used, c.Pkg)
	c.Pkg.SetImports(slices.Collect(maps.Keys(used)))
}
