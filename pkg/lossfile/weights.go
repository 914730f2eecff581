package lossfile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/npy"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// Hypotheses is what weights belong to: a *coinbet.Losses or a *Rows.
type Hypotheses interface {
	M() int
	Description() coinbet.Description
}

// ReadWeights reads a posterior or a prior: one row or one column of numbers, in any format that
// Read takes. Weights that carry the hypotheses' names or positions may come in any order.
// Where columns were picked, a prior has a weight for each column of the whole file.
func ReadWeights(path string, of Hypotheses) ([]float64, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return DecodeWeights(in.stream, in.name, of)
}

// DecodeWeights is ReadWeights on a stream. Messages call it by the given name.
func DecodeWeights(r io.Reader, name string, of Hypotheses) ([]float64, error) {
	weights, err := decodeWeights(r, of.M(), of.Description())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return weights, nil
}

func decodeWeights(r io.Reader, m int, d coinbet.Description) ([]float64, error) {
	data, err := io.ReadAll(&unpacked{r, maxUnpacked})
	if err != nil {
		return nil, err
	}
	fits := func(weights []float64) bool { return len(weights) == m || len(weights) == max(m, d.Pool) }
	weights, names, err := decodeVector(data, false)
	if !fits(weights) {
		if rest, restNames, restErr := decodeVector(data, true); restErr == nil && fits(rest) {
			weights, names, err = rest, restNames, nil
		}
	}
	switch {
	case errors.Is(err, errEmpty):
		return nil, errors.New("there are no weights in it")
	case err != nil:
		return nil, err
	case fits(weights):
		return inOrder(weights, names, m, d)
	case d.Pool > m:
		return nil, fmt.Errorf("it has %d weights; a posterior needs %d, one for each picked column, and a prior %d, one for each column of the file", len(weights), m, d.Pool)
	}
	return nil, fmt.Errorf("it has %d weights for %d hypotheses", len(weights), m)
}

// decodeVector reads one row or one column. The number of weights tells whether a first line
// of 0 or 0,1 is a header, so the caller says how to take it.
func decodeVector(data []byte, doubtfulIsHeader bool) (weights []float64, names []string, err error) {
	j := newJob("", Options{Transpose: true, Warn: func(string) {}}) // the count and the sum are checked, so a warning adds nothing
	j.scale, j.settle = weightScale, func() bool { return doubtfulIsHeader }
	opened, err := j.open(input{stream: bytes.NewReader(data)})
	if err != nil {
		return nil, nil, err
	}
	t := opened.(*arrayTable) // as every transposed file is
	if t.rows > 1 && t.columns > 1 {
		return nil, nil, fmt.Errorf("it has %d rows of %d numbers; weights are one row or one column", t.columns, t.rows)
	}
	if names = t.names; t.rows > 1 {
		names = t.labels
	}
	raw := make([]byte, t.data.Size())
	if _, err := t.data.ReadAt(raw, 0); err != nil {
		return nil, nil, err
	}
	weights = make([]float64, t.rows*t.columns)
	t.number.Convert(weights, raw)
	for i, w := range weights {
		if !weightScale.holds(w) {
			return nil, nil, t.refuse(i/t.columns, i%t.columns, w)
		}
	}
	return weights, names, nil
}

// inOrder puts labelled weights in the order of the hypotheses.
func inOrder(weights []float64, labels []string, m int, d coinbet.Description) ([]float64, error) {
	if len(weights) == 1 || labels == nil || slices.Equal(labels, d.Names) {
		return weights, nil
	}
	places, err := placesByName(labels, m, d)
	if err != nil {
		return nil, err
	}
	if places == nil {
		places = placesByNumber(labels)
	}
	if places == nil {
		return weights, nil
	}
	ordered := make([]float64, len(weights))
	for i, place := range places {
		ordered[place] = weights[i]
	}
	return ordered, nil
}

// placesByName returns where each label belongs, or nil if none is the name of a hypothesis.
func placesByName(labels []string, m int, d coinbet.Description) ([]int, error) {
	waiting := map[string][]int{}
	for i, label := range labels {
		waiting[strings.ToLower(label)] = append(waiting[strings.ToLower(label)], i)
	}
	places, taken := slices.Repeat([]int{-1}, len(labels)), make([]bool, len(labels))
	var missing []string
	for place, name := range d.Names {
		if len(labels) > m {
			place = d.Picked[place]
		}
		key := strings.ToLower(name)
		if len(waiting[key]) == 0 {
			missing = append(missing, name)
			continue
		}
		places[waiting[key][0]], taken[place], waiting[key] = place, true, waiting[key][1:]
	}
	switch {
	case len(missing) == len(d.Names), len(missing) > 0 && placesByNumber(labels) != nil:
		return nil, nil
	case len(missing) > 0:
		return nil, fmt.Errorf("its weights are named, but none is named %q; name each after its column, or none", excerpt(missing[0]))
	}
	free := 0 // the weights of columns that were not picked keep their order
	for i := range places {
		if places[i] < 0 {
			for taken[free] {
				free++
			}
			places[i], taken[free] = free, true
		}
	}
	return places, nil
}

// placesByNumber returns nil unless the labels are the positions from 0 or from 1, in some order.
func placesByNumber(labels []string) []int {
	numbers := make([]float64, len(labels))
	for i, label := range labels {
		var whole bool
		if numbers[i], whole = bareInteger(label); !whole {
			return nil
		}
	}
	sorted := slices.Sorted(slices.Values(numbers))
	if !counting(sorted) {
		return nil
	}
	places := make([]int, len(labels))
	for i, x := range numbers {
		places[i] = int(x - sorted[0])
	}
	return places
}

// WriteWeights writes one weight to a line, at full precision, or a NumPy array if the path ends in .npy.
func WriteWeights(path string, weights []float64) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		var data []byte
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			if err := npy.WriteHeader(w, len(weights)); err != nil {
				return err
			}
			data = appendFloats(nil, weights)
		} else {
			for _, weight := range weights {
				data = append(strconv.AppendFloat(data, weight, 'g', -1, 64), '\n')
			}
		}
		_, err := w.Write(data)
		return err
	})
}
