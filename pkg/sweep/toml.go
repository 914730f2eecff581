package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/methods"
)

// Load reads a spec from a TOML file. The files that it names are found from its own folder.
func Load(path string) (Spec, error) {
	file, err := os.Open(path)
	if err != nil {
		return Spec{}, fmt.Errorf("cannot read the spec: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	spec, err := Decode(file, filepath.Dir(path))
	if err != nil {
		return Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	return spec, nil
}

const maxSpecBytes = 1 << 22

// Decode reads a spec in TOML. An unknown key is an error. The files that it names are found from folder.
func Decode(r io.Reader, folder string) (Spec, error) {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSpecBytes+1))
	if err != nil {
		return Spec{}, err
	}
	if len(text) > maxSpecBytes {
		return Spec{}, errors.New("it is larger than 4 MiB, so it is no sweep's spec")
	}
	top := &keys{}
	if err := toml.Unmarshal(text, &top.table); err != nil {
		return Spec{}, syntaxError(err, string(text))
	}
	spec, tables := readTop(top)
	spec.Tuning, spec.Params, spec.Metrics = readTuning(tables.tuning), readParams(tables.params), readMetrics(tables.metrics)
	if err := cmp.Or(top.done(), tables.tuning.done(), tables.params.err, tables.metrics.err); err != nil {
		return Spec{}, err
	}
	if spec.Scenario, err = readScenario(tables.scenario, folder); err != nil {
		return Spec{}, specError{err}
	}
	spec.Scenario.decoded = true
	return spec, nil
}

func syntaxError(err error, text string) error {
	cause, located := errors.AsType[*toml.DecodeError](err)
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	if !located {
		return fmt.Errorf("it is not valid TOML: %s", problem)
	}
	row, _ := cause.Position()
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(max(row, 1), len(lines))-1])
	return fmt.Errorf(`line %d, %.60q, is not valid TOML (%s); write key = value, with text, ranges and paths `+
		`in plain quotes, as in n = "2^1..2^15" or file = 'C:\losses.csv'`, row, line, problem)
}

// subtables holds the tables under a spec's headings.
type subtables struct{ scenario, tuning, params, metrics *keys }

func readTop(k *keys) (Spec, subtables) {
	spec := Spec{
		Experiment:  k.text("experiment"),
		Methods:     k.words("methods"),
		N:           k.sizes("n"),
		Delta:       many(k, "delta", "a number or a list of numbers, as in [0.05, 0.01]", asNumbers),
		Draws:       k.sizes("draws"),
		Repetitions: k.count("repetitions"),
		Seed:        one(k, "seed", "a whole number of 0 or more", asSeed),
		Side:        coinbet.Side(k.text("side")),
		Tags:        k.words("tags"),
		HashOnly:    k.flag("hash_only"),
	}
	if name, ok := k.table["scenario"].(string); ok {
		k.table["scenario"] = tomlTable{"name": name}
	}
	return spec, subtables{
		scenario: k.subtable("scenario", "a name in quotes, or one [scenario] table"),
		tuning:   k.subtable("tuning", "one [tuning] table"),
		params:   k.subtable("params", "one [params] table"),
		metrics:  k.subtable("metrics", "one [metrics] table"),
	}
}

func readTuning(k *keys) (tuning coinbet.Tuning) {
	for _, option := range methods.Options() {
		if option.Whole {
			tuning = tuning.With(option.Name, float64(k.count(option.Name)))
			continue
		}
		value := k.number(option.Name)
		if k.has(option.Name) && value == 0 { // a method would take it for its default
			k.fail("%s%s is 0; leave it out for the default", option.Name, k.where)
		}
		tuning = tuning.With(option.Name, value)
	}
	return tuning
}

func readParams(k *keys) map[string]string {
	return each(k, "text, a number, or true or false", asParameter)
}

func readMetrics(k *keys) map[string]float64 { return each(k, "a number", asNumber) }

func topKeys() []string {
	k := &keys{}
	readTop(k)
	return k.asked
}

func readScenario(k *keys, folder string) (Scenario, error) {
	if k.has("file") {
		return readFileScenario(k, folder)
	}
	s := Scenario{name: k.text("name")}
	kind, known := builtIns[s.name]
	if !known { // a plan says what is wrong with the name
		return s, k.err
	}
	for _, name := range slices.Sorted(maps.Keys(kind.defaults)) {
		if value := k.number(name); k.has(name) {
			s = s.With(name, value)
		}
	}
	if slices.Contains(kind.optional, drawEvery) {
		l := readLayout(k)
		s = s.With(drawEvery, float64(l.every)).With(drawMeans, indicator(l.means))
	}
	return s, k.done()
}

// document is a spec as String writes it.
type document struct {
	Experiment  string             `toml:"experiment"`
	Methods     []string           `toml:"methods,omitempty"`
	N           []int              `toml:"n"`
	Delta       []float64          `toml:"delta"`
	Draws       []int              `toml:"draws,omitempty"`
	Repetitions int                `toml:"repetitions"`
	Seed        any                `toml:"seed"`
	Side        coinbet.Side       `toml:"side"`
	Tags        []string           `toml:"tags,omitempty"`
	HashOnly    bool               `toml:"hash_only,omitempty"`
	Scenario    tomlTable          `toml:"scenario"`
	Tuning      tomlTable          `toml:"tuning,omitempty"`
	Params      map[string]string  `toml:"params,omitempty"`
	Metrics     map[string]float64 `toml:"metrics,omitempty"`
}

// String returns the spec as TOML, with its defaults filled in. The archive keeps this text.
// Decode reads it back, unless the scenario was made in Go, of which it holds only the name.
func (s Spec) String() string {
	s = s.filled()
	d := document{
		Experiment: s.Experiment, Methods: s.Methods, N: s.N, Delta: s.Delta, Draws: s.Draws, Repetitions: s.Repetitions,
		Seed: s.Seed, Side: s.Side, Tags: s.Tags, HashOnly: s.HashOnly, Params: s.Params, Metrics: s.Metrics,
		Scenario: tomlTable{"name": s.Scenario.name}, Tuning: tomlTable{},
	}
	for _, option := range methods.Options() {
		if value := s.Tuning.Get(option.Name); value != 0 && option.Whole {
			d.Tuning[option.Name] = int64(value)
		} else if value != 0 {
			d.Tuning[option.Name] = value
		}
	}
	if s.Seed > math.MaxInt64 {
		d.Seed = strconv.FormatUint(s.Seed, 10)
	}
	for _, parameters := range []map[string]float64{builtIns[s.Scenario.name].defaults, s.Scenario.parameters} {
		for name, value := range parameters {
			d.Scenario[name] = value
		}
	}
	delete(d.Scenario, drawEvery)
	delete(d.Scenario, drawMeans)
	if every := s.Scenario.parameters[drawEvery]; every != 0 {
		d.Scenario[drawEvery] = int64(every)
	}
	if s.Scenario.parameters[drawMeans] != 0 {
		d.Scenario[drawMeans] = true
	}
	if s.Scenario.table != nil {
		maps.Copy(d.Scenario, s.Scenario.table.keys)
	}
	text, err := toml.Marshal(d)
	if err != nil {
		return "# " + err.Error()
	}
	return string(text)
}
