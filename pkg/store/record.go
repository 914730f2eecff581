package store

import (
	"errors"
	"fmt"
)

// A record is a run as its rows hold it. The order of the rows' fields is that of the
// tables' columns, and enters the digests, so it must never change.
type record struct {
	runRow
	posterior    posteriorRow
	names, spec  optional
	certificates []certificateRow // lower, then upper
	trace        []traceRow
	parts        []partRow
	params       map[string]string
	metrics      map[string]float64 // like tags, in no digest
	tags         []string
	hashOnly     bool // the archive lacks the losses; set only on reading
}

type runRow struct {
	ID       string `db:"id"`
	Checksum string `db:"checksum"`
	inputColumns
	resultColumns
	originColumns
	claimColumns
	readingColumns
}

// claimColumns, with the parameters, determine a run too.
type claimColumns struct {
	Kind            optional `db:"kind"`
	Settings        optional `db:"settings"`
	Figures         optional `db:"figures"`
	Terms           optional `db:"terms"`
	Target          optional `db:"target"`
	TargetWords     optional `db:"target_words"`
	ScenarioVersion optional `db:"scenario_version"`
}

type readingColumns struct {
	Reading optional `db:"reading"`
}

type partRow struct {
	Position int      `db:"position"`
	Name     string   `db:"name"`
	Delta    float64  `db:"delta"`
	Lower    float64  `db:"lower"`
	Upper    float64  `db:"upper"`
	Proof    optional `db:"proof"`
}

// inputColumns, with KL if it is asserted, determine a run.
type inputColumns struct {
	Experiment     string   `db:"experiment"`
	Method         string   `db:"method"`
	MethodVersion  int      `db:"method_version"`
	N              size     `db:"n"`
	M              int      `db:"m"`
	RequestedDelta float64  `db:"requested_delta"`
	Side           string   `db:"side"`
	Running        bool     `db:"running"`
	Seed           string   `db:"seed"`
	Tuning         optional `db:"tuning"`
	RangeLow       float64  `db:"range_low"`
	RangeHigh      float64  `db:"range_high"`
	PosteriorHash  string   `db:"posterior_hash"`
	Draws          bool     `db:"draws"`
	KLAsserted     bool     `db:"kl_asserted"`
	InputHash      optional `db:"input_hash"`
	Scenario       optional `db:"scenario"`
	Parameters     optional `db:"parameters"`
	DataSeed       optional `db:"data_seed"`
	Repetition     *int     `db:"repetition"`
}

type resultColumns struct {
	KL         stated   `db:"kl"`
	Delta      float64  `db:"delta"`
	Guarantee  string   `db:"guarantee"`
	Budget     float64  `db:"budget"`
	Empirical  stated   `db:"empirical"`
	Lower      float64  `db:"lower"`
	Upper      float64  `db:"upper"`
	LowerN     int      `db:"lower_n"`
	UpperN     int      `db:"upper_n"`
	MonteCarlo optional `db:"monte_carlo"`
	TrueMean   *float64 `db:"true_mean"`
	Warnings   optional `db:"warnings"`
}

type originColumns struct {
	TableHash   optional `db:"table_hash"`
	Sampled     bool     `db:"sampled"`
	NamesHash   optional `db:"names_hash"`
	SpecHash    optional `db:"spec_hash"`
	File        optional `db:"file"`
	ShuffleSeed optional `db:"shuffle_seed"`
	Program     string   `db:"program"`
	Platform    string   `db:"platform"`
	ElapsedNS   int64    `db:"elapsed_ns"`
	SavedAt     string   `db:"saved_at"`
}

type posteriorRow struct {
	Weights optional `db:"weights"`
	Prior   optional `db:"prior"`
	Pool    *int     `db:"pool"`
	Picked  optional `db:"picked"`
}

type certificateRow struct {
	Side   string   `db:"side"`
	T      string   `db:"t"`
	Means  optional `db:"means"`
	Eta    float64  `db:"eta"`
	Gap    float64  `db:"gap"`
	OuterT float64  `db:"outer_t"`
	Stop   string   `db:"stop"`
}

type traceRow struct {
	Side   string  `db:"side"`
	Pass   int     `db:"pass"`
	Dual   float64 `db:"dual"`
	Primal float64 `db:"primal"`
	Gap    float64 `db:"gap"`
	Eta    float64 `db:"eta"`
}

func (rec *record) id() string {
	var asserted any // a computed KL follows from the rest, and its last bit may differ between processors
	if rec.KLAsserted {
		asserted = float64(rec.KL) + 0
	}
	values := appendPresent(append(appendValues(make([]any, 0, 32), &rec.inputColumns), asserted), &rec.claimColumns)
	if len(rec.params) > 0 {
		values = append(values, "params", string(factsToJSON(rec.params)))
	}
	return digestOf(values...)
}

// content returns the values that the checksum covers.
func (rec *record) content() []any {
	values := appendValues(make([]any, 0, 128), &rec.inputColumns)
	values = appendValues(appendValues(values, &rec.resultColumns), &rec.originColumns)
	for i := range rec.certificates {
		values = appendValues(values, &rec.certificates[i])
	}
	for i := range rec.trace {
		values = appendValues(values, &rec.trace[i])
	}
	values = appendPresent(appendPresent(values, &rec.claimColumns), &rec.readingColumns)
	for i := range rec.parts {
		values = appendPresent(values, &rec.parts[i])
	}
	return values
}

func (p *posteriorRow) hash() string { return digestOf(appendValues(nil, p)...) }

func (o optional) hash() optional {
	if o == "" {
		return ""
	}
	return optional(digestOf(string(o)))
}

// ErrAltered marks a run whose rows are not the ones that were saved.
var ErrAltered = errors.New("it was changed after it was saved")

// intact compares the rows with their digests.
func (rec *record) intact() error {
	for _, part := range []struct {
		matches bool
		problem string
	}{
		{rec.ID == rec.id(), "its inputs do not match its id"},
		{rec.PosteriorHash == rec.posterior.hash(), "its weights and prior do not match their hash"},
		{rec.Checksum == digestOf(rec.content()...), "its results do not match its checksum"},
		{rec.NamesHash == rec.names.hash(), "its column names do not match their hash"},
		{rec.SpecHash == rec.spec.hash(), "its spec does not match its hash"},
	} {
		if !part.matches {
			return fmt.Errorf("%w: %s", ErrAltered, part.problem)
		}
	}
	return nil
}
