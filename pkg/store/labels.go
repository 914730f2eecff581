package store

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// reservedNames are the keys, values and columns of tables, which no parameter or metric may hide.
var reservedNames = strings.Fields(`
	experiment scenario parameters scenario_version target range delta δ side method running n m guarantee input_kind
	settings tuning version kl input posterior none repetition seed interval lower upper width coverage empirical time
	seconds id ids runs notes macro_key requested_delta kl_asserted draws range_low range_high method_version method_seed
	sweep_repetition data_seed true_mean input_hash tags warnings figures`)

func checkName(kind, name string) error {
	if name == "" || !utf8.ValidString(name) || strings.ContainsFunc(name, unicode.IsControl) {
		return fmt.Errorf("the %s %q must be one line of UTF-8 text, and not empty", kind, name)
	}
	return nil
}

func checkKey(kind, key string) error {
	if slices.Contains(reservedNames, strings.ToLower(key)) {
		return fmt.Errorf("%q is a built-in name in tables, so no %s can have it: choose another, such as my_%[1]s", key, kind)
	}
	if strings.TrimSpace(key) != key {
		return fmt.Errorf("the %s's name %q begins or ends with a space", kind, key)
	}
	return checkName(kind+"'s name", key)
}

// CheckLabels returns an error if a run could not be stored with these parameters and metrics.
func CheckLabels(params map[string]string, metrics map[string]float64) error {
	for _, key := range slices.Sorted(maps.Keys(params)) {
		err := checkName("value of the parameter "+key, params[key])
		if key != "seed" && key != "repetition" { // these two mark repetitions
			err = cmp.Or(checkKey("parameter", key), err)
		}
		if err != nil {
			return err
		}
	}
	for _, key := range slices.Sorted(maps.Keys(metrics)) {
		if err := checkKey("metric", key); err != nil {
			return err
		}
		if value := metrics[key]; math.IsNaN(value) || math.IsInf(value, 0) {
			return fmt.Errorf("the metric %s is %v; it must be a finite number", key, value)
		}
		if _, taken := params[key]; taken {
			return fmt.Errorf("%q names both a parameter and a metric: rename one", key)
		}
	}
	return nil
}

// SetMetrics adds metrics to the selected runs, replaces those of the same names, and returns the number of runs.
// It refuses a filter that selects everything.
func (s *Store) SetMetrics(f Filter, metrics map[string]float64) (changed int, err error) {
	if f.IsZero() {
		return 0, errors.New("setting metrics needs a filter, such as an id or a parameter")
	}
	where, args, err := f.where()
	if err = cmp.Or(err, CheckLabels(nil, metrics)); err != nil {
		return 0, err
	}
	err = s.write(func(tx transaction) error {
		var numbers []int64
		if err := tx.Select(&numbers, "SELECT run FROM runs"+where, args...); err != nil {
			return err
		}
		p, err := readPage(tx, numbers)
		if err != nil {
			return err
		}
		w := newWriter(tx)
		for number, rec := range p.byNumber {
			if err := CheckLabels(rec.params, metrics); err != nil {
				return fmt.Errorf("run %s: %w", rec.ID, err)
			}
			w.setMetrics(number, metrics)
		}
		changed = len(numbers)
		return w.err
	})
	return changed, err
}
