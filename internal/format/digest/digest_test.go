package digest

import (
	"math"
	"slices"
	"testing"
)

func TestTheEncodingIsFixed(t *testing.T) {
	// Computed from the package's description with Python's struct and hashlib.
	const want = "5fbf3b72f5457b19558005eda7d9258a2c77aba19a1d63ef71bf50812d5120a0"
	var values []float64
	for i := range 4096 {
		values = append(values, float64(i%7)/8)
	}
	values = append(values, 0.1, math.Copysign(0, -1))
	for _, step := range []int{1, 1000, 5000} {
		d := New()
		for part := range slices.Chunk(values, step) {
			d.Add(part)
			d.Sum(1, 1) // looking changes nothing
		}
		if got := d.Sum(2049, 2); got != want {
			t.Errorf("in steps of %d: %s", step, got)
		}
	}
}
