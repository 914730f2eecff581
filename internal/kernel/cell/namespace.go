package cell

import (
	"go/constant"
	"go/types"
	"maps"
	"reflect"
	"slices"
)

// An id identifies a declaration. A redefinition of the same type keeps the id,
// so earlier code sees it; one of another type gets a new id. Zero is none.
type id int

type kind int

const (
	importKind kind = iota
	constKind
	typeKind
	compiledKind // an alias for a type of the compiled packages, which may be unexported
	varKind
	funcKind
	genericKind // a generic function
	methodKind
)

// A piece is text, or else a reference to a declaration.
type piece struct {
	text string
	ref  id
	// latest marks a function that is used as a value. The value calls whichever body is the latest.
	latest bool
}

// A source is Go code in which other declarations are referred to by id.
type source []piece

func plain(text string) source { return source{{text: text}} }

func refs(sources ...source) (ids []id) {
	for _, s := range sources {
		for _, p := range s {
			if p.ref != 0 {
				ids = append(ids, p.ref)
			}
		}
	}
	return ids
}

// A decl is one declaration. Copies of a namespace share it, so it never changes once its cell has
// compiled. A field whose comment starts with kinds is set only for those.
type decl struct {
	id   id
	kind kind
	name string
	cell string // the cell that declared it
	text string // as typed, to tell an edit from a second run
	doc  string // the comment above it

	path     string         // import
	value    constant.Value // constant
	untyped  types.Type     // constant: the untyped kind of value
	compiled types.Type     // compiledKind: the type
	typ      source         // variable, function or typed constant: its type
	head     source         // type, function or method: all but the body
	body     source         // function or method
	methods  map[string]id  // type
	generic  bool           // type
	shape    string         // type or constant: see shapeOfObject
	memory   *reflect.Value // variable or function: allocated when first linked
	code     *heldCode      // variable, function or method: what is known of the code in it, or nil

	hasClosure bool     // function or method: its body has a function literal
	selects    []string // function or method: the fields and methods that its body names
}

// needs returns what must be declared for d to compile.
func (d *decl) needs() []id {
	ids := refs(d.typ, d.head, d.body)
	for _, method := range d.methods {
		ids = append(ids, method)
	}
	return ids
}

// keepsAlive returns what d needs, and what the code in its value was built from.
func (d *decl) keepsAlive() []id {
	ids := d.needs()
	if d.code != nil {
		for u := range d.code.uses {
			ids = append(ids, u.id)
		}
	}
	return ids
}

func (d *decl) inMemory() bool { return d.kind == varKind || d.kind == funcKind }

// A namespace is all that the cells so far have declared.
type namespace struct {
	decls      map[id]*decl
	names      map[string]id
	dotImports []string // the packages imported with a dot
	last       id
	// display is the package that the import path "display" stands for: ours, or the one like gophernotes'.
	display string
}

func (n *namespace) clone() *namespace {
	return &namespace{maps.Clone(n.decls), maps.Clone(n.names), slices.Clone(n.dotImports), n.last, n.display}
}

func (n *namespace) newID() id {
	n.last++
	return n.last
}

// named returns the declaration that has a name now, or nil.
func (n *namespace) named(name string) *decl { return n.decls[n.names[name]] }

// unbind frees a name, and returns the declaration that had it, or nil.
func (n *namespace) unbind(name string) *decl {
	d := n.named(name)
	delete(n.names, name)
	return d
}

// add keeps a declaration without giving it its name.
func (n *namespace) add(d *decl) id {
	if d.id == 0 {
		d.id = n.newID()
	}
	n.decls[d.id] = d
	return d.id
}

func (n *namespace) bind(d *decl) { n.names[d.name] = n.add(d) }

// setMethod gives a type a method, or with id 0 takes it away.
func (n *namespace) setMethod(owner id, name string, method id) {
	changed := *n.decls[owner]
	changed.methods = map[string]id{}
	maps.Copy(changed.methods, n.decls[owner].methods)
	if changed.methods[name] = method; method == 0 {
		delete(changed.methods, name)
	}
	n.decls[owner] = &changed
}

// reachable returns the roots and all that next leads to from them.
func (n *namespace) reachable(roots []id, next func(*decl) []id) map[id]bool {
	reached := map[id]bool{}
	for queue := slices.Clone(roots); len(queue) > 0; queue = queue[1:] {
		if !reached[queue[0]] {
			reached[queue[0]] = true
			queue = append(queue, next(n.decls[queue[0]])...)
		}
	}
	return reached
}

// prune forgets what no name leads to, so that its memory can be freed.
func (n *namespace) prune() {
	live := n.reachable(slices.Collect(maps.Values(n.names)), (*decl).keepsAlive)
	maps.DeleteFunc(n.decls, func(i id, _ *decl) bool { return !live[i] })
}
