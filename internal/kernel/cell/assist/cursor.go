package assist

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
	"unicode"

	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
)

// cursorName stands for the word under the cursor while a cell is checked.
const cursorName = "cursor" + program.Mark

// A cursorScope knows what can be named at the cursor. It is the cell up to there, with its open
// brackets closed, after a type check that may have found errors.
type cursorScope struct {
	*program.Checked
	word   *ast.Ident
	parent ast.Node
}

func isWordCharacter(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// wordAt returns the ends of the identifier that touches an offset.
func wordAt(code string, offset int) (start, end int) {
	start = len(strings.TrimRightFunc(code[:offset], isWordCharacter))
	return start, len(code) - len(strings.TrimLeftFunc(code[offset:], isWordCharacter))
}

var closers = map[byte]string{'(': ")", '[': "]", '{': "}"}

// scopeAfter checks the code before a word. It returns nil if the word is in a
// comment or a string, or the code makes no sense.
func scopeAfter(s *cell.Session, before string) *cursorScope {
	open := cell.Unclosed(before)
	// The word may be in the head of an if or a for, which then needs a block.
	for blockAt := len(open) + 1; blockAt >= 0; blockAt-- {
		code := before + cursorName
		for depth := len(open); depth >= 0; depth-- {
			if depth == blockAt {
				code += "{}"
			}
			if depth > 0 {
				code += closers[before[open[depth-1]]]
			}
		}
		if checked, _ := s.Check(code); checked != nil {
			return scopeIn(checked)
		}
	}
	// An earlier line is unfinished too: try without the first.
	if _, rest, found := strings.Cut(before, "\n"); found {
		return scopeAfter(s, rest)
	}
	return nil
}

// scopeIn finds the word in a checked cell.
func scopeIn(checked *program.Checked) (found *cursorScope) {
	ast.PreorderStack(checked.Syntax, nil, func(node ast.Node, stack []ast.Node) bool {
		if word, ok := node.(*ast.Ident); ok && word.Name == cursorName {
			found = &cursorScope{checked, word, stack[len(stack)-1]}
		}
		return found == nil
	})
	return found
}

// A candidate is something that the word could name.
type candidate struct {
	types.Object
	owner types.Type // of a field or method
}

// candidates returns what the word could name. Of two with one name, the first hides the second.
func (p *cursorScope) candidates() (found []candidate) {
	switch parent := p.parent.(type) {
	case *ast.SelectorExpr:
		if parent.Sel == p.word {
			return p.membersOf(parent.X)
		}
	case *ast.CompositeLit:
		members := p.membersOfType(p.Info.TypeOf(parent))
		found = slices.DeleteFunc(members, func(c candidate) bool { return kindOf(c) != "property" })
	}
	for scope := p.Pkg.Scope().Innermost(p.word.Pos()); scope != nil; scope = scope.Parent() {
		found = append(found, inScope(scope)...)
	}
	return found
}

func inScope(scope *types.Scope) (found []candidate) {
	for _, name := range scope.Names() {
		if !strings.Contains(name, program.Mark) {
			found = append(found, candidate{Object: scope.Lookup(name)})
		}
	}
	return found
}

func (p *cursorScope) membersOf(operand ast.Expr) []candidate {
	if name, ok := operand.(*ast.Ident); ok {
		if imported, ok := p.Info.Uses[name].(*types.PkgName); ok {
			return slices.DeleteFunc(inScope(imported.Imported().Scope()), func(c candidate) bool {
				return !c.Exported() || !token.IsIdentifier(c.Name())
			})
		}
	}
	return p.membersOfType(p.Info.TypeOf(operand))
}

// membersOfType returns a type's fields and methods, then those of its embedded fields.
func (p *cursorScope) membersOfType(root types.Type) (found []candidate) {
	seen := map[types.Type]bool{nil: true}
	for queue := []types.Type{root}; len(queue) > 0; queue = queue[1:] {
		t := types.Unalias(queue[0])
		if pointer, ok := t.(*types.Pointer); ok {
			t = types.Unalias(pointer.Elem())
		}
		if seen[t] {
			continue
		}
		seen[t] = true
		if named, ok := t.(*types.Named); ok {
			for method := range named.Methods() {
				found = append(found, candidate{method, t})
			}
		}
		switch underlying := t.Underlying().(type) {
		case *types.Interface:
			for method := range underlying.Methods() {
				found = append(found, candidate{method, t})
			}
		case *types.Struct:
			for field := range underlying.Fields() {
				if found = append(found, candidate{field, t}); field.Embedded() {
					queue = append(queue, field.Type())
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(c candidate) bool { return !c.Exported() && c.Pkg() != p.Pkg })
}

// kindOf returns the word that JupyterLab shows beside a completion.
func kindOf(c candidate) string {
	switch object := c.Object.(type) {
	case *types.PkgName:
		return "module"
	case *types.TypeName:
		return "class"
	case *types.Func, *types.Builtin:
		return "function"
	case *types.Var:
		if object.IsField() {
			return "property"
		}
		if _, isFunc := object.Type().(*types.Signature); isFunc {
			return "function"
		}
	}
	return "instance"
}
