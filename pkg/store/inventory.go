package store

import (
	"errors"
	"slices"
	"strings"
)

// An Inventory says which of the optional facts any of the selected runs has.
type Inventory struct {
	// Params and Metrics hold the names, in order.
	Params, Metrics []string
	// Targets, Kinds, Versions and Families say that some run has a target other than the expected loss,
	// an input other than a table, a scenario with a version, or members.
	Targets, Kinds, Versions, Families bool
}

// Files returns the names of the files that the archive's runs were read from, without their folders.
func (s *Store) Files() ([]string, error) {
	names, err := selectAll[string](s, "SELECT DISTINCT file FROM runs WHERE file NOT NULL")
	for _, joined := range names {
		names = append(names, strings.Split(joined, betweenFiles)...)
	}
	return slices.Compact(slices.Sorted(slices.Values(names))), err
}

// Inventory lets a caller lay out its columns before it streams the runs.
func (s *Store) Inventory(f Filter) (has Inventory, err error) {
	where, args, err := f.where()
	if err != nil {
		return has, err
	}
	err = s.read(func(tx transaction) error {
		names := func(into *[]string, table string) error {
			return tx.Select(into, "SELECT DISTINCT key FROM "+table+" AS label"+
				" WHERE EXISTS (SELECT 1 FROM runs"+where+" AND runs.run = label.run) ORDER BY key", args...)
		}
		return errors.Join(names(&has.Params, "params"), names(&has.Metrics, "metrics"),
			tx.Get(&has, "SELECT count(coalesce(target, target_words)) > 0 AS targets, count(kind) > 0 AS kinds, "+
				"count(scenario_version) > 0 AS versions, count(question) > 0 AS families FROM "+withAnnexes+where, args...))
	})
	return has, err
}
