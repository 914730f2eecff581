package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/internal/version"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// ComputeID returns the id that a run has or will have. It reads only the inputs: Experiment, Params, Method,
// MethodVersion, Question, Request, Scenario, and the fields of the result's Input.
func (r Run) ComputeID() (string, error) {
	r.Result = coinbet.Result{
		Method: r.Method, MethodVersion: r.MethodVersion, Question: r.Question, Input: r.Input, Request: r.Request,
		KL: r.Request.Posterior.KL,
	}
	rec, err := withInputs(r)
	if err != nil {
		return "", err
	}
	rec.main = rowOf(rec.columns(), &err)
	return rec.id(), err
}

// withInputs returns a record without its main row, whose run has what determines it spelled as the columns hold it.
func withInputs(r Run) (rec *record, err error) {
	isTable := r.Kind == coinbet.TableInput.Name
	switch {
	case r.Method == "" || r.N < 0 || r.N == 0 && isTable || r.M < 1 || !(r.Request.Delta > 0):
		return nil, notice.Refuse("no-result", "it lacks a method, n, m or δ: save what a method's Bound returned")
	case r.Scenario.regenerable():
		r.Fingerprint = ""
	case r.Losses == nil && r.Fingerprint == "" && (isTable || r.Scenario != nil):
		return nil, errors.New("it has neither losses, nor their fingerprint, nor a scenario that regenerates them")
	case r.Losses == nil:
	case isTable && !r.InRows():
		return nil, fmt.Errorf("it is for %d × %d losses, but its table has %d × %d", r.N, r.M, r.Losses.N(), r.Losses.M())
	case r.Fingerprint != "" && r.Fingerprint != r.Losses.Hash():
		return nil, errors.New("its losses are not the ones that it was computed on")
	default:
		r.Fingerprint = r.Losses.Hash()
	}
	err = cmp.Or(r.CheckLabels(), checkName("method", r.Method))
	req, d := &r.Request, &r.Description
	r.Experiment, req.Side = cmp.Or(r.Experiment, defaultExperiment), cmp.Or(req.Side, coinbet.Both)
	r.Delta, req.Delta = cmp.Or(r.share, r.Delta), cmp.Or(r.share, req.Delta)
	d.Range.Low, d.Range.High = d.Range.Ends()
	if isTable { // as in format 1; and a plain table's hash tells the order that its rows were taken in
		r.Kind, req.InOrder = "", req.InOrder && r.Question != ""
	}
	if rec = (&record{Run: r}); len(d.Names) > 0 {
		rec.names = jsonOf(d.Names)
	}
	rec.posterior = rowOf(rec.posteriorColumns(), &err)
	rec.namesHash, rec.PosteriorHash = hashOfText(rec.names), digestOf(rec.posterior...)
	return rec, err
}

// newRecord checks a run and turns it into rows.
func newRecord(r Run, now time.Time) (*record, error) {
	rec, err := withInputs(r)
	switch p := r.Request.Posterior; {
	case err != nil:
		return nil, err
	case p.Asserted && p.KL != r.KL:
		return nil, fmt.Errorf("its KL is %v, but its request asserts %v", r.KL, p.KL)
	case r.Question == "" && len(r.Members) > 0:
		return nil, notice.Refuse("no-result", "it has members, but answers no question")
	case !(r.Lower <= r.Upper && r.Delta > 0) || r.KL < 0 || rec.Kind+r.Question == "" && math.IsNaN(r.KL+r.Empirical):
		return nil, notice.Refuse("no-result", "%v in [%v, %v] with δ = %v and KL = %v is no result", r.Empirical, r.Lower,
			r.Upper, r.Delta, r.KL)
	}
	rec.setOrigin(now)
	rec.Notices = slices.DeleteFunc(slices.Clone(r.Notices), func(n coinbet.Notice) bool { return n.Audience != notice.Reader })
	add := func(table int, columns []column) {
		rec.details[table] = append(rec.details[table], rowOf(columns, &err))
	}
	for i := range r.Members {
		add(members, memberColumns(i+1, &r.Members[i]))
	}
	for i := range r.Parts {
		add(parts, partColumns(i+1, &r.Parts[i]))
	}
	for end, c := range r.certificates() {
		if c != nil {
			add(certificates, certificateColumns(sides[end], c))
			for i := range c.Trace {
				add(trace, stepColumns(sides[end], i+1, &c.Trace[i]))
			}
		}
	}
	if slices.ContainsFunc(rec.details[:], func(rows []row) bool { return rows != nil }) {
		rec.proofsHash = rec.proofsDigest()
	}
	rec.main = rowOf(rec.columns(), &err)
	rec.ID = rec.id()
	rec.main[0], rec.main[1], rec.Result = rec.ID, rec.contentDigest(), r.Result
	return rec, err
}

// setOrigin says where and when a run was made. Of a run that is kept by hash it keeps no path and no row's label.
func (rec *record) setOrigin(now time.Time) {
	const timeLayout = "2006-01-02T15:04:05.000Z" // SQLite's datetime() reads it
	rec.Program, rec.Platform, rec.savedAt = version.Program(), runtime.GOOS+"/"+runtime.GOARCH, now.UTC().Format(timeLayout)
	_, rec.File = filepath.Split(rec.File)
	if rec.TableHash, rec.InputHash = rec.Fingerprint, rec.Fingerprint; rec.table() != nil {
		rec.TableHash = rec.table().Hash()
	}
	if d := &rec.Description; !rec.HashOnly {
		rec.rows, rec.source = rec.Losses, rec.table()
	} else if d.Reading = maps.Clone(d.Reading); d.Reading["skip_rows"] != "" {
		d.Reading["skip_rows"] = "…"
	}
	if rec.Scenario != nil {
		rec.Scenario = new(*rec.Scenario)
		if rec.Scenario.Sampled = rec.sampled(); !rec.HashOnly || rec.Scenario.Regenerable {
			rec.spec, rec.specHash = rec.Scenario.Spec, hashOfText(rec.Scenario.Spec)
		}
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
