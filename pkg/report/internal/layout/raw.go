package layout

import (
	"bufio"
	"encoding/csv"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/report/internal/cells"
	"github.com/coinbet/coinbet/pkg/store"
)

// Raw writes a row for each interval at full precision. It has a column for whatever any of the runs has.
type Raw struct {
	store.Inventory
	Timed bool
	// keys and conclusions hold the names that families use.
	keys, conclusions []string
}

// Survey reads the runs to find their columns.
func (raw *Raw) Survey(source cells.Source) error {
	add := func(names *[]string, of map[string]string) {
		*names = slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(*names, maps.Keys(of)))))
	}
	return source.Intervals(func(i *cells.Interval) error {
		add(&raw.keys, i.Keys)
		add(&raw.conclusions, i.Conclusions)
		raw.Targets = raw.Targets || !i.Description.Target.IsZero()
		raw.Kinds, raw.Families = raw.Kinds || i.Kind != "table", raw.Families || i.Question != ""
		return nil
	})
}

// Write streams the runs as CSV, or else as JSON with one object a line.
func (raw Raw) Write(w io.Writer, format string, source cells.Source) error {
	buffered := bufio.NewWriter(w)
	out, encoder, rows := csv.NewWriter(buffered), json.NewEncoder(buffered), 0 // out writes into the same buffer
	err := source.Intervals(func(i *cells.Interval) error {
		if rows++; format == "csv" {
			return raw.record(i).writeCSV(out, rows == 1)
		}
		return encoder.Encode(raw.record(i))
	})
	if err != nil {
		return err
	}
	return buffered.Flush()
}

func (raw Raw) record(i *cells.Interval) record {
	low, high := i.Description.Range.Ends()
	m, repetition, dataSeed, request := float64(i.M), math.NaN(), "", i.Request
	if i.Recorded() {
		m = math.NaN()
	}
	if i.Scenario != nil {
		repetition, dataSeed = float64(i.Sweep.Repetition), strconv.FormatUint(i.Sweep.Seed, 10)
	}
	// The user's seed and repetition take those columns' names.
	unlessParam := func(name, otherName string) string {
		if slices.Contains(raw.Params, name) {
			return otherName
		}
		return name
	}
	var warnings []string
	for _, n := range i.Notices {
		warnings = append(warnings, n.Note)
	}
	r := record{
		{name: "id", Level: cells.Level{Text: i.ID}, missing: i.ID == ""},
		textField("experiment", i.Experiment), textField("method", i.Method),
		keyField(cells.N, cells.CountLevel(i.N)), numberField("m", m), numberField("delta", i.Delta), numberField("kl", i.KL),
		numberField("empirical", i.Empirical), numberField("lower", i.Lower), numberField("upper", i.Upper),
		textField("guarantee", string(i.Guarantee)), textField("side", string(request.Side)),
		numberField("requested_delta", request.Delta), flagField("kl_asserted", request.Posterior.Asserted),
		flagField("draws", request.Posterior.Draws), flagField("running", request.Running),
		numberField("range_low", low), numberField("range_high", high),
		numberField("method_version", float64(i.MethodVersion)), textField("tuning", request.Tuning.String()),
		textField(unlessParam("seed", "method_seed"), strconv.FormatUint(request.Seed, 10)),
		textField("scenario", i.Sweep.Name), textField("parameters", i.Sweep.Parameters),
		numberField(unlessParam("repetition", "sweep_repetition"), repetition),
		textField("data_seed", dataSeed), numberField("true_mean", i.Truth), textField("input_hash", i.InputHash),
		textField("tags", strings.Join(i.Tags, ",")), textField("warnings", strings.Join(warnings, " | ")),
	}
	if raw.Timed {
		r.add(numberField("seconds", i.Seconds()))
	}
	if raw.Versions {
		r.add(textField("scenario_version", i.Sweep.Version))
	}
	if raw.Targets {
		r.add(textField("target", i.TargetWords()))
	}
	if raw.Kinds {
		r.add(textField("input_kind", i.Kind), textField("settings", i.Settings.String()), textField("figures", i.Figures.String()))
	}
	for _, name := range raw.Params {
		r.add(labelField(name, i.Params[name]))
	}
	for _, name := range raw.Metrics {
		x, stated := i.Metrics[name]
		r.add(field{name: name, Level: cells.NumberLevel(x), missing: !stated})
	}
	if raw.Families {
		r.add(textField("question", i.Question), textField("question_settings", i.Request.Settings.String()))
	}
	for _, name := range raw.keys {
		r.add(labelField(name, i.Keys[name]))
	}
	for _, name := range raw.conclusions {
		r.add(labelField(name, i.Conclusions[name]))
	}
	return r
}

// flagField is 1 or 0, as in the archive.
func flagField(name string, set bool) field {
	if set {
		return numberField(name, 1)
	}
	return numberField(name, 0)
}
