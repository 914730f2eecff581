package report

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
	"github.com/coinbet/coinbet/pkg/report/internal/tex"
)

var unsafeInMacro = regexp.MustCompile(`[^A-Za-z0-9.=+-]+`)

// A command's own name can hold no digit, so one command looks the numbers up. LaTeX stops
// at a key that does not exist, at a key that two files give different numbers, and at a NAME that is taken.
const macroPreamble = `\providecommand{\coinbetdefine}[3]{\def\coinbetnumber{#3}\ifcsname #1/#2\endcsname
  \expandafter\ifx\csname #1/#2\endcsname\coinbetnumber\else\PackageError{coinbet}{Two numbers are called #2}{Export one file with another --macro.}\fi\fi
  \expandafter\let\csname #1/#2\endcsname\coinbetnumber}
\ifcsname NAME/\endcsname\else\coinbetdefine{NAME}{}{}\newcommand{\NAME}{}\DeclareRobustCommand{\NAME}[1]{%
  \ifcsname NAME/#1\endcsname\ensuremath{\csname NAME/#1\endcsname}\else\PackageError{coinbet}{No number is called #1}{The exported file lists the names.}\fi}\fi
`

// macros defines \coinbet{n=342/maurer/upper} and its like.
func (t *Table) macros() string {
	p, name := t.pivot, t.options.Macro
	var out strings.Builder
	out.WriteString(tex.Comment(slices.Concat(p.comments(t.options.Command),
		[]string{p.summary(t.wording, p.rounded)}, p.poolingNotes("cell"), p.selectionNotes())...))
	out.WriteString(strings.ReplaceAll(macroPreamble, "NAME", name))
	words, uses := p.wording(nil, false), map[string]int{}
	p.each(func(_, _ int, at *levels, c *cell) {
		path := ""
		for _, k := range p.shown() {
			step := words.label(k, at[k])
			if keys[k].numeric {
				step = keys[k].name + "=" + step
			}
			if step != "" {
				path += unsafeInMacro.ReplaceAllString(step, "-") + "/"
			}
		}
		// Names that differ only in unsafe characters are numbered.
		if uses[path]++; uses[path] > 1 {
			path += fmt.Sprintf("%d/", uses[path])
		}
		define := func(last, text string) {
			fmt.Fprintf(&out, "\\coinbetdefine{%s}{%s%s}{%s}\n", name, path, last, sheet.Math(text))
		}
		out.WriteString(tex.Comment(c.caveats.sentences()...))
		for _, of := range p.parts() {
			if text := t.partText(c, of); text != "" {
				define(strings.ReplaceAll(p.name(of), "_", "-"), text)
			}
		}
		if p.value == Interval {
			define("interval", t.cellText(c))
		}
	})
	return out.String()
}
