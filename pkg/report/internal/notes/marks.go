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
	Rows, Columns []string
	Cells         map[*cells.Cell]string
	Notes         []string
}

// An incidence says whether some cells of a row or column have a caveat, and whether some lack it.
type incidence struct{ have, lack bool }

func (s *incidence) add(has bool) { s.have, s.lack = s.have || has, s.lack || !has }

func (s incidence) partial() bool { return s.have && s.lack }

// Marks places the marks. With onlyColumns, a column is marked for any of its cells.
func (w Words) Marks(onlyColumns bool) Marks {
	m := Marks{Rows: make([]string, len(w.Rows)), Columns: make([]string, len(w.Columns)), Cells: map[*cells.Cell]string{}}
	var marked []string
	for _, caveat := range w.Caveats {
		inRow, inColumn := make([]incidence, len(w.Rows)), make([]incidence, len(w.Columns))
		var holders []*cells.Cell
		for i, row := range w.At {
			for j, c := range row {
				if c != nil {
					has := slices.Contains(c.Caveats, caveat)
					inRow[i].add(has)
					if inColumn[j].add(has); has {
						holders = append(holders, c)
					}
				}
			}
		}
		mark, note := markup.Raise(footnote(len(marked))), caveat.Text
		switch {
		case len(holders) == len(w.Cells):
			m.Notes = append(m.Notes, note)
			continue
		case !slices.ContainsFunc(inColumn, incidence.partial):
			markAll(m.Columns, inColumn, mark)
		case onlyColumns:
			markAll(m.Columns, inColumn, mark)
			note = "At some points: " + note
		case !slices.ContainsFunc(inRow, incidence.partial):
			markAll(m.Rows, inRow, mark)
		default:
			for _, c := range holders {
				m.Cells[c] += mark
			}
		}
		marked = append(marked, mark+" "+note)
	}
	for j, marks := range m.Columns {
		if marks != "" {
			m.Columns[j] = " " + marks // the label before it may end in an exponent
		}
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

func markAll(marks []string, where []incidence, mark string) {
	for i, s := range where {
		if s.have {
			marks[i] += mark
		}
	}
}
