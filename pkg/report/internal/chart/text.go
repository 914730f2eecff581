package chart

import (
	"image/color"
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

var fonts = sync.OnceValue(func() *font.Cache { return font.NewCache(liberation.Collection()) })

func (t typeSize) face(raised bool) font.Face {
	if raised {
		t *= 0.72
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

// write puts text on the baseline through at. anchor is the part of it that lies to the left.
func (t typeSize) write(c vg.Canvas, at vg.Point, anchor vg.Length, text string) {
	c.SetColor(color.Black)
	at.X -= anchor * t.width(text)
	for _, span := range markup.Spans(text) {
		face, start := t.face(span.Raised), at
		if span.Raised {
			start.Y += 0.38 * vg.Length(t)
		}
		c.FillString(face, start, span.Text)
		at.X += face.Width(span.Text)
	}
}

// wrap breaks each paragraph between words into lines of at most the given width.
func (t typeSize) wrap(width vg.Length, paragraphs ...string) (lines []string) {
	for _, paragraph := range paragraphs {
		for i, word := range strings.Fields(paragraph) {
			if last := len(lines) - 1; i > 0 && t.width(lines[last]+" "+word) <= width {
				lines[last] += " " + word
			} else {
				lines = append(lines, word)
			}
		}
	}
	return lines
}
