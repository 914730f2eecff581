package store_test

import (
	"fmt"
	"path/filepath"
	"testing"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func TestInventoryIsOfTheSelectedRuns(t *testing.T) {
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 1)}
	result, err := coinbet.Maurer.BoundInput(t.Context(), coinbet.Summary(0.1, 100), request)
	if err != nil {
		t.Fatal(err)
	}
	archive, err := store.Open(filepath.Join(t.TempDir(), "results.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = archive.Close() }()
	ids, err := archive.SaveRuns(
		store.Run{Experiment: "a", Result: result, Params: map[string]string{"lr": "1", "depth": "2"}},
		store.Run{Experiment: "b", Result: result, Metrics: map[string]float64{"acc": 1}})
	if err != nil {
		t.Fatal(err)
	}
	for want, filter := range map[string]store.Filter{
		"{[depth lr] [acc] false true false false}": {},
		"{[depth lr] [] false true false false}":    {Params: map[string][]string{"lr": {"1"}}},
		"{[] [acc] false true false false}":         {IDs: ids[1:]},
		"{[] [] false false false false}":           {Experiment: "c"},
	} {
		if has, err := archive.Inventory(filter); err != nil || fmt.Sprint(has) != want {
			t.Errorf("%s: got %v, %v; want %s", filter, has, err, want)
		}
	}
}
