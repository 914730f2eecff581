package coinbet

import (
	"errors"
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/numeric/exact"
)

// A Group is a stretch of a table's rows that is a sample of its own, such as one task of a benchmark.
type Group struct {
	Name string `json:"name"`
	N    int    `json:"n"`
	// Weight is the group's part in the mean over groups. If all are 0, the groups count alike.
	Weight float64 `json:"weight,omitempty"`
}

// groupMean is the mean of a column that Family.Table dealt from groups.
var groupMean = Target{Name: "mean over groups", Words: "mean over groups"}

// Grouped takes the name of each row's group, and returns the rows group after group, as its Description's Groups list
// them. Groups stand in the order of their first rows, and the rows of each keep their order.
func (l *Losses) Grouped(names []string) (*Losses, error) {
	if err := checkPaired(l); err != nil {
		return nil, err
	}
	if len(names) != l.n || l.description.Groups != nil {
		return nil, fmt.Errorf("%d names of groups do not fit %d rows that are in no groups yet", len(names), l.n)
	}
	var groups []Group
	positions := map[string]int{}
	for i, name := range names {
		if name == "" {
			return nil, notice.Refuse("missing-group", "row %d is in no group", i+1)
		}
		if _, seen := positions[name]; !seen {
			positions[name], groups = len(groups), append(groups, Group{Name: name})
		}
		groups[positions[name]].N++
	}
	next, place := groupStarts(groups), make([]int, l.n)
	for i, name := range names {
		place[i] = next[positions[name]]
		next[positions[name]]++
	}
	grouped, err := l.moved(place)
	if err != nil {
		return nil, err
	}
	grouped.description.Groups = groups
	return grouped, nil
}

// Weighted returns a grouped table with a weight for each group. The weights must be fixed before the rows are seen.
func (l *Losses) Weighted(weights []float64) (*Losses, error) {
	if l == nil || l.description.Groups == nil {
		return nil, errors.New("only a table in groups has weights of its own")
	}
	d := l.Description()
	if err := checkDistribution("mean over groups", weights, len(d.Groups)); err != nil {
		return nil, err
	}
	for j, w := range weights {
		d.Groups[j].Weight = w
	}
	return l.Described(d)
}

// groupStarts returns the first row of each group and, last, the number of rows.
func groupStarts(groups []Group) []int {
	starts := make([]int, len(groups)+1)
	for j, g := range groups {
		starts[j+1] = starts[j] + g.N
	}
	return starts
}

// groupWeights returns weights that sum to 1.
func groupWeights(groups []Group) []float64 {
	weights := make([]float64, len(groups))
	for j, g := range groups {
		weights[j] = g.Weight
	}
	if slices.Max(weights) == 0 {
		return Uniform(len(groups))
	}
	return normalized(weights)
}

// checkGroups returns an error unless the groups, if any, divide the table's rows.
func (l *Losses) checkGroups(groups []Group) error {
	if groups == nil {
		return nil
	}
	malformed := func(g Group) bool { return g.N < 1 || g.N > l.n || !(g.Weight >= 0 && g.Weight <= 2) }
	if l.values == nil || slices.ContainsFunc(groups, malformed) || groupStarts(groups)[len(groups)] != l.n {
		return fmt.Errorf("the groups do not divide the table's %d rows: make them with Losses.Grouped", l.n)
	}
	return nil
}

// Group returns the rows of one group, counted from 0.
func (l *Losses) Group(j int) (*Losses, error) {
	groups := l.description.Groups
	if j < 0 || j >= len(groups) {
		return nil, fmt.Errorf("there is no group %d: the table has %d", j, len(groups))
	}
	first := groupStarts(groups)[j]
	group, err := FromMatrix(groups[j].N, l.m, l.values[first*l.m:(first+groups[j].N)*l.m])
	if err != nil {
		return nil, err
	}
	group.description = l.description
	group.description.Groups = nil
	return l.deriving(group, func(floor *Losses) (*Losses, error) { return floor.Group(j) })
}

