package audit

import (
	"cmp"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
	"github.com/coinbet/coinbet/pkg/store"
)

// Runs are checked in parallel, a batch at a time. These limits bound a batch's memory.
const (
	batchRuns    = 256
	batchLosses  = 1 << 24
	batchColumns = 1 << 15 // a run holds several lists of m numbers
)

func audit(db *store.Store, options Options, name string, c check) (Report, error) {
	report := Report{Check: name}
	total, err := db.Count(options.Filter)
	if err = cmp.Or(db.CheckFile(), err, db.Require(options.Filter)); err != nil {
		return report, err
	}
	ctx, cancel := host.Attach(db.Context())
	defer cancel()
	bar := host.Start(ctx, name, int64(total))
	defer bar.Finish()

	a := auditor{options, c, db, &suppliedTables{tables: options.Tables}}
	var (
		batch   []func() finding
		columns int
		losses  float64
		key     string
		shared  finder // of the runs on the same losses
	)
	flush := func() error {
		findings := make([]finding, len(batch))
		parallel.For(len(batch), func(i int) {
			findings[i] = batch[i]()
			bar.Add(1)
		})
		if err := ctx.Err(); err != nil { // a check that was cut short did not fail
			return err
		}
		report.add(findings)
		batch, losses, columns = nil, 0, 0
		return nil
	}
	err = db.Walk(options.Filter, func(r store.Run, altered error) error {
		if next, held := inputOf(r); next != key {
			if losses > batchLosses {
				if err := flush(); err != nil {
					return err
				}
			}
			key, shared = next, a.supplied.finder(r)
			losses += held
		}
		find := shared
		batch = append(batch, func() finding { return a.judge(ctx, r, altered, find) })
		columns += r.M + len(r.Members)
		if len(batch) < batchRuns && columns < batchColumns {
			return nil
		}
		return flush()
	})
	if err == nil {
		err = flush()
	}
	report.sort()
	return report, cmp.Or(err, report.verdict())
}
