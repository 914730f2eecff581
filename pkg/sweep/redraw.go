package sweep

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// Redraw returns the data of a sweep's run, from the seed that the archive holds in their place.
// A run of Shuffled, Resampled or Passes needs the table that it was drawn from, and a built-in scenario's none.
func Redraw(run store.Run, from *coinbet.Losses) (Sample, error) {
	if run.Scenario == nil || !run.Scenario.Regenerable && (!run.Scenario.Sampled || from == nil) {
		return Sample{}, errors.New("redrawing needs a run of a built-in scenario, or one that drew from a table, and that table")
	}
	if run.Scenario.Regenerable {
		return regenerate(run)
	}
	losses, err := from.Described(run.Description)
	if err != nil {
		return Sample{}, err
	}
	stored, at := run.Scenario.Parameters, size{n: run.N}
	if strings.Contains(stored, randomColumns) {
		at.draws = run.M
	}
	t := &table{losses: losses, posterior: run.Request.Posterior, resample: strings.Contains(stored, resampledRows)}
	if run.Kind != coinbet.TableInput.Name {
		run.Losses = losses // the archive gives such a run none
		t.layout, t.fault = layoutOf(run.Input)
	}
	src, err := t.open(at, at)
	if err != nil {
		return Sample{}, err
	}
	if src.parameters != stored {
		return Sample{}, fmt.Errorf("the run was drawn with %s, but the table has %s", stored, src.parameters)
	}
	sample, err := src.repetition(run.Scenario.Seed)(context.Background(), at)
	if err != nil || sample.Losses.Whole() == sample.Losses {
		return sample, err
	}
	values, err := valuesOf(sample.Losses) // a copy, which does not keep the whole shuffled table alive
	if err == nil {
		sample.Losses, err = described(values, sample.Losses.M(), run.Description)
	}
	return sample, err
}

func regenerate(run store.Run) (Sample, error) {
	s, at := Scenario{name: run.Scenario.Name}, size{n: run.N}
	for word := range strings.FieldsSeq(run.Scenario.Parameters) {
		name, text, _ := strings.Cut(word, "=")
		value, err := strconv.ParseFloat(text, 64)
		if err != nil {
			return Sample{}, fmt.Errorf("the scenario's parameter %q is not name=number", word)
		}
		s = s.With(name, value)
	}
	if s.name == Gaussian.name {
		at.draws = run.M
	}
	m, err := s.build(at, at)
	if err != nil {
		return Sample{}, err
	}
	if columns := m.columns(at); columns != run.M {
		return Sample{}, fmt.Errorf("the scenario %s has %d hypotheses, not %d", s.name, columns, run.M)
	}
	return m.sampler(run.Scenario.Seed)(context.Background(), at)
}
