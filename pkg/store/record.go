package store

// A record is a run as its rows hold it. The order of the rows' fields is that of the
// tables' columns, and enters the digests, so it must never change.
type record struct {
	runRow
	posterior    posteriorRow
	names, spec  optional
	certificates []certificateRow // lower, then upper
	trace        []traceRow
	parts        []partRow
	members      []memberRow
	params       map[string]string
	metrics      map[string]float64 // like tags, in no digest
	tags         []string

	// These are set only on reading.
	number   int64 // the key that other tables know the run by
	hashOnly bool  // the archive lacks the losses
	whole    bool  // the posterior, the spec and the proofs were read
}

type runRow struct {
	ID       string `db:"id"`
	Checksum string `db:"checksum"`
	inputColumns
	resultColumns
	originColumns
	claimColumns
	readingColumns
	questionColumns
	answerColumns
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

// questionColumns determine a run too.
type questionColumns struct {
	Question         optional `db:"question"`
	QuestionSettings optional `db:"question_settings"`
	TargetParameters optional `db:"target_parameters"`
	Better           optional `db:"better"`
	InOrder          size     `db:"in_order"`
	Groups           optional `db:"row_groups"`
}

// The values of Better.
const (
	higher = "higher"
	lower  = "lower"
)

type answerColumns struct {
	Conclusions optional `db:"conclusions"`
	Notices     optional `db:"notices"`
	ProofsHash  optional `db:"proofs_hash"`
}

// A storedNotice is all that is kept of a reader's notice.
type storedNotice struct {
	Code  string            `json:"code"`
	Note  string            `json:"note"`
	Facts map[string]string `json:"facts,omitempty"`
}

type memberRow struct {
	memberColumns
	Proof optional `db:"proof"`
}

type memberColumns struct {
	Position         int      `db:"position"`
	Keys             optional `db:"keys"`
	Target           optional `db:"target"`
	TargetWords      optional `db:"target_words"`
	TargetParameters optional `db:"target_parameters"`
	RangeLow         float64  `db:"range_low"`
	RangeHigh        float64  `db:"range_high"`
	N                size     `db:"n"`
	Side             string   `db:"side"`
	Share            float64  `db:"share"`
	Empirical        stated   `db:"empirical"`
	Lower            float64  `db:"lower"`
	Upper            float64  `db:"upper"`
	Conclusions      optional `db:"conclusions"`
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
	Pool    size     `db:"pool"`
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
