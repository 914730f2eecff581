package chart

import (
	"image/color"
	"math"
	"strings"
	"sync"

	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/font/liberation"
	"gonum.org/v1/plot/vg"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
)

// A typeSize is Liberation Sans at so many points.
type typeSize vg.Length

const (
	titleType typeSize = 11
	labelType typeSize = 10
	smallType typeSize = 9
	noteType  typeSize = 7.5
)

// A superscript is smaller by shrink, and higher by rise times the size.
const shrink, rise = 0.72, 0.38

// An anchor is the part of a text that lies to the left of its position.
type anchor float64

const start, middle, end anchor = 0, 0.5, 1

var fonts = sync.OnceValue(func() *font.Cache { return font.NewCache(liberation.Collection()) })

func (t typeSize) face(raised bool) font.Face {
	if raised {
		t *= shrink
	}
	return fonts().Lookup(font.Font{Typeface: "Liberation", Variant: "Sans"}, vg.Length(t))
}

func (t typeSize) leading() vg.Length { return 1.35 * vg.Length(t) }

func (t typeSize) width(text string) (width vg.Length) {
	for _, span := range markup.Spans(text) {
		face := t.face(span.Raised)
		width += face.Width(span.Text)
	}
	return width
}

// write puts text on the baseline through at.
func (t typeSize) write(c vg.Canvas, at vg.Point, a anchor, text string) {
	if svg, ok := c.(*svgCanvas); ok {
		svg.write(t, at, a, text)
		return
	}
	c.SetColor(color.Black)
	at.X -= vg.Length(a) * t.width(text)
	for _, span := range markup.Spans(text) {
		face, from := t.face(span.Raised), at
		if span.Raised {
			from.Y += rise * vg.Length(t)
		}
		c.FillString(face, from, span.Text)
		at.X += face.Width(span.Text)
	}
}

// within returns the size, or a smaller one at which text has the given width.
func (t typeSize) within(width vg.Length, text string) typeSize {
	return t * typeSize(min(1, math.Floor(100*float64(width/t.width(text)))/100))
}

// wrap breaks each paragraph between words into lines of at most the given width.
func (t typeSize) wrap(width vg.Length, paragraphs ...string) (lines []string) {
	for _, paragraph := range paragraphs {
		for i, word := range t.words(width, paragraph) {
			if last := len(lines) - 1; i > 0 && t.width(lines[last]+" "+word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}

// words keeps "n = 8" together, and cuts up what is longer than a line.
func (t typeSize) words(width vg.Length, text string) (words []string) {
	for word := range strings.FieldsSeq(text) {
		if last := len(words) - 1; last >= 0 && (word == "=" || strings.HasSuffix(words[last], " =")) {
			word, words = words[last]+" "+word, words[:last]
		}
		piece := ""
		for _, r := range word {
			if piece != "" && t.width(piece+string(r)) > width {
				words, piece = append(words, piece), ""
			}
			piece += string(r)
		}
		words = append(words, piece)
	}
	return words
}
