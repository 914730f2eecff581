package lossfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/delimited"
	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// The values of WeightOptions.Role. It matters where columns were picked.
const (
	// Posterior has a weight for each picked column, in the order of picking.
	Posterior = "posterior"
	// Prior has a weight for each hypothesis of the losses' file, in that file's order.
	Prior = "prior"
)

// WeightOptions say how to read a file of weights.
type WeightOptions struct {
	// Role is Posterior or Prior. If it is empty, the number of weights tells.
	Role string
	// ByPosition takes the weights in the file's order, if its labels are not those of the hypotheses.
	ByPosition bool
	// Warn and Input are as in Options.
	Warn  func(coinbet.Notice)
	Input io.Reader
}

// ReadWeightsWith reads a posterior or a prior for a *coinbet.Losses or a *Rows: one row or one column of numbers, in any
// format that Read takes. Weights that carry the hypotheses' names or positions may come in any order.
// Names decide over positions. Labels that are neither, or that can be read in two ways, are an error.
func ReadWeightsWith(path string, of interface {
	M() int
	Description() coinbet.Description
}, o WeightOptions) ([]float64, error) {
	r := reading{Options: Options{Warn: o.Warn, Input: o.Input}, ctx: context.Background(),
		scale: newScale(coinbet.Range{}, false)}
	r.name = shownName(path)
	in, err := r.openInput(path)
	if err != nil {
		return nil, err
	}
	defer in.close()
	data, err := io.ReadAll(&unpacked{in.stream, record.MaxUnpacked})
	if err != nil {
		return nil, r.failed(err)
	}
	weights, err := r.weights(data, matcher{Description: of.Description(), WeightOptions: o, m: of.M()})
	return weights, r.failed(err)
}

// weights tries each way to take the first line, since the number of weights tells which is right.
func (r reading) weights(data []byte, t matcher) ([]float64, error) {
	var failure error
	for _, r.Header = range []string{"", Absent, Present} {
		var notices []notice.Notice
		own := r
		own.Columns, own.Warn = []string{}, func(n notice.Notice) { notices = append(notices, n) }
		v, err := own.vector(data, t)
		count, pool := len(v.weights), max(t.m, t.Pool)
		switch {
		case err != nil:
		case count == t.m && t.Role != Prior || count == pool && t.Role != Posterior:
			for _, n := range notices {
				if n.Code != "zero-row" && r.Warn != nil {
					r.Warn(n)
				}
			}
			t.pooled = t.Role == Prior || count > t.m
			return t.arrange(v)
		case pool > t.m:
			err = notice.Refuse("weight-count", "it has %d weights; a posterior needs %d, one for each picked column, "+
				"and a prior %d, one for each column of the file", count, t.m, pool)
		default:
			err = notice.Refuse("weight-count", "it has %d weights for %d hypotheses", count, t.m)
		}
		if failure == nil || notice.Of(failure).Code == "header-unclear" {
			failure = err
		}
	}
	switch notice.Of(failure).Code {
	case "empty":
		return nil, notice.Refuse("empty", "there are no weights in it")
	case "comma-unclear":
		return nil, notice.Refuse("comma-unclear", "its commas could mark decimals or separate cells; write decimal points")
	}
	return nil, failure
}

// A vector is the content of a file of weights.
type vector struct {
	weights    []float64
	labellings []labelling
}

// A grid is all the cells of a small file, one column after another.
type grid struct {
	*record.Source
	columns [][]string
}

func (r *reading) grid(data []byte) (g grid, err error) {
	source, array, err := r.open(input{stream: bytes.NewReader(data)})
	if err != nil {
		return g, err
	}
	if array != nil && min(array.Rows, array.Columns) > 1 {
		return g, notWeights(array.Rows, array.Columns)
	}
	if array != nil {
		array.Rows, array.Columns = array.Rows*array.Columns, 1
		g.Source, g.columns = &record.Source{Fields: make([]record.Field, 1)}, make([][]string, 1)
		return g, array.Scanner([]int{0}).Scan(func(rows []float64) error {
			for _, x := range rows {
				g.columns[0] = append(g.columns[0], fmt.Sprint(x))
			}
			return nil
		})
	}
	g.Source = source
	var fields, numbers []int
	for at, f := range g.Fields {
		if f.Type == record.Unreadable {
			return g, notice.Refuse("unfit-column", "%s has type %s; weights are numbers", g.Place(at), f.TypeName)
		}
		if fields = append(fields, at); f.Type == record.Numbers {
			numbers = append(numbers, at)
		}
	}
	g.columns = make([][]string, len(fields))
	records, err := source.All(numbers, fields)
	for _, row := range records {
		for k, at := range numbers {
			if isFraction(row.Numbers[k]) { // a float32's text has lost digits
				row.Texts[at] = fmt.Sprint(row.Numbers[k])
			}
		}
		for at, cell := range row.Texts {
			g.columns[at] = append(g.columns[at], cell)
		}
	}
	return g, err
}

func notWeights(rows, columns int) error {
	return notice.Refuse("weight-shape", "it has %d rows of %d numbers; weights are one row or one column", rows, columns)
}

// vector finds the one row or the one column of weights, and the labels around it.
func (r *reading) vector(data []byte, t matcher) (v vector, err error) {
	g, err := r.grid(data)
	if err != nil {
		return v, err
	}
	rows := len(g.columns[0])
	var cells, names []string
	for at, column := range g.columns {
		f, counts := g.Fields[at], record.Count(column)
		isNumbers := counts[record.Number] > 0 && counts[record.Word] == 0 && f.Type != record.Text && f.Type != record.Other
		_, positions := positionsOf(column)
		leads := names == nil && at < len(g.columns)-1 // positions after the weights are as likely to be ranks
		switch {
		case counts[record.Empty] == rows && f.Name == "":
		case rows == 1 && (!isNumbers && counts[record.Word] > 0 || f.Index || g.Named && !hasName(f.Name)):
		case rows > 1 && (!isNumbers || f.Index || leads && positions || (leads || names != nil) && t.areNames(column) ||
			leftoverIndex.MatchString(f.Name) || g.Named && f.Name == "" && at < len(g.columns)-1):
			v.labellings = append(v.labellings, labelling{place: g.Place(at), name: f.Name, labels: column, isIndex: f.Index})
		default:
			cells, names = append(cells, column...), append(names, f.Name)
		}
	}
	// A first line of numbers is a header only if it is pandas' 0, or stands above one row.
	if rows > 1 && len(names) == 1 && r.Header == Present && names[0] != "0" && record.KindOf(names[0]) == record.Number {
		return v, record.ErrEmpty
	}
	if rows > 1 && len(names) > 1 {
		return v, notWeights(rows, len(names))
	}
	if rows == 1 && g.Named {
		v.labellings = []labelling{{place: "the header", labels: names}}
	}
	v.weights = record.ParseAll(cells)
	// The limit leaves room for rounding. The bound checks the sum.
	if bad := slices.IndexFunc(v.weights, func(x float64) bool { return !(x >= 0 && x <= 1.001) }); bad >= 0 {
		return v, notice.Refuse("not-a-weight", "weight %d is %q; weights are numbers that are not negative, and sum to 1",
			bad+1, record.Excerpt(cells[bad]))
	}
	for _, title := range g.Titles {
		for _, cells := range delimited.Splits(strings.TrimLeft(title, "# ")) {
			if extra := len(cells) - len(v.weights); extra == 0 || extra == 1 { // the first may stand above labels
				v.labellings = append(v.labellings, labelling{place: "a line above the weights", labels: cells[extra:],
					title: true})
			}
		}
	}
	return v, nil
}
