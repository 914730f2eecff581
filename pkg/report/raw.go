package report

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"errors"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/store"
)

// WriteRaw writes one row for each run, with a column for each parameter and metric. CSV and JSON, with one object
// a line, are streamed at full precision; LaTeX, Markdown, HTML and Text are styled as a Table is. A run's time differs
// from one computation to the next, so it is written only if the options' Value is Time.
func (runs Runs) WriteRaw(w io.Writer, format Format, options TableOptions) error {
	o, err := options.completed()
	switch {
	case err != nil:
		return err
	case o.Percent || len(o.PercentOf) > 0:
		return errors.New("a list of runs has no percentages: make a Table")
	case runs.inventory == nil:
		return errNoRuns
	}
	has, err := runs.inventory()
	if err != nil {
		return err
	}
	timed := slices.Contains(o.Values, Time)
	switch format {
	case CSV:
		out, first := csv.NewWriter(w), true
		err := runs.each(func(r *run) error {
			defer func() { first = false }()
			return r.record(has, timed).writeCSV(out, first)
		})
		if err != nil {
			return err
		}
		out.Flush()
		return out.Error()
	case JSON:
		out := bufio.NewWriter(w)
		encoder := json.NewEncoder(out)
		if err := runs.each(func(r *run) error { return encoder.Encode(r.record(has, timed)) }); err != nil {
			return err
		}
		return out.Flush()
	}
	s, err := runs.listingSheet(o, has, format)
	if err != nil {
		return err
	}
	return o.writeSheet(w, format, s)
}

// SaveRaw replaces a file with what WriteRaw writes, in the format of its extension.
func (runs Runs) SaveRaw(path string, options TableOptions) error {
	return save(path, func(w io.Writer, format Format) error { return runs.WriteRaw(w, format, options) })
}

// record returns the columns that every run has, and then those that any of the selected runs has.
func (r *run) record(has store.Inventory, timed bool) record {
	low, high := r.Description.Range.Ends()
	n, m, repetition, dataSeed := float64(r.N), float64(r.M), math.NaN(), ""
	if r.N == 0 {
		n = math.NaN()
	}
	if r.recorded() {
		m = math.NaN()
	}
	if r.Scenario != nil {
		repetition, dataSeed = float64(r.scenario.Repetition), strconv.FormatUint(r.scenario.Seed, 10)
	}
	// The user's seed and repetition take those columns' names.
	unlessParam := func(name, otherName string) string {
		if slices.Contains(has.Params, name) {
			return otherName
		}
		return name
	}
	fields := record{
		{name: "id", level: level{text: r.storedID()}, missing: r.unstored},
		textField("experiment", r.Experiment), textField("method", r.Method),
		numberField("n", n), numberField("m", m), numberField("delta", r.Delta), numberField("kl", r.KL),
		numberField("empirical", r.Empirical), numberField("lower", r.Lower), numberField("upper", r.Upper),
		textField("guarantee", string(r.Guarantee)), textField("side", string(r.Request.Side)),
		numberField("requested_delta", r.Request.Delta),
		flagField("kl_asserted", r.Request.Posterior.Asserted), flagField("draws", r.Request.Posterior.Draws), flagField("running", r.Request.Running),
		numberField("range_low", low), numberField("range_high", high),
		numberField("method_version", float64(r.MethodVersion)), textField("tuning", r.Request.Tuning.String()),
		textField(unlessParam("seed", "method_seed"), strconv.FormatUint(r.Request.Seed, 10)),
		textField("scenario", r.scenario.Name), textField("parameters", r.scenario.Parameters),
		numberField(unlessParam("repetition", "sweep_repetition"), repetition),
		textField("data_seed", dataSeed), numberField("true_mean", r.trueMean()), textField("input_hash", r.InputHash),
		textField("tags", strings.Join(r.Tags, ",")), textField("warnings", strings.Join(r.notes(), " | ")),
	}
	if timed {
		fields.add(numberField(seconds.name, seconds.of(r)))
	}
	if has.Versions {
		fields.add(textField(string(keyScenarioVersion), r.scenario.Version))
	}
	if has.Targets {
		fields.add(textField(string(keyTarget), r.Description.Target.String()))
	}
	if has.Kinds {
		fields.add(textField(string(keyInputKind), r.kind()), textField(string(keySettings), r.Settings.String()),
			textField("figures", r.Figures.String()))
	}
	for _, name := range has.Params {
		fields.add(field{name: name, level: textLevel(r.Params[name]), missing: r.Params[name] == ""})
	}
	for _, name := range has.Metrics {
		x, stated := r.Metrics[name]
		fields.add(field{name: name, level: level{number: x, numeric: true}, missing: !stated})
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
