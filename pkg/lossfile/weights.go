package lossfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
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

// A Role says which distribution a file of weights holds. It matters where columns were picked.
type Role int

const (
	// AnyRole leaves it to the number of weights. If that fits both, they are a posterior.
	AnyRole Role = iota
	// Posterior has a weight for each picked column, in the order of picking.
	Posterior
	// Prior has a weight for each hypothesis of the losses' file, in that file's order.
	Prior
)

// WeightOptions say how to read a file of weights.
type WeightOptions struct {
	Role Role
	// Warn receives each warning. If it is nil, they go to standard error.
	Warn func(message string)
}

// ReadWeights reads a posterior or a prior: one row or one column of numbers, in any format that
// Read takes. Weights that carry the hypotheses' names or positions may come in any order.
// Names decide over positions, and labels that can be read in two ways are an error.
// Where columns were picked, a prior has a weight for each column of the whole file.
func ReadWeights(path string, of Hypotheses) ([]float64, error) {
	return ReadWeightsWith(path, of, WeightOptions{})
}

// ReadWeightsWith is ReadWeights with options.
func ReadWeightsWith(path string, of Hypotheses, o WeightOptions) ([]float64, error) {
	in, err := openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	return DecodeWeightsWith(in.stream, in.name, of, o)
}

// DecodeWeights is ReadWeights on a stream. Messages call it by the given name.
func DecodeWeights(r io.Reader, name string, of Hypotheses) ([]float64, error) {
	return DecodeWeightsWith(r, name, of, WeightOptions{})
}

// DecodeWeightsWith is DecodeWeights with options.
func DecodeWeightsWith(r io.Reader, name string, of Hypotheses, o WeightOptions) ([]float64, error) {
	j := newJob(name, Options{Warn: o.Warn})
	weights, err := j.decodeWeights(r, matcher{Description: of.Description(), m: of.M()}, o.Role)
	return weights, j.failed(err)
}

func (j *job) decodeWeights(r io.Reader, t matcher, role Role) ([]float64, error) {
	data, err := io.ReadAll(&unpacked{r, maxUnpacked})
	if err != nil {
		return nil, err
	}
	hints := weightHints{names: map[string]bool{}, pool: max(t.m, t.Pool)}
	for _, name := range t.Names {
		hints.names[looseName(name)] = true
	}
	fits := func(v vector) bool {
		return len(v.weights) == t.m && role != Prior || len(v.weights) == hints.pool && role != Posterior
	}
	v, err := decodeVector(data, hints)
	if hints.doubtfulIsHeader = true; !fits(v) {
		if rest, restErr := decodeVector(data, hints); restErr == nil && fits(rest) {
			v, err = rest, nil
		}
	}
	switch {
	case errors.Is(err, errEmpty):
		return nil, errors.New("there are no weights in it")
	case err != nil:
		return nil, err
	case !fits(v) && t.Pool > t.m:
		return nil, fmt.Errorf("it has %d weights; a posterior needs %d, one for each picked column, "+
			"and a prior %d, one for each column of the file", len(v.weights), t.m, t.Pool)
	case !fits(v):
		return nil, fmt.Errorf("it has %d weights for %d hypotheses", len(v.weights), t.m)
	}
	for _, warning := range v.warnings {
		j.warn("%s", warning)
	}
	if len(v.weights) == 1 {
		return v.weights, nil
	}
	t.pooled = role == Prior || len(v.weights) > t.m
	if role == AnyRole && !t.pooled && t.Pool == t.m && !slices.IsSorted(t.Picked) && v.labellings != nil {
		j.warn("the weights are put in the order in which the columns were picked, as a posterior's are; " +
			"a prior's order is the file's, so say which they are with WeightOptions.Role")
	}
	return t.arrange(v.weights, v.labellings, j.warn)
}

// A vector is the content of a file of weights.
type vector struct {
	weights    []float64
	labellings []labelling
	warnings   []string
}

// decodeVector reads one row or one column.
func decodeVector(data []byte, hints weightHints) (v vector, err error) {
	// Transpose makes each format give all its numbers and labels as they are.
	j := newJob("", Options{Transpose: true, Warn: func(message string) {
		v.warnings = append(v.warnings, strings.TrimPrefix(message, ": "))
	}})
	j.scale, j.weights, j.whole = weightScale, &hints, true
	t, err := j.openFormat(input{stream: bytes.NewReader(data)})
	if err != nil {
		return vector{}, err
	}
	f, err := j.unscaled(t)
	if err != nil {
		return vector{}, err
	}
	v.weights = f.rows.values
	rows, columns := len(v.weights)/f.m, f.m
	if _, isArray := t.(*arrayTable); isArray {
		rows, columns = columns, rows
	}
	if rows > 1 && columns > 1 {
		return vector{}, fmt.Errorf("it has %d rows of %d numbers; weights are one row or one column", rows, columns)
	}
	if _, at := weightScale.toUnit(v.weights); at >= 0 {
		return vector{}, fmt.Errorf("%s: %w", f.place(at/f.m, at%f.m), weightScale.refusal(v.weights[at]))
	}
	if columns == 1 {
		for k, tag := range f.tags {
			v.labellings = append(v.labellings, labelling{place: tag.place, name: tag.name, labels: f.tagCells(k)})
		}
	} else if names := f.description.Names; names != nil {
		v.labellings = append(v.labellings, labelling{place: "the header", labels: names})
	}
	for _, title := range f.titles {
		for _, d := range dialects {
			cells := d.split(nil, strings.TrimLeft(title, "# "))
			if extra := len(cells) - len(v.weights); extra == 0 || extra == 1 { // the first may stand above labels
				v.labellings = append(v.labellings, labelling{place: "a line above the weights", labels: cells[extra:], title: true})
			}
		}
	}
	return v, nil
}

// WriteWeights writes one weight to a line, at full precision, or a NumPy array if the path ends in .npy.
func WriteWeights(path string, weights []float64) error {
	return atomicfile.Write(path, func(w io.Writer) error {
		var data []byte
		if strings.EqualFold(filepath.Ext(path), ".npy") {
			if err := npy.WriteHeader(w, len(weights)); err != nil {
				return err
			}
			for _, weight := range weights {
				data = binary.LittleEndian.AppendUint64(data, math.Float64bits(weight))
			}
		} else {
			for _, weight := range weights {
				data = append(strconv.AppendFloat(data, weight, 'g', -1, 64), '\n')
			}
		}
		_, err := w.Write(data)
		return err
	})
}
