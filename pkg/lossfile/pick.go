package lossfile

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// find returns the one among count names, which may be nil, that an option means: by its name, by its name in another
// case, or else by its position from 1.
func find(option notice.Option, wanted string, names []string, count int) (int, error) {
	wanted = record.CleanName(wanted)
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		matches := func(name string) bool { return same(name, wanted) }
		if at := slices.IndexFunc(names, matches); at >= 0 && slices.ContainsFunc(names[at+1:], matches) {
			return 0, notice.Refuse("several-columns", "several columns are named %q, so %s cannot tell them apart", wanted,
				option)
		} else if at >= 0 {
			return at, nil
		}
	}
	if position, err := strconv.Atoi(wanted); err == nil && position >= 1 && position <= count {
		return position - 1, nil
	}
	if names == nil {
		return 0, notice.Refuse("no-such-column", "there is no column %q for %s: the columns have no names, "+
			"and their positions are 1 to %d", wanted, option, count)
	}
	return 0, notice.Refuse("no-such-column", "there is no column %q for %s; there are %s", wanted, option,
		record.List(names))
}

// pick applies Columns or Loss to m hypotheses, whose names may be nil. It returns the positions of those to read.
func (r *reading) pick(m int, names []string) (picked []int, d coinbet.Description, err error) {
	d = coinbet.Description{Range: r.Range, Reading: r.choices()}
	if m > record.MaxFields {
		return nil, d, record.ErrTooWide
	}
	if r.Loss != "" { // the other columns are no hypotheses, so there is no pool
		at, err := find(optionLoss, r.Loss, names, m)
		if d.Names = []string{fmt.Sprint("column ", at+1)}; names != nil {
			d.Names[0] = cmp.Or(names[at], d.Names[0])
		}
		return []int{at}, d, err
	}
	if r.Columns == nil {
		for at := range m {
			picked = append(picked, at)
		}
		d.Names = names
		return picked, d, nil
	}
	for _, wanted := range r.Columns {
		first, last, isSpan := span(wanted, m)
		if !isSpan || slices.Contains(names, wanted) {
			at, err := find(optionColumns, wanted, names, m)
			if err != nil {
				return nil, d, err
			}
			if isSpan && (first != at || last != at) {
				r.warn(notice.ForAuthor("name-or-position", "%s is taken as the name of column %d of the losses; "+
					"for a position, write 0%s", optionColumns.Is(wanted), at+1, wanted))
			}
			first, last = at, at
		}
		for at := first; at <= last; at++ {
			if picked = append(picked, at); names != nil {
				d.Names = append(d.Names, names[at])
			}
		}
	}
	if d.Pool, d.Picked = m, picked; !record.Distinct(picked) {
		err = misuse("%s picks a column twice", optionColumns)
	}
	return picked, d, err
}

// span reads a position or a span among m columns, and returns its ends, counted from 0.
func span(text string, m int) (first, last int, ok bool) {
	from, to, isSpan := strings.Cut(strings.TrimSpace(text), "-")
	if !isSpan {
		to = from
	}
	first, _ = strconv.Atoi(from) // what is no number gives 0, which is no position
	last, _ = strconv.Atoi(to)
	return first - 1, last - 1, first >= 1 && first <= last && last <= m
}
