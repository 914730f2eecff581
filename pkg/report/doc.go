// Package report makes tables and figures of intervals, for a notebook or a paper.
//
// FromResults or FromStore selects the runs. Their Table and their figures show
// themselves in a notebook, and Save writes them in the format that a file's name asks for.
//
// A printed end is rounded outward, so it is still a bound. Runs that differ in
// δ, target, parameters or settings never share a cell unless Pooling asks for it, and then
// a note says so. The same runs give the same bytes, in whatever order they come.
//
// Inside, a key is something that tells runs apart, such as "method" or a parameter "dataset", and a level is
// one run's value of it, such as "maurer" or "spam". A table is made in four steps:
//
//  1. gather.go streams the runs into groups that agree in every key, but those that tell repetitions apart.
//  2. arrange.go adds keys to those that the user asked for, until no two groups would share a cell.
//  3. pivot.go sorts the groups into rows and columns, and takes their means and spreads.
//  4. layout.go, data.go, macros.go and plot.go turn that pivot into a format.
package report
