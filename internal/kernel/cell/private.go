package cell

import (
	"maps"
	"reflect"
	"slices"
	"sync/atomic"
	"unsafe"
	"weak"

	"github.com/goplus/ixgo"
	"github.com/goplus/reflectx"
	"golang.org/x/tools/go/ssa"
)

// The interpreter expects to run one program. This file reaches the private fields
// that let several share values and stacks. The tests fail if one changes.

// privateField returns a function that points to one field of a struct.
func privateField[Struct, Field any](name string) func(*Struct) *Field {
	f, _ := reflect.TypeFor[Struct]().FieldByName(name)
	if f.Type != reflect.TypeFor[Field]() {
		panic("the interpreter's field " + name + " has changed")
	}
	return func(s *Struct) *Field { return (*Field)(unsafe.Add(unsafe.Pointer(s), f.Offset)) }
}

var (
	// This channel gets the panics of a program's goroutines. The interpreter's public way to get them would also
	// disable the closures of the program that failed.
	goroutineFailuresOf = privateField[ixgo.Interp, chan ixgo.PanicError]("cherror")
	goroutinesOf        = privateField[ixgo.Interp, int32]("goroutines")
	methodSetsOf        = privateField[ixgo.Interp, methodSets]("msets")
	callerOf            = privateField[ixgo.Frame, *ixgo.Frame]("caller")
	calleeFieldOf       = privateField[ixgo.Frame, *ixgo.Frame]("callee")
)

// hasGoroutines reports whether goroutines that a program started are still running.
func hasGoroutines(interp *ixgo.Interp) bool { return atomic.LoadInt32(goroutinesOf(interp)) > 1 }

// calleeOf returns the frame of the call that a frame has made, until that call returns.
func calleeOf(frame *ixgo.Frame) *ixgo.Frame {
	return (*ixgo.Frame)(atomic.LoadPointer((*unsafe.Pointer)(unsafe.Pointer(calleeFieldOf(frame)))))
}

type methodSets = map[reflect.Type]map[string]*ssa.Function

// A typeRegistry tells every program which types are interpreted. A program takes
// a type that it has not heard of for a compiled one, and crashes on calling its
// method through an interface. Each type is listed with no code, so that the
// call goes through its reflect type, to the method's latest definition.
type typeRegistry struct {
	interpreted methodSets // replaced, never changed: programs may be running
	programs    []weak.Pointer[ixgo.Interp]
}

func (d *typeRegistry) add(interp *ixgo.Interp) {
	added := methodSets{}
	for rtype := range *methodSetsOf(interp) {
		if _, listed := d.interpreted[rtype]; !listed && reflectx.NumMethodX(rtype) > 0 {
			added[rtype] = nil
		}
	}
	if len(added) > 0 {
		maps.Copy(added, d.interpreted)
		d.interpreted = added
		d.programs = slices.DeleteFunc(d.programs, func(p weak.Pointer[ixgo.Interp]) bool { return !d.share(p.Value()) })
	}
	d.share(interp)
	d.programs = append(d.programs, weak.Make(interp))
}

// share gives a program the list of interpreted types. It returns false for one that was garbage collected.
func (d *typeRegistry) share(interp *ixgo.Interp) bool {
	if interp != nil {
		address := (*unsafe.Pointer)(unsafe.Pointer(methodSetsOf(interp)))
		atomic.StorePointer(address, reflect.ValueOf(d.interpreted).UnsafePointer())
	}
	return interp != nil
}
