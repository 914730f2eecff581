package pinned

import (
	"math"
	"testing"
)

// The figures are those of child in pkg/sweep/testdata/pinned.py.
func TestChildNeverChanges(t *testing.T) {
	for _, c := range [][3]uint64{
		{0, 0, 3274432715221632813}, {7, 2, 13779434761868474886}, {math.MaxUint64, 1 << 40, 11335425898418981210},
	} {
		if got := Child(c[0], c[1]); got != c[2] {
			t.Errorf("Child(%d, %d) = %d, want %d", c[0], c[1], got, c[2])
		}
	}
}

func TestChildrenOfDifferentSeedsDiffer(t *testing.T) {
	var numbers []uint64
	for i := range uint64(100) {
		numbers = append(numbers, i, (i+1)<<32, math.MaxUint64-i)
	}
	seen := map[uint64][2]uint64{}
	for _, seed := range numbers {
		for _, index := range numbers {
			child := Child(seed, index)
			if other, taken := seen[child]; taken {
				t.Fatalf("(%d, %d) and %v have one child", seed, index, other)
			}
			seen[child] = [2]uint64{seed, index}
		}
	}
}
