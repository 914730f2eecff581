package exported

import (
	"bytes"
	"image/color"
	"image/png"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/overwrite"
)

// A Target is a file that a table or figure is to be written to.
type Target struct {
	Path  string
	Force bool
	// Sources, if it is not nil, returns the base names of the files that runs were read from.
	Sources func() ([]string, error)
}

// Write writes the file whole or not at all. It replaces an exported file, and with Force another document,
// but never an archive or a run's source.
func (t Target) Write(write func(io.Writer) error) error {
	return atomicfile.Write(t.Path, func(w io.Writer) error { return write(&guardedWriter{t, w, false}) })
}

// A guardedWriter checks the target against the first bytes that are to replace it.
type guardedWriter struct {
	Target
	w       io.Writer
	checked bool
}

func (g *guardedWriter) Write(p []byte) (int, error) {
	if !g.checked {
		if err := g.check(p); err != nil {
			return 0, err
		}
		g.checked = true
	}
	return g.w.Write(p)
}

func (t Target) check(start []byte) error {
	info, err := os.Stat(t.Path)
	isOurs := err != nil || !info.Mode().IsRegular() || ours(t.Path, start)
	target := overwrite.Target{Path: t.Path, Force: t.Force, Ours: func(string) bool { return isOurs }}
	if !isOurs && t.Sources != nil {
		// An archive holds no folders, so any file of a source's name may be that source.
		names, err := t.Sources()
		resolved, _ := filepath.EvalSymlinks(t.Path) // the file exists
		if err != nil && t.Force {
			return err
		} else if slices.Contains(names, filepath.Base(t.Path)) || slices.Contains(names, filepath.Base(resolved)) {
			target.Sources = []string{t.Path}
		}
	}
	return target.Check()
}

// openings matches how the formats begin. A paper that merely holds an exported table begins otherwise.
var openings = regexp.MustCompile(`\A(` + strings.Join([]string{
	`(<!DOCTYPE html>\n(.*\n){3})?(%|<!--) (coinbet export |\d+ runs?, digest |needs \\usepackage\{pgfplots\})`,
	`(% .*\n)+\\begin\{tikzpicture\}\n\\begin\{axis\}\[\n  width=\d+pt, height=\d+pt, title=`,
	`<svg font-family="Liberation Sans,Arial,Helvetica,sans-serif"`,
	`%PDF(?s:.*)/BaseFont /utf8sans\n(?s:.*)/CreationDate \(D:19700101000000`,
	`\{\n(  "caption": .*\n)?  "value": (?s:.*)\n  "rows": (?s:.*)\n  "cells": \[`,
	`id,experiment,method,n,m,delta,kl,|\{"id":[^,]*,"experiment":.*"requested_delta":`,
	// A table as text has its notes after its only blank line.
	`(.+\n){2,}\n.*(, rounded (outward|up|down)|ends are rounded outward|δ = \d).*\n(.+\n)*\z`,
}, "|") + `)`)

// ours reports whether a file was exported. start is the beginning of the file that is to replace it.
func ours(path string, start []byte) bool {
	text := overwrite.Head(path, 8<<20)
	if bytes.HasPrefix(text, []byte("\x89PNG")) {
		return isChart(text)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	old, _, _ := strings.Cut(string(text), "\n")
	now, _, _ := strings.Cut(string(start), "\n")
	// Where the user has renamed all that is ours in a table's headings, the same headings show the same table.
	same := slices.Equal(strings.Fields(old), strings.Fields(now)) &&
		strings.ContainsAny(old, ", ") && !strings.ContainsAny(old[:1], "<%{")
	return same || openings.Match(text) || isTable(strings.Split(old, ","), strings.Split(now, ","))
}

var valueHeading = regexp.MustCompile(`(^| )(lower|upper|width|coverage|empirical|kl|seconds|runs)( \(%\))?"?$`)

// isTable knows a table in CSV, which records nothing, by its headings: δ, and then a value of some method.
// A value that the user has renamed is known if the new table has it too.
func isTable(headings, now []string) bool {
	delta := slices.IndexFunc(headings, func(h string) bool { return h == "delta" || strings.Contains(h, "δ = ") })
	return delta >= 0 && slices.ContainsFunc(headings[delta:], func(h string) bool {
		ofMethod := strings.Contains(h, " ") || h != "delta" && h != "method" && slices.Contains(headings, "method")
		return ofMethod && (valueHeading.MatchString(h) || slices.Contains(now, h))
	})
}

// isChart knows our PNG files, which hold no metadata, by their lack of it and by the grey of their grid.
func isChart(file []byte) bool {
	const firstChunk = 37 // the place of the type that follows the header's
	if !bytes.HasPrefix(file[min(firstChunk, len(file)):], []byte("IDAT")) {
		return false
	}
	picture, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		return false
	}
	size, counts := picture.Bounds().Size(), map[color.Color]int{}
	for y := range size.Y {
		for x := 0; x < size.X; x += 16 {
			counts[picture.At(x, y)]++
		}
	}
	return 2*counts[color.RGBA{0xff, 0xff, 0xff, 0xff}] > size.Y*size.X/32 && counts[color.RGBA{0xe4, 0xe4, 0xe4, 0xff}] > 0
}
