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
	foreignKind // a type made of compiled types, which source may be unable to name
	varKind
	funcKind
	genericKind // a generic function
	methodKind
)

// A piece of source is text, or the name of a declaration.
type piece struct {
	text string
	ref  id
}

type source []piece

func plain(text string) source { return source{{text: text}} }

func refs(sources ...source) (ids []id) {
	for _, p := range slices.Concat(sources...) {
		if p.ref != 0 {
			ids = append(ids, p.ref)
		}
	}
	return ids
}

// A decl never changes once its cell has compiled.
type decl struct {
	id   id
	kind kind
	name string
	cell string // the cell that declared it
	text string // as typed, to tell an edit from a second run
	doc  string // the comment above it

	path    string         // import
	value   constant.Value // constant
	untyped types.Type     // constant: the untyped kind of value
	foreign types.Type     // foreign type
	typ     source         // variable, function or typed constant: its type
	head    source         // type, function or method: all but the body
	body    source         // function or method
	methods map[string]id  // type
	generic bool           // type
	shape   string         // type or constant: equal shapes are interchangeable
	memory  *reflect.Value // variable or function: allocated when first linked
	closes  []id           // variable: what the closures in its value refer to
}

// needs returns what must be declared for d to compile.
func (d *decl) needs() []id {
	return slices.AppendSeq(refs(d.typ, d.head, d.body), maps.Values(d.methods))
}

func (d *decl) inMemory() bool { return d.kind == varKind || d.kind == funcKind }

// A namespace is all that the cells so far have declared.
type namespace struct {
	decls  map[id]*decl
	names  map[string]id
	dotted []string // the packages imported with a dot
	last   id
}

func (n *namespace) clone() *namespace {
	return &namespace{maps.Clone(n.decls), maps.Clone(n.names), slices.Clone(n.dotted), n.last}
}

func (n *namespace) newID() id {
	n.last++
	return n.last
}

// named returns the declaration that has a name now, or nil.
func (n *namespace) named(name string) *decl { return n.decls[n.names[name]] }

// take frees a name, and returns the declaration that had it, or nil.
func (n *namespace) take(name string) *decl {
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

// reach returns the roots and all that next leads to from them.
func (n *namespace) reach(roots []id, next func(*decl) []id) map[id]bool {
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
	live := n.reach(slices.Collect(maps.Values(n.names)), (*decl).needs)
	maps.DeleteFunc(n.decls, func(i id, _ *decl) bool { return !live[i] })
}
