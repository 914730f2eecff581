package cell

import (
	"go/types"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goplus/ixgo"
	"github.com/goplus/reflectx"
	_ "github.com/goplus/reflectx/icall/icall4096" // room for the methods of interpreted types
	"golang.org/x/tools/go/ssa"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// methodReserve is the room for methods below which no cell is loaded: the
// interpreter ends the process when it runs out.
const methodReserve = 256

type methodCode = func([]reflect.Value) []reflect.Value

// A typeTable gives an interpreted type the same reflect type in every program,
// so that a value put in an interface by one cell is recognised by the next. It
// makes those types itself, with methods that call the code loaded last.
type typeTable struct {
	ixgo.Loader // of the compiled packages

	context *ixgo.Context
	mutex   sync.Mutex // a running program may ask for a type
	known   map[string]reflect.Type
	methods map[string]*atomic.Pointer[methodCode]
	// Each type's reflect types, by its shape. It has one for each set of methods that it has had.
	versions map[string][]reflect.Type

	// These belong to the program being loaded.
	program *program.Checked
	ssa     *ssa.Program
	record  *ixgo.TypesRecord
	keys    map[*types.Named]string
	made    []*types.Named
}

func newTypeTable(context *ixgo.Context) *typeTable {
	return &typeTable{
		Loader: context.Loader, context: context, known: map[string]reflect.Type{},
		methods: map[string]*atomic.Pointer[methodCode]{}, versions: map[string][]reflect.Type{},
	}
}

func (t *typeTable) begin(program *program.Checked, code *ssa.Program) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.program, t.ssa, t.keys = program, code, map[*types.Named]string{}
	t.record = ixgo.NewTypesRecord(t.context, reflectx.NewContext(), code, knownTypes{t}, t, nil)
}

// LookupReflect implements ixgo.Loader. It returns the session's reflect type for a type, and makes it if need be.
func (t *typeTable) LookupReflect(typ types.Type) (reflect.Type, bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if rtype, ok := (knownTypes{t}).LookupReflect(typ); ok || len(t.made) == 0 {
		return rtype, ok
	}
	rtype, _ := t.record.ToType(typ)
	for _, named := range t.made {
		t.known[t.key(named)], _ = t.record.ToType(named)
	}
	t.made = nil
	return rtype, true
}

// knownTypes is the loader for typeTable.record, which builds reflect types. It finds those that exist,
// and lists in made those that the record will now build.
type knownTypes struct{ *typeTable }

func (t knownTypes) LookupReflect(typ types.Type) (reflect.Type, bool) {
	if rtype, compiled := t.Loader.LookupReflect(typ); compiled {
		return rtype, true
	}
	named, ok := typ.(*types.Named)
	if !ok || t.key(named) == "" {
		return nil, false
	}
	rtype, known := t.known[t.key(named)]
	if !known {
		t.made = append(t.made, named)
	}
	return rtype, known
}

// key identifies a reflect type: it is the shape, and the methods of every type in it, since a reflect
// type cannot gain a method. It is "" for a type that lives in one program only.
func (t *typeTable) key(named *types.Named) string {
	if key, ok := t.keys[named]; ok || !t.outlivesProgram(named) {
		return key
	}
	shape, queue := t.program.ShapeOf(named)
	parts := map[program.ID]string{}
	for ; len(queue) > 0; queue = queue[1:] {
		if _, seen := parts[queue[0]]; !seen && queue[0] != 0 {
			part, mentioned := t.describe(t.program.TypeOf(queue[0]))
			parts[queue[0]], queue = part, append(queue, mentioned...)
		}
	}
	t.keys[named] = shape + "\n" + strings.Join(slices.Sorted(maps.Values(parts)), "\n")
	return t.keys[named]
}

// describe returns a type's name and method signatures as text, and the cells' types that it mentions.
func (t *typeTable) describe(typ types.Type) (string, []program.ID) {
	name, _ := t.program.ShapeOf(typ)
	_, mentioned := t.program.ShapeOf(typ.Underlying())
	var methods []string
	if named, ok := types.Unalias(typ).(*types.Named); ok {
		_, target := t.program.ShapeOf(named)
		mentioned = append(mentioned, target...)
		for method := range named.Methods() {
			signature, more := t.program.ShapeOf(method.Type())
			receiver, _ := t.program.ShapeOf(method.Signature().Recv().Type())
			methods, mentioned = append(methods, receiver+method.Name()+signature), append(mentioned, more...)
		}
	}
	slices.Sort(methods)
	return name + strings.Join(methods, ";"), mentioned
}

// outlivesProgram reports whether a type is made only of types declared outside functions.
func (t *typeTable) outlivesProgram(named *types.Named) bool {
	object := named.Obj()
	uninstantiated := named.TypeParams().Len() != named.TypeArgs().Len()
	if object.Pkg() == nil || object.Parent() != object.Pkg().Scope() || uninstantiated {
		return false
	}
	outlives := true
	program.WalkType(named, func(string) {}, func(pkg *types.Package, name string) {
		outlives = outlives && pkg.Scope().Lookup(name) != nil && (pkg.Path() != "main" || pkg == t.program.Pkg)
	})
	return outlives
}

func (t *typeTable) methodSlot(method *types.Func) *atomic.Pointer[methodCode] {
	receiver := types.Unalias(method.Signature().Recv().Type())
	if pointer, ok := receiver.(*types.Pointer); ok {
		receiver = types.Unalias(pointer.Elem())
	}
	key := t.key(receiver.(*types.Named)) + "\n" + method.Name()
	if t.methods[key] == nil {
		t.methods[key] = new(atomic.Pointer[methodCode])
	}
	return t.methods[key]
}

// FindMethod gives typeTable.record the code of a method: a stub that calls the body loaded last.
func (t *typeTable) FindMethod(_ reflect.Type, method *types.Func) methodCode {
	methodSlot, name := t.methodSlot(method), method.Name()
	return func(arguments []reflect.Value) []reflect.Value {
		code := methodSlot.Load()
		if code == nil {
			panic("the interpreter has no code for the method " + name)
		}
		return (*code)(arguments)
	}
}

// bindMethods points the methods that interp has compiled at their new code.
func (t *typeTable) bindMethods(interp *ixgo.Interp) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, typ := range t.ssa.RuntimeTypes() {
		named, ok := types.Unalias(typ).(*types.Named)
		if !ok || t.known[t.key(named)] == nil {
			continue
		}
		for method := range named.Methods() {
			signature, _ := t.record.ToType(method.Type())
			code := interp.FindMethod(signature, method)
			t.methodSlot(method).Store(&code)
		}
	}
	t.made = nil
}

// successors maps the reflect types that this program has replaced to their replacements.
func (t *typeTable) successors() map[reflect.Type]reflect.Type {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	successors := map[reflect.Type]reflect.Type{}
	for _, key := range t.keys {
		shape, _, _ := strings.Cut(key, "\n")
		rtype, versions := t.known[key], t.versions[shape]
		if rtype == nil || len(versions) > 0 && versions[len(versions)-1] == rtype {
			continue
		}
		for _, earlier := range versions {
			successors[earlier] = rtype
		}
		t.versions[shape] = append(versions, rtype)
	}
	return successors
}
