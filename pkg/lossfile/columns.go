package lossfile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// describe applies Columns to a file's m hypotheses, whose names may be nil.
func (j *job) describe(m int, names []string) (coinbet.Description, error) {
	d := coinbet.Description{Names: names, Range: j.Range}
	if m > maxColumns {
		return d, errTooWide
	}
	if len(j.Columns) == 0 {
		return d, nil
	}
	d.Names, d.Pool = nil, m
	taken := make([]bool, m)
	for _, wanted := range j.Columns {
		first, last, err := j.findColumns(strings.TrimSpace(wanted), m, names)
		if err != nil {
			return d, err
		}
		for column := first; column <= last; column++ {
			if taken[column] {
				return d, fmt.Errorf("--columns picks column %d twice", column+1)
			}
			taken[column] = true
			d.Picked = append(d.Picked, column)
			if names != nil {
				d.Names = append(d.Names, names[column])
			}
		}
	}
	return d, nil
}

// findColumns returns the positions, from 0, that a name, a position or a span stands for.
func (j *job) findColumns(wanted string, m int, names []string) (first, last int, err error) {
	if at := slices.Index(names, wanted); at >= 0 {
		if slices.Contains(names[at+1:], wanted) {
			return 0, 0, fmt.Errorf("several columns are named %q; give --columns a position", wanted)
		}
		if position, err := strconv.Atoi(wanted); err == nil && position != at+1 && position >= 1 && position <= m {
			j.warn("--columns %s is taken as the name of column %d; for the position, write %[1]s-%[1]s", wanted, at+1)
		}
		return at, at, nil
	}
	from, to, isSpan := strings.Cut(wanted, "-")
	if !isSpan {
		to = from
	}
	first, _ = strconv.Atoi(from) // what is no number gives 0, which is no position
	last, _ = strconv.Atoi(to)
	if first >= 1 && first <= last && last <= m {
		return first - 1, last - 1, nil
	}
	if names == nil {
		return 0, 0, fmt.Errorf("there is no column %q: the columns have no names, and their positions are 1 to %d", wanted, m)
	}
	return 0, 0, fmt.Errorf("there is no column %q: give a position from 1 to %d, or a name (%s)", wanted, m, excerpt(strings.Join(names, ", ")))
}

// width returns the number of columns that d leaves of m.
func width(m int, d coinbet.Description) int {
	if d.Picked != nil {
		return len(d.Picked)
	}
	return m
}

// excerpt shortens a user's text for a message.
func excerpt(text string) string {
	if short := fmt.Sprintf("%.60s", text); len(short) < len(text) {
		return short + "…"
	}
	return text
}
