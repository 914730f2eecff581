package sweep

import (
	"cmp"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// A fileScenario holds the keys under [scenario] for a loss file. They are those of coinbet bound's flags.
type fileScenario struct {
	table
	name, rows, weights, prior string
	knownRange, higher, lower  bool
	options                    lossfile.Options
}

var wordStart = regexp.MustCompile(`\B[A-Z]`)

// keys gives each of the reader's options a key too: skip_rows for SkipRows.
func (f *fileScenario) keys() keys {
	k := keys{
		"file": &f.path, "name": &f.name, "rows": &f.rows, "weights": &f.weights, "prior": &f.prior,
		"kl": &f.posterior.KL, "draws": &f.posterior.Draws, drawEvery: &f.layout.every, drawMeans: &f.layout.means,
		"known_range": &f.knownRange, "higher_is_better": &f.higher, "lower_is_better": &f.lower,
	}
	for field, value := range reflect.ValueOf(&f.options).Elem().Fields() {
		if want, _ := assign(reflect.New(field.Type).Interface(), nil); want != "" && field.Name != "InMemory" {
			k[strings.ToLower(wordStart.ReplaceAllString(field.Name, "_$0"))] = value.Addr().Interface()
		}
	}
	k["header"], k["index"] = (*presence)(&f.options.Header), (*presence)(&f.options.Index)
	k["where"] = (*conditions)(&f.options.Where)
	return k
}

type (
	presence   string   // is true or false in a spec
	conditions []string // are not split at commas, which a field's value may hold
)

// check refuses keys that have the right type, but no meaning.
func (f *fileScenario) check() error {
	for name, value := range f.given {
		if list, isList := value.([]any); value == "" || isList && len(list) == 0 { // as from a template's unset variable
			return notice.Refuse("wrong-value", "%s%s is empty: fill it in, or leave it out", notice.Named("key", name), underScenario)
		}
	}
	switch rows := notice.Named("key", "rows"); {
	case f.path == "-":
		return notice.Refuse("wrong-value", `%s is "-"; it must be the path of a loss file`, notice.Named("key", "file"))
	case f.rows != "" && f.rows != "shuffle" && f.rows != "resample":
		return notice.Refuse("wrong-value", `%s is %q; it must be "shuffle" or "resample"`, rows, f.rows)
	case f.rows == "resample" && (f.options.Missing == "worst" || f.options.By != ""):
		return notice.Refuse("wrong-value", "resampled %s keep neither groups nor unknown losses: "+
			`leave out by and missing = "worst"`, rows)
	case f.rows != "" && f.layout != layout{}:
		return notice.Refuse("blocks-moved", "%s would move rows between the blocks that share a draw, "+
			"so it cannot go with %s or %s", rows, drawEvery, drawMeans)
	}
	return nil
}

// readFile makes the scenario of the loss file that a spec names, with its weights and prior.
func (s *Spec) readFile(given tomlTable, folder string) (err error) {
	f := &fileScenario{table: table{given: given}}
	if err := cmp.Or(f.keys().read(given, underScenario), f.check()); err != nil {
		return err
	}
	find := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	f.path, f.resample, f.posterior.Asserted = find(f.path), f.rows == "resample", given["kl"] != nil
	f.posterior.Draws = f.posterior.Draws || f.layout != layout{}
	f.options.Warn = func(n notice.Notice) { f.notices = append(f.notices, n) }
	if f.losses, err = lossfile.ReadWith(f.path, f.options); err != nil {
		return err
	}
	d := f.losses.Description()
	d.HigherIsBetter, d.LowerIsBetter = f.higher, f.lower
	if f.losses, err = f.losses.Described(d); err != nil {
		return err
	}
	weights := func(name, role string, count int) ([]float64, error) {
		switch name {
		case "":
			return nil, nil
		case "uniform":
			return coinbet.Uniform(count), nil
		}
		options := lossfile.WeightOptions{Role: role, ByPosition: f.options.ByPosition, Warn: f.options.Warn}
		return lossfile.ReadWeightsWith(find(name), f.losses, options)
	}
	if f.posterior.Weights, err = weights(f.weights, lossfile.Posterior, f.losses.M()); err != nil {
		return err
	}
	f.posterior.Prior, err = weights(f.prior, lossfile.Prior, max(f.losses.M(), d.Pool))
	s.Scenario, s.KnownRange = Scenario{name: cmp.Or(f.name, defaultName(f.path)), table: &f.table}, f.knownRange
	return err
}

// defaultName is the file's name without its extension, unless that would be empty or a built-in scenario's.
func defaultName(path string) string {
	base := filepath.Base(path)
	stem := strings.TrimSuffix(base, filepath.Ext(base))
	if _, taken := builtIns[stem]; taken || stem == "" {
		return base
	}
	return stem
}
