// Package report makes tables and figures of intervals, for a notebook or a paper.
//
// FromResults or FromStore selects the runs. Their Table and their figures show
// themselves in a notebook, and Save writes them in the format that a file's name asks for.
//
// A printed end is rounded outward, so it is still a bound. Runs that differ in
// δ, scenario or settings never share a cell unless Pooling asks for it, and then
// a note says so. The same runs give the same bytes, in whatever order they come.
package report
