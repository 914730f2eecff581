package advice

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// OutOfDate names the declarations of earlier cells that go on using what a cell has replaced.
func OutOfDate(before, after *program.Namespace) (notes []string) {
	replaced := false // whether any name now has another id
	for name, i := range before.Names {
		replaced = replaced || after.Names[name] != i
	}
	users := map[string][]string{} // by the name that was declared again
	for user, i := range after.Names {
		if !replaced && after.Decls[i].Code.Uses == nil {
			continue
		}
		for _, name := range staleUses(before, after, after.Decls[i]) {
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

// staleUses names the declarations that the cell has edited or replaced, and whose earlier form d still uses.
func staleUses(before, after *program.Namespace, d *program.Decl) (names []string) {
	// stillNamed returns the name that a declaration had, and whether the cell has left it that name.
	stillNamed := func(i program.ID) (name string, kept bool) {
		old := before.Decls[i]
		if old == nil || old.Kind == program.Import || before.Names[old.Name] != i || after.Names[old.Name] == 0 {
			return "", false
		}
		return old.Name, after.Names[old.Name] == i
	}
	if earlier := before.Decls[d.ID]; earlier != nil && earlier.Cell == d.Cell {
		for _, i := range usedBy(after, d) {
			if name, kept := stillNamed(i); name != "" && !kept {
				names = append(names, name)
			}
		}
	}
	for u, held := range d.Code.Uses {
		switch name, kept := stillNamed(u.ID); {
		case name == "":
		case !kept:
			names = append(names, name)
		case held != byReference && version(after, u) != held && version(after, u) != version(before, u):
			names = append(names, strings.TrimSuffix(name+"."+u.Method, "."))
		}
	}
	return names
}

// usedBy returns what a declaration and its methods refer to.
func usedBy(n *program.Namespace, d *program.Decl) []program.ID {
	ids := d.Needs()
	for _, method := range d.Methods {
		ids = append(ids, n.Decls[method].Needs()...)
	}
	return ids
}
