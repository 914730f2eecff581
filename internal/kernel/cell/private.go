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

func field[T any](interp *ixgo.Interp, name string) *T {
	f := reflect.ValueOf(interp).Elem().FieldByName(name)
	if f.Type() != reflect.TypeFor[T]() {
		panic("ixgo.Interp." + name + " has changed its type")
	}
	return (*T)(f.Addr().UnsafePointer())
}

// reportGoroutines sends the panics of a program's goroutines to failures. The
// interpreter's public way to get them would also disable the closures of the program that failed.
func reportGoroutines(interp *ixgo.Interp, failures chan ixgo.PanicError) {
	*field[chan ixgo.PanicError](interp, "cherror") = failures
}

// hasGoroutines reports whether goroutines that a program started are still running.
func hasGoroutines(interp *ixgo.Interp) bool {
	return atomic.LoadInt32(field[int32](interp, "goroutines")) > 1
}

var callerOffset, calleeOffset, functionOffset = frameOffset("caller"), frameOffset("callee"), frameOffset("pfn")

func frameOffset(name string) uintptr {
	f, found := reflect.TypeFor[ixgo.Frame]().FieldByName(name)
	if !found || f.Type.Kind() != reflect.Pointer {
		panic("ixgo.Frame." + name + " has changed")
	}
	return f.Offset
}

func pointerAt(frame *ixgo.Frame, offset uintptr) unsafe.Pointer {
	return atomic.LoadPointer((*unsafe.Pointer)(unsafe.Add(unsafe.Pointer(frame), offset)))
}

func callerOf(frame *ixgo.Frame) *ixgo.Frame { return (*ixgo.Frame)(pointerAt(frame, callerOffset)) }

// calleeOf returns the frame of the call that a frame has made, until that call returns.
func calleeOf(frame *ixgo.Frame) *ixgo.Frame { return (*ixgo.Frame)(pointerAt(frame, calleeOffset)) }

// isBase reports whether a frame is the empty one with which a stack starts.
func isBase(frame *ixgo.Frame) bool { return frame != nil && pointerAt(frame, functionOffset) == nil }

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
	for rtype := range *field[methodSets](interp, "msets") {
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
		address := (*unsafe.Pointer)(unsafe.Pointer(field[methodSets](interp, "msets")))
		atomic.StorePointer(address, reflect.ValueOf(d.interpreted).UnsafePointer())
	}
	return interp != nil
}
