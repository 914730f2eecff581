package store

import (
	"cmp"
	"fmt"
	"html"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/numeric/rounding"
	"github.com/coinbet/coinbet/pkg/coinbet"
)

// String returns the run's inputs, its interval rounded outward, its certificates and the solver's trace.
func (r Run) String() string {
	parts := []string{r.facts().String()}
	if trace := r.trace(); len(trace.Rows) > 0 {
		parts = append(parts, "Trace, on the scale [0, 1]:\n"+trace.String())
	}
	if r.Scenario != nil && r.Scenario.Spec != "" {
		parts = append(parts, "Spec:\n"+strings.TrimSpace(r.Scenario.Spec))
	}
	return strings.Join(parts, "\n\n")
}

// HTML returns what String does, for a notebook.
func (r Run) HTML() string {
	page := r.facts().HTML()
	if trace := r.trace(); len(trace.Rows) > 0 {
		page += "<p>Trace, on the scale [0, 1]:</p>\n" + trace.HTML()
	}
	if r.Scenario != nil && r.Scenario.Spec != "" {
		page += "<pre>" + html.EscapeString(r.Scenario.Spec) + "</pre>\n"
	}
	return page
}

func (r Run) facts() texttable.Table {
	var t texttable.Table
	fact := func(applies bool, name, format string, args ...any) {
		if applies {
			t.Add(name, fmt.Sprintf(format, args...))
		}
	}
	req, d := r.Request, r.Description
	fact(r.ID != "", "id", "%s", r.ID)
	fact(true, "experiment", "%s", cmp.Or(r.Experiment, defaultExperiment))
	fact(len(r.Tags) > 0, "tags", "%s", strings.Join(r.Tags, ", "))
	fact(len(r.Params) > 0, "parameters", "%s", coinbet.Facts(r.Params))
	for _, key := range slices.Sorted(maps.Keys(r.Metrics)) {
		fact(true, "metric", "%s=%v", key, r.Metrics[key])
	}
	fact(!d.Target.IsZero(), "target", "%s", d.Target)
	fact(r.Kind != coinbet.TableInput.Name, "input", "%s", r.Kind)
	fact(r.SearchedOver() != "", "over", "%s", r.SearchedOver())
	fact(r.SearchedOver() == "" && len(r.Settings)+len(r.Figures) > 0, "asserted", "%s", joined(r.Settings, r.Figures))
	fact(true, "method", "%s, version %d (%s)", r.Method, r.MethodVersion, r.Guarantee)
	fact(r.Question != "", "question", "%s", strings.TrimSpace(r.Question+" "+req.Settings.String()))
	fact(d.HigherIsBetter, "better", "higher")
	fact(d.LowerIsBetter, "better", "lower")
	fact(r.Question == "", "interval", "%s", ends(r.Result))
	for i, one := range r.Intervals()[:len(r.Members)] {
		m := r.Members[i]
		fact(true, "member "+strconv.Itoa(i+1), "%s, computed at δ = %.6g: %s", ends(one), m.Share, joined(m.Keys, m.Conclusions))
	}
	fact(len(r.Conclusions) > 0, "conclusions", "%s", r.Conclusions)
	for _, term := range r.Terms {
		id, intervals := term.ID, term.Result.Intervals()
		if term.Member > 0 {
			id += "/" + strconv.Itoa(term.Member)
		}
		if i := max(0, term.Member-1); i < len(intervals) {
			fact(true, "term", "%v × run %s: %s at δ = %.12g", term.Factor, id, ends(intervals[i]), term.Result.Delta)
		}
	}
	fact(req.Side != coinbet.Both, "side", "%s", req.Side)
	fact(req.Running, "running", "the lower end is from n = %d, the upper from n = %d", r.LowerN, r.UpperN)
	fact(!math.IsNaN(r.Empirical), "empirical", "%.12g", r.Empirical)
	fact(true, "n × m", "%s × %d", texttable.Count(r.N), r.M)
	fact(r.Delta == req.Delta, "δ", "%v", r.Delta)
	fact(r.Delta != req.Delta, "δ", "%.12g proven, as printed for %v", r.Delta, req.Delta)
	fact(req.Posterior.Asserted && !r.Scenario.regenerable(), "KL", "%v, asserted by the user", r.KL)
	fact(req.Posterior.Asserted && r.Scenario.regenerable(), "KL", "%v, from the scenario", r.KL)
	fact(req.Posterior.Prior != nil, "KL", "%v, computed from the prior", r.KL)
	fact(!req.Posterior.Asserted && req.Posterior.Prior == nil && r.Guarantee != coinbet.Unchecked && r.KL == 0,
		"KL", "%v, for one hypothesis chosen in advance", r.KL)
	fact(r.Budget != 0, "budget", "%v", r.Budget)
	fact(req.Posterior.Weights == nil && r.M > 1 && !math.IsNaN(r.KL), "weights", "equal")
	fact(req.Posterior.Weights != nil, "weights", "%s", excerpt("%.6g", req.Posterior.Weights))
	fact(req.Posterior.Prior != nil, "prior", "%s", excerpt("%.6g", req.Posterior.Prior))
	fact(d.Names != nil, "columns", "%s", excerpt("%s", d.Names))
	fact(d.Pool > 0, "picked", "of %d, counted from 0: %s", d.Pool, excerpt("%d", d.Picked))
	fact(d.Range != coinbet.Range{}, "range", "[%v, %v]", d.Range.Low, d.Range.High)
	fact(req.Seed != 0 || req.Posterior.Draws, "seed", "%d", req.Seed)
	fact(!req.Tuning.IsZero(), "tuning", "%s", req.Tuning)
	for _, part := range r.Parts {
		fact(true, "part", "%s: [%s, %s] at δ = %.12g", part.Name, rounding.Down(part.Lower, 12),
			rounding.Up(part.Upper, 12), part.Delta)
	}
	if mc := r.MonteCarlo; mc != nil {
		fact(true, "split of δ", "%.12g for the examples, %.12g for the draws", mc.DeltaData, mc.DeltaDraws)
		fact(len(mc.Pilot) > 0, "pilot", "%d draws", len(mc.Pilot))
		fact(mc.Blocks > 0, "blocks", "%d, with the multiplier %.6g", mc.Blocks, mc.Multiplier)
	}
	if s := r.Scenario; s != nil {
		fact(true, "scenario", "%s, repetition %d, seed %d", strings.TrimSpace(s.Name+" "+s.Parameters), s.Repetition, s.Seed)
		fact(s.Version != "", "scenario version", "%s", s.Version)
		if s.TrueMean != nil {
			fact(true, "true mean", "%v", *s.TrueMean)
		}
	}
	fact(r.Losses != nil || r.Fingerprint != "" || r.Scenario != nil, "losses", "%s", r.whereLosses())
	fact(r.File != "", "file", "%s", r.File)
	fact(len(d.Reading) > 0, "read with", "%s", d.Reading)
	if d.Shuffle != nil {
		fact(true, "shuffled", "with the seed %d", *d.Shuffle)
	}
	for i, c := range r.certificates() {
		if c != nil {
			fact(len(c.T) > 0, string(sides[i])+" ν − 1", "%s", excerpt("%.6g", c.T))
			fact(len(c.T) == 0 && len(c.Means) > 0, string(sides[i])+" means", "%s", excerpt("%.6g", c.Means))
			fact(true, string(sides[i])+" solver", "%s, gap %.2g, η %.6g", c.Stop, c.Gap, c.Eta)
		}
	}
	fact(r.ID != "", "saved", "%s by coinbet %s on %s", r.Saved.Format(time.RFC3339), r.Program, r.Platform)
	fact(true, "computed in", "%v", r.Elapsed)
	for _, n := range r.Notices {
		t.Add("note", n.String())
	}
	return t
}

