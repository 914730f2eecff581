package lossfile

import (
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A recoding applies Map and Missing. All the files of a reading share one.
type recoding struct {
	words    map[string]float64 // NaN stands for missing
	numbers  map[float64]float64
	fill     float64 // NaN if a missing loss is refused
	unscored int     // how many were filled
}

// worst is the value of Missing that assumes nothing about a missing loss.
const worst = "worst"

func newRecoding(o Options, s scale) (*recoding, error) {
	c := &recoding{words: map[string]float64{}, numbers: map[float64]float64{}, fill: math.NaN()}
	if o.Missing == worst {
		c.fill = s.high
	} else if c.fill, _ = record.Parse(o.Missing); o.Missing != "" && !s.holds(c.fill) {
		return nil, misuse("%s takes %s, or a number in [%v, %v]", optionMissing, worst, s.low, s.high)
	}
	for from, to := range o.Map {
		loss, _ := record.Parse(strings.TrimSpace(to))
		if !s.holds(loss) && strings.TrimSpace(to) != "missing" {
			return nil, misuse("%s turns %q into %q, which is neither missing nor a number in [%v, %v]",
				optionMap, from, to, s.low, s.high)
		}
		x, _ := record.Parse(strings.TrimSpace(from))
		if earlier, twice := c.numbers[x]; twice && earlier != loss {
			return nil, misuse("%s has two meanings for %v", optionMap, x)
		} else if math.IsNaN(x) {
			c.words[record.Clean(from)] = loss
		} else {
			c.numbers[x] = loss
		}
	}
	return c, nil
}

func (c *recoding) isIdle() bool { return len(c.words)+len(c.numbers) == 0 && math.IsNaN(c.fill) }

// apply changes losses in place. Words holds the text of each that is no number.
func (c *recoding) apply(losses []float64, words map[int]string) (unscored int) {
	if c.isIdle() {
		return 0
	}
	for k, x := range losses {
		loss, mapped := c.numbers[x]
		if math.IsNaN(x) {
			loss, mapped = c.words[words[k]]
		}
		if mapped {
			losses[k] = loss
			delete(words, k)
		}
		if math.IsNaN(losses[k]) && !math.IsNaN(c.fill) && record.IsMissing(words[k]) {
			losses[k], unscored = c.fill, unscored+1
		}
	}
	return unscored
}

func (r *reading) warnUnscored(count int) {
	r.recoding.unscored += count
	switch fact := notice.Named("count", count); {
	case count > 0 && r.Missing == worst:
		r.warn(notice.ForReader("unscored", "%d of the losses are missing, and each end of an interval counts them "+
			"against itself", fact))
	case count > 0:
		r.warn(notice.ForReader("unscored", "%d of the losses are missing, and count as %v", fact, r.recoding.fill))
	}
}

// usualGrades are what a refusal offers as the meaning of words. They are never applied unasked.
var usualGrades = map[string]string{"c": "1", "i": "0", "correct": "1", "incorrect": "0", "yes": "1", "no": "0",
	"pass": "1", "fail": "0", "passed": "1", "failed": "0"}

// maxCodes is the number of values up to which a field may hold grades or codes.
const maxCodes = 12

// codes returns the different values in a field's sample, if they are few, and words or whole numbers.
func (p *plan) codes(at int) []string {
	values := slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(p.sample(at)))), record.IsMissing)
	if len(values) > maxCodes || slices.ContainsFunc(record.ParseAll(values), isFraction) {
		return nil
	}
	return values
}

// mapFor returns Map with a place for each value that needs a meaning. If one is a number, all may be codes.
func (r *reading) mapFor(values []string) notice.Option {
	meanings := map[string]string{}
	onScale := slices.Contains(values, "B") || slices.Contains(values, "b") // C is then no "correct"
	for _, value := range values {
		if meanings[value] = usualGrades[strings.ToLower(value)]; meanings[value] == "" || onScale {
			meanings[value] = "NUMBER"
		}
	}
	maps.Copy(meanings, r.Map)
	return optionMap.Is(spellMap(meanings))
}

func spellMap(meanings map[string]string) string {
	var pairs []string
	for _, from := range slices.Sorted(maps.Keys(meanings)) {
		pairs = append(pairs, from+"="+meanings[from])
	}
	return strings.Join(pairs, ",")
}

// isGraded reports whether Map has a meaning for a word among a column's values, which makes it no column of text.
func (r *reading) isGraded(values []string) bool {
	return slices.ContainsFunc(values, func(value string) bool { _, mapped := r.recoding.words[value]; return mapped })
}
