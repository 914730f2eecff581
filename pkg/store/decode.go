package store

import (
	"cmp"
	"fmt"
	"strconv"
	"time"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// figures returns the part of a result that Compare reads.
func (row *runRow) figures() coinbet.Result {
	r := coinbet.Result{Delta: row.Delta, KL: float64(row.KL), Empirical: float64(row.Empirical), Lower: row.Lower,
		Upper: row.Upper}
	if row.RangeLow != 0 || row.RangeHigh != 1 {
		r.Description.Range = coinbet.Range{Low: row.RangeLow, High: row.RangeHigh}
	}
	return r
}

// run returns what the runs table alone holds of a run. After an error it holds what could be read.
func (row *runRow) run() (Run, error) {
	r := Run{
		Result: row.figures(), ID: row.ID, Experiment: row.Experiment, File: string(row.File),
		Program: row.Program, Platform: row.Platform,
	}
	r.Method, r.MethodVersion, r.Guarantee = row.Method, row.MethodVersion, coinbet.Guarantee(row.Guarantee)
	r.N, r.M, r.LowerN, r.UpperN = int(row.N), row.M, row.LowerN, row.UpperN
	r.Budget, r.Elapsed, r.Fingerprint = row.Budget, time.Duration(row.ElapsedNS), string(row.InputHash)
	r.Kind, r.Description.Target = cmp.Or(string(row.Kind), coinbet.TableInput.Name), coinbet.Target{Name: string(row.Target), Words: string(row.TargetWords)}
	r.Request = coinbet.Request{
		Delta: row.RequestedDelta, Side: coinbet.Side(row.Side), Running: row.Running,
		Posterior: coinbet.Posterior{Asserted: row.KLAsserted, Draws: row.Draws},
	}
	if row.KLAsserted {
		r.Request.Posterior.KL = float64(row.KL)
	}
	var err error
	seed := func(text optional) uint64 {
		value, parseErr := strconv.ParseUint(string(text), 10, 64)
		err = cmp.Or(err, parseErr)
		return value
	}
	r.Saved, err = time.Parse(time.RFC3339, row.SavedAt)
	r.Request.Seed = seed(optional(row.Seed))
	if row.ShuffleSeed != "" {
		r.Description.Shuffle = new(seed(row.ShuffleSeed))
	}
	if row.Scenario != "" {
		r.Scenario = &Scenario{
			Name: string(row.Scenario), Parameters: string(row.Parameters), Version: string(row.ScenarioVersion),
			Seed: seed(row.DataSeed), TrueMean: row.TrueMean, Regenerable: row.InputHash == "", Sampled: row.Sampled,
		}
		if row.Repetition != nil {
			r.Scenario.Repetition = *row.Repetition
		}
	}
	return r, altered(cmp.Or(err, row.Tuning.decode(&r.Request.Tuning), row.Warnings.decodeNotices(&r.Notices),
		row.Settings.decode(&r.Settings), row.Figures.decode(&r.Figures), row.Terms.decode(&r.Terms), row.Reading.decode(&r.Description.Reading)))
}

// run returns the whole run but its losses and its terms' results, and an error unless its rows are the ones that were
// saved.
func (rec *record) run() (Run, error) {
	r, rowErr := rec.runRow.run()
	r.Tags, r.Params, r.Metrics = rec.tags, rec.params, rec.metrics
	for _, part := range rec.parts {
		r.Parts = append(r.Parts, coinbet.Part{
			Name: part.Name, Delta: part.Delta, Lower: part.Lower, Upper: part.Upper, Proof: string(part.Proof),
		})
	}
	if r.Scenario != nil {
		r.Scenario.Spec = string(rec.spec)
	}
	if rec.posterior.Pool != nil {
		r.Description.Pool = *rec.posterior.Pool
	}
	err := cmp.Or(
		rec.posterior.Weights.decode(&r.Request.Posterior.Weights), rec.posterior.Prior.decode(&r.Request.Posterior.Prior),
		rec.posterior.Picked.decode(&r.Description.Picked), rec.names.decode(&r.Description.Names), rec.MonteCarlo.decode(&r.MonteCarlo),
	)
	for _, row := range rec.certificates {
		c := &coinbet.Certificate{Eta: row.Eta, Gap: row.Gap, Outer: row.OuterT, Stop: row.Stop}
		if err = cmp.Or(err, optional(row.T).decode(&c.T), row.Means.decode(&c.Means)); len(c.T) == 0 {
			c.T = nil
		}
		for _, step := range rec.trace {
			if step.Side == row.Side {
				c.Trace = append(c.Trace, coinbet.Iteration{Dual: step.Dual, Primal: step.Primal, Gap: step.Gap, Eta: step.Eta})
			}
		}
		if row.Side == string(coinbet.Lower) {
			r.LowerCertificate = c
		} else {
			r.UpperCertificate = c
		}
	}
	return r, cmp.Or(rec.intact(), rowErr, altered(err))
}

func (o optional) decodeNotices(into *[]coinbet.Notice) error {
	var notes []string
	err := o.decode(&notes)
	for _, note := range notes {
		*into = append(*into, notice.ForReader("stored", "%s", note))
	}
	return err
}

// altered blames a value that cannot be read on an edit, since the archive writes none.
func altered(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w", ErrAltered, err)
}
