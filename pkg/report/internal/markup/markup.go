// Package markup holds the plain text that all formats share: numbers and lists in words, and the one piece of markup,
// which is raised text, written with Unicode's superscript characters.
package markup

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

var (
	level  = []rune("0123456789−abcdefghijklmnop")
	raised = []rune("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖ")
)

// Raise returns digits, minus signs and the letters a to p as superscripts.
func Raise(text string) string {
	return strings.Map(func(r rune) rune {
		if i := slices.Index(level, r); i >= 0 {
			return raised[i]
		}
		return r
	}, strings.ReplaceAll(text, "-", "−"))
}

// Power returns base to the given exponent, such as 2¹⁰.
func Power(base, exponent int) string {
	return strconv.Itoa(base) + Raise(strconv.Itoa(exponent))
}

// A Span is a stretch of ordinary characters that is either raised or not.
type Span struct {
	Text   string
	Raised bool
}

// Spans splits the OneLine form of text where it rises or falls.
func Spans(text string) []Span {
	var spans []Span
	for _, r := range OneLine(text) {
		i := slices.Index(raised, r)
		if i >= 0 {
			r = level[i]
		}
		if len(spans) == 0 || spans[len(spans)-1].Raised != (i >= 0) {
			spans = append(spans, Span{Raised: i >= 0})
		}
		spans[len(spans)-1].Text += string(r)
	}
	return spans
}

// OneLine replaces line breaks and all else that cannot be printed by spaces.
func OneLine(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, text)
}
