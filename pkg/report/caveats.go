package report

import (
	"cmp"
	"fmt"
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
	assertedKL
	tuned
	warned
	moreWarnings
)

// mostWarnings is how many different warnings are spelt out. Some hold numbers, and so differ in every run.
const mostWarnings = 6

// A caveat is something that a reader must know about a run.
type caveat struct {
	kind caveatKind
	text string
}

func (c caveat) compare(other caveat) int {
	return cmp.Or(cmp.Compare(c.kind, other.kind), cmp.Compare(c.text, other.text))
}

func (c caveat) String() string {
	return [...]string{
		bayesian:     "Bayesian: a credible interval under its prior, with no guarantee of coverage",
		asymptotic:   "Asymptotic: it holds only in the limit of large n",
		asPrinted:    "As printed in the paper: it proves only δ = ",
		assertedKL:   "KL was asserted by the user, and cannot be checked",
		tuned:        "Tuned: ",
		warned:       "Warning: ",
		moreWarnings: "Further warnings: coinbet export --raw lists those of each run",
	}[c.kind] + strings.TrimSuffix(c.text, ".") + "."
}

// caveats is a sorted set. Of too many warnings it keeps the first in that order, whichever came first.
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

func (set *caveats) addRun(r *run, tuning string) {
	switch r.Guarantee {
	case coinbet.Bayesian:
		set.add(caveat{kind: bayesian})
	case coinbet.Asymptotic:
		set.add(caveat{kind: asymptotic})
	}
	if r.Delta != r.RequestedDelta {
		set.add(caveat{asPrinted, fmt.Sprintf("%s, not %s", short(r.Delta), short(r.RequestedDelta))})
	}
	if r.KLAsserted && !r.scenario.Regenerable { // a built-in scenario computes its own KL
		set.add(caveat{kind: assertedKL})
	}
	if tuning != "" {
		set.add(caveat{tuned, tuning})
	}
	for _, warning := range r.Warnings {
		set.add(caveat{warned, warning})
	}
}

// proven reports whether the runs hold with the δ that they were asked for.
func (set caveats) proven() bool { return len(set) == 0 || set[0].kind > asPrinted }

// has reports whether c applies to the set. Its warnings that all does not spell out count as further ones.
func (set caveats) has(c caveat, all caveats) bool {
	return slices.ContainsFunc(set, func(own caveat) bool {
		return own == c || c.kind == moreWarnings && !slices.Contains(all, own)
	})
}

func (set caveats) sentences() (notes []string) {
	for _, c := range set {
		notes = append(notes, c.String())
	}
	return notes
}
