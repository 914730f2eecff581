package lossfile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

// An unsupportedError tells of a valid Parquet file that is not read.
type unsupportedError string

func (e unsupportedError) Error() string {
	return fmt.Sprintf("the Parquet file uses %s, which is not supported; "+
		"write it again with pandas' or DuckDB's defaults", string(e))
}

func damagedParquet(cause any) error {
	if unsupported, ok := cause.(unsupportedError); ok {
		return unsupported
	}
	return fmt.Errorf("the Parquet file is truncated or damaged (%v); copy or save it again", cause)
}

// openParquet reads the columns that are wanted, and no others.
func (j *job) openParquet(data blob) (t table, err error) {
	defer func() {
		if cause := recover(); cause != nil { // a page that is too short for its own lengths panics
			t, err = nil, damagedParquet(cause)
		}
	}()
	file, err := readFooter(data)
	if err != nil {
		return nil, damagedParquet(err)
	}
	if file.rows == 0 || len(file.columns) == 0 {
		return nil, errEmpty
	}
	if file.rows > maxCells {
		return nil, errTooManyCells
	}
	p, err := j.planParquet(file)
	if err != nil {
		return nil, err
	}
	if file.rows > maxCells/p.m {
		return nil, errTooManyCells
	}
	f := &frame{job: j, head: p.head}
	f.place = func(row, k int) string { return fmt.Sprintf("row %d, %s", row+1, p.place(p.losses[k])) }
	if f.rows.values, err = file.readLosses(p.losses); err != nil {
		return nil, err
	}
	f.rows.labels = make([]string, file.rows*len(p.tagged))
	for k, at := range p.tagged {
		labels, err := file.readLabels(&file.columns[at], file.rows)
		if err != nil {
			return nil, err
		}
		for i, label := range labels {
			f.rows.labels[i*len(p.tagged)+k] = label
		}
	}
	return f, nil
}

func (j *job) planParquet(file *parquetFile) (plan, error) {
	s := schema{named: true}
	for _, c := range file.columns {
		s.columns = append(s.columns, column{name: c.name, text: c.holds == texts, nested: c.nested})
	}
	named, err := j.findNamed(s)
	if err != nil {
		return plan{}, err
	}
	for at, c := range file.columns {
		asked := at == named.loss || slices.Contains(j.Columns, c.name) && !j.Transpose
		if asked && c.holds != numbers || named.labels(at) && c.holds == lists {
			return plan{}, fmt.Errorf("column %q %s", excerpt(c.name), c.unfit())
		}
	}
	if err := j.findParquetRoles(file, s, named); err != nil {
		return plan{}, err
	}
	return j.makePlan(s, named)
}

// storedIndex matches the name under which pandas stores an index that has none.
var storedIndex = regexp.MustCompile(`^__index_level_\d+__$`)

func (j *job) findParquetRoles(file *parquetFile, s schema, named namedColumns) error {
	chosen := (j.Loss != "" || len(j.Columns) > 0) && !j.Transpose
	leading := j.Index == Detect
	for at := range s.columns {
		c, stored := &s.columns[at], &file.columns[at]
		later := file.columns[at+1:]
		leads := leading && !c.nested && len(later) > 0
		switch {
		case at == named.loss:
		case named.labels(at), stored.isIndex, storedIndex.MatchString(c.name), at == 0 && j.Index == Present &&
			stored.holds != lists,
			stored.holds == texts && (leads || j.weights != nil), stored.holds == others && leads:
			c.role = label
		case stored.holds == texts:
			c.role = remark
			j.warnText(s, at)
		case !chosen && (stored.holds != numbers || c.nested):
			return fmt.Errorf("column %q %s%s", excerpt(c.name), stored.unfit(),
				j.advice("; to read other columns, name them with Options.Loss or Options.Columns"))
		case stored.holds != numbers:
			c.role, c.nested = unread, true // so that it labels nothing
		case leads || idName.MatchString(c.name) || j.weights != nil:
			cells, err := file.readLabels(stored, sampleLines)
			if err != nil {
				return err
			}
			isLabel := j.weights != nil && j.weights.labelColumn(cells, s.columns[:at],
				slices.ContainsFunc(later, func(c parquetColumn) bool { return c.holds == numbers && !c.isIndex }))
			if !isLabel && leads && !slices.Contains(cells, "") {
				if isLabel, err = j.numbersAreLabels(s, at, numbersOf(cells)); err != nil {
					return err
				}
			}
			if isLabel {
				c.role = label
			} else if idName.MatchString(c.name) {
				j.warnID(s, at, numbersOf(cells))
			}
		}
		leading = leading && c.role != hypothesis
	}
	return nil
}

// tileColumns are decoded together, so that they fill whole cache lines of the table.
const tileColumns = 8

// readLosses decodes columns of numbers straight into a table by rows, on all cores. A null becomes NaN.
func (f *parquetFile) readLosses(columns []int) ([]float64, error) {
	type scratch struct {
		reader chunkReader[float64]
		tile   []float64
	}
	m, tiles := len(columns), (len(columns)-1)/tileColumns+1
	values, errs := make([]float64, f.rows*m), make([]error, len(f.groups)*tiles)
	pool := sync.Pool{New: func() any {
		return &scratch{reader: chunkReader[float64]{data: f.data, null: math.NaN(), convert: (*pageValues).appendNumbers}}
	}}
	parallel.For(len(errs), func(task int) {
		s := pool.Get().(*scratch)
		defer pool.Put(s)
		group, left := f.groups[task/tiles], task%tiles*tileColumns
		width := min(tileColumns, m-left)
		s.tile = resize(s.tile, width*group.rows)
		for k, at := range columns[left:][:width] {
			if errs[task] = s.reader.read(&f.columns[at], group, s.tile[k*group.rows:][:group.rows]); errs[task] != nil {
				return
			}
		}
		for i := range group.rows {
			row := values[(group.first+i)*m+left:][:width]
			for k := range row {
				row[k] = s.tile[k*group.rows+i]
			}
		}
	})
	return values, cmp.Or(errs...)
}

// readLabels returns a column's cells as text, for at most that many rows. A null becomes "".
func (f *parquetFile) readLabels(c *parquetColumn, rows int) (labels []string, err error) {
	if rows = min(rows, f.rows); c.counter != nil {
		for i := range int64(rows) {
			labels = append(labels, strconv.FormatInt(c.counter.Start+i*c.counter.Step, 10))
		}
		return labels, nil
	}
	reader := chunkReader[string]{data: f.data, convert: (*pageValues).appendLabels}
	for _, group := range f.groups {
		if group.first >= rows {
			break
		}
		labels = append(labels, make([]string, group.rows)...)
		if err := reader.read(c, group, labels[group.first:]); err != nil {
			return nil, err
		}
	}
	return labels[:rows], nil
}

// read fills out with a column's values in a row group.
func (r *chunkReader[T]) read(c *parquetColumn, group rowGroup, out []T) error {
	if err := host.Interrupted(); err != nil {
		return err
	}
	if c.counter != nil {
		return errors.New("pandas' index holds no losses")
	}
	if err := r.readPages(c, &group.chunks[c.leaf].MetaData, out); err != nil {
		return damagedParquet(err)
	}
	return nil
}
