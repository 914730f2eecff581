package jsonfile

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A node is a place in the records. The first record that has it decides whether it is a field, or holds fields.
type node struct {
	parent   *node
	path     string
	children map[string]*node // nil for a field
	isField  bool
	entry    string // for a position in a list, what its first entry called itself

	wanted *node        // a field that is read: this one or one in it; or nil
	value  gjson.Result // in the present record
}

// Unless a name asks for more, only so much of a record becomes fields.
const maxDepth, maxEntries, maxFields = 32, 64, 1 << 12

// learn adds the fields of a value that are new.
func (f *file) learn(n *node, field record.Field, value gjson.Result, depth int) {
	if isNew := n.children == nil && !n.isField; isNew && (value.Type != gjson.JSON || depth == maxDepth) {
		f.missing = slices.DeleteFunc(f.missing, func(name string) bool { return strings.EqualFold(name, n.path) })
		if field.Nested = depth > 1; f.Keyed {
			field.Name, field.Index = n.path, n.path == keyField && f.Path != ""
		}
		n.isField, f.leaves, f.Fields = true, append(f.leaves, n), append(f.Fields, field)
		return
	} else if isNew {
		n.children = map[string]*node{}
	}
	if n.children == nil || value.Type != gjson.JSON {
		return
	}
	field.Listed = field.Listed || value.IsArray() && depth > 0
	enter := func(key string, member gjson.Result, always bool) *node {
		child := n.children[key]
		if child == nil {
			path := record.CleanName(key)
			if depth > 0 {
				path = n.path + "." + path
			}
			listed := always && (f.AllFields || len(f.leaves) < maxFields) || f.leadsToName(path)
			if !listed || member.Type == gjson.Null && f.Keyed && !f.isNamed(path) { // a null hides what it stands for
				return nil
			}
			child = &node{parent: n, path: path}
			n.children[key], f.nameBytes = child, f.nameBytes+len(path)
		}
		f.learn(child, field, member, depth+1)
		return child
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if key.Type == gjson.String {
			enter(key.Str, member, true)
			return true
		}
		early, position := key.Num < maxEntries || f.AllFields, strconv.Itoa(int(key.Num))
		name, declared := entryName(member)
		if name != "" && depth > 0 {
			enter(name, member, early && declared)
		}
		enter("#"+position, member, false)
		if child := enter(position, member, early && (!declared || depth == 0)); child != nil && child.entry == "" {
			child.entry = name
		}
		return early || slices.ContainsFunc(f.missing, func(name string) bool { return startsWith(name, n.path+".") })
	})
}

func (f *file) isNamed(path string) bool {
	return slices.ContainsFunc(f.Wanted, func(name string) bool { return strings.EqualFold(name, path) })
}

func (f *file) leadsToName(path string) bool {
	return slices.ContainsFunc(f.Wanted, func(name string) bool { return startsWith(name+".", path+".") })
}

func startsWith(text, start string) bool {
	return len(text) >= len(start) && strings.EqualFold(text[:len(start)], start)
}

var nameKey = regexp.MustCompile(`^(?i:(metric_?|scorer?_?)?name|key|metric|scorer)$`)

// entryName returns what an entry of a list calls itself: the text of a member such as name, which declares it,
// or else its first text.
func entryName(entry gjson.Result) (name string, declared bool) {
	if !entry.IsObject() {
		return "", false
	}
	entry.ForEach(func(key, member gjson.Result) bool {
		own := member.Str
		if declared = nameKey.MatchString(key.Str); declared && member.IsObject() {
			own, _ = entryName(member)
		}
		if declared = declared && own != ""; declared || name == "" {
			name = own
		}
		return !declared
	})
	if record.KindOf(name) != record.Word { // it could be taken for a position
		return "", false
	}
	return name, declared
}

// fill finds the wanted fields in a value, or all of them.
func (n *node) fill(value gjson.Result, all bool) (flaw error) {
	if n.children == nil {
		if n.parent != nil && n.value.Exists() && n.value.Raw != value.Raw {
			flaw = notice.Refuse("given-twice", "the field %s comes twice, with two values", record.Excerpt(n.path))
		}
		n.value = value
		return flaw
	}
	enter := func(key string, member gjson.Result) *node {
		child := n.children[key]
		if child == nil || child.wanted == nil && !all {
			return nil
		}
		if err := child.fill(member, all); flaw == nil {
			flaw = err
		}
		return child
	}
	if value.Type != gjson.JSON {
		return nil
	}
	value.ForEach(func(key, member gjson.Result) bool {
		if key.Type == gjson.String {
			enter(key.Str, member)
			return true
		}
		position := strconv.Itoa(int(key.Num))
		name, declared := entryName(member)
		enter(name, member)
		enter("#"+position, member)
		if child := enter(position, member); child != nil && child.entry != name && child.entry != "" &&
			(declared || slices.ContainsFunc(value.Array(), child.isEntry)) {
			flaw = child.moved(position, name)
		}
		return true
	})
	return flaw
}

func (n *node) isEntry(entry gjson.Result) bool {
	name, _ := entryName(entry)
	return name == n.entry
}

// moved refuses a position in a list that holds different things from record to record.
func (n *node) moved(position, name string) error {
	leaf := cmp.Or(n.wanted, n)
	at := func(key string) notice.Option {
		return notice.Option{Go: "Options.Loss", Flag: "loss"}.Is(n.parent.path + "." + key + leaf.path[len(n.path):])
	}
	return notice.Refuse("entry-moved", "%s is %q here, but %q in an earlier record; pick the entry by its name with %s, "+
		"or insist on its position with %s", notice.Named("field", n.path), record.Excerpt(name), record.Excerpt(n.entry),
		at(n.entry), at("#"+position))
}
