package cell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// outOfDate names the declarations of earlier cells that go on using what a cell has replaced.
func outOfDate(before, after *namespace) (notes []string) {
	replaced := false // whether any name now has another id
	for name, i := range before.names {
		replaced = replaced || after.names[name] != i
	}
	users := map[string][]string{} // by the name that was declared again
	for user, i := range after.names {
		if !replaced && after.decls[i].code == nil {
			continue
		}
		for _, name := range staleUses(before, after, after.decls[i]) {
			users[name] = append(users[name], user)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(users)) {
		list := strings.Join(slices.Compact(slices.Sorted(slices.Values(users[name]))), ", ")
		notes = append(notes,
			fmt.Sprintf("the earlier %s is still used by %s; declare these again to use the new one", name, list))
	}
	return notes
}

// staleUses names what d uses in a form that was current before a cell, and is not after it.
func staleUses(before, after *namespace, d *decl) (names []string) {
	// stillNamed returns the name that a declaration had, and whether the cell has left it that name.
	stillNamed := func(i id) (name string, kept bool) {
		old := before.decls[i]
		if old == nil || old.kind == importKind || before.names[old.name] != i || after.names[old.name] == 0 {
			return "", false
		}
		return old.name, after.names[old.name] == i
	}
	if earlier := before.decls[d.id]; earlier != nil && earlier.cell == d.cell {
		for _, i := range after.usedBy(d) {
			if name, kept := stillNamed(i); name != "" && !kept {
				names = append(names, name)
			}
		}
	}
	if d.code == nil {
		return names
	}
	for u, held := range d.code.uses {
		switch name, kept := stillNamed(u.id); {
		case name == "":
		case !kept:
			names = append(names, name)
		case held != byReference && after.version(u) != held && after.version(u) != before.version(u):
			names = append(names, strings.TrimSuffix(name+"."+u.method, "."))
		}
	}
	return names
}

// usedBy returns what a declaration and its methods refer to.
func (n *namespace) usedBy(d *decl) []id {
	ids := d.needs()
	for _, method := range d.methods {
		ids = append(ids, n.decls[method].needs()...)
	}
	return ids
}
