package sweep

import (
	"cmp"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/wording"
	"github.com/coinbet/coinbet/pkg/methods"
)

// specKeys maps the flags of coinbet bound to the keys that do the same in a spec.
func specKeys() map[string]string {
	flag := func(key string) string { return "--" + strings.ReplaceAll(key, "_", "-") }
	byFlag := map[string]string{"--method": "methods"}
	for _, key := range topKeys() {
		byFlag[flag(key)] = key
	}
	for _, key := range fileKeys() {
		if key != "file" { // --file belongs to the commands that check runs
			byFlag[flag(key)] = "scenario." + key
		}
	}
	for _, option := range methods.Options() {
		byFlag[flag(cmp.Or(option.Flag, option.Name))] = "tuning." + option.Name
	}
	return byFlag
}

// A specError is an error whose text names a spec's keys in place of Go options.
type specError struct{ error }

func (e specError) Error() string { return wording.ForSpec(e.error.Error(), specKeys()) }
func (e specError) Unwrap() error { return e.error }

// reworded returns an error in the words of the user who wrote the sweep.
func (s Spec) reworded(err error) error {
	if err == nil || !s.Scenario.decoded {
		return err
	}
	return specError{err}
}

// rewordedOnce does the same for warnings, and drops those that repeat.
func (s Spec) rewordedOnce(warnings []string) (distinct []string) {
	keys := specKeys()
	for _, warning := range warnings {
		if s.Scenario.decoded {
			warning = wording.ForSpec(warning, keys)
		}
		if !slices.Contains(distinct, warning) {
			distinct = append(distinct, warning)
		}
	}
	return distinct
}
