package audit

import (
	"cmp"
	"fmt"
	"math"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// compared reports whether a run's losses are the differences of two models' losses, which no file holds as such.
func compared(r store.Run) bool { return r.Description.Target.Name == "difference" }

// findDifference looks for a comparison's losses among the differences of any two columns of the tables.
func findDifference(r store.Run, tables []*coinbet.Losses) (sweep.Sample, error) {
	type column struct {
		table *coinbet.Losses
		j     int
		mean  float64
	}
	var columns []column
	for _, table := range tables {
		if table != nil && table.Counts() == nil && table.N() >= r.N {
			for j, mean := range table.Means() {
				columns = append(columns, column{table, j, mean})
			}
		}
	}
	_, width := r.Description.Range.Ends()
	for _, first := range columns {
		for _, second := range columns {
			n := first.table.N()
			if second.table.N() != n || n == r.N && math.Abs(second.mean-first.mean-r.Empirical/width) > 1e-9 {
				continue
			}
			found, err := asCompared(r, first.table, first.j, second.table, second.j)
			if err != nil {
				return sweep.Sample{}, unchecked{err}
			}
			if found.Hash() == r.Fingerprint {
				return sweep.Sample{Losses: found}, nil
			}
		}
	}
	return sweep.Sample{}, unchecked{fmt.Errorf("the archive has only the hash of its differences, "+
		"which no two given columns "+
		"match: give %s with %s, read as they were for the comparison and with their rows in one order",
		cmp.Or(r.File, "the models' files"), optionTables)}
}

// asCompared returns column j of second minus column i of first, shuffled and cut as the run's rows were.
func asCompared(r store.Run, first *coinbet.Losses, i int, second *coinbet.Losses, j int) (*coinbet.Losses, error) {
	a, err := first.Column(i)
	if err != nil {
		return nil, err
	}
	b, err := second.Column(j)
	if err != nil {
		return nil, err
	}
	pair, err := coinbet.FromColumns(a, b)
	if err == nil && r.Description.Shuffle != nil {
		pair, err = pair.Shuffled(*r.Description.Shuffle)
	}
	if err == nil {
		pair, err = pair.Head(r.N)
	}
	if err != nil {
		return nil, err
	}
	return pair.Difference(0, 1)
}
