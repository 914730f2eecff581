// Package report makes tables and figures of intervals, for a notebook or a paper.
//
// FromResults or FromStore selects the runs. Their Table and their figures show themselves in a notebook, and Save
// writes them in the format that a file's name asks for. Write takes the format by name: "csv", "latex", "markdown",
// "html", "json", "text" or "macros" for a table, and "svg", "pdf", "png" or "pgfplots" for a figure.
//
// A printed end is rounded outward, so it is still a bound. Runs that differ in δ, target, parameters or settings never
// share a cell unless Pooling asks for it, and then a note says so. Each member of a family has a cell of its own, at
// the family's δ. The same runs give the same bytes, in whatever order they come.
//
// The work is done in internal packages: cells groups the runs, notes puts them into words, layout and sheet make
// a table of them, and chart draws.
package report
