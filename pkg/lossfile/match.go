package lossfile

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// An order says which weight each of a table's m columns gets: the one at that position in the file of weights.
type order []int

// A labelling is one label for each weight: a column beside them, or a line above them.
type labelling struct {
	place   string // for messages
	labels  []string
	name    string // of its column, if it is one
	isIndex bool
	title   bool // it is a title or a comment, which counts only if it holds names or positions
}

// A way is one reading of a labelling.
type way struct {
	words string
	order order
}

// A matcher finds the weights of a table's columns among those of a file.
type matcher struct {
	coinbet.Description
	WeightOptions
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
func (t matcher) arrange(v vector) ([]float64, error) {
	var named, numbered []way
	var failure error
	for _, l := range v.labellings {
		byName, err := t.byName(l, v.weights)
		byPosition := t.byPosition(l)
		// A column of the user's own that holds positions may as well hold ranks.
		doubtful := byName == nil && byPosition != nil && hasName(l.name) && !l.isIndex && !counterName.MatchString(l.name) &&
			!slices.IsSorted(byPosition[0].order)
		switch {
		case byPosition != nil && !doubtful: // names such as 0, 1, 2 are no surer than a counter
			numbered = slices.Concat(numbered, byName, byPosition)
		case byName != nil:
			named = append(named, byName...)
		case l.title:
		case err != nil:
			failure = err
		case record.Distinct(l.labels) && !t.ByPosition:
			failure = cmp.Or(failure, notice.Refuse("unmatched-weights", "the labels in %s (%s) are not %s. Name each weight "+
				"after its column; or if they stand in the columns' order, say so with %s", l.place, record.List(l.labels),
				t.expected(), notice.Option{Go: "WeightOptions.ByPosition", Flag: "by-position"}))
		}
	}
	ways := named
	if named == nil {
		if ways = numbered; failure != nil && len(v.weights) > 1 {
			return nil, failure
		}
	}
	if ways == nil {
		return v.weights, nil
	}
	if t.Role == "" && !t.pooled && t.Pool == t.m && !slices.IsSorted(t.Picked) {
		return nil, notice.Refuse("role-needed", "a posterior has the order of the picked columns, and a prior the file's: "+
			"say which this is with WeightOptions.Role")
	}
	for _, other := range ways[1:] {
		if !slices.EqualFunc(ways[0].order, other.order, func(a, b int) bool { return v.weights[a] == v.weights[b] }) {
			return nil, notice.Refuse("two-readings", "its labels can be read in two ways, as %s or as %s; "+
				"keep one column of the hypotheses' names, or none and put the weights in the hypotheses' order",
				ways[0].words, other.words)
		}
	}
	return t.apply(ways[0].order, v.weights), nil
}

func (t matcher) expected() string {
	if t.Names == nil {
		return "positions, and the hypotheses have no names"
	}
	return fmt.Sprintf("the hypotheses' names (%s)", record.List(t.Names))
}

// apply moves the weights to their places. Those of columns that were not picked keep their order in between.
func (t matcher) apply(o order, weights []float64) []float64 {
	arranged, others := slices.Repeat([]float64{math.NaN()}, len(weights)), slices.Clone(weights)
	for k, from := range o {
		arranged[t.place(k)], others[from] = weights[from], math.NaN()
	}
	others = slices.DeleteFunc(others, math.IsNaN)
	for at := range arranged {
		if math.IsNaN(arranged[at]) {
			arranged[at], others = others[0], others[1:]
		}
	}
	return arranged
}

// spellings are the forms in which labels may equal names, the strictest first.
var spellings = []func([]string) []string{spelled(record.CleanName), spelled(looseName), spelled(nameInR), withoutAffixes}

func spelled(spell func(string) string) func([]string) []string {
	return func(names []string) (all []string) {
		for _, name := range names {
			all = append(all, spell(name))
		}
		return all
	}
}

// withoutAffixes drops the words with which all names start or end, so that loss_vit meets vit.
func withoutAffixes(names []string) []string {
	return withoutCommonEnds(names, func(name string) []string { return nameParts.FindAllString(strings.ToLower(name), -1) })
}

// withoutCommonEnds drops the words with which all names start or end, and joins the rest with slashes. Each keeps one.
func withoutCommonEnds(names []string, split func(name string) []string) (bare []string) {
	var words [][]string
	for _, name := range names {
		words = append(words, split(name))
	}
	for range 2 {
		for !slices.ContainsFunc(words, func(w []string) bool { return len(w) < 2 || w[0] != firstOf(words[0]) }) {
			for i := range words {
				words[i] = words[i][1:]
			}
		}
		for _, w := range words {
			slices.Reverse(w)
		}
	}
	for _, w := range words {
		bare = append(bare, strings.Join(w, "/"))
	}
	return bare
}

var nameParts = regexp.MustCompile(`\pL+|\d+(\.\d+)?`)

// looseName ignores case, and how a number is written.
func looseName(name string) string {
	if x, err := strconv.ParseFloat(name, 64); err == nil {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strings.ToLower(record.CleanName(name))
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
	var inPlace order
	for k, name := range t.Names {
		if l.labels[t.place(k)] == name {
			inPlace = append(inPlace, t.place(k))
		}
	}
	if len(inPlace) == t.m { // then names may repeat
		return []way{{words, inPlace}}, nil
	}
	var failure error
	for _, spell := range spellings {
		places := map[string][]int{}
		for at, label := range spell(l.labels) {
			places[label] = append(places[label], at)
		}
		var o order
		var missing []string
		for k, spelling := range spell(t.Names) {
			name, fitting := t.Names[k], places[spelling]
			switch {
			case len(fitting) == 0:
				missing = append(missing, name)
			case slices.ContainsFunc(fitting, func(at int) bool { return weights[at] != weights[fitting[0]] }):
				return nil, notice.Refuse("two-readings", "several of its weights could be that of %q; "+
					"give each hypothesis a name of its own", record.Excerpt(name))
			default:
				o, places[spelling] = append(o, fitting[0]), fitting[1:]
			}
		}
		if missing == nil {
			return []way{{words, o}}, nil
		}
		if o != nil {
			failure = notice.Refuse("unmatched-weights", "its weights are named, but none is named %q; "+
				"name each after its column, or none", record.Excerpt(missing[0]))
		}
	}
	return nil, failure
}

// numberedName matches the names that R and people give to positions.
var numberedName = regexp.MustCompile(`^[VXhw]\d+$`)

// byPosition returns the ways in which the labels are positions, from 0 or from 1: among the weights,
// or for a posterior also among all the columns of the losses' file.
func (t matcher) byPosition(l labelling) (ways []way) {
	places, ok := positionsOf(l.labels)
	numbered := !slices.ContainsFunc(l.labels, func(label string) bool { return !numberedName.MatchString(label) })
	if numbered && !l.title {
		places, ok = positionsOf(withoutAffixes(l.labels))
	}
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
	positions := slices.Sorted(maps.Keys(places))
	for first := range 2 {
		words := "positions"
		if t.Picked != nil && !t.pooled {
			words = "positions among the picked columns"
			try("positions in the file of losses", first, func(k int) int { return t.Picked[k] })
		}
		if positions[0] == first && positions[len(positions)-1] == first+len(positions)-1 {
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
		if err != nil || x != math.Trunc(x) || x < 0 || x > record.MaxFields {
			return nil, false
		}
		places[int(x)] = at
	}
	return places, len(places) == len(labels)
}

// areNames reports whether cells that look like numbers are distinct, no positions, and hold every hypothesis's name.
// A prior also has those of the columns that were not picked, which are not known here.
func (t matcher) areNames(cells []string) bool {
	labels := map[string]bool{}
	for _, cell := range cells {
		labels[looseName(cell)] = true
	}
	return t.Names != nil && len(labels) == len(cells) && t.byPosition(labelling{labels: cells}) == nil &&
		!slices.ContainsFunc(t.Names, func(name string) bool { return !labels[looseName(name)] })
}
