package lossfile

import "github.com/coinbet/coinbet/pkg/lossfile/internal/record"

// transposed reads a whole file that has one row per hypothesis. The result has those rows as its fields,
// and last the file's header as their index.
func (r *reading) transposed(source *record.Source) (*record.Source, error) {
	if source.Keyed {
		return nil, misuse("each JSON record is one example, so %s does not apply", optionTranspose)
	}
	own := *r
	own.Options = Options{Label: r.Label, Index: r.Index, Transpose: true, Map: r.Map, Warn: r.Warn}
	p, err := own.makePlan(source)
	if err != nil {
		return nil, err
	}
	r.Label, r.Index = "", ""
	rows, err := source.All(p.losses, p.key.fields)
	t, header := &record.Source{Named: p.key.fields != nil, Records: len(p.losses)}, p.description.Names
	for _, row := range rows {
		t.Fields = append(t.Fields, record.Field{Name: firstOf(row.Texts), Type: record.Numbers, Place: row.Place()})
	}
	if header != nil {
		t.Fields = append(t.Fields, record.Field{Name: "header", Type: record.Text, Index: true, Place: "the header"})
	}
	t.Sample = func(field int) []string {
		cells := make([]string, min(t.Records, record.SampleSize))
		if field == len(rows) {
			copy(cells, header)
		}
		return cells
	}
	t.Read = func(numbers, texts []int, visit func(*record.Record) error) (err error) {
		var i int
		column := &record.Record{Place: func() string { return p.Place(p.losses[i]) }}
		for ; i < t.Records && err == nil; i++ {
			column.Reset(numbers, texts)
			for k, field := range texts {
				if field == len(rows) {
					column.Texts[k] = header[i]
				}
			}
			for k, field := range numbers {
				if field == len(rows) {
					column.Parse(k, header[i])
				} else if word, isWord := rows[field].Words[i]; isWord {
					column.Spell(k, word)
				} else {
					column.Numbers[k] = rows[field].Numbers[i]
				}
			}
			err = visit(column)
		}
		return err
	}
	return t, err
}
