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
	tags         []string
}

type runRow struct {
	ID       string `db:"id"`
	Checksum string `db:"checksum"`
	inputColumns
	resultColumns
	originColumns
}

// inputColumns, with KL if it is asserted, determine a run.
type inputColumns struct {
	Experiment     string   `db:"experiment"`
	Method         string   `db:"method"`
	MethodVersion  int      `db:"method_version"`
	N              int      `db:"n"`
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
	KL         float64  `db:"kl"`
	Delta      float64  `db:"delta"`
	Guarantee  string   `db:"guarantee"`
	Budget     float64  `db:"budget"`
	Empirical  float64  `db:"empirical"`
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

func (row *runRow) id() string {
	var asserted any // a computed KL follows from the rest, and its last bit may differ between processors
	if row.KLAsserted {
		asserted = row.KL + 0
	}
	return digestOf(append(appendValues(make([]any, 0, 24), &row.inputColumns), asserted)...)
}

// content returns the values that the checksum covers.
func (rec *record) content() []any {
	values := appendValues(make([]any, 0, 128), &rec.runRow)[2:]
	for i := range rec.certificates {
		values = appendValues(values, &rec.certificates[i])
	}
	for i := range rec.trace {
		values = appendValues(values, &rec.trace[i])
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
