package coinbet

import (
	"fmt"
	"strings"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/rounding"
)

// Sentence returns the verdict in words.
func (c Comparison) Sentence() string {
	if c.Gate != "" {
		return c.gateSentence()
	} else if side := c.Request.Side; c.Verdict == Undecided && side != Both {
		return fmt.Sprintf("%s is not shown to be %s than %s, which is all that the side %s asks", c.Second,
			askedFor(side, c.Description.HigherIsBetter), c.First, side)
	} else if c.Verdict == Undecided {
		return fmt.Sprintf("%s and %s are not yet told apart", c.Second, c.First)
	}
	return fmt.Sprintf("%s is %s than %s", c.Second, c.Verdict, c.First)
}

// String returns the comparison as a table of one row, followed by its notices.
func (c Comparison) String() string { return Comparisons{c}.String() }

// HTML returns what String does, for a notebook.
func (c Comparison) HTML() string { return Comparisons{c}.HTML() }

func (comparisons Comparisons) table() texttable.Table {
	table := texttable.Table{Header: []string{"difference", "n", "empirical", "lower", "upper", "verdict"}}
	for _, c := range comparisons {
		verdict := c.Sentence()
		if c.DecidedAt > 0 {
			verdict += fmt.Sprintf(", known at n = %d", c.DecidedAt)
		}
		table.Add(c.Description.Target.String(), texttable.Count(c.N), texttable.Figure(c.Empirical),
			rounding.Down(c.Lower, shownDecimals), rounding.Up(c.Upper, shownDecimals), verdict)
	}
	return table
}

// terms says what the table's intervals promise, in a line for each different promise.
func (comparisons Comparisons) terms() (lines []string) {
	for _, c := range comparisons {
		guarantee, shared, better := string(c.Guarantee), "", "Lower"
		if c.Request.Running {
			guarantee += ", running intersection"
		}
		if c.Pairs > 1 {
			shared = fmt.Sprintf(", shared among %d pairs", c.Pairs)
		}
		if c.Description.HigherIsBetter {
			better = "Higher"
		}
		line := fmt.Sprintf("%s is better. Method %s (%s) at δ = %g%s.", better, c.Method, guarantee, c.Delta, shared)
		if len(lines) == 0 || lines[len(lines)-1] != line {
			lines = append(lines, line)
		}
	}
	return lines
}

// Text returns the table, with the ends rounded outward, and its guarantee.
func (comparisons Comparisons) Text() string {
	return strings.Join(append([]string{comparisons.table().String()}, comparisons.terms()...), "\n")
}

// String returns Text, followed by the notices.
func (comparisons Comparisons) String() string {
	return comparisons.Text() + notice.Text(comparisons.Results().Notices())
}

// HTML returns what String does, for a notebook.
func (comparisons Comparisons) HTML() string {
	return comparisons.table().HTML() + paragraphs(comparisons.terms()) + notice.HTML(comparisons.Results().Notices())
}
