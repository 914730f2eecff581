package store

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/version"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// timeLayout is one that SQLite's datetime() reads.
const timeLayout = "2006-01-02T15:04:05.000Z"

// newRecord checks a run and turns it into rows.
func newRecord(r Run, now time.Time) (*record, error) {
	rec := &record{tags: slices.Compact(slices.Sorted(slices.Values(r.Tags))), metrics: r.Metrics}
	if err := rec.setInputs(r); err != nil {
		return nil, err
	}
	rec.setOrigin(r, now)
	if err := rec.setResult(r); err != nil {
		return nil, err
	}
	proofs := rec.proofs()
	rec.ProofsHash = optional(digestOf(proofs...))
	content := rec.content()
	isNaN := func(value any) bool { return value != value } //nolint:gocritic,staticcheck // true only of a NaN
	// SQLite would take a NaN for NULL. That stands for a figure which is not stated, as a table's interval always has them.
	if slices.ContainsFunc(content, isNaN) || slices.ContainsFunc(proofs, isNaN) ||
		rec.Kind == "" && r.Question == "" && math.IsNaN(r.KL+r.Empirical) {
		return nil, errors.New("it holds a NaN")
	}
	if !(r.Lower <= r.Upper && r.Delta > 0) || r.KL < 0 {
		return nil, fmt.Errorf("[%v, %v] with δ = %v and KL = %v is no result", r.Lower, r.Upper, r.Delta, r.KL)
	}
	rec.ID, rec.Checksum = rec.id(), digestOf(content...)
	return rec, nil
}

func (rec *record) setInputs(r Run) error {
	req := r.Request
	if r.share != nil {
		req.Delta = r.share.delta
	}
	switch {
	case r.Method == "" || r.N < 0 || r.N == 0 && r.Kind == coinbet.TableInput.Name || r.M < 1 || !(req.Delta > 0):
		return errors.New("it lacks a method, n, m or δ: save what a method's Bound returned")
	case r.Kind == coinbet.TableInput.Name && r.Losses != nil && (r.Losses.N() != r.N || r.Losses.M() != r.M):
		return fmt.Errorf("it is for %d × %d losses, but its table has %d × %d", r.N, r.M, r.Losses.N(), r.Losses.M())
	}
	rec.inputColumns = inputColumns{
		Experiment: cmp.Or(r.Experiment, defaultExperiment), Method: r.Method, MethodVersion: r.MethodVersion,
		N: size(r.N), M: r.M, RequestedDelta: req.Delta, Side: string(cmp.Or(req.Side, coinbet.Both)),
		Running: req.Running, Seed: strconv.FormatUint(req.Seed, 10),
		Draws: req.Posterior.Draws, KLAsserted: req.Posterior.Asserted,
	}
	rec.KL = stated(req.Posterior.KL)
	rec.RangeLow, rec.RangeHigh = r.Description.Range.Ends()
	if !req.Tuning.IsZero() {
		text, err := json.Marshal(req.Tuning)
		if err != nil {
			return err
		}
		rec.Tuning = optional(text)
	}
	return cmp.Or(r.CheckLabels(), checkName("method", rec.Method), rec.setClaim(r), rec.setPosterior(r), rec.setData(r))
}

func (rec *record) setClaim(r Run) (err error) {
	target := r.Description.Target
	rec.claimColumns = claimColumns{
		Kind: optional(r.Kind), Settings: factsToJSON(r.Settings), Figures: factsToJSON(r.Figures),
		Target: optional(target.Name), TargetWords: optional(target.Words),
	}
	if r.Kind == coinbet.TableInput.Name { // as in format 1
		rec.Kind = ""
	}
	if r.Scenario != nil {
		rec.ScenarioVersion = optional(r.Scenario.Version)
	}
	rec.questionColumns = questionColumns{
		Question: optional(r.Question), QuestionSettings: factsToJSON(r.Request.Settings),
		TargetParameters: factsToJSON(target.Parameters),
	}
	if r.Description.HigherIsBetter {
		rec.Better = higher
	} else if r.Description.LowerIsBetter {
		rec.Better = lower
	}
	if r.Request.InOrder && rec.Kind+rec.Question != "" { // a plain table's hash tells the order that its rows were taken in
		rec.InOrder = 1
	}
	rec.names, _ = toJSON(r.Description.Names) // text always encodes
	rec.NamesHash, rec.params = rec.names.hash(), r.Params
	groups, groupsErr := toJSON(r.Description.Groups)
	rec.Groups = groups
	rec.Terms, err = toJSON(r.Terms)
	return cmp.Or(err, groupsErr)
}

func (rec *record) setPosterior(r Run) error {
	weights, weightsErr := toJSON(r.Request.Posterior.Weights)
	prior, priorErr := toJSON(r.Request.Posterior.Prior)
	picked, pickedErr := toJSON(r.Description.Picked)
	rec.posterior = posteriorRow{Weights: weights, Prior: prior, Pool: size(r.Description.Pool), Picked: picked}
	rec.PosteriorHash = string(rec.posterior.hash())
	return cmp.Or(weightsErr, priorErr, pickedErr)
}

