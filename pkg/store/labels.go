package store

import (
	"cmp"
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

// CheckLabels returns an error if a run could not be stored with its experiment, scenario, tags, parameters and metrics.
func (r Run) CheckLabels() error {
	err := checkName("experiment", cmp.Or(r.Experiment, defaultExperiment))
	if r.Scenario != nil {
		err = cmp.Or(err, checkName("scenario", r.Scenario.Name))
	}
	for _, tag := range r.Tags {
		err = cmp.Or(err, checkName("tag", tag))
	}
	return cmp.Or(err, checkLabels(r.Params, r.Metrics))
}

func checkLabels(params map[string]string, metrics map[string]float64) error {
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
