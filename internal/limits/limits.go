// Package limits holds the figures that the archive and its users must agree on.
package limits

// MaxKept is the largest number of losses, n × m, of a table that the archive can keep.
// A table of counts is measured by its pairs.
const MaxKept = 1 << 28

// Tolerance is how far two computations of one run may differ, as a fraction of the losses' range.
const Tolerance = 1e-9
