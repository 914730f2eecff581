package lossfile

import (
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// An order says which weight each of a table's m columns gets: the one at that position in the file of weights.
type order []int

// A labelling is one label for each weight: a column beside them, or a line above them.
type labelling struct {
	place  string // for messages
	labels []string
	name   string // of its column, if it is one
	title  bool   // it is a title or a comment, which counts only if it holds the names
}

// A way is one reading of a labelling.
type way struct {
	words string
	order order
}

// A matcher finds the weights of a table's columns among those of a file.
type matcher struct {
	coinbet.Description
	m      int
	pooled bool // there is a weight for each column of the losses' file, picked or not
}

// place returns where the weight of the table's column k belongs.
func (t matcher) place(k int) int {
	if t.pooled && t.Picked != nil {
		return t.Picked[k]
	}
	return k
}

// arrange puts weights in the order of the hypotheses.
//
// Names decide, wherever the file holds them. Without them, positions do. If the labels that decide
// can be read in two ways that give a hypothesis two weights, that is an error.
func (t matcher) arrange(weights []float64, labellings []labelling, warn func(string, ...any)) ([]float64, error) {
	var named, numbered []way
	var unmatched, doubtful []labelling // the doubtful ones might be ranks or counts
	var partial error
	for _, l := range labellings {
		byName, err := t.byName(l, weights)
		byPosition := t.byPosition(l)
		switch {
		case l.title && (byName == nil || byPosition != nil):
		case byPosition != nil: // names such as 0, 1, 2 are no surer than a counter
			numbered = slices.Concat(numbered, byName, byPosition)
			if byName == nil && hasName(l.name) && !labelName.MatchString(l.name) && !slices.IsSorted(byPosition[0].order) {
				doubtful = append(doubtful, l)
			}
		case byName != nil:
			named = append(named, byName...)
		case err != nil && partial == nil:
			partial = err
		default:
			unmatched = append(unmatched, l)
		}
	}
	ways := named
	if named == nil {
		if ways = numbered; partial != nil {
			return nil, partial
		}
		for _, l := range doubtful {
			warn("%s holds positions, so the weights are taken by them; if it means something else, leave it out", l.place)
		}
		for _, l := range unmatched {
			taken := "in the file's order"
			if ways != nil {
				taken = "by " + ways[0].words
			}
			warn("the labels in %s (%s) are not %s, so the weights are taken %s", l.place, list(l.labels), t.expected(), taken)
		}
	}
	if ways == nil {
		return weights, nil
	}
	for _, other := range ways[1:] {
		if !slices.EqualFunc(ways[0].order, other.order, func(a, b int) bool { return weights[a] == weights[b] }) {
			return nil, fmt.Errorf("its labels can be read in two ways, as %s or as %s; "+
				"keep one column of the hypotheses' names, or none and put the weights in the hypotheses' order",
				ways[0].words, other.words)
		}
	}
	return t.apply(ways[0].order, weights), nil
}

func (t matcher) expected() string {
	if t.Names == nil {
		return "positions, and the hypotheses have no names"
	}
	return fmt.Sprintf("the hypotheses' names (%s) or positions", list(t.Names))
}

// apply moves the weights to their places. Those of columns that were not picked keep their order in between.
func (t matcher) apply(o order, weights []float64) []float64 {
	arranged, used, filled := make([]float64, len(weights)), make([]bool, len(weights)), make([]bool, len(weights))
	for k, from := range o {
		arranged[t.place(k)], used[from], filled[t.place(k)] = weights[from], true, true
	}
	free := 0
	for from, weight := range weights {
		for !used[from] && filled[free] {
			free++
		}
		if !used[from] {
			arranged[free], filled[free] = weight, true
		}
	}
	return arranged
}

// spellings are the forms in which a label may equal a name, the strictest first.
var spellings = []func(string) string{cleanName, looseName, nameInR}

// looseName ignores case, and how a number is written.
func looseName(name string) string {
	if x, err := strconv.ParseFloat(name, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strings.ToLower(cleanName(name))
}

var notInRName = regexp.MustCompile(`[^\pL\d._]`)

// nameInR is what R's read.csv makes of a column's name: lr=0.1 becomes lr.0.1, and 16 becomes X16.
func nameInR(name string) string {
	if name != "" && name[0] >= '0' && name[0] <= '9' {
		name = "X" + name
	}
	return notInRName.ReplaceAllString(name, ".")
}

// byName returns one way if every hypothesis's name is among the labels. It returns an error if only some are,
// or if a name fits labels with different weights, and neither if the labels are no names.
func (t matcher) byName(l labelling, weights []float64) ([]way, error) {
	if t.Names == nil {
		return nil, nil
	}
	words := "the names in " + l.place
	if o := t.inPlace(l.labels); o != nil {
		return []way{{words, o}}, nil
	}
	var failure error
	for _, spell := range spellings {
		places := map[string][]int{}
		for at, label := range l.labels {
			places[spell(label)] = append(places[spell(label)], at)
		}
		var o order
		var missing []string
		for _, name := range t.Names {
			fitting := places[spell(name)]
			if len(fitting) == 0 {
				missing = append(missing, name)
				continue
			}
			if slices.ContainsFunc(fitting, func(at int) bool { return weights[at] != weights[fitting[0]] }) {
				return nil, fmt.Errorf("several of its weights could be that of %q; give each hypothesis a name of its own",
					excerpt(name))
			}
			o, places[spell(name)] = append(o, fitting[0]), fitting[1:]
		}
		if missing == nil {
			return []way{{words, o}}, nil
		}
		if o != nil {
			failure = fmt.Errorf("its weights are named, but none is named %q; name each after its column, or none",
				excerpt(missing[0]))
		}
	}
	return nil, failure
}

// inPlace returns an order if each name already stands in its place, which holds for names that repeat too.
func (t matcher) inPlace(labels []string) (o order) {
	for k, name := range t.Names {
		if labels[t.place(k)] != name {
			return nil
		}
		o = append(o, t.place(k))
	}
	return o
}

// byPosition returns the ways in which the labels are positions, from 0 or from 1: among the weights,
// or for a posterior also among all the columns of the losses' file.
func (t matcher) byPosition(l labelling) (ways []way) {
	places, ok := positionsOf(l.labels)
	if !ok {
		return nil
	}
	try := func(words string, first int, position func(k int) int) {
		o := make(order, t.m)
		for k := range o {
			if o[k], ok = places[first+position(k)]; !ok {
				return
			}
		}
		ways = append(ways, way{fmt.Sprintf("%s, counted from %d, in %s", words, first, l.place), o})
	}
	for first := range 2 {
		counts := true
		for at := range l.labels {
			_, found := places[first+at]
			counts = counts && found
		}
		words := "positions"
		if t.Picked != nil && !t.pooled {
			words = "positions among the picked columns"
			try("positions in the file of losses", first, func(k int) int { return t.Picked[k] })
		}
		if counts {
			try(words, first, t.place)
		}
	}
	return ways
}

// positionsOf returns where each number stands, if the labels are distinct whole numbers.
func positionsOf(labels []string) (map[int]int, bool) {
	places := make(map[int]int, len(labels))
	for at, label := range labels {
		x, err := strconv.ParseFloat(label, 64)
		if err != nil || x != math.Trunc(x) || x < 0 || x > maxColumns {
			return nil, false
		}
		places[int(x)] = at
	}
	return places, len(places) == len(labels)
}

// weightHints help to tell the layout of a file of weights, from what is known of the hypotheses.
type weightHints struct {
	names map[string]bool // as looseName spells them
	pool  int
	// doubtfulIsHeader says how to take a first line such as 0 or 0,1. The number of weights tells which is right.
	doubtfulIsHeader bool
}

// areLabels reports whether cells are distinct positions or names of hypotheses, although they may look like numbers.
func (h *weightHints) areLabels(cells []string) bool {
	return h.arePositions(cells) || h.areNames(cells)
}

// labelColumn is areLabels for a column, which must leave another for the weights. After the weights, positions
// are not taken for labels: they are as likely to be ranks.
func (h *weightHints) labelColumn(cells []string, earlier []column, numbersFollow bool) bool {
	if slices.ContainsFunc(earlier, func(c column) bool { return c.role == hypothesis }) {
		return h.areNames(cells) && !h.arePositions(cells)
	}
	return numbersFollow && h.areLabels(cells)
}

func (h *weightHints) arePositions(cells []string) bool {
	places, ok := positionsOf(cells)
	return ok && len(cells) > 1 && slices.Max(slices.Collect(maps.Keys(places))) <= h.pool
}

func (h *weightHints) areNames(cells []string) bool {
	if len(cells) < 2 {
		return false
	}
	known, seen := 0, map[string]bool{}
	for _, cell := range cells {
		name := looseName(cell)
		if h.names[name] && !seen[name] {
			known++
		}
		seen[name] = true
	}
	// A prior also has the names of the columns that were not picked, which are not known here.
	return known == len(cells) || known > 0 && known == len(h.names) && len(seen) == h.pool && len(cells) == h.pool
}

// isHeader reports whether the first of two rows labels the weights in the second.
func (h *weightHints) isHeader(first, second []string) bool {
	if len(first) != len(second) {
		return false
	}
	if first[0] == "" {
		first, second = first[1:], second[1:]
	}
	return h.areLabels(first) && !slices.ContainsFunc(second, func(cell string) bool {
		x, ok := parseNumber(cell)
		return !ok || !weightScale.holds(x)
	})
}
