package audit_test

import (
	"fmt"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/internal/limits"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/methods"
	"github.com/coinbet/coinbet/pkg/store"
)

// FuzzForgedRun sets one column of one run, and recomputes every digest. If the run still
// passes, its interval must hold the one that its method gives for the inputs as they now are.
func FuzzForgedRun(f *testing.F) {
	old := must(store.OpenReadOnly(fixture(1)))
	defer func() { storetest.Do(old.Close()) }()
	var runs []store.Run
	storetest.Do(old.Walk(store.Filter{}, func(r store.Run, altered error) error {
		runs = append(runs, r)
		return altered
	}))
	columns := must(old.Query(`SELECT t.value, c.name, c.type FROM json_each('["runs", "certificates", "posteriors"]') AS t, pragma_table_info(t.value) AS c
		WHERE c.name NOT IN ('run', 'id', 'checksum', 'posterior_hash') ORDER BY t.key, c.cid`)).Values
	texts := []string{"upper", "maurer", "7", "[0.1,0.2,0.3,0.4]", `{"pilot":3}`, "p=0.25", "[0]"}
	for i := range columns {
		f.Add(uint8(7*i), uint8(i), int64(i%3), 0.125, texts[i%len(texts)])
	}
	f.Fuzz(func(t *testing.T, run, column uint8, whole int64, real float64, text string) {
		db, _ := storetest.New(t, runs[int(run)%len(runs)])
		plain, c := storetest.Plain(t, db.Path()), columns[int(column)%len(columns)]
		value := map[any]any{"INTEGER": whole, "REAL": real, "TEXT": text}[c[2]]
		edit := fmt.Sprintf("UPDATE %s SET %s = ?", c[0], c[1])
		if _, err := plain.Exec(edit, value); err != nil {
			return // a constraint refuses it
		}
		recomputeDigests(plain)
		if _, err := audit.Verify(db, audit.Options{}); err != nil {
			return
		}
		r := must(db.Get(must(db.IDs(store.Filter{}))[0]))
		if r.Losses == nil {
			return
		}
		low, high := r.Description.Range.Ends()
		fresh, err := must(methods.Lookup(r.Method)).Replay(t.Context(), r.Result)
		if slack := limits.Tolerance * (high - low); err != nil || r.Lower > fresh.Lower+slack ||
			r.Upper < fresh.Upper-slack || r.Delta < fresh.Delta || r.Guarantee != fresh.Guarantee {
			t.Errorf("after %s with %v, %s of %s passes as\n%v\nbut computing it gives %v\n%v", edit, value, r.Method,
				r.Experiment, r.Result, err, fresh)
		}
	})
}
