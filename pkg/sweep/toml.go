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
	"reflect"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/methods"
)

// Load reads a spec from a TOML file. The files that it names are found from its own folder.
func Load(path string) (spec Spec, err error) {
	file, err := os.Open(path)
	if err != nil {
		return Spec{}, fmt.Errorf("cannot read the spec: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	if err := spec.Decode(file, filepath.Dir(path)); err != nil {
		return Spec{}, fmt.Errorf("%s: %w", path, err)
	}
	return spec, nil
}

// keys lists the keys that stand above the first heading, and the two headings under which the keys are the user's own.
func (s *Spec) keys() keys {
	return keys{
		"experiment": &s.Experiment, "methods": &s.Methods, "n": &s.N, "delta": &s.Delta, "draws": &s.Draws,
		"repetitions": &s.Repetitions, "seed": &s.Seed, "side": (*string)(&s.Side), "tags": &s.Tags,
		"hash_only": &s.HashOnly, "params": &s.Params, "metrics": &s.Metrics,
	}
}

const maxSpecBytes = 1 << 22

// Decode replaces the spec by one in TOML. An unknown key is an error. The files that it names are found from folder.
func (s *Spec) Decode(r io.Reader, folder string) error {
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), maxSpecBytes+1))
	if err != nil {
		return err
	}
	if len(text) > maxSpecBytes {
		return notice.Refuse("not-toml", "it is larger than 4 MiB, so it is no sweep's spec")
	}
	var top, scenario, tuning tomlTable
	if err := toml.Unmarshal(text, &top); err != nil {
		return syntaxError(err, string(text))
	}
	if name, ok := top["scenario"].(string); ok {
		top["scenario"] = tomlTable{"name": name}
	}
	*s = Spec{}
	k := s.keys()
	k["scenario"], k["tuning"] = &scenario, &tuning
	if err := cmp.Or(k.read(top, ""), s.readTuning(tuning)); err != nil {
		return err
	}
	if pasted, ok := scenario["scenario"].(tomlTable); ok { // a message's scenario.kl = 1, put under the heading
		delete(scenario, "scenario")
		maps.Copy(scenario, pasted)
	}
	if scenario["file"] != nil {
		err = s.readFile(scenario, folder)
	} else {
		err = s.readBuiltIn(scenario)
	}
	s.Scenario.decoded = true
	return s.worded(err)
}

func syntaxError(err error, text string) error {
	cause, located := errors.AsType[*toml.DecodeError](err)
	problem := strings.TrimPrefix(err.Error(), "toml: ")
	if !located {
		return notice.Refuse("not-toml", "it is not valid TOML: %s", problem)
	}
	row, _ := cause.Position()
	lines := strings.Split(text, "\n")
	line := strings.TrimSpace(lines[min(max(row, 1), len(lines))-1])
	return notice.Refuse("not-toml", `line %d, %.60q, is not valid TOML (%s); write key = value, with text, ranges and `+
		`paths in plain quotes, as in n = "2^1..2^15" or file = 'C:\losses.csv'`, notice.Named("line", row), line, problem)
}

func (s *Spec) readTuning(table tomlTable) error {
	k := keys{}
	for _, option := range methods.Options() {
		value, given := asNumber(table[option.Name])
		if given && value == 0 { // a method would take it for its default
			return notice.Refuse("wrong-value", "%s under [tuning] is 0; leave it out for the default",
				notice.Named("key", option.Name))
		}
		if s.Tuning, k[option.Name] = s.Tuning.With(option.Name, value), new(float64); option.Whole {
			k[option.Name] = new(int)
		}
	}
	return k.read(table, " under [tuning]")
}

const underScenario = " under [scenario]"

func (s *Spec) readBuiltIn(table tomlTable) error {
	s.Scenario.name = fmt.Sprint(cmp.Or(table["name"], ""))
	kind, known := builtIns[s.Scenario.name]
	if !known { // a plan says what is wrong with the name
		return nil
	}
	k := keys{"name": new(string)}
	for name := range kind.defaults {
		k[name] = new(float64)
	}
	if kind.optional != nil {
		k[drawEvery], k[drawMeans] = new(int), new(bool)
	}
	for name, value := range table {
		if x, isNumber := asNumber(value); isNumber || value == true {
			s.Scenario = s.Scenario.With(name, cmp.Or(x, indicator(value == true)))
		}
	}
	return k.read(table, underScenario)
}

// String returns the spec as TOML, with its defaults filled in.
// Decode reads it back, unless the scenario was made in Go, of which it holds only the name.
func (s Spec) String() string { return s.spelled(func(path string) string { return path }) }

// spelled returns what String does, with each path as the function gives it.
func (s Spec) spelled(path func(string) string) string {
	s = s.filled()
	scenario, tuning := tomlTable{"name": s.Scenario.name}, tomlTable{}
	top := tomlTable{"scenario": scenario, "seed": s.Seed}
	for name, variable := range s.keys() {
		value := reflect.ValueOf(variable).Elem()
		if isList := value.Kind() == reflect.Slice || value.Kind() == reflect.Map; !value.IsZero() && (!isList || value.Len() > 0) {
			top[name] = value.Interface()
		}
	}
	if s.Seed > math.MaxInt64 {
		top["seed"] = strconv.FormatUint(s.Seed, 10)
	}
	for _, option := range methods.Options() {
		if value := s.Tuning.Get(option.Name); value != 0 {
			top["tuning"], tuning[option.Name] = tuning, value
		}
	}
	for name, value := range s.Scenario.filled() {
		if scenario[name] = value; name == drawMeans {
			scenario[name] = true
		}
	}
	if s.Scenario.table != nil {
		maps.Copy(scenario, s.Scenario.table.given)
	}
	for _, key := range []string{"file", "weights", "prior"} {
		if name, isPath := scenario[key].(string); isPath {
			scenario[key] = path(name)
		}
	}
	text, err := toml.Marshal(top)
	if err != nil {
		return "# " + err.Error()
	}
	return string(text)
}
