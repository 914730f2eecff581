package notes

import (
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// Marks holds the superscripts that refer to caveats, and the caveats as notes.
// A mark stands on whole columns or rows if it can, or else on cells. A caveat of all cells needs none.
type Marks struct {
	Rows, Columns map[int]string
	Cells         map[*cells.Cell]string
	Notes         []string
}

// Marks places the marks. With onlyColumns, a column is marked for any of its cells.
func (w Words) Marks(onlyColumns bool) Marks {
	m := Marks{Rows: map[int]string{}, Columns: map[int]string{}, Cells: map[*cells.Cell]string{}}
	var marked []string
	for _, caveat := range w.Caveats {
		holders, rows, columns := map[*cells.Cell]bool{}, map[int]bool{}, map[int]bool{}
		for _, c := range w.Cells {
			if slices.Contains(c.Caveats, caveat) {
				holders[c], rows[c.Row], columns[c.Column] = true, true, true
			}
		}
		wholeRows := !slices.ContainsFunc(w.Cells, func(c *cells.Cell) bool { return rows[c.Row] && !holders[c] })
		wholeColumns := !slices.ContainsFunc(w.Cells, func(c *cells.Cell) bool { return columns[c.Column] && !holders[c] })
		mark, note := markup.Raise(footnote(len(marked))), caveat.Text
		switch {
		case len(holders) == len(w.Cells):
			m.Notes = append(m.Notes, note)
			continue
		case wholeColumns:
			markAll(m.Columns, columns, mark)
		case onlyColumns:
			markAll(m.Columns, columns, mark)
			note = "At some points: " + note
		case wholeRows:
			markAll(m.Rows, rows, mark)
		default:
			markAll(m.Cells, holders, mark)
		}
		marked = append(marked, mark+" "+note)
	}
	for j, marks := range m.Columns {
		m.Columns[j] = " " + marks // the label before it may end in an exponent
	}
	m.Notes = append(m.Notes, marked...)
	return m
}

// footnote returns a to o, and then p1, p2 and so on: Unicode has no raised q.
func footnote(i int) string {
	if i < 15 {
		return string(rune('a' + i))
	}
	return "p" + strconv.Itoa(i-14)
}

func markAll[Place comparable](marks map[Place]string, places map[Place]bool, mark string) {
	for place := range places {
		marks[place] += mark
	}
}
