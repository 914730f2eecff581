package lossfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/pkg/lossfile/internal/record"
)

// A turned source has a file's rows as its fields, and last the file's header as their index.
type turned struct {
	schema record.Schema
	header []string
	places []string // of the file's columns
	words  [][]string
	values [][]float64 // for each of the file's rows
}

// transposed reads a whole file that has one row per hypothesis.
func (r *reading) transposed(source record.Source) (record.Source, error) {
	if source.Schema().Keyed {
		return nil, misuse("each JSON record is one example, so %s does not apply", optionTranspose)
	}
	own := *r
	own.Options = Options{Label: r.Label, Index: r.Index, Transpose: true, Map: r.Map, Warn: r.Warn}
	p, err := own.makePlan(source)
	if err != nil {
		return nil, err
	}
	r.Label, r.Index = "", ""
	t, m := &turned{header: p.description.Names}, len(p.losses)
	t.schema = record.Schema{Named: p.key.fields != nil, Records: m}
	for _, at := range p.losses {
		t.places = append(t.places, p.Place(at))
	}
	names := p.key.fields[:min(1, len(p.key.fields))]
	err = source.Read(p.losses, names, func(b record.Batch) error {
		for i := range b.Len {
			var note record.Note
			if b.Notes != nil {
				note = b.Notes[i]
			}
			if note.Flaw != nil {
				return fmt.Errorf("%s: %w", b.Place(i), note.Flaw)
			} else if (len(t.values)+1)*m > record.MaxCells {
				return record.ErrTooLarge
			} else if note.Blank {
				continue
			}
			name := strings.Clone(firstOf(b.Texts[i*len(names):]))
			t.schema.Fields = append(t.schema.Fields, record.Field{Name: name, Type: record.Numbers, Place: b.Place(i)})
			t.values, t.words = append(t.values, slices.Clone(b.Numbers[i*m:][:m])), append(t.words, note.Words)
		}
		return nil
	})
	if t.header != nil {
		t.schema.Fields = append(t.schema.Fields, record.Field{Name: "header", Type: record.Text, Index: true,
			Place: "the header"})
	}
	if len(t.values) == 0 {
		err = cmp.Or(err, record.ErrEmpty)
	}
	return t, err
}

func (t *turned) Schema() record.Schema { return t.schema }

func (t *turned) Sample(field int) []string {
	cells := make([]string, min(t.schema.Records, record.SampleSize))
	_ = t.texts(field, cells)
	return cells
}

func (t *turned) texts(field int, out []string) error {
	if field == len(t.values) {
		copy(out, t.header)
	}
	return nil
}

func (t *turned) Read(numbers, texts []int, visit func(record.Batch) error) error {
	b, err := record.Columns{Fields: t.schema.Fields, Len: t.schema.Records, Texts: t.texts,
		Numbers: func(field int, out []float64) error { copy(out, t.values[field]); return nil }}.Batch(numbers, texts)
	if b.Whole, b.Place = true, func(i int) string { return t.places[i] }; err != nil {
		return err
	}
	for k, field := range numbers {
		for i, word := range t.words[min(field, len(t.words)-1)] {
			b.Notes = record.Resize(b.Notes, b.Len)
			b.Notes[i].Spell(k, len(numbers), word)
		}
	}
	return visit(b)
}
