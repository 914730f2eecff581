package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

type caveatKind int

// The kinds up to asPrinted are those of intervals that do not prove their δ.
const (
	bayesian caveatKind = iota
	asymptotic
	asPrinted
	unchecked
	statesNoN
	assertedKL
	assertedFacts
	aboutRows
	tuned
	warned
	moreWarnings
)

// mostWarnings is how many different warnings are spelt out. Some hold numbers, and so differ in every run.
const mostWarnings = 6

// A caveat is something that a paper's reader must know about a run.
type caveat struct {
	kind caveatKind
	text string
}

func (c caveat) compare(other caveat) int {
	return cmp.Or(cmp.Compare(c.kind, other.kind), cmp.Compare(c.text, other.text))
}

func (c caveat) String() string {
	return [...]string{
		bayesian:      "Bayesian: a credible interval under its prior, with no guarantee of coverage",
		asymptotic:    "Asymptotic: it holds only in the limit of large n",
		asPrinted:     "As printed in the paper: it proves only δ = ",
		unchecked:     "Recorded, and not checked: ",
		statesNoN:     "Its n is not stated",
		assertedKL:    "KL was asserted by the user, and cannot be checked",
		assertedFacts: "Asserted by the user, and not checked: ",
		aboutRows:     "",
		tuned:         "Tuned: ",
		warned:        "Warning: ",
		moreWarnings:  "Further warnings apply",
	}[c.kind] + strings.TrimSuffix(c.text, ".") + "."
}

// caveats is a sorted set. It holds the first mostWarnings warnings in that order, and moreWarnings for the rest.
type caveats []caveat

func (set *caveats) add(c caveat) {
	i, found := slices.BinarySearchFunc(*set, c, caveat.compare)
	if found {
		return
	}
	*set = slices.Insert(*set, i, c)
	if first := slices.IndexFunc(*set, func(c caveat) bool { return c.kind == warned }); first >= 0 {
		if excess := first + mostWarnings; excess < len(*set) && (*set)[excess].kind == warned {
			*set = append((*set)[:excess], caveat{kind: moreWarnings})
		}
	}
}

// addRun takes in all but the run's warnings.
func (set *caveats) addRun(r *run) {
	switch r.Guarantee {
	case coinbet.Bayesian:
		set.add(caveat{kind: bayesian})
	case coinbet.Asymptotic:
		set.add(caveat{kind: asymptotic})
	}
	if r.Delta != r.Request.Delta {
		set.add(caveat{asPrinted, fmt.Sprintf("%s, not %s", short(r.Delta), short(r.Request.Delta))})
	}
	switch {
	case r.recorded():
		set.add(caveat{unchecked, recordedSource(r)})
	case r.scenario.Regenerable: // a built-in scenario computes its own KL
	default:
		if r.Request.Posterior.Asserted {
			set.add(caveat{kind: assertedKL})
		}
		if len(r.Settings)+len(r.Figures) > 0 {
			// Observed figures differ from run to run, so only their names are given.
			facts := slices.Concat([]string{r.Settings.String()}, slices.Sorted(maps.Keys(r.Figures)))
			set.add(caveat{assertedFacts, strings.TrimPrefix(strings.Join(facts, ", "), ", ")})
		}
	}
	if tuning := r.request.Tuning.String(); tuning != "" {
		set.add(caveat{tuned, tuning})
	}
}

func (set *caveats) addWarnings(warnings []string) {
	for _, warning := range warnings {
		if c, ok := caveatOfWarning(warning); ok {
			set.add(c)
		}
	}
}

// recordedSource says where a recorded run's figures stand, and if it states one end only.
func recordedSource(r *run) string {
	var facts []string
	for _, name := range slices.Sorted(maps.Keys(r.Settings)) {
		facts = append(facts, strings.TrimSuffix(r.Settings[name], "."))
	}
	if r.Request.Side != coinbet.Both {
		facts = append(facts, string(r.Request.Side)+" end only")
	}
	return strings.Join(facts, "; ")
}

// proven reports whether the runs hold with the δ that they were asked for.
func (set caveats) proven() bool { return len(set) == 0 || set[0].kind > asPrinted }

// has reports whether c, one of the caveats that a table prints, applies to the set.
// moreWarnings applies if the set holds a warning that is not among those printed.
func (set caveats) has(c caveat, printed caveats) bool {
	return slices.ContainsFunc(set, func(own caveat) bool {
		return own == c || c.kind == moreWarnings && !slices.Contains(printed, own)
	})
}

func (set caveats) sentences() (notes []string) {
	for _, c := range set {
		notes = append(notes, c.String())
	}
	return notes
}
