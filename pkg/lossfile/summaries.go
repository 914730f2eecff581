package lossfile

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/coinbet/coinbet/internal/notice"
)

var summaryName = regexp.MustCompile(`^(?i:((macro|micro|weighted|grand|overall|sub)[ _-]?)?` +
	`(mean|avg|average|total|sum|all|overall|summary|median|min|max|minimum|maximum|count|var|variance|sd|se|sem|` +
	`std([ _.]*(dev|err))?|stdev|standard[ _](deviation|error))s?[.:]?|\d+(th)?[ _]?(%|quantile|percentile|quartile)|` +
	`(mean|avg|average|overall)[ _](acc\w*|score|loss|error|value))$`)

func isSummary(caption string) bool {
	// Most captions end in a digit, which is quicker to find.
	return caption != "" && len(caption) < 32 && !unicode.IsDigit(rune(caption[len(caption)-1])) &&
		summaryName.MatchString(caption)
}

// summaries follows one column of captions, to find rows such as "mean" that sum up the others.
type summaries struct {
	rows, numbered int // numbered rows have a digit in their caption, and no summary's name
	sum            float64
	fractions      int
	named          []string // the captions that are a summary's name
	tail           []caption
}

type caption struct {
	text string
	// isMean says that the row's loss is the mean of those before it, and lone that it is the first that is not 0 or 1.
	named, isMean, lone bool
}

// A block of summaries has at most tailRows rows.
const tailRows = 16

func (s *summaries) add(text string, loss float64) {
	c := caption{text: text, named: isSummary(text), lone: s.fractions == 0 && isFraction(loss)}
	rounding := 6e-4 // to three decimals; among whole numbers, two are enough to tell
	if c.lone {
		rounding = 6e-3
	}
	c.isMean = s.rows >= 5 && math.Abs(loss-s.sum/float64(s.rows)) < rounding*max(1, loss)
	if c.named {
		s.named = append(s.named, strings.Clone(text))
	} else if strings.ContainsAny(text, digits) {
		s.numbered++
	}
	if isFraction(loss) {
		s.fractions++
	}
	if len(s.tail) == 4*tailRows {
		s.tail = s.tail[:copy(s.tail, s.tail[3*tailRows:])]
	}
	s.rows, s.sum, s.tail = s.rows+1, s.sum+loss, append(s.tail, c)
}

// noLabel stands in SkipRows for an empty label.
const noLabel = "none"

const digits = "0123456789"

// shape is the same for scan_07 and scan_123.
func shape(text string) string {
	return strings.Join(strings.FieldsFunc(text, unicode.IsDigit), "0")
}

// found returns the captions of the summaries. Among captions that are words, "all" or "count" may be examples,
// so there only the last rows count.
func (s *summaries) found() (captions []string) {
	tail := s.tail[max(1, len(s.tail)-tailRows):]
	patterned := s.numbered > 0 && s.numbered+len(s.named)+tailRows/4 >= s.rows && 2*s.numbered >= s.rows-len(s.named)
	if patterned && (5*len(s.named) <= s.rows || len(s.named) <= tailRows) {
		captions = slices.Clone(s.named)
	}
	for i, c := range tail {
		before, once := s.tail[len(s.tail)-len(tail)+i-1], slices.Index(s.named, c.text) >= len(s.named)-len(tail)+i
		closes := !slices.ContainsFunc(tail[i:], func(later caption) bool { return !later.named })
		if c.named && !before.named && once && (patterned || closes) ||
			c.isMean && (c.lone && s.fractions <= len(tail)-i && s.rows > 2*tailRows || patterned &&
				!strings.ContainsAny(c.text, digits)) {
			for k, later := range tail[i:] {
				if k == 0 || later.named || shape(later.text) != shape(before.text) {
					captions = append(captions, later.text)
				}
			}
			break
		}
	}
	return captions
}

func (s *selection) refuseSummaries() error {
	for k, at := range s.captions {
		if s.kept < 2 {
			break
		}
		var captions []string
		for _, caption := range s.summaries[k].found() {
			if caption = cmp.Or(caption, noLabel); !slices.Contains(captions, caption) {
				captions = append(captions, caption)
			}
		}
		if captions != nil {
			return notice.Refuse("summary-rows", "by %s, some rows sum up the others and are no examples: leave them out "+
				"with %s. If they are examples, say so with %s", notice.Named("field", s.Place(at)),
				optionSkipRows.Is(strings.Join(slices.Concat(s.SkipRows, captions), ",")), optionIndependent)
		}
	}
	return nil
}
