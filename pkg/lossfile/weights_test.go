package lossfile

import (
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

var quietly = WeightOptions{Warn: quiet}

func namedTable(t testing.TB, columns ...string) *coinbet.Losses {
	t.Helper()
	losses, err := ReadWith("testdata/losses/real-named.csv", Options{Columns: columns})
	if err != nil {
		t.Fatal(err)
	}
	return losses
}

func TestWeightFixturesComeInTheColumnsOrder(t *testing.T) {
	for _, path := range fixtures(t, "weights/*") {
		if got, err := ReadWeightsWith(path, namedTable(t), quietly); err != nil ||
			!slices.Equal(got, []float64{0.125, 0.5, 0.375}) {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
}

func TestWeightsAsText(t *testing.T) {
	all, picked := namedTable(t), namedTable(t, "large", "small")
	for _, c := range []struct {
		of   *coinbet.Losses
		text string
		want []float64
	}{
		{all, "0\n0.25\n0.75\n", []float64{0, 0.25, 0.75}},
		{all, "0\n0\n1\n0\n", []float64{0, 1, 0}},
		{all, "0,25\n0,25\n0,5\n", []float64{0.25, 0.25, 0.5}},
		{all, "weight\n0,1\n0,1\n0,8\n", []float64{0.1, 0.1, 0.8}},
		{all, "w1 w2 w3\n0.25 0.25 0.5\n", []float64{0.25, 0.25, 0.5}},
		{all, "small,large,medium,note\n0.2,0.5,0.3,checked\n", []float64{0.2, 0.3, 0.5}},
		{all, "LARGE,0.5\nSmall,0.2\nmedium,0.3\n", []float64{0.2, 0.3, 0.5}},
		{picked, "0,1\n", []float64{0, 1}},
		{picked, "0,1\n0.25,0.75\n", []float64{0.25, 0.75}},
		{picked, ",0\n1,0.75\n0,0.25\n", []float64{0.25, 0.75}},
		{picked, "small,0.25\nlarge,0.75\n", []float64{0.75, 0.25}},
		{picked, "large,0.5\nmedium,0.3\nsmall,0.2\n", []float64{0.2, 0.3, 0.5}},
	} {
		if got, err := decodeWeights(strings.NewReader(c.text), "weights", c.of, quietly); err != nil ||
			!slices.Equal(got, c.want) {
			t.Errorf("%q: got %v, %v", c.text, got, err)
		}
	}
	for text, code := range map[string]string{
		"weight\n":                          "empty",
		"0.5\n0.5\n":                        "weight-count",
		"0.5,0\n0.25,0\n0.25,0\n":           "weight-shape",
		"0.5\n-0.25\n0.75\n":                "not-a-weight",
		"0.5\nnan\n0.5\n":                   "not-a-weight",
		"small,0.5\nmedium,0.3\nhuge,0.2\n": "unmatched-weights",
	} {
		_, err := decodeWeights(strings.NewReader(text), "weights", all, quietly)
		wantError(t, err, code)
	}
}
