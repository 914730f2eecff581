package store

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A decoder reads the columns of one run after another. It decodes a list anew only if the last run had another.
type decoder struct {
	err error // the first one of the present run

	namesHash, noticesText, warningsText optional
	names                                []string
	notices                              []coinbet.Notice
}

func (d *decoder) json(text optional, into any) {
	if text != "" {
		d.err = cmp.Or(d.err, text.decode(into))
	}
}

func (d *decoder) facts(text optional) coinbet.Facts {
	if text == "" {
		return nil
	}
	var facts coinbet.Facts
	d.json(text, &facts)
	return facts
}

func (d *decoder) seed(text optional) uint64 {
	seed, err := strconv.ParseUint(string(text), 10, 64)
	d.err = cmp.Or(d.err, err)
	return seed
}

func (d *decoder) lists(rec *record) (names []string, notices []coinbet.Notice) {
	if d.namesHash != rec.NamesHash {
		d.namesHash, d.names = rec.NamesHash, nil
		d.json(rec.names, &d.names)
	}
	if d.noticesText != rec.Notices || d.warningsText != rec.Warnings {
		var stored []storedNotice
		var warnings []string
		d.json(rec.Notices, &stored)
		d.json(rec.Warnings, &warnings)
		d.noticesText, d.warningsText, d.notices = rec.Notices, rec.Warnings, noticesOfWarnings(warnings)
		for _, n := range stored {
			d.notices = append(d.notices, coinbet.Notice{Code: n.Code, Audience: notice.Reader, Note: n.Note, Facts: n.Facts})
		}
	}
	return slices.Clip(d.names), slices.Clip(d.notices)
}

// rangeOf spells [0, 1] as the zero value, as results do.
func rangeOf(low, high float64) coinbet.Range {
	if low == 0 && high == 1 {
		return coinbet.Range{}
	}
	return coinbet.Range{Low: low, High: high}
}

// summary returns the run as Each gives it, but for its terms' results. After an error it holds what could be read.
func (rec *record) summary(d *decoder) (Run, error) {
	r := Run{
		ID: rec.ID, Experiment: rec.Experiment, Tags: rec.tags, Params: rec.params, Metrics: rec.metrics,
		HashOnly: rec.hashOnly, File: string(rec.File), Program: rec.Program, Platform: rec.Platform,
		InputHash: string(rec.InputHash), TableHash: string(rec.TableHash), PosteriorHash: rec.PosteriorHash,
	}
	if rec.InputHash == "" && rec.Scenario == "" {
		r.InputHash = digestOf(string(rec.Figures), string(rec.Terms))
		r.TableHash = r.InputHash
	}
	r.Saved, d.err = time.Parse(time.RFC3339, rec.SavedAt)
	r.Result = coinbet.Result{
		Method: rec.Method, MethodVersion: rec.MethodVersion, Guarantee: coinbet.Guarantee(rec.Guarantee),
		Question: string(rec.Question), Input: rec.input(d), Request: rec.request(d),
		Delta: rec.Delta, KL: float64(rec.KL), Budget: rec.Budget, Conclusions: d.facts(rec.Conclusions),
		Empirical: float64(rec.Empirical), Lower: rec.Lower, Upper: rec.Upper, LowerN: rec.LowerN, UpperN: rec.UpperN,
		Elapsed: time.Duration(rec.ElapsedNS),
	}
	r.Description.Names, r.Notices = d.lists(rec)
	for _, m := range rec.members {
		r.Members = append(r.Members, coinbet.Member{
			Keys: d.facts(m.Keys), Range: rangeOf(m.RangeLow, m.RangeHigh), N: int(m.N), Side: coinbet.Side(m.Side),
			Target: coinbet.Target{Name: string(m.Target), Words: string(m.TargetWords), Parameters: d.facts(m.TargetParameters)},
			Share:  m.Share, Empirical: float64(m.Empirical), Lower: m.Lower, Upper: m.Upper, Conclusions: d.facts(m.Conclusions),
		})
	}
	if rec.Scenario != "" {
		r.Scenario = &Scenario{
			Name: string(rec.Scenario), Parameters: string(rec.Parameters), Version: string(rec.ScenarioVersion),
			Seed: d.seed(rec.DataSeed), TrueMean: rec.TrueMean, Regenerable: rec.InputHash == "", Sampled: rec.Sampled,
		}
		if rec.Repetition != nil {
			r.Scenario.Repetition = *rec.Repetition
		}
	}
	r.widenPicked(rec.Warnings)
	return r, unreadable(d.err)
}

func (rec *record) input(d *decoder) coinbet.Input {
	in := coinbet.Input{
		Kind: cmp.Or(string(rec.Kind), coinbet.TableInput.Name), N: int(rec.N), M: rec.M, Fingerprint: string(rec.InputHash),
		Settings: d.facts(rec.Settings), Figures: d.facts(rec.Figures),
		Description: coinbet.Description{
			Range: rangeOf(rec.RangeLow, rec.RangeHigh), Reading: d.facts(rec.Reading),
			HigherIsBetter: rec.Better == higher, LowerIsBetter: rec.Better == lower,
			Target: coinbet.Target{
				Name: string(rec.Target), Words: string(rec.TargetWords), Parameters: d.facts(rec.TargetParameters),
			},
		},
	}
	if rec.ShuffleSeed != "" {
		in.Description.Shuffle = new(d.seed(rec.ShuffleSeed))
	}
	d.json(rec.Terms, &in.Terms)
	d.json(rec.Groups, &in.Description.Groups)
	return in
}

func (rec *record) request(d *decoder) coinbet.Request {
	req := coinbet.Request{
		Delta: rec.RequestedDelta, Side: coinbet.Side(rec.Side), Running: rec.Running, InOrder: rec.InOrder != 0,
		Seed: d.seed(optional(rec.Seed)), Settings: d.facts(rec.QuestionSettings),
		Posterior: coinbet.Posterior{Asserted: rec.KLAsserted, Draws: rec.Draws},
	}
	if rec.KLAsserted {
		req.Posterior.KL = float64(rec.KL)
	}
	d.json(rec.Tuning, &req.Tuning)
	return req
}

// run returns all that the record holds, and an error unless its rows are the ones that were saved.
func (rec *record) run(d *decoder) (Run, error) {
	r, err := rec.summary(d)
	if err = cmp.Or(rec.intact(), err); err != nil || !rec.whole {
		return r, err
	}
	for i, member := range rec.members {
		r.Members[i].Proof = string(member.Proof)
	}
	for _, part := range rec.parts {
		r.Parts = append(r.Parts, coinbet.Part{
			Name: part.Name, Delta: part.Delta, Lower: part.Lower, Upper: part.Upper, Proof: string(part.Proof),
		})
	}
	if r.Scenario != nil {
		r.Scenario.Spec = string(rec.spec)
	}
	r.Description.Pool = int(rec.posterior.Pool)
	d.json(rec.posterior.Weights, &r.Request.Posterior.Weights)
	d.json(rec.posterior.Prior, &r.Request.Posterior.Prior)
	d.json(rec.posterior.Picked, &r.Description.Picked)
	d.json(rec.MonteCarlo, &r.MonteCarlo)
	for _, row := range rec.certificates {
		c := &coinbet.Certificate{Eta: row.Eta, Gap: row.Gap, Outer: row.OuterT, Stop: row.Stop}
		if d.json(row.Means, &c.Means); row.T != "[]" {
			d.json(optional(row.T), &c.T)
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
	return r, unreadable(d.err)
}
