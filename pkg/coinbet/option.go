package coinbet

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
)

// An Option is something that a user may state: a method's tuning, or a setting of a kind or of a question.
// Its flag, its key in a spec and its words in a table follow from it.
type Option struct {
	// Name is the key in Tuning or Settings, in specs and in tables, such as "monte_carlo_share".
	Name string
	// Flag is the command line's name, if that is not Name with dashes.
	Flag string
	// Help describes the option and its default. A word in backquotes names the flag's value.
	Help string
	// Whole says that the option counts something, and Switch that it has no value. Any other is a number.
	Whole, Switch bool
	// Optional says that a kind does without this setting.
	Optional bool
}

// Spelled returns the option as an argument of a message, which each dialect spells its own way.
func (o Option) Spelled() notice.Option {
	return notice.Option{Go: o.Name, Flag: cmp.Or(o.Flag, strings.ReplaceAll(o.Name, "_", "-"))}
}

// Tuning holds the options that only some methods read. Zero means the default. Get and With reach any option by name.
type Tuning struct {
	// Blocks is K of Algorithm 1.
	Blocks int
	// Pilot is the number of draws on which dual Monte Carlo chooses η.
	Pilot int
	// MonteCarloShare is the part of δ, in (0, 1), that covers the error of drawing.
	MonteCarloShare float64
	// Resamples is the number of bootstrap resamples.
	Resamples int
	// Other holds the options of any further method.
	Other map[string]float64
}

type setting struct {
	name  string
	value float64
}

// settings lists the options that are set, in the order in which ids spell them.
func (t Tuning) settings() []setting {
	all := []setting{
		{"blocks", float64(t.Blocks)}, {"pilot", float64(t.Pilot)},
		{"monte_carlo_share", t.MonteCarloShare}, {"resamples", float64(t.Resamples)},
	}
	fields := len(all)
	for name, value := range t.Other {
		all = append(all, setting{name, value})
	}
	slices.SortFunc(all[fields:], func(a, b setting) int { return strings.Compare(a.name, b.name) })
	return slices.DeleteFunc(all, func(s setting) bool { return s.value == 0 })
}

// IsZero reports whether no option is set.
func (t Tuning) IsZero() bool { return len(t.settings()) == 0 }

// Get returns the named option, or 0 if it is not set.
func (t Tuning) Get(name string) float64 {
	for _, s := range t.settings() {
		if s.name == name {
			return s.value
		}
	}
	return 0
}

// With returns the tuning with the named option set. A value for one of Tuning's int fields is truncated.
func (t Tuning) With(name string, value float64) Tuning {
	switch name {
	case "blocks":
		t.Blocks = int(value)
	case "pilot":
		t.Pilot = int(value)
	case "monte_carlo_share":
		t.MonteCarloShare = value
	case "resamples":
		t.Resamples = int(value)
	default:
		other := map[string]float64{}
		maps.Copy(other, t.Other)
		other[name], t.Other = value, other
	}
	return t
}

// String lists the options that are set, as name=value.
func (t Tuning) String() string {
	var pairs []string
	for _, s := range t.settings() {
		pairs = append(pairs, s.name+"="+formatNumber(s.value))
	}
	return strings.Join(pairs, " ")
}

// MarshalJSON writes the options that are set as one object.
func (t Tuning) MarshalJSON() ([]byte, error) {
	var pairs []string
	for _, s := range t.settings() {
		name, _ := json.Marshal(s.name) // a string always encodes
		value, err := json.Marshal(s.value)
		if err != nil {
			return nil, err
		}
		pairs = append(pairs, string(name)+":"+string(value))
	}
	return []byte("{" + strings.Join(pairs, ",") + "}"), nil
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Tuning) UnmarshalJSON(text []byte) error {
	var values map[string]float64
	err := json.Unmarshal(text, &values)
	for name, value := range values {
		*t = t.With(name, value)
	}
	return err
}

// Reads returns the request without the seed and the options that the method ignores,
// so that one computation has one id however it was asked for.
func (m Method) Reads(req Request) Request {
	if m.Deterministic {
		req.Seed = 0
	}
	if given := req.Tuning; !given.IsZero() {
		req.Tuning = Tuning{}
		for _, option := range m.Options {
			req.Tuning = req.Tuning.With(option.Name, given.Get(option.Name))
		}
	}
	return req
}

func (m Method) checkOptions(t Tuning) error {
	for _, option := range m.Options {
		if value := t.Get(option.Name); option.Whole && value != math.Trunc(value) {
			return fmt.Errorf("the option %s of %s is %v; it must be a whole number", option.Name, m, value)
		}
	}
	return nil
}
