package audit_test

import (
	"bytes"
	"compress/gzip"
	"database/sql"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

// wantFailure expects the archive's one run to fail a check for a reason that includes want.
func wantFailure(t *testing.T, db *store.Store, check check, want string) {
	t.Helper()
	report, err := check(db, audit.Options{})
	if err == nil || report.Passed != 0 || len(report.Failed) != 1 || !strings.Contains(report.Failed[0].Reason, want) {
		t.Errorf("want a failure with %q, got %v\n%v", want, err, report)
	}
}

func edited(t *testing.T, r store.Run, edit string, args ...any) (*store.Store, *sql.DB) {
	db, _ := storetest.New(t, r)
	plain := storetest.Plain(t, db.Path())
	must(plain.Exec(edit, args...))
	return db, plain
}

func TestAnEditToAnyColumnIsCaught(t *testing.T) {
	r := storetest.Run()
	r.Scenario = &store.Scenario{Name: "mine", Spec: "spec", TrueMean: new(0.1)}
	editEachColumn(t, r, `["runs", "certificates", "trace", "posteriors", "texts", "inputs"]`, 60)
	editEachColumn(t, storetest.Families()[0], `["annexes", "members"]`, 23)
}

func editEachColumn(t *testing.T, r store.Run, tables string, atLeast int) {
	db, ids := storetest.New(t, r)
	plain := storetest.Plain(t, db.Path())
	must(plain.Exec("PRAGMA ignore_check_constraints = 1; PRAGMA synchronous = 0"))
	_, columns := selectAll(plain, `SELECT t.value, c.name, c.type FROM json_each(?) AS t, pragma_table_info(t.value) AS c
		WHERE c.name <> 'run'`, tables)
	if len(columns) < atLeast {
		t.Fatalf("found only %d columns", len(columns))
	}
	for _, c := range columns {
		table, column := c[0], c[1]
		change := map[any]string{
			"TEXT": "coalesce(%s, '') || '1'", "INTEGER": "1 - coalesce(%s, " +
				"0) * 100", "REAL": "%s * (1 + 4e-16) + 1e-300", "BLOB": "substr(%s, 2)",
		}[c[2]]
		must(plain.Exec(fmt.Sprintf("CREATE TEMP TABLE before AS SELECT * FROM %s; UPDATE %[1]s SET %s = %s", table, column,
			fmt.Sprintf(change, column))))
		for _, check := range checks {
			// An edit that breaks a CHECK counts as damage to the file.
			if report, err := check(db, audit.Options{}); err == nil || len(report.Failed)+len(report.Unchecked) != 1 &&
				!strings.Contains(err.Error(), "CHECK constraint") {
				t.Errorf("%s.%s: %v\n%v", table, column, err, report)
			}
		}
		must(plain.Exec(fmt.Sprintf("DELETE FROM %s; INSERT INTO %[1]s SELECT * FROM before; DROP TABLE before", table)))
		must(db.Get(ids[0]))
	}
}

func TestADeletedRowIsCaught(t *testing.T) {
	for _, table := range []string{"certificates", "trace", "posteriors", "texts"} {
		db, _ := edited(t, storetest.Run(), "DELETE FROM "+table)
		wantFailure(t, db, audit.Verify, "changed after it was saved")
	}
	db, _ := edited(t, storetest.Run(), "DELETE FROM inputs")
	wantCounts(t, db, audit.Options{}, 0, 0, 1)
}

func TestOnlyTheEditedRunIsNamed(t *testing.T) {
	runs := storetest.Kinds()
	db, ids := storetest.New(t, runs...)
	must(storetest.Plain(t, db.Path()).Exec("UPDATE runs SET upper = upper - 1e-15 WHERE id = ?", ids[3]))
	if report := wantCounts(t, db, audit.Options{}, len(runs)-1, 1, 0); report.Failed[0].ID != ids[3] {
		t.Error(report)
	}
}

// changeLoss sets the stored table's last loss, as someone with gzip and NumPy could.
func changeLoss(plain *sql.DB, loss float64) {
	var data []byte
	storetest.Do(plain.QueryRow("SELECT data FROM inputs").Scan(&data))
	file := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(data)))))
	binary.LittleEndian.PutUint64(file[len(file)-8:], math.Float64bits(loss))
	var changed bytes.Buffer
	zip := gzip.NewWriter(&changed)
	must(zip.Write(file))
	storetest.Do(zip.Close())
	must(plain.Exec("UPDATE inputs SET data = ?", changed.Bytes()))
}

func TestAChangedLossIsCaught(t *testing.T) {
	r := storetest.Run()
	db, _ := storetest.New(t, r)
	plain := storetest.Plain(t, db.Path())
	changeLoss(plain, math.Nextafter(must(r.Losses.Column(3))[59], 0))
	wantFailure(t, db, audit.Verify, "losses do not match their hash")

	// With the hashes of the new table, only the mathematics is left to object.
	changeLoss(plain, 1)
	var values []float64
	storetest.Do(r.Losses.Scan(func(rows []float64) error { values = slices.Clone(rows); return nil }))
	values[len(values)-1] = 1
	hash := must(coinbet.FromMatrix(60, 4, values)).Hash()
	must(plain.Exec("UPDATE inputs SET table_hash = ?", hash))
	must(plain.Exec("UPDATE runs SET table_hash = ?", hash))
	recomputeDigests(plain)
	wantFailure(t, db, audit.Verify, "do not match its input hash")
	must(plain.Exec("UPDATE runs SET input_hash = ?", hash))
	recomputeDigests(plain)
	wantFailure(t, db, audit.Verify, "the inputs give")
}

