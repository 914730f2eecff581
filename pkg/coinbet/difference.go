package coinbet

import (
	"errors"
	"fmt"
	"slices"
)

// Difference returns the table of one column that a comparison bounds: column second minus column first, counted
// from 0. Losses in [a, b] give it the range [a − b, b − a]. It reads l's rows when asked, and holds none of its own.
func (l *Losses) Difference(first, second int) (*Losses, error) {
	if err := checkPaired(l); err != nil {
		return nil, err
	}
	if min(first, second) < 0 || max(first, second) >= l.m {
		return nil, fmt.Errorf("cannot subtract column %d from column %d: the table has columns 0 to %d", first, second, l.m-1)
	}
	const rowsAtOnce = 1 << 16
	differences, err := FromScanner(1, func(visit func([]float64) error) error {
		block := make([]float64, 0, min(l.n, rowsAtOnce))
		return l.Scan(func(rows []float64) error {
			for part := range slices.Chunk(rows, rowsAtOnce*l.m) {
				block = block[:0]
				for i := 0; i < len(part); i += l.m {
					block = append(block, unitDifference(part[i+first], part[i+second]))
				}
				if err := visit(block); err != nil {
					return err
				}
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	names := l.description.modelNames(l.m)
	return differences.Described(l.description.ofDifference(names[first], names[second]))
}

func checkPaired(l *Losses) error {
	switch {
	case l == nil || l.table == nil:
		return errNoLosses
	case l.counts != nil:
		return errors.New("counts do not say which losses belong to one example, so they cannot be compared: " +
			"build the table with FromRows or FromColumns")
	}
	return nil
}

// unitDifference maps the difference of two losses of [0, 1] to [0, 1].
//
// Let w be the width of the losses' range, and u the unit roundoff. This formula and Range.Unit err by less than 10·u·w
// in each difference, and so in their mean. Mapping an end back to [−w, w] widens it by 32·u·w, which covers that.
func unitDifference(first, second float64) float64 { return (1 + (second - first)) / 2 }

// ofDifference describes the difference of two of d's columns.
func (d Description) ofDifference(first, second string) Description {
	low, high := d.Range.Ends()
	words := second + " − " + first
	return Description{
		Names: []string{words}, Range: Range{low - high, high - low}, Target: Target{Name: difference.Name, Words: words},
		Shuffle: d.Shuffle,
	}
}

// modelNames returns a name for each of m columns. One that has none, or shares it, is told by its position.
func (d Description) modelNames(m int) []string {
	names, uses := make([]string, m), map[string]int{}
	copy(names, d.Names)
	for _, name := range names {
		uses[name]++
	}
	for j, name := range names {
		position := j + 1
		if d.Picked != nil {
			position = d.Picked[j] + 1
		}
		if name == "" {
			names[j] = fmt.Sprintf("column %d", position)
		} else if uses[name] > 1 {
			names[j] = fmt.Sprintf("%s (column %d)", name, position)
		}
	}
	return names
}
