// Package assist helps to type a cell: it completes and describes the name at the cursor.
package assist

import (
	"errors"
	"go/scanner"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/kernel/bindings"
	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// A Completion is a word that could stand at the cursor.
type Completion struct{ Text, Kind string }

var openImportPath = regexp.MustCompile(`\bimport\s*(?:\([^)]*?)?[\w.]*\s*"([^"\n]*)$`)

// Complete returns the words that could replace the code from start to the cursor. Offsets count bytes.
func Complete(s *cell.Session, code string, cursor int) (start int, words []Completion) {
	if typed := openImportPath.FindStringSubmatch(code[:cursor]); typed != nil {
		for _, path := range bindings.Paths() {
			if strings.HasPrefix(path, typed[1]) || strings.HasPrefix(bindings.Name(path), typed[1]) {
				words = append(words, Completion{path, "module"})
			}
		}
		return cursor - len(typed[1]), words
	}
	start, _ = wordAt(code, cursor)
	if p := scopeAfter(s, code[:start]); p != nil {
		for _, c := range p.candidates() {
			if strings.HasPrefix(c.Name(), code[start:cursor]) {
				words = append(words, Completion{c.Name(), kindOf(c)})
			}
		}
	}
	slices.SortStableFunc(words, func(a, b Completion) int { return strings.Compare(a.Text, b.Text) })
	return start, slices.CompactFunc(words, func(a, b Completion) bool { return a.Text == b.Text })
}

// Inspect describes the name at the cursor, or else the function or struct whose
// brackets the cursor is in. It returns "" if there is neither.
func Inspect(s *cell.Session, code string, cursor int) string {
	for _, place := range slices.Backward(append(cell.Unclosed(code[:cursor]), cursor)) {
		start, end := wordAt(code, place)
		if !token.IsIdentifier(code[start:end]) {
			continue
		}
		if p := scopeAfter(s, code[:start]); p != nil {
			all := p.candidates()
			if i := slices.IndexFunc(all, func(c candidate) bool { return c.Name() == code[start:end] }); i >= 0 {
				return strings.TrimSpace(p.describe(all[i]))
			}
		}
	}
	return ""
}

// describe returns a declaration and its doc comment.
func (p *cursorScope) describe(c candidate) string {
	if imported, ok := c.Object.(*types.PkgName); ok {
		return bindings.Doc(imported.Imported().Path())
	}
	declaration := program.Unmarked(types.ObjectString(c.Object, p.Qualifier))
	if constant, ok := c.Object.(*types.Const); ok {
		declaration += " = " + constant.Val().String()
	}
	if d := p.declOf(c); d != nil {
		if d.Kind == program.Func {
			declaration = "func " + d.Name + strings.TrimPrefix(declaration, "var "+d.Name+" func")
		}
		return declaration + "\n\n" + d.Doc
	}

	home, name := c.Pkg(), c.Name()
	if named, ok := c.owner.(*types.Named); ok {
		home, name = named.Obj().Pkg(), named.Obj().Name()+"."+name
	}
	if home == nil {
		return declaration
	}
	doc := bindings.Doc(strings.TrimSuffix(home.Path(), "@patch") + "." + name)
	if kind := kindOf(c); doc == "" || c.owner == nil && kind == "instance" {
		return declaration + "\n\n" + doc
	}
	return doc
}

// declOf returns the declaration of an earlier cell that c is, or nil.
func (p *cursorScope) declOf(c candidate) *program.Decl {
	if named, ok := c.owner.(*types.Named); ok && named.Obj().Pkg() == p.Pkg {
		if owner := p.Decls[p.IDs[named.Obj().Name()]]; owner != nil {
			return p.Decls[owner.Methods[c.Name()]]
		}
	}
	if c.Parent() == p.Pkg.Scope() {
		return p.Decls[p.IDs[c.Name()]]
	}
	return nil
}

// Readiness tells a console whether to run some code or read another line: it
// is "complete", "incomplete" or "invalid".
func Readiness(s *cell.Session, code string) string {
	checked, err := s.Check(code)
	if checked != nil {
		return "complete"
	}
	if list, ok := errors.AsType[scanner.ErrorList](err); ok {
		// The errors of Go's parser have no codes.
		atEnd := list[0].Pos.Line > strings.Count(code, "\n")+1 || strings.HasSuffix(list[0].Msg, "found 'EOF'")
		if atEnd || list[0].Msg == "raw string literal not terminated" || list[0].Msg == "comment not terminated" {
			return "incomplete"
		}
	}
	return "invalid"
}
