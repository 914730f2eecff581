package audit_test

import (
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/sweep"
)

func scaledTable(shift int) *coinbet.Losses {
	rows := make([][]float64, 30)
	for i := range rows {
		for j := range 8 {
			rows[i] = append(rows[i], float64((shift+i*i+3*i*j+j)%11))
		}
	}
	return must(coinbet.FromScaled(rows, 0, 10))
}

func TestSweepsOfATableKeepItOnceAndPass(t *testing.T) {
	table, prior := scaledTable(0), coinbet.Uniform(8)
	picked := must(table.Select(5, 2))
	for name, spec := range map[string]sweep.Spec{
		"shuffled":        {Scenario: sweep.Shuffled("mine", table, coinbet.WithPrior(nil, prior))},
		"resampled":       {Scenario: sweep.Resampled("mine", table, coinbet.WithPrior(nil, prior))},
		"picked":          {Scenario: sweep.Resampled("mine", picked, coinbet.WithPrior([]float64{0.25, 0.75}, prior))},
		"shuffled draws":  {Scenario: sweep.Shuffled("mine", table, coinbet.Draws(1)), Draws: []int{4, 8}},
		"resampled draws": {Scenario: sweep.Resampled("mine", table, coinbet.Draws(1)), Draws: []int{4, 8}},
	} {
		t.Run(name, func(t *testing.T) {
			spec.N, spec.Repetitions = []int{7, 30}, 3
			db, _ := storetest.New(t)
			count := must(sweep.Run(db, spec)).Computed
			wantCounts(t, db, audit.Options{}, count, 0, 0)
			if _, kept := selectAll(storetest.Plain(t, db.Path()), "SELECT 1 FROM inputs"); len(kept) != 1 {
				t.Errorf("the archive keeps %d tables", len(kept))
			}

			spec.HashOnly = true
			db, _ = storetest.New(t)
			must(sweep.Run(db, spec))
			wantCounts(t, db, audit.Options{Tables: []*coinbet.Losses{scaledTable(1)}}, 0, 0, count)
			wantCounts(t, db, audit.Options{Tables: []*coinbet.Losses{scaledTable(1), table}}, count, 0, 0)
		})
	}
}

func TestARunDrawnFromATableMustFitIt(t *testing.T) {
	for edit, want := range map[string]string{
		"UPDATE runs SET true_mean = 4":                                        "true mean",
		"UPDATE runs SET data_seed = '1'":                                      "other losses",
		"UPDATE runs SET parameters = substr(parameters, 1, 14)":               "other losses",
		"UPDATE runs SET parameters = 'table=00000000 rows=resample'":          "the table has",
		"UPDATE runs SET upper = upper - 1e-11, platform = 'another platform'": "the upper end",
	} {
		db, _ := storetest.New(t)
		must(sweep.Run(db, sweep.Spec{Scenario: sweep.Resampled("mine", scaledTable(0),
			coinbet.WithPrior(nil, coinbet.Uniform(8))), N: []int{20}}))
		plain := storetest.Plain(t, db.Path())
		must(plain.Exec(edit))
		recomputeDigests(plain)
		wantFailure(t, db, audit.Verify, want)
	}
}
