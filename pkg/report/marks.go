package report

import (
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// marks holds the superscripts that refer to caveats. Each stands on whole columns or rows if it can, or else on cells.
type marks struct {
	rows, columns []string
	cells         map[*cell]string
	notes         []string
}

// marks gives no mark to a caveat of all cells. With onlyColumns a column is marked for any of its cells.
func (p *pivot) marks(onlyColumns bool) marks {
	m := marks{rows: make([]string, len(p.rows)), columns: make([]string, len(p.columns)), cells: map[*cell]string{}}
	used := 0
	for _, caveat := range p.caveats {
		inRow, inColumn := make([]incidence, len(p.rows)), make([]incidence, len(p.columns))
		p.each(func(i, j int, c *cell) {
			has := c.caveats.has(caveat, p.caveats)
			inRow[i].add(has)
			inColumn[j].add(has)
		})
		if !slices.ContainsFunc(inColumn, func(s incidence) bool { return s.lack }) {
			m.notes = slices.Insert(m.notes, len(m.notes)-used, caveat.String())
			continue
		}
		mark, note := markup.Raise(footnote(used)), caveat.String()
		used++
		switch partly := func(s incidence) bool { return s.have && s.lack }; {
		case !slices.ContainsFunc(inColumn, partly):
			markAll(m.columns, inColumn, mark)
		case onlyColumns:
			markAll(m.columns, inColumn, mark)
			note = "At some points: " + note
		case !slices.ContainsFunc(inRow, partly):
			markAll(m.rows, inRow, mark)
		default:
			p.each(func(_, _ int, c *cell) {
				if c.caveats.has(caveat, p.caveats) {
					m.cells[c] += mark
				}
			})
		}
		m.notes = append(m.notes, mark+" "+note)
	}
	return m
}

// footnote returns a to o, and then p1, p2 and so on: Unicode has no raised q.
func footnote(i int) string {
	if i < 15 {
		return string(rune('a' + i))
	}
	return "p" + strconv.Itoa(i-14)
}

// An incidence says whether some cells of a row or column have a caveat, and whether some lack it.
type incidence struct{ have, lack bool }

func (s *incidence) add(has bool) { s.have, s.lack = s.have || has, s.lack || !has }

func markAll(marks []string, where []incidence, mark string) {
	for i, s := range where {
		if s.have {
			marks[i] += mark
		}
	}
}

// spaced keeps marks apart from a label that may end in an exponent.
func spaced(marks string) string {
	if marks == "" {
		return ""
	}
	return " " + marks
}