func ends(r coinbet.Result) string {
	lower, upper := texttable.Ends(r.Lower, r.Upper, 12, r.Guarantee == coinbet.Unchecked)
	return "[" + lower + ", " + upper + "]"
}

func (r Run) whereLosses() string {
	switch {
	case r.Scenario.regenerable():
		return "regenerated from the scenario"
	case r.sampled() && r.Scenario.Source != nil:
		return fmt.Sprintf("drawn by the scenario from a table of %d rows, hash %s", r.Scenario.Source.N(),
			r.Scenario.Source.Hash())
	case r.Losses == nil:
		return "not at hand, hash " + r.Fingerprint
	case r.Losses.Whole().N() > r.Losses.N():
		return fmt.Sprintf("the first %d of %d rows, hash %s", r.N, r.Losses.Whole().N(), r.Losses.Hash())
	}
	return "hash " + r.Losses.Hash()
}

var sides = [2]coinbet.Side{coinbet.Lower, coinbet.Upper}

func (r Run) certificates() [2]*coinbet.Certificate {
	return [2]*coinbet.Certificate{r.LowerCertificate, r.UpperCertificate}
}

func (r Run) trace() texttable.Table {
	t := texttable.Table{Header: []string{"end", "pass", "dual (valid)", "primal", "gap", "η"}}
	outward := [2]func(float64, int) string{rounding.Down, rounding.Up}
	for side, c := range r.certificates() {
		if c == nil {
			continue
		}
		for i, step := range c.Trace {
			t.Add(string(sides[side]), strconv.Itoa(i+1), outward[side](step.Dual, 12), fmt.Sprintf("%.12f", step.Primal),
				fmt.Sprintf("%.2g", step.Gap), fmt.Sprintf("%.6g", step.Eta))
		}
	}
	return t
}

// excerpt shows the start of a list.
func excerpt[T any](format string, list []T) string {
	const shown = 6
	var items []string
	for _, item := range list[:min(len(list), shown)] {
		items = append(items, fmt.Sprintf(format, item))
	}
	if len(list) > shown {
		items = append(items, fmt.Sprintf("… (%d in all)", len(list)))
	}
	return strings.Join(items, ", ")
}
