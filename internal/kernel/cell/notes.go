package cell

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// outOfDate names the declarations of earlier cells that go on using what a cell has replaced.
func outOfDate(before, after *namespace) (notes []string) {
	users := map[string][]string{}
	for name, i := range before.names {
		old, now := before.decls[i], after.named(name)
		if old == now || now == nil || old.kind == importKind {
			continue
		}
		replaced := now.id != i
		// Functions and methods are compiled again; a closure cannot be.
		edited := !old.inMemory() && (old.text != now.text || methodsDiffer(before, after, old, now))
		if !replaced && !edited {
			continue
		}
		for user, j := range after.names {
			d := after.decls[j]
			if d.cell != before.cellOf(j) || j == i {
				continue
			}
			if slices.Contains(d.closes, i) || replaced && slices.Contains(after.usedBy(d), i) {
				users[name] = append(users[name], user)
			}
		}
	}
	for name, list := range users {
		slices.Sort(list)
		notes = append(notes, fmt.Sprintf("the earlier %s is still used by %s; declare these again to use the new one", name, strings.Join(list, ", ")))
	}
	slices.Sort(notes)
	return notes
}

func methodsDiffer(before, after *namespace, old, now *decl) bool {
	return !maps.EqualFunc(old.methods, now.methods, func(a, b id) bool { return before.decls[a].text == after.decls[b].text })
}

func (n *namespace) cellOf(i id) string {
	if d := n.decls[i]; d != nil {
		return d.cell
	}
	return ""
}

// usedBy returns what a declaration and its methods refer to.
func (n *namespace) usedBy(d *decl) []id {
	ids := d.needs()
	for _, method := range d.methods {
		ids = append(ids, n.decls[method].needs()...)
	}
	return ids
}
