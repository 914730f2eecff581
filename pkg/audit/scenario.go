package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func regenerable(r store.Run) bool { return r.Scenario != nil && r.Scenario.Regenerable }

func sampled(r store.Run) bool { return r.Scenario != nil && r.Scenario.Sampled }

// redraw draws a run's losses again: from the user's table, or from a built-in scenario with none.
func redraw(r store.Run, table *coinbet.Losses) (sweep.Sample, error) {
	sample, err := sweep.Redraw(r, table)
	if err != nil && regenerable(r) {
		err = unchecked{fmt.Errorf("its losses cannot be regenerated: %w", err)}
	} else if err == nil && sampled(r) && sample.Losses.Hash() != r.Fingerprint {
		err = errors.New("its seed draws other losses from its table")
	}
	return sample, err
}

func near(a, b float64) bool { return math.Abs(a-b) <= redrawn*max(1, math.Abs(b)) }

// fitsScenario returns an error unless all else that a run says of its scenario is what regenerating gives.
func fitsScenario(r store.Run, sample sweep.Sample) error {
	stored, fresh := r.Request.Posterior, sample.Posterior
	switch {
	case !slices.EqualFunc(stored.Weights, fresh.Weights, near) || !slices.EqualFunc(stored.Prior, fresh.Prior, near) ||
		stored.Draws != fresh.Draws:
		return errors.New("its posterior is not that of its scenario")
	case stored.Asserted != fresh.Asserted || !near(stored.KL, fresh.KL):
		return fmt.Errorf("its KL is stated as %v, which is not that of its scenario", r.KL)
	case r.Kind != cmp.Or(sample.Input.Kind, coinbet.TableInput.Name) || !maps.Equal(r.Settings, sample.Input.Settings):
		return errors.New("its kind of input, or how often it drew, is not that of its scenario")
	case r.Description.Range != coinbet.Range{} || r.Description.Pool != 0:
		return errors.New("it has a range or picked columns, which its scenario has not")
	}
	return fitsTrueMean(r, sample)
}

func fitsTrueMean(r store.Run, sample sweep.Sample) error {
	if truth := r.Scenario.TrueMean; truth != nil && !(sample.HasTrueMean && near(*truth, sample.TrueMean)) {
		return fmt.Errorf("its true mean is stated as %v, but its scenario gives %v", *truth, sample.TrueMean)
	}
	return nil
}
