package store

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Formats 1 and 2 hold warnings as sentences. This file alone reads them, and is frozen as they are.

// oldWarnings gives a code and a note to each that a reader needs. Those about a file begin with its path and may quote
// a label, so a pattern ends where the sentence does, and a note takes over nothing but numbers.
var oldWarnings = []struct{ code, pattern, note string }{
	{pickedPair, `^δ is shared among all (?P<pairs>\d+) pairs of the (\d+) columns .*`,
		"the pair was picked from $2 models, and δ covers that choice"},
	{"chosen-in-advance", `^this (interval holds only if the one hypothesis .*)`, "the $1"},
	{"models-fixed", `^a comparison holds only if .*`, "$0"},
	{"asserted-terms", `^the sum rests on figures .*`, "$0"},
	{"pi-prior", `^\S+ is for the π game alone: .*`, "$0"},
	{"delta-too-large", `^δ = \S+ is the probability that the interval misses, .*`, "$0"},
	{"columns-unexplained", `^KL is asserted for (equal weights|one column), .*`,
		"the columns were taken for the whole posterior, and the interval is too narrow if they come from draws"},
	{"range-from-data", `^the range's end (-?\d+\.\d\d+) equals the .*`,
		"the range's end $1 is one of the losses, and the interval is too narrow if it was taken from them"},
	{"sorted-rows", `^the intervals of different n have no point in common, .*`,
		"the rows were probably sorted, so that the first n are no random sample"},
	{"in-order", `^--stop takes the rows in the file's order; .*`,
		"the rows were taken in the order given, which must not depend on their losses"},
	{"paired-by-position", `so the rows are paired by position: all files must list the examples in one order`,
		"the rows were paired by position, though only some of the files have labels"},
	{"clipped", `[cC]lip move(d \d+ of the losses onto an end of \[\S+ \S+\]|s losses onto an end of the range, first in [^/]*)`,
		"some losses were clipped to the range"},
	{"repeated-rows", `repeat an earlier label in .* confirms that they are not\)`,
		"some rows share a label, and may not be independent examples"},
	{"summary-rows", `a summary, but are counted as examples; leave them out with \S+ ".*"`,
		"summary rows may have been counted as examples"},
	{"uneven-groups", `for the mean loss of a group, not of a row`, "the groups of rows differ in size, and each counts once"},
	{"skipped-rows", `only if their losses had no part in that choice`, "some rows were left out by their label"},
	{"blank-lines", `stand for missing losses, the rest are no fair sample`,
		"blank lines, which may be missing losses, were skipped"},
	// Any other is a method's, unless it names a file, a label or an option before its advice. Then it was for the author.
	{"warning", `^((?:[^:/\\".-]|-\w|\.\d)*)(: (use|give) .*|\.)?`, "$1"},
}

var oldPatterns = func() (patterns []*regexp.Regexp) {
	for _, w := range oldWarnings {
		patterns = append(patterns, regexp.MustCompile(w.pattern+"$"))
	}
	return patterns
}()

func noticesOfWarnings(warnings []string) (notices []coinbet.Notice) {
	for _, warning := range warnings {
		i := slices.IndexFunc(oldPatterns, func(p *regexp.Regexp) bool { return p.MatchString(warning) })
		if i < 0 {
			continue
		}
		match := oldPatterns[i].FindStringSubmatchIndex(warning)
		expand := func(text string) string { return string(oldPatterns[i].ExpandString(nil, text, warning, match)) }
		n := notice.ForReader(oldWarnings[i].code, "%s", expand(oldWarnings[i].note))
		if n.Code == pickedPair {
			n.Facts = map[string]string{"pairs": expand("$pairs")}
		}
		notices = append(notices, n)
	}
	return notice.Distinct(notices)
}

// Format 2 holds a pair that was picked from N at δ/N. It holds only at the whole δ or, if its order was picked for one
// side too, at twice that.
const pickedPair = "picked-pair"

// A storedShare is what the archive holds of a run that is given at a larger δ.
type storedShare struct {
	delta    float64
	warnings optional
}

// widenPicked gives a picked pair the δ at which it holds. Once a sum has its terms, it gives it the sum of theirs.
func (r *Run) widenPicked(warnings optional) {
	i := slices.IndexFunc(r.Notices, func(n coinbet.Notice) bool { return n.Code == pickedPair })
	if i < 0 || warnings == "" {
		return
	}
	r.share = cmp.Or(r.share, &storedShare{r.Delta, warnings})
	delta, _ := coinbet.Facts(r.Notices[i].Facts).Number("pairs") // the pattern takes only digits
	if delta *= r.share.delta; r.Request.Side != coinbet.Both {
		delta *= 2
	}
	delta, _ = strconv.ParseFloat(fmt.Sprintf("%.14g", delta), 64) // undoes the rounding of δ/N
	if r.Terms != nil {
		sum, _ := coinbet.Combine("", r.Terms...)
		delta = cmp.Or(sum.Delta, 1)
	}
	r.Delta, r.Request.Delta = min(1, delta), min(1, delta)
}

// AsComputed returns the run's result at the δ that its proof is for. That is smaller than its own only for a picked
// pair from format 2.
func (r Run) AsComputed() coinbet.Result {
	if r.share != nil && r.Terms == nil {
		r.Delta, r.Request.Delta = r.share.delta, r.share.delta
	}
	return r.Result
}
