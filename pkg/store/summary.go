package store

import (
	"fmt"
	"slices"
	"time"

	"github.com/coinbet/coinbet/pkg/coinbet"
)

// A Summary is a run without its losses, weights and certificates. Fields mean what they do in a Run.
type Summary struct {
	ID         string
	Experiment string
	Tags       []string
	Params     map[string]string
	Metrics    map[string]float64
	// Scenario is nil outside a sweep.
	Scenario *Scenario

	Method        string
	MethodVersion int
	Guarantee     coinbet.Guarantee
	N, M          int
	// Delta is the proven δ. It exceeds RequestedDelta only for the "as printed" methods.
	Delta, RequestedDelta float64
	KL                    float64
	// KLAsserted says that KL is the user's own figure, which no check can confirm.
	KLAsserted bool
	Draws      bool
	Side       coinbet.Side
	Running    bool
	Seed       uint64
	Tuning     coinbet.Tuning
	Range      coinbet.Range
	Target     coinbet.Target
	// Kind, Settings and Figures are those of the input.
	Kind              string
	Settings, Figures coinbet.Facts

	// InputHash names the n rows, and TableHash the table that they are the head or a sample of.
	// Both are empty where the scenario regenerates the losses. For an input without rows, both name its figures and terms.
	InputHash, TableHash string
	// HashOnly says that the archive lacks the losses, and has only their hash.
	HashOnly bool
	// PosteriorHash names the weights, the prior and the picked columns.
	PosteriorHash string

	Empirical, Lower, Upper float64
	LowerN, UpperN          int
	Notices                 []coinbet.Notice

	Program, Platform string
	Elapsed           time.Duration
	Saved             time.Time
}

// Summaries is a list of runs that shows itself as a table.
type Summaries []Summary

// Summarize returns the summary that a run would have in an archive.
func Summarize(r Run) (Summary, error) {
	rec, err := newRecord(r, r.Saved)
	if err != nil {
		return Summary{}, err
	}
	return rec.summary()
}

func (rec *record) summary() (Summary, error) {
	row := rec.runRow
	r, err := row.run()
	if row.InputHash == "" && row.Scenario == "" {
		row.InputHash = optional(digestOf(string(row.Figures), string(row.Terms)))
		row.TableHash = row.InputHash
	}
	return Summary{
		ID: r.ID, Experiment: r.Experiment, Tags: rec.tags, Params: rec.params, Metrics: rec.metrics, Scenario: r.Scenario,
		Target: r.Description.Target, Kind: r.Kind, Settings: r.Settings, Figures: r.Figures, HashOnly: rec.hashOnly,
		Method: r.Method, MethodVersion: r.MethodVersion, Guarantee: r.Guarantee, N: r.N, M: r.M,
		Delta: r.Delta, RequestedDelta: r.Request.Delta, KL: r.KL, KLAsserted: row.KLAsserted, Draws: row.Draws,
		Side: r.Request.Side, Running: row.Running, Seed: r.Request.Seed, Tuning: r.Request.Tuning, Range: r.Description.Range,
		InputHash: string(row.InputHash), TableHash: string(row.TableHash), PosteriorHash: row.PosteriorHash,
		Empirical: r.Empirical, Lower: r.Lower, Upper: r.Upper, LowerN: r.LowerN, UpperN: r.UpperN, Notices: r.Notices,
		Program: r.Program, Platform: r.Platform, Elapsed: r.Elapsed, Saved: r.Saved,
	}, err
}

// pageSize is the number of runs that are read under one lock.
const pageSize = 1000

// listOrder does not depend on the order in which runs were saved.
const listOrder = "experiment, scenario, parameters, method, n, m, requested_delta, repetition, id"

// Each hands visit the summary of each selected run, by experiment, scenario, method, n, m, δ, repetition
// and id, and stops at visit's first error. It needs 8 bytes of memory a run, and holds no lock during a visit.
func (s *Store) Each(f Filter, visit func(Summary) error) error {
	numbers, err := s.numbers(f, listOrder)
	if err != nil {
		return err
	}
	for some := range slices.Chunk(numbers, pageSize) {
		var p *page
		err := s.read(func(tx transaction) (err error) {
			p, err = readPage(tx, some)
			return err
		})
		if err != nil {
			return err
		}
		for _, rec := range p.records {
			summary, err := rec.summary()
			if err != nil {
				return fmt.Errorf("run %s: %w", rec.ID, err)
			}
			if err := visit(summary); err != nil {
				return err
			}
		}
	}
	return nil
}

// List returns the summaries that Each would visit.
func (s *Store) List(f Filter) (Summaries, error) {
	var list Summaries
	err := s.Each(f, func(summary Summary) error {
		list = append(list, summary)
		return nil
	})
	return list, err
}
