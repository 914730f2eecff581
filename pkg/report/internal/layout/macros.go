package layout

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/notes"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

// A command's own name can hold no digit, so one command looks the numbers up. LaTeX stops
// at a key that does not exist, at a key that two files give different numbers, and at a NAME that is taken.
const macroPreamble = `\providecommand{\coinbetdefine}[3]{\def\coinbetnumber{#3}\ifcsname #1/\detokenize{#2}\endcsname
  \expandafter\ifx\csname #1/\detokenize{#2}\endcsname\coinbetnumber\else
  \PackageError{coinbet}{Two numbers are called \detokenize{#2}}{Export one file with another --macro.}\fi\fi
  \expandafter\let\csname #1/\detokenize{#2}\endcsname\coinbetnumber}
\ifcsname NAME/\endcsname\else\coinbetdefine{NAME}{}{}\newcommand{\NAME}{}\DeclareRobustCommand{\NAME}[1]{%
  \ifcsname NAME/\detokenize{#1}\endcsname\ensuremath{\csname NAME/\detokenize{#1}\endcsname}\else
  \PackageError{coinbet}{No number is called \detokenize{#1}}{The exported file lists the names.}\fi}\fi
`

// spell writes a name for a macro key, so that no two names are spelt alike. Letters, digits, . + - _ = and single
// spaces stay. Any other character becomes its code, as (2F) for a slash.
func spell(name string) string {
	var out strings.Builder
	for i, r := range name {
		innerSpace := r == ' ' && i > 0 && i < len(name)-1 && name[i-1] != ' '
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(".+-_=", r) || innerSpace {
			out.WriteRune(r)
		} else {
			fmt.Fprintf(&out, "(%X)", r)
		}
	}
	return out.String()
}

// The program's own texts, such as "posterior=0.8 prior=0.7", stay distinct with a dash for their punctuation.
var (
	ownText     = regexp.MustCompile(`^(\w+=[\w.+-]+( \w+=[\w.+-]+)*|\[[\w.+-]+, [\w.+-]+\]|running intersection)$`)
	punctuation = regexp.MustCompile(`[^A-Za-z0-9.=+-]+`)
)

// step returns what a level adds to a macro key. It depends on that level alone, and an absent level has a step too.
// So when other runs arrive, a key goes on naming its cell, or ceases to exist.
func (t Table) step(k cells.Key, l cells.Level) string {
	name, text := strings.ReplaceAll(spell(string(k)), "=", "(3D)"), notes.Words{Precise: t.Precise}.Plain(k, l)
	switch {
	case l.Absent():
		return name + "="
	case t.Precise[k] && l.Numeric:
		return name + "==" + text // with one sign, 0.5 could be the short form of its neighbour
	case k.IsParam() || k.Numeric() || k == cells.ScenarioVersion || k == cells.InputKind || k == cells.Settings:
		return name + "=" + spell(text)
	case (k == cells.Parameters || k == cells.Tuning || k == cells.Range || k == cells.Running) && ownText.MatchString(text):
		return punctuation.ReplaceAllString(text, "-")
	}
	return spell(text)
}

// macroKey returns a cell's steps, and then the last ones, as in n=342/maurer/upper.
func (t Table) macroKey(c *cells.Cell, last ...string) string {
	var steps []string
	for _, k := range t.Shown() {
		steps = append(steps, t.step(k, c.At[k]))
	}
	return strings.Join(append(steps, last...), "/")
}

// A macro is the last step of a key, with the LaTeX that it prints. That is empty where the cell lacks the number.
type macro struct{ name, latex string }

func (t Table) macrosOf(c *cells.Cell) (macros []macro) {
	for _, m := range t.Measures {
		for _, of := range t.parts(m) {
			own := macro{spell(of.Name), sheet.Math(t.partText(c, of))}
			if of.spread {
				own.name += "-" + t.Spread
			} else if m.Conclusion && c.Has(m) {
				own.latex = `\mbox{` + tex.Escape(t.partText(c, of)) + `}`
			}
			macros = append(macros, own)
		}
		if m.Value == "interval" {
			macros = append(macros, macro{m.Value, sheet.Math(t.CellText(c, m))})
		}
	}
	return macros
}

// macros defines \coinbet{n=342/maurer/upper} and its like.
func (t Table) macros() (string, error) {
	var out strings.Builder
	out.WriteString(tex.Comment(slices.Concat(t.Comments(t.Command), t.Summary(true), t.Pooling("cell"), t.Selection())...))
	out.WriteString(strings.ReplaceAll(macroPreamble, "NAME", t.Macro))
	defined := map[string]bool{}
	for _, c := range t.Cells {
		out.WriteString(tex.Comment(c.Caveats.Sentences()...))
		own := map[macro]bool{} // the values interval and upper both give an upper end
		for _, m := range t.macrosOf(c) {
			key := t.macroKey(c, m.name)
			if defined[key] && !own[m] {
				return "", notice.Refuse("macro-twice", "two numbers would have the macro key %s: export them to two files", key)
			} else if !own[m] && m.latex != "" {
				fmt.Fprintf(&out, "\\coinbetdefine{%s}{%s}{%s}\n", t.Macro, key, m.latex)
			}
			defined[key], own[m] = true, true
		}
	}
	return out.String(), nil
}

// Find returns the cell that a macro key names, or else the only one that has all the labels between name's slashes.
func (t Table) Find(name string) (*cells.Cell, error) {
	var matching []*cells.Cell
	for _, c := range t.Cells {
		var words []string
		for _, m := range t.macrosOf(c) {
			if words = append(words, m.name); name == t.macroKey(c) || name == t.macroKey(c, m.name) {
				return c, nil
			}
		}
		for _, k := range t.Shown() {
			plain := t.Plain(k, c.At[k])
			label, _ := t.Label(k, c.At[k])
			words = append(words, t.step(k, c.At[k]), plain, string(k)+"="+plain, label)
		}
		foreign := func(step string) bool { return step == "" || !slices.Contains(words, step) }
		if !slices.ContainsFunc(strings.Split(name, "/"), foreign) {
			matching = append(matching, c)
		}
	}
	switch len(matching) {
	case 0:
		return nil, notice.Refuse("no-such-cell", "no cell is called %q; the cells are %s", name, t.someKeys(t.Cells))
	case 1:
		return matching[0], nil
	}
	return nil, notice.Refuse("several-cells", "%q fits %d cells: %s", name, len(matching), t.someKeys(matching))
}

func (t Table) someKeys(of []*cells.Cell) string {
	const most = 20
	var names []string
	for _, c := range of[:min(len(of), most)] {
		names = append(names, t.macroKey(c))
	}
	if len(of) > most {
		names = append(names, fmt.Sprintf("%d more", len(of)-most))
	}
	return markup.Listed(names, "and")
}
