package store

import (
	"cmp"
	"time"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// mainDecoder returns a function that makes a record of a main row. After a problem, its run holds what could be read.
// It decodes each into the same variables, since listing the columns anew takes longer than that.
func mainDecoder() func(main row) *record {
	var scenario Scenario
	rec := record{Run: Run{Scenario: &scenario}}
	columns := rec.columns()
	return func(main row) *record {
		rec, scenario = record{main: main}, Scenario{}
		main.into(columns, &rec.problem)
		rec.Scenario = new(scenario)
		rec.deriveFields()
		return new(rec)
	}
}

// deriveFields sets what follows from the columns.
func (rec *record) deriveFields() {
	rec.Saved, _ = time.Parse(time.RFC3339, rec.savedAt) // the checksum covers it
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
