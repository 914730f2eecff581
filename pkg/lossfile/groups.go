package lossfile

import (
	"errors"
	"fmt"
	"io"
	"slices"
)

// groups averages the rows that share a label. The groups come in the order of their first rows.
//
// A file is read to its end first. A pipe may never end, so there a group is complete when another begins.
type groups struct {
	*job
	head
	source table

	number map[string]int // of each group so far
	sizes  []int
	rows   int
	open   batch // the sums and labels of the groups that were not yet returned
	ended  bool
}

func newGroups(j *job, source table) *groups {
	g := &groups{job: j, head: *source.heading(), source: source, number: map[string]int{}}
	g.expectedRows = 0
	return g
}

func (g *groups) next() (batch, error) {
	for !g.ended {
		b, err := g.source.next()
		if errors.Is(err, io.EOF) {
			g.ended = true
			g.warnUneven()
			break
		}
		if err != nil {
			return batch{}, err
		}
		for i, label := range b.labels {
			if err := g.add(label, b.values[i*g.m:][:g.m]); err != nil {
				return batch{}, err
			}
		}
		if complete := len(g.open.labels) - 1; g.live && complete > 0 {
			return g.means(complete), nil
		}
	}
	if len(g.open.labels) == 0 {
		return batch{}, io.EOF
	}
	return g.means(len(g.open.labels)), nil
}

// returned is the number of groups that next has handed on.
func (g *groups) returned() int { return len(g.sizes) - len(g.open.labels) }

func (g *groups) add(label string, row []float64) error {
	g.rows++
	number, known := g.number[label]
	switch {
	case label == "":
		return fmt.Errorf("row %d has no value in %s; Options.Group needs one in every row", g.rows, g.tags[0].place)
	case !known && len(g.open.values)+g.m > maxCells:
		return errTooManyCells
	case !known:
		g.number[label], g.sizes = len(g.sizes), append(g.sizes, 1)
		g.open.values, g.open.labels = append(g.open.values, row...), append(g.open.labels, label)
		return nil
	case number < g.returned():
		return fmt.Errorf("row %d belongs to %q, which was complete; on a pipe a group's rows must follow one another, "+
			"so sort them or name a file", g.rows, excerpt(label))
	}
	g.sizes[number]++
	sums := g.open.values[(number-g.returned())*g.m:]
	for k, x := range row {
		sums[k] += x
	}
	return nil
}

// means hands on the first open groups. A rounded sum of k losses is at most k, so each mean stays in [0, 1].
func (g *groups) means(count int) batch {
	b := batch{values: g.open.values[:count*g.m], labels: g.open.labels[:count], whole: !g.live}
	for i, size := range g.sizes[g.returned():][:count] {
		for k := range g.m {
			b.values[i*g.m+k] /= float64(size)
		}
	}
	g.open = batch{values: g.open.values[count*g.m:], labels: g.open.labels[count:]}
	return b
}

func (g *groups) warnUneven() {
	if len(g.sizes) > 0 && slices.Min(g.sizes) < slices.Max(g.sizes) {
		g.warn("the groups have from %d to %d rows and each counts once, so the interval is for the mean loss of a group, "+
			"not of a row",
			slices.Min(g.sizes), slices.Max(g.sizes))
	}
}
