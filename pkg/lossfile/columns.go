package lossfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// pick applies Columns or Loss to a file's m hypotheses, whose names may be nil.
// It describes them in h, and returns the positions of those to read.
func (j *job) pick(h *head, m int, names []string) (picked []int, err error) {
	if m > maxColumns {
		return nil, errTooWide
	}
	d := coinbet.Description{Range: j.Range}
	switch {
	case j.Loss != "":
		s := schema{columns: make([]column, m), named: names != nil}
		for at, name := range names {
			s.columns[at].name = name
		}
		at, err := s.find("Options.Loss", j.Loss)
		if err != nil {
			return nil, err
		}
		picked, d = []int{at}, j.describeLoss(s.columns[at].name, at)
	case len(j.Columns) == 0:
		if j.Columns != nil {
			j.warn("Options.Columns is an empty list, so all %d columns are read", m)
		}
		picked, d.Names = make([]int, m), names
		for at := range picked {
			picked[at] = at
		}
	default:
		if picked, err = j.pickColumns(m, names); err != nil {
			return nil, err
		}
		d.Pool, d.Picked = m, picked
		for _, at := range picked {
			if names != nil {
				d.Names = append(d.Names, names[at])
			}
		}
	}
	h.m, h.description = len(picked), d
	return picked, nil
}

// describeLoss records the choice of Loss. The other columns are no hypotheses, so there is no pool.
func (j *job) describeLoss(name string, at int) coinbet.Description {
	return coinbet.Description{Names: []string{cmp.Or(name, fmt.Sprint("column ", at+1))}, Range: j.Range}
}

func (j *job) pickColumns(m int, names []string) (picked []int, err error) {
	taken, places := make([]bool, m), make(map[string][]int, len(names))
	for at, name := range names {
		places[name] = append(places[name], at)
	}
	for _, wanted := range j.Columns {
		wanted = strings.TrimSpace(wanted)
		first, last, isSpan := span(wanted, m)
		switch at := places[wanted]; {
		case len(at) > 1:
			return nil, fmt.Errorf("several columns are named %q; give Options.Columns a position", wanted)
		case len(at) == 1:
			if isSpan && (first != at[0] || last != at[0]) {
				j.warn("Options.Columns %s is taken as the name of column %d of the losses; for a position, write %s",
					wanted, at[0]+1, otherSpelling(wanted))
			}
			first, last = at[0], at[0]
		case !isSpan && names == nil:
			return nil, fmt.Errorf("there is no column %q: the columns have no names, and their positions are 1 to %d", wanted, m)
		case !isSpan:
			return nil, fmt.Errorf("there is no column %q of losses: give a position from 1 to %d, or a name (%s)",
				wanted, m, list(names))
		}
		for at := first; at <= last; at++ {
			if taken[at] {
				return nil, fmt.Errorf("Options.Columns picks column %d twice", at+1)
			}
			taken[at], picked = true, append(picked, at)
		}
	}
	return picked, nil
}

// span reads a position or a span among m columns, and returns its ends, counted from 0.
func span(text string, m int) (first, last int, ok bool) {
	from, to, isSpan := strings.Cut(text, "-")
	if !isSpan {
		to = from
	}
	first, _ = strconv.Atoi(from) // what is no number gives 0, which is no position
	last, _ = strconv.Atoi(to)
	return first - 1, last - 1, first >= 1 && first <= last && last <= m
}

// otherSpelling writes a position or a span so that it differs from a column's name.
func otherSpelling(text string) string {
	if strings.Contains(text, "-") {
		return "0" + text
	}
	return text + "-" + text
}

// warnPositions says which column a position took, where that is not the file's column of that number.
func (j *job) warnPositions(s schema, hypotheses []int, names []string) {
	var taken []string
	for _, wanted := range j.Columns {
		wanted = strings.TrimSpace(wanted)
		first, last, ok := span(wanted, len(hypotheses))
		if !ok || hypotheses[last] == last && !s.fields || slices.Contains(names, wanted) {
			continue
		}
		text := wanted + " is " + s.place(hypotheses[first])
		if last > first {
			text += " to " + s.place(hypotheses[last])
		}
		taken = append(taken, text)
	}
	if taken != nil {
		j.warn("Options.Columns counts only the columns of losses, so %s of the file", list(taken))
	}
}

// excerpt shortens a user's text for a message.
func excerpt(text string) string {
	if short := fmt.Sprintf("%.60s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}

// list joins a user's names for a message.
func list(names []string) string {
	const most = 20
	var shown []string
	for _, name := range names[:min(len(names), most)] {
		shown = append(shown, cmp.Or(excerpt(name), `""`))
	}
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-most)
	}
	return strings.Join(shown, ", ")
}
