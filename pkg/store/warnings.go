package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Formats 1 and 2 hold warnings as sentences. This file alone reads them, and is frozen as they are.

// oldWarnings gives a code and a note to each that a reader needs. Those about a file begin with its path and may quote
// a label, so a pattern ends where the sentence does, and a note takes over nothing but numbers.
var oldWarnings = []struct{ code, pattern, note string }{
	{"picked-pair", `^δ is shared among all \d+ pairs of the (\d+) columns .*`,
		"the pair was picked from $1 models, and δ covers that choice"},
	{"chosen-in-advance", `^this (interval holds only if the one hypothesis .*)`, "the $1"},
	{"models-fixed", `^a comparison holds only if .*`, "$0"},
	{"asserted-terms", `^the sum rests on figures .*`, "$0"},
	{"pi-prior", `^\S+ is for the π game alone: .*`, "$0"},
	{"bca-undefined", `^BCa is undefined here: .*`, "$0"},
	{"too-few-draws", `^\S+ says nothing on so few draws: .*`, "$0"},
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

var oldPatterns = sync.OnceValue(func() (patterns []*regexp.Regexp) {
	for _, w := range oldWarnings {
		patterns = append(patterns, regexp.MustCompile(w.pattern+"$"))
	}
	return patterns
})

// noticesOfWarnings takes the JSON list of the column warnings.
func noticesOfWarnings(list string) (notices []coinbet.Notice) {
	var warnings []string
	_ = json.Unmarshal([]byte(list), &warnings) // the checksum covers it
	for _, warning := range warnings {
		for i, pattern := range oldPatterns() {
			if match := pattern.FindStringSubmatchIndex(warning); match != nil {
				note := pattern.ExpandString(nil, oldWarnings[i].note, warning, match)
				notices = append(notices, notice.ForReader(oldWarnings[i].code, "%s", note))
				break
			}
		}
	}
	return slices.Clip(notices)
}

// Format 2 holds a pair that was picked from N at δ/N. It holds only at the whole δ or, if its order was picked for one
// side too, at twice that. A sum of such pairs repeats their warning.
var pickedPair = regexp.MustCompile(`"δ is shared among all (\d+) pairs of [^"]*"`)

// takeWarnings puts notices in the place of the run's warnings, and gives a picked pair the δ at which it holds.
func (r *Run) takeWarnings(notices []coinbet.Notice) {
	if r.warnings == "" {
		return
	}
	picked := pickedPair.FindStringSubmatch(r.warnings)
	if r.Notices, r.warnings = notice.Distinct(notices, r.Notices), ""; picked == nil {
		return
	}
	claims, _ := strconv.ParseFloat(picked[1], 64) // the pattern takes only digits
	if r.Request.Side != coinbet.Both {
		claims *= 2
	}
	delta, _ := strconv.ParseFloat(fmt.Sprintf("%.14g", claims*r.Delta), 64) // undoes the rounding of δ/N
	r.share, r.warnings = r.Delta, "["+picked[0]+"]"
	r.Delta, r.Request.Delta = min(1, delta), min(1, delta)
}

// widenSum gives a sum of picked pairs the sum of the δ at which its terms hold.
func (r *Run) widenSum() {
	if r.share != 0 && r.Terms != nil {
		sum, _ := coinbet.Combine("", r.Terms...) // it refuses δ above ½
		r.Delta, r.Request.Delta = cmp.Or(sum.Delta, 1), cmp.Or(sum.Delta, 1)
	}
}

// AsComputed returns the run's result at the δ that its proof is for. That is smaller than its own only for a picked
// pair from format 2.
func (r Run) AsComputed() coinbet.Result {
	if r.share != 0 && r.Terms == nil {
		r.Delta, r.Request.Delta = r.share, r.share
	}
	return r.Result
}
