package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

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
func (t *Table) step(k key, l level) string {
	name, text := strings.ReplaceAll(spell(string(k)), "=", "(3D)"), labeller{precise: t.labels.precise}.plain(k, l)
	switch {
	case l.absent():
		return name + "="
	case t.labels.precise[k] && l.numeric:
		return name + "==" + text // with one sign, 0.5 could be the short form of its neighbour
	case k.isParam() || keyTraits[k].numeric || k == keyScenarioVersion || k == keyInputKind || k == keySettings:
		return name + "=" + spell(text)
	case slices.Contains([]key{keyParameters, keyTuning, keyRange, keyRunning}, k) && ownText.MatchString(text):
		return punctuation.ReplaceAllString(text, "-")
	}
	return spell(text)
}

// cellKey returns the start of a cell's macro keys, such as n=342/maurer. It is empty for the only cell.
func (t *Table) cellKey(c *cell) string {
	var steps []string
	for _, k := range t.pivot.shown() {
		steps = append(steps, t.step(k, c.at[k]))
	}
	return strings.Join(steps, "/")
}

// A macro is the last step of a key, with its number.
type macro struct{ name, text string }

// macrosOf returns all of a cell's macros. The text is empty where the cell lacks that number.
func (t *Table) macrosOf(c *cell) (macros []macro) {
	for _, m := range t.pivot.measures {
		for _, of := range t.pivot.parts(m) {
			name := spell(t.pivot.quantities[of.quantity].name)
			if of.spread {
				name += "-" + string(t.pivot.spread)
			}
			macros = append(macros, macro{name, t.partText(c, of)})
		}
		if m.value == Interval {
			macros = append(macros, macro{string(Interval), t.cellText(c, m)})
		}
	}
	return macros
}

// macros defines \coinbet{n=342/maurer/upper} and its like.
func (t *Table) macros() (string, error) {
	p, command := t.pivot, t.options.Macro
	var out strings.Builder
	out.WriteString(tex.Comment(slices.Concat(p.comments(t.options.Command),
		p.summary(t.labels, true), p.poolingNotes(t.labels, "cell"), p.selectionNotes())...))
	out.WriteString(strings.ReplaceAll(macroPreamble, "NAME", command))
	type definition struct {
		cell *cell
		text string
	}
	var err error
	defined := map[string]definition{}
	p.each(func(_, _ int, c *cell) {
		out.WriteString(tex.Comment(c.caveats.sentences()...))
		for _, m := range t.macrosOf(c) {
			name := strings.TrimPrefix(t.cellKey(c)+"/"+m.name, "/")
			if other, taken := defined[name]; taken && other != (definition{c, m.text}) {
				err = fmt.Errorf("two numbers would have the macro key %s: export them to two files", name)
			} else if !taken && m.text != "" {
				fmt.Fprintf(&out, "\\coinbetdefine{%s}{%s}{%s}\n", command, name, sheet.Math(m.text))
			}
			defined[name] = definition{c, m.text}
		}
	})
	return out.String(), err
}

// IDs returns the ids of the runs behind one cell. The cell is named by a macro key, such as
// "dataset=spam/maurer/upper", or by as many of its row's and column's labels as single it out, such as "spam/maurer".
// A run that only repeats another's computation is not behind any cell.
func (t *Table) IDs(cellName string) ([]string, error) {
	if t.pivot == nil {
		return nil, errNoRuns
	}
	var all, exact, matching []*cell
	t.pivot.each(func(_, _ int, c *cell) {
		isExact, matches := t.match(c, cellName)
		if all = append(all, c); isExact {
			exact = append(exact, c)
		} else if matches {
			matching = append(matching, c)
		}
	})
	if len(exact) > 0 {
		matching = exact
	}
	switch {
	case len(matching) == 0:
		return nil, fmt.Errorf("no cell is called %q; the cells are %s", cellName, t.someKeys(all))
	case len(matching) > 1:
		return nil, fmt.Errorf("%q fits %d cells: %s", cellName, len(matching), t.someKeys(matching))
	case len(matching[0].ids) == 0:
		return nil, fmt.Errorf("the runs behind %q are not from an archive, so they have no ids", cellName)
	}
	return matching[0].idList(), nil
}

// match reports whether name is one of a cell's macro keys, and whether each of its steps fits the cell.
func (t *Table) match(c *cell, name string) (exact, fits bool) {
	own, words := t.cellKey(c), []string(nil)
	for _, m := range t.macrosOf(c) {
		exact = exact || name == own || name == strings.TrimPrefix(own+"/"+m.name, "/")
		words = append(words, m.name)
	}
	for _, k := range t.pivot.shown() {
		plain := t.labels.plain(k, c.at[k])
		words = append(words, t.step(k, c.at[k]), plain, string(k)+"="+plain, t.labels.label(k, c.at[k]))
	}
	return exact, !slices.ContainsFunc(strings.Split(name, "/"), func(step string) bool {
		return step == "" || !slices.Contains(words, step)
	})
}

func (t *Table) someKeys(cells []*cell) string {
	const most = 20
	var names []string
	for _, c := range cells[:min(len(cells), most)] {
		names = append(names, t.cellKey(c))
	}
	if len(cells) > most {
		names = append(names, fmt.Sprintf("%d more", len(cells)-most))
	}
	return listed(names, "and")
}
