package store

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"time"

	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// defaultExperiment holds the runs that were saved under no name.
const defaultExperiment = "default"

// A Run is a result with its place in a study.
type Run struct {
	// Experiment is part of the id: one result saved under two names is two runs.
	Experiment string
	// Tags are not part of the id. Saving a run again adds to them.
	Tags []string
	// Params are the user's own facts about the run, such as its data set. They are part of the id.
	// One named "seed" or "repetition" marks repetitions, which tables average.
	Params map[string]string
	// Metrics are the user's own measurements, such as a test error. They are not part of the id,
	// and no check covers them. Saving a run again adds to them, and refuses another value unless Force is set.
	Metrics map[string]float64
	Force   bool
	coinbet.Result
	// Scenario is nil outside a sweep.
	Scenario *Scenario

	// HashOnly keeps the losses out of the archive, so that a check must be given them. A table of more than 2^28
	// losses needs it.
	HashOnly bool
	// File is the name of the file that the losses came from, by which a check asks for it. No folder is stored.
	File string

	// The archive fills in these, and ignores them when it saves.
	ID       string
	Program  string // the version of coinbet
	Platform string // such as linux/amd64
	Saved    time.Time
	// InputHash names the n rows, and TableHash the table that they are the head or a sample of. Both are empty where the
	// scenario regenerates the losses. For an input without rows, both name its figures and terms.
	InputHash, TableHash string
	// PosteriorHash names the weights, the prior and the picked columns.
	PosteriorHash string
	// Stale says that the run is the best of a search which has since gained a try, so that it no longer holds.
	// Replaced says that the archive also has the best of the whole search. Each and List set them.
	Stale, Replaced bool

	// Only a picked pair from format 2 has these: the δ that it was stored at, and the warning that says so.
	share    float64
	warnings string
}

// A Scenario says which data of a sweep a run was computed on.
type Scenario struct {
	Name string
	// Parameters is the scenario's settings, in one canonical spelling.
	Parameters string
	// Version tells apart scenarios of one name whose data, posterior or true mean differ. It is part of the id.
	Version string
	// Seed draws the data of this repetition.
	Seed       uint64
	Repetition int
	// TrueMean is the posterior's expected loss, or nil if it is unknown. It is not part of the id.
	TrueMean *float64
	// Regenerable says that Name, Parameters and Seed give the losses again. They then stand
	// for the losses in the id, and no losses are stored.
	Regenerable bool
	// Sampled says that Parameters and Seed drew the losses from the user's table, Source. The archive keeps
	// that table once, in place of each repetition's, and returns it in place of Losses.
	// Neither is part of the id, and a summary leaves out Source.
	Sampled bool
	Source  *coinbet.Losses
	// Spec is the text of the sweep's spec. It is not part of the id, and a summary leaves it out.
	Spec string
}

func (s *Scenario) regenerable() bool { return s != nil && s.Regenerable }

// Compare returns nil if another result agrees with the run's within 1e-9, and otherwise names what differs.
func (r Run) Compare(other coinbet.Result) error {
	if r.Question != other.Question || len(r.Members) != len(other.Members) {
		return fmt.Errorf("the answer to %q has %d members, against %d for %q", r.Question, len(r.Members),
			len(other.Members), other.Question)
	}
	others := other.Intervals()
	for i, own := range r.Intervals()[:len(r.Members)] {
		a, b := r.Members[i], other.Members[i]
		if !maps.Equal(a.Keys, b.Keys) || a.Target.String() != b.Target.String() || a.N != b.N || a.Share != b.Share {
			return fmt.Errorf("member %d is %s at δ = %v, against %s at δ = %v", i+1, a.Keys, a.Share, b.Keys, b.Share)
		}
		if err := compareFigures(own, others[i]); err != nil {
			return fmt.Errorf("for %s, %w", a.Keys, err)
		}
	}
	return compareFigures(r.Result, other)
}

func compareFigures(a, b coinbet.Result) error {
	if !maps.Equal(a.Conclusions, b.Conclusions) {
		return fmt.Errorf("the conclusion is %q against %q", a.Conclusions, b.Conclusions)
	}
	scale := a.Description.Range
	for _, figure := range []struct {
		name        string
		a, b, scale float64
	}{
		{"the lower end", a.Lower, b.Lower, scale.Size(a.Lower)},
		{"the upper end", a.Upper, b.Upper, scale.Size(a.Upper)},
		{"the empirical loss", a.Empirical, b.Empirical, scale.Size(a.Empirical)},
		{"KL", a.KL, b.KL, max(1, min(a.KL, b.KL))},
		{"δ", a.Delta, b.Delta, min(a.Delta, b.Delta)},
	} {
		if cmp.Compare(figure.a, figure.b) != 0 && !(math.Abs(figure.a-figure.b) <= limits.Tolerance*figure.scale) {
			return fmt.Errorf("%s is %v against %v", figure.name, figure.a, figure.b)
		}
	}
	return nil
}
