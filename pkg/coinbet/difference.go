package coinbet

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
)

// Difference returns the table of one column that a comparison bounds: column second minus column first, counted
// from 0. Losses in [a, b] give it the range [a − b, b − a].
func (l *Losses) Difference(first, second int) (*Losses, error) {
	if err := checkPaired(l); err != nil {
		return nil, err
	}
	if min(first, second) < 0 || max(first, second) >= l.m {
		return nil, fmt.Errorf("cannot subtract column %d from column %d: the table has columns 0 to %d", first, second, l.m-1)
	}
	differences, err := l.subtract(l.extreme(Lower), first, l.extreme(Upper), second)
	if err == nil && l.floor != nil {
		differences.floor, err = l.subtract(l.extreme(Upper), first, l.extreme(Lower), second)
	}
	if err == nil && l.groupMeans != nil {
		differences.groupMeans, err = l.groupMeans.Difference(first, second)
	}
	if err != nil {
		return nil, err
	}
	names := l.description.modelNames(l.m)
	return differences.Described(l.description.ofDifference(names[first], names[second]))
}

// subtract returns column second of b minus column first of a, which are l's extremes.
func (l *Losses) subtract(a *Losses, first int, b *Losses, second int) (*Losses, error) {
	if l.scanner == nil || l.floor != nil {
		from, fromErr := a.Column(first)
		to, toErr := b.Column(second)
		if err := errors.Join(fromErr, toErr); err != nil {
			return nil, err
		}
		return subtractColumns(from, to)
	}
	const rowsAtOnce = 1 << 16
	return FromScanner(1, func(visit func([]float64) error) error {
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
}

func subtractColumns(first, second []float64) (*Losses, error) {
	values := make([]float64, len(first))
	for i := range values {
		values[i] = unitDifference(first[i], second[i])
	}
	return FromMatrix(len(values), 1, values)
}

// Differences returns a Difference for many pairs, whose tables may not keep the order of the rows.
// It reads the table once. On 0/1 losses a pair then costs only two counts.
func (l *Losses) Differences() (func(first, second int) (*Losses, error), error) {
	if err := checkPaired(l); err != nil || l.floor != nil || l.scanner != nil && !l.Binary() {
		return l.Difference, err
	}
	subtract := l.subtractingColumns
	if l.Binary() {
		subtract = l.subtractingBits
	}
	pair, err := subtract()
	names := l.description.modelNames(l.m)
	return func(first, second int) (*Losses, error) {
		if min(first, second) < 0 || max(first, second) >= l.m {
			return l.Difference(first, second)
		}
		differences, err := pair(first, second)
		if err == nil {
			differences.description = l.description.ofDifference(names[first], names[second])
		}
		if err == nil && l.groupMeans != nil {
			differences.groupMeans, err = l.groupMeans.Difference(first, second)
		}
		return differences, err
	}, err
}

func (l *Losses) subtractingColumns() (func(first, second int) (*Losses, error), error) {
	columns := make([]float64, l.n*l.m)
	for i, x := range l.values {
		columns[i%l.m*l.n+i/l.m] = x
	}
	return func(first, second int) (*Losses, error) {
		return subtractColumns(columns[first*l.n:][:l.n], columns[second*l.n:][:l.n])
	}, nil
}

func (l *Losses) subtractingBits() (func(first, second int) (*Losses, error), error) {
	words, i := (l.n+63)/64, 0
	ones := make([]uint64, words*l.m)
	err := l.Scan(func(rows []float64) error {
		for row := range slices.Chunk(rows, l.m) {
			for j, x := range row {
				ones[j*words+i/64] |= uint64(x) << (i % 64)
			}
			i++
		}
		return nil
	})
	return func(first, second int) (*Losses, error) {
		var onlyFirst, onlySecond int
		for w, a := range ones[first*words:][:words] {
			b := ones[second*words+w]
			onlyFirst, onlySecond = onlyFirst+bits.OnesCount64(a&^b), onlySecond+bits.OnesCount64(b&^a)
		}
		return FromCounts([]Count{{0, onlyFirst}, {0.5, l.n - onlyFirst - onlySecond}, {1, onlySecond}})
	}, err
}

func checkPaired(l *Losses) error {
	switch {
	case l.unbuilt():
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
		Shuffle: d.Shuffle, slack: d.slack, HigherIsBetter: d.HigherIsBetter,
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