// hands deals each group's rows in turn onto count hands, at most as many as the smallest group has rows. A hand's value is
// the weighted sum of its groups' means. The hands are independent, and each has the mean over groups as its expectation.
func (l *Losses) hands(count int) (*Losses, error) {
	groups := l.description.Groups
	weights, starts := groupWeights(groups), groupStarts(groups)
	values, totals, sums := make([]float64, 0, count*l.m), make([]exact.Sum, l.m), make([]exact.Sum, l.m)
	for hand := range count {
		clear(totals)
		for j, g := range groups {
			if weights[j] == 0 {
				continue
			}
			clear(sums)
			for i := starts[j] + hand; i < starts[j+1]; i += count {
				for k, x := range l.values[i*l.m:][:l.m] {
					sums[k].Add(x)
				}
			}
			dealt := float64((g.N - hand + count - 1) / count)
			for k, sum := range sums {
				totals[k].Add(weights[j] * (sum.Value() / dealt))
			}
		}
		for _, total := range totals {
			values = append(values, min(1, total.Value()))
		}
	}
	hands, err := FromMatrix(count, l.m, values)
	if err != nil {
		return nil, err
	}
	hands.description = l.description
	// A hand takes three roundings from its weights, and one each from a group's sum, the quotient, the product and the total.
	hands.description.Groups, hands.description.Target, hands.description.slack = nil, groupMean, 16*unit
	return l.deriving(hands, func(floor *Losses) (*Losses, error) { return floor.hands(count) })
}

// smallestGroup returns the position of the smallest group that has some weight.
func smallestGroup(groups []Group) int {
	smallest := -1
	for j, w := range groupWeights(groups) {
		if w > 0 && (smallest < 0 || groups[j].N < groups[smallest].N) {
			smallest = j
		}
	}
	return smallest
}

// Table returns the family's losses as independent rows whose columns' means are the models' targets. For a table in
// groups those are its hands, which hold only for the groups' present sizes.
func (f *Family) Table() (*Losses, error) {
	losses, err := f.Losses.Described(f.Description)
	groups := f.Description.Groups
	if err != nil || groups == nil {
		return losses, err
	}
	if !f.method.SharedMean && f.method.Guarantee != Anytime {
		return nil, notice.Refuse("needs-identical-rows", "%s needs rows of one distribution, which the mean over groups "+
			"lacks: use gaffke or mixture", f.method)
	}
	f.guarantee = FixedN
	weighting := "with equal weights"
	if slices.ContainsFunc(groups, func(g Group) bool { return g.Weight != 0 }) {
		weighting = "with weights that are taken to have been fixed in advance"
	}
	f.Notices = append(f.Notices, notice.ForReader("mean-over-groups", "the mean is over %d groups, %s",
		notice.Named("groups", len(groups)), weighting))
	tiny := groups[smallestGroup(groups)]
	if tiny.N*8 < f.N/len(groups) {
		f.Notices = append(f.Notices, notice.ForAuthor("tiny-group", "the group %q has only %d rows, and the mean's "+
			"interval is as wide as for that many examples", notice.Named("group", tiny.Name), tiny.N))
	}
	hands, err := losses.hands(tiny.N)
	if err == nil {
		hands.groupMeans, err = losses.hands(1)
	}
	return hands, err
}

// ofAllRows gives a member that was computed on hands the size and the mean of the groups themselves. Where the rows do not
// divide evenly among the hands, the hands' own mean is another.
func (f *Family) ofAllRows(member Member, in Input) Member {
	if in.Losses != nil && in.Losses.groupMeans != nil {
		mean := in.Losses.groupMeans.extreme(in.Description.worst()).Means()[0]
		member.N, member.Empirical = f.N, member.Range.at(mean, 0)
	}
	return member
}
