// Package program keeps what cells have declared, and writes and checks Go files that use it.
//
// A [Namespace] holds each declaration under an [ID]. Its [Source] refers to others by id, so it keeps its meaning
// when a name is used again. A [File] is part of a cell, followed by the declarations that it reaches. Once it is
// [Checked], its code can be extracted as Source for later files.
package program

import (
	"go/constant"
	"go/token"
	"go/types"
	"maps"
	"reflect"
	"slices"
)

// An ID identifies a declaration. A redefinition of the same type keeps the id,
// so earlier code sees it; one of another type gets a new id. Zero is none.
type ID int

// A Kind says what a declaration declares.
type Kind int

// The kinds of declaration.
const (
	Import Kind = iota
	Const
	Type
	compiledKind // an alias for a type of the compiled packages, which may be unexported
	Var
	Func
	Generic // a generic function
	Method
)

// A Piece is text, or else a reference to a declaration.
type Piece struct {
	Text string
	Ref  ID
	// latest marks a function that is used as a value. The value calls whichever body is the latest.
	latest bool
}

// A Source is Go code in which other declarations are referred to by id.
type Source []Piece

// Plain returns source that refers to no declaration.
func Plain(text string) Source { return Source{{Text: text}} }

// Refs returns the declarations that the sources refer to.
func Refs(sources ...Source) (ids []ID) {
	for _, s := range sources {
		for _, p := range s {
			if p.Ref != 0 {
				ids = append(ids, p.Ref)
			}
		}
	}
	return ids
}

// A Decl is one declaration. Copies of a namespace share it, so it never changes once its cell has
// compiled. Where a field's comment starts with kinds of declaration, only those have it.
type Decl struct {
	ID   ID
	Kind Kind
	Name string
	Cell string // the cell that declared it
	Text string // as typed, to tell an edit from a second run
	Doc  string // the comment above it

	Path     string         // import
	Value    constant.Value // constant
	Untyped  types.Type     // constant: the untyped kind of value
	compiled types.Type     // compiledKind: the type
	Type     Source         // variable, function or typed constant: its type
	Head     Source         // type, function or method: all but the body
	Body     Source         // function or method
	Methods  map[string]ID  // type
	Generic  bool           // type
	Shape    string         // type or constant: equal for two of which one can stand for the other
	Memory   *reflect.Value // variable or function: allocated when first linked
	Code     Code           // variable, function or method: the function values in it

	HasClosure bool     // function or method: its body has a function literal
	Selects    []string // function or method: the fields and methods that its body names
}

// Code describes the closures and other function values inside a declaration, such as the Loss of a model.
type Code struct {
	// Uses gives the version of each declaration that was compiled into them. It is empty for one whose later edits
	// they follow, such as a variable that they name. The map is nil if there are none.
	Uses map[Use]string
	// SharedWrite is a line that is unsafe to run from several goroutines, if there is one.
	SharedWrite token.Position
	// Assigns names the variables of the cells that they assign to.
	Assigns []string
}

// A Use names a declaration, or a method of one.
type Use struct {
	ID     ID
	Method string
}

// Needs returns what must be declared for d to compile.
func (d *Decl) Needs() []ID {
	ids := Refs(d.Type, d.Head, d.Body)
	for _, method := range d.Methods {
		ids = append(ids, method)
	}
	return ids
}

// KeepsAlive returns what d needs, and what the code in its value was built from.
func (d *Decl) KeepsAlive() []ID {
	ids := d.Needs()
	for u := range d.Code.Uses {
		ids = append(ids, u.ID)
	}
	return ids
}

// Follows returns the declarations whose present values count when d is used.
func (d *Decl) Follows() []ID {
	ids := d.Needs()
	for u, version := range d.Code.Uses {
		if version == "" {
			ids = append(ids, u.ID)
		}
	}
	return ids
}

// InMemory reports whether programs reach d through a pointer, so that all of them see a new value or body.
func (d *Decl) InMemory() bool { return d.Kind == Var || d.Kind == Func }

// A Namespace is all that the cells so far have declared.
type Namespace struct {
	Decls      map[ID]*Decl
	Names      map[string]ID
	DotImports []string // the packages imported with a dot
	last       ID
	// Display is the package that the import path "display" stands for: ours, or the one like gophernotes'.
	Display string
}

// Clone returns a copy for a cell to change. It is dropped if the cell does not compile.
func (n *Namespace) Clone() *Namespace {
	return &Namespace{maps.Clone(n.Decls), maps.Clone(n.Names), slices.Clone(n.DotImports), n.last, n.Display}
}

// NewID returns an id that no declaration has had.
func (n *Namespace) NewID() ID {
	n.last++
	return n.last
}

// Named returns the declaration that has a name now, or nil.
func (n *Namespace) Named(name string) *Decl { return n.Decls[n.Names[name]] }

// Unbind frees a name, and returns the declaration that had it, or nil.
func (n *Namespace) Unbind(name string) *Decl {
	d := n.Named(name)
	delete(n.Names, name)
	return d
}

// Add keeps a declaration without giving it its name.
func (n *Namespace) Add(d *Decl) ID {
	if d.ID == 0 {
		d.ID = n.NewID()
	}
	n.Decls[d.ID] = d
	return d.ID
}

// Bind keeps a declaration under its name.
func (n *Namespace) Bind(d *Decl) { n.Names[d.Name] = n.Add(d) }

// SetMethod gives a type a method, or with id 0 takes it away.
func (n *Namespace) SetMethod(owner ID, name string, method ID) {
	changed := *n.Decls[owner]
	changed.Methods = map[string]ID{}
	maps.Copy(changed.Methods, n.Decls[owner].Methods)
	if changed.Methods[name] = method; method == 0 {
		delete(changed.Methods, name)
	}
	n.Decls[owner] = &changed
}

// Reachable returns the roots and all that next leads to from them.
func (n *Namespace) Reachable(roots []ID, next func(*Decl) []ID) map[ID]bool {
	reached := map[ID]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, next(n.Decls[queue[0]])...)
		}
	}
	return reached
}

// Prune forgets what no name leads to, so that its memory can be freed.
func (n *Namespace) Prune() {
	live := n.Reachable(slices.Collect(maps.Values(n.Names)), (*Decl).KeepsAlive)
	maps.DeleteFunc(n.Decls, func(i ID, _ *Decl) bool { return !live[i] })
}

// Call calls a function with arguments as reflect.MakeFunc passes them.
func Call(function reflect.Value, arguments []reflect.Value) []reflect.Value {
	if function.Type().IsVariadic() {
		return function.CallSlice(arguments)
	}
	return function.Call(arguments)
}
