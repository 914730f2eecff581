package audit_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/audit"
	"github.com/coinbet/coinbet/pkg/store"
)

// A flipped bit may fall on something that does not matter, but must never give other numbers that pass.
func TestAFlippedBitNeverPassesWithOtherNumbers(t *testing.T) {
	db, _ := storetest.New(t, storetest.Run())
	clean, want := must(os.ReadFile(db.Path())), must(db.List(store.Filter{}))
	path, rng := filepath.Join(t.TempDir(), "flipped.db"), rand.New(rand.NewPCG(1, 2))
	caught := 0
	for tried := 0; tried < 300; {
		flipped, at := slices.Clone(clean), rng.IntN(len(clean))
		if clean[at] == 0 { // most of the file is free space
			continue
		}
		tried++
		flipped[at] ^= 1 << rng.IntN(8)
		storetest.Do(os.WriteFile(path, flipped, 0o644))
		reader, err := store.OpenReadOnly(path)
		if err == nil {
			if _, err = audit.Verify(reader, audit.Options{}); err == nil &&
				!reflect.DeepEqual(must(reader.List(store.Filter{})), want) {
				t.Errorf("byte %d changed the run, which still passes", at)
			}
			storetest.Do(reader.Close())
		}
		if err != nil {
			caught++
		}
		if !slices.Equal(flipped, must(os.ReadFile(path))) {
			t.Errorf("byte %d: the damaged file was changed", at)
		}
	}
	if caught < 100 {
		t.Errorf("only %d flips were noticed", caught)
	}
}
