package grid

import (
	"slices"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string][]int{
		"2^1..2^3": {2, 4, 8}, "100, 10,1e3 10": {10, 100, 1000}, "10^2,7": {7, 100},
		"": nil, "0": nil, "-3": nil, "1.5": nil, "10,000": nil, "2^3..2^1": nil, "2^1..3^2": nil, "1..5": nil, "2^99": nil, "nan": nil,
	} {
		if got, err := Parse(text); !slices.Equal(got, want) || (err == nil) != (want != nil) {
			t.Errorf("%q gave %v and %v, want %v", text, got, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("2^1..2^15,100 1e4")
	f.Fuzz(func(t *testing.T, text string) {
		if sizes, err := Parse(text); err == nil && (!slices.IsSorted(sizes) || sizes[0] < 1 || sizes[len(sizes)-1] > maxSize) {
			t.Errorf("%q gave %v", text, sizes)
		}
	})
}