func TestTheDocumentedDigestsAreTheStoredOnes(t *testing.T) {
	db, ids := storetest.New(t, append(storetest.Kinds(), storetest.Families()...)...)
	count := len(ids) + sweepScenarios(db, 1)
	plain := storetest.Plain(t, db.Path())
	must(plain.Exec("UPDATE runs SET id = run, checksum = ''"))
	recomputeDigests(plain)
	wantCounts(t, db, audit.Options{}, count, 0, 0)
}

func TestAnInwardEndFailsWithEveryDigestRecomputed(t *testing.T) {
	for end, edit := range map[string]string{"upper": "upper = upper - 1e-8", "lower": "lower = lower + 1e-8"} {
		db, ids := storetest.New(t, storetest.Kinds()...)
		count := len(ids) + sweepScenarios(db, 1)
		plain := storetest.Plain(t, db.Path())
		must(plain.Exec("UPDATE runs SET " + edit))
		recomputeDigests(plain)
		for _, finding := range wantCounts(t, db, audit.Options{}, 0, count, 0).Failed {
			if !strings.HasPrefix(finding.Reason, "the "+end+" end") {
				t.Errorf("%s %s: %s", finding.Experiment, finding.Method, finding.Reason)
			}
		}
	}
}

func TestForgeriesWithEveryDigestRecomputed(t *testing.T) {
	asserted := store.Run{Result: must(coinbet.Bound(storetest.Table(),
		coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(4), 2)}))}
	for _, c := range []struct {
		run        store.Run
		edit, want string
	}{
		{storetest.Run(), "UPDATE runs SET upper = upper - 1e-13", "the upper end"},
		{storetest.Run(), "UPDATE runs SET delta = 0.01", "δ is stated as 0.01"},
		{storetest.Run(), "UPDATE runs SET delta = 0.01, requested_delta = 0.01", "the budget"},
		{storetest.Run(), "UPDATE runs SET delta = 0.01, requested_delta = 0.01, budget = budget + ln(5)", "lies inside"},
		{storetest.Run(), "UPDATE runs SET kl = 0, budget = budget - kl", "KL is stated as 0"},
		{asserted, "UPDATE runs SET kl = 3, budget = budget + 1", "lies inside"},
		{storetest.Run(), "UPDATE posteriors SET weights = '[0.3,0.4,0.2,0.1]'", "the empirical loss"},
		{storetest.Run(), "UPDATE posteriors SET weights = '[0.4,0.3]'", "2 weights"},
		{storetest.Run(), "UPDATE posteriors SET prior = NULL", "needs a prior"},
		{storetest.Run(), "UPDATE posteriors SET pool = 4, picked = '[0,1,2,9]'", "picked columns"},
		{storetest.Run(), "UPDATE certificates SET t = '[-0.1,0,0,0]'", "not negative"},
		{storetest.Run(), "UPDATE certificates SET t = '[]'", "0 entries"},
		{storetest.Run(), "DELETE FROM certificates", "lies inside"},
		{storetest.Run(), "UPDATE runs SET n = 600", "600 × 4"},
		{storetest.Run(), "UPDATE runs SET m = 3", "60 × 3"},
		{storetest.Run(), "UPDATE runs SET running = 1, upper_n = 61", "first 61 rows"},
		{storetest.Run(), "UPDATE runs SET method = 'maurer'", "uniform over n"},
		{storetest.Run(), "UPDATE runs SET range_high = 0.5", "the empirical loss"},
	} {
		db, plain := edited(t, c.run, c.edit)
		recomputeDigests(plain)
		wantFailure(t, db, audit.Verify, c.want)
	}
}

func TestAnOutwardEndIsValidButDoesNotReplay(t *testing.T) {
	for step, replays := range map[float64]bool{0.9e-9: true, 1.1e-9: false} {
		db, plain := edited(t, storetest.Run(), "UPDATE runs SET upper = upper + ?", step)
		recomputeDigests(plain)
		must(audit.Verify(db, audit.Options{}))
		if report, err := audit.Replay(db, audit.Options{}); (err == nil) != replays {
			t.Errorf("moved by %v: %v", step, report)
		}
	}
}

func TestAScenarioRunMustFitItsScenario(t *testing.T) {
	for _, c := range []struct {
		spec       sweep.Spec
		edit, want string
	}{
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE runs SET true_mean = 0.4", "true mean"},
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE runs SET data_seed = '1'", "empirical loss"},
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE runs SET range_high = 2", "a range"},
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE runs SET upper = upper - 1e-13", "the upper end"},
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE runs SET upper = upper - 1e-11, platform = 'other'", "the upper end"},
		{sweep.Spec{Scenario: sweep.Binomial}, "UPDATE posteriors SET prior = weights", "its posterior"},
		{sweep.Spec{Scenario: sweep.Gaussian, Draws: []int{32}}, "UPDATE runs SET kl = 0.1", "its KL"},
	} {
		db, _ := storetest.New(t)
		c.spec.N = []int{20}
		must(sweep.Run(db, c.spec))
		plain := storetest.Plain(t, db.Path())
		must(plain.Exec(c.edit))
		recomputeDigests(plain)
		wantFailure(t, db, audit.Verify, c.want)
	}
}
