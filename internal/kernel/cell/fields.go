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

// The interpreter expects to run one program. This file reaches the three of its
// private fields that let several share values. The transcripts fail if one changes.

func field[T any](interp *ixgo.Interp, name string) *T {
	f := reflect.ValueOf(interp).Elem().FieldByName(name)
	if f.Type() != reflect.TypeFor[T]() {
		panic("ixgo.Interp." + name + " has changed its type")
	}
	return (*T)(f.Addr().UnsafePointer())
}

// reportGoroutines sends the panics of a program's goroutines to failures. The
// interpreter does so only on a path that disables a failed program's closures.
func reportGoroutines(interp *ixgo.Interp, failures chan ixgo.PanicError) {
	*field[chan ixgo.PanicError](interp, "cherror") = failures
}

// hasGoroutines reports whether goroutines that a program started are still running.
func hasGoroutines(interp *ixgo.Interp) bool {
	return atomic.LoadInt32(field[int32](interp, "goroutines")) > 1
}

type methodSets = map[reflect.Type]map[string]*ssa.Function

// A dispatcher tells every program which types are interpreted. A program takes
// a type that it has not heard of for a compiled one, and crashes on calling its
// method through an interface. Each type is listed with no code, so that the
// call goes through its reflect type, to the method's latest definition.
type dispatcher struct {
	interpreted methodSets // replaced, never changed: programs may be running
	programs    []weak.Pointer[ixgo.Interp]
}

func (d *dispatcher) add(interp *ixgo.Interp) {
	added := methodSets{}
	for rtype := range *field[methodSets](interp, "msets") {
		if _, listed := d.interpreted[rtype]; !listed && reflectx.NumMethodX(rtype) > 0 {
			added[rtype] = nil
		}
	}
	if len(added) > 0 {
		maps.Copy(added, d.interpreted)
		d.interpreted = added
		d.programs = slices.DeleteFunc(d.programs, func(p weak.Pointer[ixgo.Interp]) bool { return !d.tell(p.Value()) })
	}
	d.tell(interp)
	d.programs = append(d.programs, weak.Make(interp))
}

// tell reports whether the program still exists.
func (d *dispatcher) tell(interp *ixgo.Interp) bool {
	if interp != nil {
		atomic.StorePointer((*unsafe.Pointer)(unsafe.Pointer(field[methodSets](interp, "msets"))), reflect.ValueOf(d.interpreted).UnsafePointer())
	}
	return interp != nil
}
