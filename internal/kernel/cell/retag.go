package cell

import (
	"reflect"
	"unsafe"
)

// An interface value holds a pointer to its dynamic type, its tag. When a cell adds a method to a type,
// the type gets a new reflect type with the same layout. A retagger puts the new tag on the values that
// are already inside interfaces, so that type assertions still match them.
type retagger struct {
	successors map[reflect.Type]reflect.Type
	visited    map[visit]bool
}

type visit struct {
	address unsafe.Pointer
	rtype   reflect.Type
	length  int
}

func (r retagger) successor(t reflect.Type) reflect.Type {
	switch {
	case r.successors[t] != nil:
		return r.successors[t]
	case t.Name() == "" && t.Kind() == reflect.Pointer:
		return reflect.PointerTo(r.successor(t.Elem()))
	case t.Name() == "" && t.Kind() == reflect.Slice:
		return reflect.SliceOf(r.successor(t.Elem()))
	}
	return t
}

// walk retags all that an addressable value holds. It stays out of compiled
// types, whose goroutines may be using them.
func (r retagger) walk(v reflect.Value) {
	t := v.Type()
	if t.Kind() != reflect.Interface && t.PkgPath() != "" && t.PkgPath() != "main" {
		return
	}
	v = reinterpret(v, t) // lifts the ban on unexported fields
	switch t.Kind() {
	case reflect.Interface:
		if !v.IsNil() {
			inside := r.walkedCopy(v.Elem())
			if renewed := r.successor(inside.Type()); renewed.AssignableTo(t) {
				v.Set(reinterpret(inside, renewed))
			}
		}
	case reflect.Pointer:
		if r.firstVisit(v, 0) {
			r.walk(v.Elem())
		}
	case reflect.Struct:
		for i := range t.NumField() {
			r.walk(v.Field(i))
		}
	case reflect.Array, reflect.Slice:
		if isScalar(t.Elem()) || t.Kind() == reflect.Slice && !r.firstVisit(v, v.Len()) {
			return
		}
		for i := range v.Len() {
			r.walk(v.Index(i))
		}
	case reflect.Map:
		if isScalar(t.Elem()) || !r.firstVisit(v, 0) {
			return
		}
		for _, key := range v.MapKeys() {
			if element := v.MapIndex(key); element.IsValid() { // a NaN key cannot be found
				v.SetMapIndex(key, r.walkedCopy(element))
			}
		}
	}
}

func (r retagger) walkedCopy(v reflect.Value) reflect.Value {
	copied := reflect.New(v.Type()).Elem()
	copied.Set(v)
	r.walk(copied)
	return copied
}

func (r retagger) firstVisit(v reflect.Value, length int) bool {
	key := visit{v.UnsafePointer(), v.Type(), length}
	first := key.address != nil && !r.visited[key]
	r.visited[key] = true
	return first
}

// reinterpret returns the memory of v as a value of another type with the same layout.
func reinterpret(v reflect.Value, as reflect.Type) reflect.Value {
	return reflect.NewAt(as, v.Addr().UnsafePointer()).Elem()
}

func isScalar(t reflect.Type) bool { return t.Kind() < reflect.Array || t.Kind() == reflect.String }
