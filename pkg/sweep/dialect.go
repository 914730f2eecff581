package sweep

import (
	"strconv"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// specDialect spells an option as a line of a spec, such as scenario.group = "doc". One that no key sets stays a flag.
func specDialect(o notice.Option) string {
	name, negated := strings.CutPrefix(strings.ReplaceAll(o.Flag, "-", "_"), "no_")
	key, variable := "scenario."+name, new(fileScenario).keys()[name]
	if variable == nil || name == "file" { // --file belongs to the commands that check runs
		key, variable = name, new(Spec).keys()[name]
	}
	for _, option := range methods.Options() {
		if option.Name == name || option.Flag == o.Flag {
			key, variable = "tuning."+option.Name, new(float64)
		}
	}
	_, isSwitch := assign(variable, true)
	_, isNumber := assign(variable, 1.0)
	switch {
	case name == "method":
		return specDialect(notice.Option{Flag: "methods", Value: o.Value})
	case variable == nil:
		return notice.CommandLine(o)
	case isSwitch:
		return key + " = " + strconv.FormatBool(!negated)
	case o.Value == "":
		return key
	case name == "range":
		return key + " = [" + o.Value + "]"
	case isNumber:
		return key + " = " + o.Value
	}
	return key + " = " + strconv.Quote(o.Value)
}

// A specError speaks of a spec's keys, in whatever dialect its caller speaks.
type specError struct{ error }

func (e specError) Error() string { return notice.Words(e.error, specDialect) }
func (e specError) Unwrap() error { return e.error }

// worded returns an error in the words of the user who wrote the sweep.
func (s Spec) worded(err error) error {
	if err == nil || !s.Scenario.decoded {
		return err
	}
	return specError{err}
}

// wordedOnce does the same for notices, and drops those that repeat.
func (s Spec) wordedOnce(lists ...[]coinbet.Notice) []coinbet.Notice {
	notices := notice.Distinct(lists...)
	for i, n := range notices {
		if n.Note = ""; s.Scenario.decoded { // without its note, a notice's words are its advice
			notices[i] = notices[i].Advising("%s", n.In(specDialect))
		}
	}
	return notices
}
