package report

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/markup"
	"github.com/coinbet/coinbet/pkg/report/internal/sheet"
)

// WriteRaw writes one row for each run. CSV and JSON, with one object a line, are streamed at full
// precision; LaTeX, Markdown, HTML and Text are styled as a Table is. A run's time differs
// from one computation to the next, so it is written only if the options' Value is Time.
func (runs Runs) WriteRaw(w io.Writer, format Format, options TableOptions) error {
	o, err := options.completed()
	if err != nil {
		return err
	}
	switch format {
	case CSV:
		out, first := csv.NewWriter(w), true
		err := runs.each(func(r *run) error {
			defer func() { first = false }()
			return r.record(o.Value == Time).writeCSV(out, first)
		})
		if err != nil {
			return err
		}
		out.Flush()
		return out.Error()
	case JSON:
		out := bufio.NewWriter(w)
		encoder := json.NewEncoder(out)
		if err := runs.each(func(r *run) error { return encoder.Encode(r.record(o.Value == Time)) }); err != nil {
			return err
		}
		return out.Flush()
	}
	s, err := runs.rawSheet(o, format)
	if err != nil {
		return err
	}
	return o.writeSheet(w, format, s)
}

// SaveRaw replaces a file with what WriteRaw writes, in the format of its extension.
func (runs Runs) SaveRaw(path string, options TableOptions) error {
	return save(path, func(w io.Writer, format Format) error { return runs.WriteRaw(w, format, options) })
}

func (r *run) record(timed bool) record {
	low, high := r.Range.Ends()
	repetition, dataSeed := math.NaN(), ""
	if r.Scenario != nil {
		repetition, dataSeed = float64(r.scenario.Repetition), strconv.FormatUint(r.scenario.Seed, 10)
	}
	fields := record{
		textField("id", r.ID), textField("experiment", r.Experiment), textField("method", r.Method),
		numberField("n", float64(r.N)), numberField("m", float64(r.M)), numberField("delta", r.Delta), numberField("kl", r.KL),
		numberField("empirical", r.Empirical), numberField("lower", r.Lower), numberField("upper", r.Upper),
		textField("guarantee", string(r.Guarantee)), textField("side", string(r.Side)), numberField("requested_delta", r.RequestedDelta),
		flagField("kl_asserted", r.KLAsserted), flagField("draws", r.Draws), flagField("running", r.Running),
		numberField("range_low", low), numberField("range_high", high),
		numberField("method_version", float64(r.MethodVersion)), textField("tuning", tuningText(r.Tuning)), textField("seed", strconv.FormatUint(r.Seed, 10)),
		textField("scenario", r.scenario.Name), textField("parameters", r.scenario.Parameters), numberField("repetition", repetition),
		textField("data_seed", dataSeed), numberField("true_mean", r.trueMean()),
		textField("input_hash", r.InputHash), textField("tags", strings.Join(r.Tags, ",")), textField("warnings", strings.Join(r.Warnings, " | ")),
	}
	if timed {
		fields = append(fields, numberField(seconds.name, seconds.of(r)))
	}
	return fields
}

// flagField is 1 or 0, as in the archive.
func flagField(name string, set bool) field {
	if set {
		return numberField(name, 1)
	}
	return numberField(name, 0)
}

func (runs Runs) rawSheet(o TableOptions, format Format) (sheet.Sheet, error) {
	var (
		s      sheet.Sheet
		source provenance
		all    caveats
		ofRow  []caveats
	)
	words, shown := wording{names: o.Names, powersOfTwo: o.PowersOfTwo}, []key{keyExperiment, keyMethod, keySide, keyN, keyM, keyDelta, keyKL}
	numbers, align := []quantity{empirical, lowerEnd, upperEnd}, sheet.Right
	if o.Value == Time {
		numbers = append(numbers, seconds)
	}
	if o.Siunitx && format == LaTeX {
		align = sheet.Decimal
	}
	head := []sheet.Heading{{Text: "id", Span: 1, Align: sheet.Left}}
	for _, k := range shown {
		head = append(head, sheet.Heading{Text: k.heading(), Span: 1, Align: k.align()})
	}
	for _, q := range numbers {
		head = append(head, sheet.Heading{Text: q.name, Span: 1, Align: align})
	}
	err := runs.each(func(r *run) error {
		if source.add(r); source.count > mostCells {
			return fmt.Errorf("more than %d runs are too many to set as %s: select fewer, or use csv or json", mostCells, format)
		}
		l, row := levelsOf(r), []sheet.Entry{{Text: r.ID[:min(len(r.ID), 12)]}}
		l[keyDelta].number = r.Delta
		for _, k := range shown {
			row = append(row, sheet.Entry{Text: words.label(k, l[k]), Numeric: k == keyDelta || k == keyKL})
		}
		for _, q := range numbers {
			row = append(row, sheet.Entry{Text: q.print(q.of(r), o.Digits), Numeric: true})
		}
		var own caveats
		own.addRun(r, l[keyTuning].text)
		for _, c := range own {
			all.add(c)
		}
		s.Body, ofRow = append(s.Body, row), append(ofRow, own)
		return nil
	})
	s.Head, s.Comments, s.Notes = [][]sheet.Heading{head}, source.comments(o.Command), []string{"The ends are rounded outward."}
	for i, c := range all {
		mark := markup.Raise(footnote(i))
		s.Notes = append(s.Notes, mark+" "+c.String())
		for row, own := range ofRow {
			if own.has(c, all) {
				s.Body[row][1+slices.Index(shown, keyMethod)].Marks += mark
			}
		}
	}
	return s, err
}
