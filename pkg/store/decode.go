package store

import (
	"cmp"
	"time"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// decodeMain sets what the main row holds of the run. After a problem, the run holds what could be read.
func (rec *record) decodeMain() {
	var err, timeErr error
	rec.Scenario = &Scenario{}
	rec.main.into(rec.columns(), &err)
	rec.Saved, timeErr = time.Parse(time.RFC3339, rec.savedAt)
	rec.problem = cmp.Or(err, timeErr)
	rec.Kind, rec.InputHash = cmp.Or(rec.Kind, coinbet.TableInput.Name), rec.Fingerprint
	if rec.Description.Range == (coinbet.Range{High: 1}) {
		rec.Description.Range = coinbet.Range{}
	}
	if rec.Request.Posterior.Asserted {
		rec.Request.Posterior.KL = rec.KL
	}
	if rec.Scenario.Regenerable = rec.Fingerprint == ""; rec.Scenario.Name == "" {
		rec.Scenario = nil
	}
	if rec.Fingerprint == "" && rec.Scenario == nil {
		figures, _ := rec.main[at("figures")].(string)
		terms, _ := rec.main[at("terms")].(string)
		rec.InputHash = digestOf(figures, terms)
		rec.TableHash = rec.InputHash
	}
}

// decodeDetails sets the run's members and, for a whole record, its posterior, spec and proofs.
func (rec *record) decodeDetails() {
	for i, values := range rec.details[members] {
		rec.Members = append(rec.Members, coinbet.Member{})
		if values.into(memberColumns(0, &rec.Members[i]), &rec.problem); !rec.whole {
			rec.Members[i].Proof = ""
		}
	}
	if !rec.whole || rec.posterior == nil {
		return
	}
	if rec.posterior.into(rec.posteriorColumns(), &rec.problem); rec.Scenario != nil {
		rec.Scenario.Spec = rec.spec
	}
	for i, values := range rec.details[parts] {
		rec.Parts = append(rec.Parts, coinbet.Part{})
		values.into(partColumns(0, &rec.Parts[i]), &rec.problem)
	}
	for _, values := range rec.details[certificates] {
		c := &coinbet.Certificate{}
		values.into(certificateColumns("", c), &rec.problem)
		for _, step := range rec.details[trace] {
			if step[0] == values[0] {
				c.Trace = append(c.Trace, coinbet.Iteration{})
				step.into(stepColumns("", 0, &c.Trace[len(c.Trace)-1]), &rec.problem)
			}
		}
		if values[0] == string(coinbet.Lower) {
			rec.LowerCertificate = c
		} else {
			rec.UpperCertificate = c
		}
	}
}