// setData names the losses: by their scenario, their hash or both.
func (rec *record) setData(r Run) error {
	if s := r.Scenario; s != nil {
		repetition := s.Repetition
		rec.Scenario, rec.Parameters, rec.Repetition = optional(s.Name), optional(s.Parameters), &repetition
		rec.DataSeed = optional(strconv.FormatUint(s.Seed, 10))
		if s.Regenerable {
			return nil
		}
	}
	switch {
	case r.Losses != nil && r.Fingerprint != "" && r.Fingerprint != r.Losses.Hash():
		return errors.New("its losses are not the ones that it was computed on")
	case r.Losses != nil:
		rec.InputHash = optional(r.Losses.Hash())
	case r.Fingerprint != "":
		rec.InputHash = optional(r.Fingerprint)
	case r.Kind == coinbet.TableInput.Name || r.Scenario != nil:
		return errors.New("it has neither losses, nor their fingerprint, nor a scenario that regenerates them")
	}
	return nil
}

func (rec *record) setResult(r Run) (err error) {
	if p := r.Request.Posterior; p.Asserted && p.KL != r.KL {
		return fmt.Errorf("its KL is %v, but its request asserts %v", r.KL, p.KL)
	}
	rec.resultColumns = resultColumns{
		KL: stated(r.KL), Delta: r.Delta, Guarantee: string(r.Guarantee), Budget: r.Budget,
		Empirical: stated(r.Empirical), Lower: r.Lower, Upper: r.Upper, LowerN: r.LowerN, UpperN: r.UpperN,
	}
	if r.Scenario != nil {
		rec.TrueMean = r.Scenario.TrueMean
	}
	if r.MonteCarlo != nil {
		text, err := json.Marshal(r.MonteCarlo)
		if err != nil {
			return err
		}
		rec.MonteCarlo = optional(text)
	}
	for i, part := range r.Parts {
		rec.parts = append(rec.parts, partRow{i + 1, part.Name, part.Delta, part.Lower, part.Upper, optional(part.Proof)})
	}
	for i, m := range r.Members {
		low, high := m.Range.Ends()
		rec.members = append(rec.members, memberRow{memberColumns{
			Position: i + 1, Keys: factsToJSON(m.Keys), Target: optional(m.Target.Name), TargetWords: optional(m.Target.Words),
			TargetParameters: factsToJSON(m.Target.Parameters), RangeLow: low, RangeHigh: high, N: size(m.N), Side: string(m.Side),
			Share: m.Share, Empirical: stated(m.Empirical), Lower: m.Lower, Upper: m.Upper, Conclusions: factsToJSON(m.Conclusions),
		}, optional(m.Proof)})
	}
	var notices []storedNotice
	for _, n := range r.Notices {
		if n.Audience == notice.Reader {
			notices = append(notices, storedNotice{n.Code, n.Note, n.Facts})
		}
	}
	if r.share != nil {
		rec.Delta, rec.Warnings, notices = r.share.delta, r.share.warnings, nil
	}
	rec.Conclusions = factsToJSON(r.Conclusions)
	rec.Notices, err = toJSON(notices)
	return cmp.Or(err, rec.addCertificate(coinbet.Lower, r.LowerCertificate),
		rec.addCertificate(coinbet.Upper, r.UpperCertificate))
}

func (rec *record) addCertificate(side coinbet.Side, c *coinbet.Certificate) error {
	if c == nil {
		return nil
	}
	t, tErr := toJSON(c.T)
	means, meansErr := toJSON(c.Means)
	rec.certificates = append(rec.certificates, certificateRow{
		Side: string(side), T: string(cmp.Or(t, "[]")), Means: means, Eta: c.Eta, Gap: c.Gap, OuterT: c.Outer, Stop: c.Stop,
	})
	for i, step := range c.Trace {
		rec.trace = append(rec.trace, traceRow{Side: string(side), Pass: i + 1, Dual: step.Dual, Primal: step.Primal,
			Gap: step.Gap, Eta: step.Eta})
	}
	if err := cmp.Or(tErr, meansErr); err != nil {
		return fmt.Errorf("its certificate holds a NaN or an infinity: %w", err)
	}
	return nil
}

func (rec *record) setOrigin(r Run, now time.Time) {
	_, file := filepath.Split(r.File)
	reading := maps.Clone(r.Description.Reading)
	if r.HashOnly && reading["skip_rows"] != "" { // those are rows' labels
		reading["skip_rows"] = "…"
	}
	if r.Scenario != nil && (!r.HashOnly || r.Scenario.Regenerable) { // the spec of a table holds its path
		rec.spec = optional(r.Scenario.Spec)
	}
	rec.originColumns = originColumns{
		TableHash: rec.InputHash, NamesHash: rec.NamesHash, SpecHash: rec.spec.hash(), File: optional(file),
		Program: version.Program(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
		ElapsedNS: r.Elapsed.Nanoseconds(), SavedAt: now.UTC().Format(timeLayout),
	}
	if table := r.table(); table != nil {
		rec.TableHash = optional(table.Hash())
	}
	rec.Sampled, rec.Reading = r.sampled(), factsToJSON(reading)
	if r.Description.Shuffle != nil {
		rec.ShuffleSeed = optional(strconv.FormatUint(*r.Description.Shuffle, 10))
	}
}

func (r Run) sampled() bool {
	return r.Scenario != nil && r.Scenario.Sampled && !r.Scenario.Regenerable
}

// table returns the losses that the archive keeps for a run, or nil.
func (r Run) table() *coinbet.Losses {
	switch {
	case r.sampled():
		return r.Scenario.Source
	case r.Losses == nil || r.Scenario.regenerable():
		return nil
	}
	return r.Losses.Whole()
}
