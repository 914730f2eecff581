package store_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/store"
)

// BenchmarkSave stores 50,000 coin-betting runs of a scenario, with both certificates and their traces, in
// batches of 1,000. It then inserts the same rows, ready-made, into the same schema by prepared statements.
func BenchmarkSave(b *testing.B) {
	const count, batch = 50000, 1000
	runs := repetitions(count)
	var saving, bare time.Duration
	for b.Loop() {
		db, _ := storetest.New(b)
		start := time.Now()
		for some := range slices.Chunk(runs, batch) {
			must(db.SaveRuns(some...))
		}
		saving += time.Since(start)
		bare += insertBare(b, db, count/batch)
		b.ReportMetric(float64(rowsOf(db, "trace"))/count, "trace-rows/run")
	}
	b.ReportMetric(float64(b.N*count)/saving.Seconds(), "runs/s")
	b.ReportMetric(float64(b.N*count)/bare.Seconds(), "bare-runs/s")
	b.ReportMetric(bare.Seconds()/saving.Seconds(), "of-bare")
}

// insertBare copies the source's runs to a new archive in that many transactions, and times the inserts alone.
func insertBare(b *testing.B, source *store.Store, batches int) time.Duration {
	tables := map[string]store.Rows{}
	for _, table := range []string{"runs", "certificates", "trace"} {
		tables[table] = must(source.Query("SELECT * FROM " + table))
	}
	target, _ := storetest.New(b)
	plain := storetest.Plain(b, target.Path())
	must(plain.Exec("PRAGMA cache_size = -32768"))
	start := time.Now()
	for i := range batches {
		tx := must(plain.Begin())
		for table, rows := range tables {
			insert := must(tx.Prepare(fmt.Sprintf("INSERT INTO %s VALUES (?%s)", table, strings.Repeat(", ?", len(rows.Columns)-1))))
			for _, row := range rows.Values[i*len(rows.Values)/batches : (i+1)*len(rows.Values)/batches] {
				must(insert.Exec(row...))
			}
		}
		storetest.Do(tx.Commit())
	}
	return time.Since(start)
}

func BenchmarkEach(b *testing.B) {
	const count = 50000
	db, _ := storetest.New(b, repetitions(count)...)
	for b.Loop() {
		storetest.Do(db.Each(store.Filter{}, func(store.Run) error { return nil }))
	}
	b.ReportMetric(float64(b.N*count)/b.Elapsed().Seconds(), "runs/s")
}
