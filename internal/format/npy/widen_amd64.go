package npy

// widenEights needs only SSE2, which every amd64 processor has.
//
//go:noescape
func widenEights(to *float64, from *byte, eights int)

// widenMost converts the first float32s with vector instructions, and returns how many.
func widenMost(to []float64, from []byte) int {
	eights := min(len(to), len(from)/4) / 8
	if eights > 0 {
		widenEights(&to[0], &from[0], eights)
	}
	return 8 * eights
}
