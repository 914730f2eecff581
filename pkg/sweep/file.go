package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/lossfile"
)

// A fileScenario holds the keys under [scenario] for a loss file. They are those of coinbet bound's flags.
type fileScenario struct {
	table
	name, weights, prior string
	options              lossfile.Options
}

func readFileKeys(k *keys) *fileScenario {
	f := &fileScenario{table: table{file: k.text("file"), keys: k.table}}
	f.name, f.weights, f.prior = k.text("name"), k.text("weights"), k.text("prior")
	rows := cmp.Or(k.text("rows"), "shuffle")
	f.posterior = coinbet.Posterior{KL: k.number("kl"), Asserted: k.has("kl")}
	f.posterior.Draws = one(k, "draws", "true or false; numbers of draws go above the first [heading]", as[bool])
	f.layout, f.options, f.resample = readLayout(k), readOptions(k), rows == "resample"
	inBlocks := f.layout != layout{}
	switch {
	case !f.resample && rows != "shuffle":
		k.fail(`rows is %q; it must be "shuffle" or "resample"`, rows)
	case f.file == "" || f.file == "-":
		k.fail("file is %q; it must be the path of a loss file", f.file)
	case inBlocks && (k.has("rows") || k.has("group")):
		k.fail("rows and group would move rows between the blocks that share a draw, "+
			"so they cannot go with %s or %s", drawEvery, drawMeans)
	}
	f.posterior.Draws = f.posterior.Draws || inBlocks
	return f
}

func fileKeys() []string {
	k := &keys{}
	readFileKeys(k)
	return k.asked
}

func readLayout(k *keys) layout { return layout{every: k.count(drawEvery), means: k.flag(drawMeans)} }

// readFileScenario reads the loss file that a spec names, with its weights and prior.
func readFileScenario(k *keys, folder string) (_ Scenario, err error) {
	f := readFileKeys(k)
	if err := k.done(); err != nil {
		return Scenario{}, err
	}
	find := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	warn := func(message string) { f.warnings = append(f.warnings, message) }
	f.options.Warn, f.reading = warn, readingOf(k)
	if f.losses, err = lossfile.ReadWith(find(f.file), f.options); err != nil {
		return Scenario{}, err
	}
	var weightsErr, priorErr error
	if f.weights == "" && k.has("weights") {
		warn("weights under [scenario] is empty, so the columns have equal weights")
	} else if f.weights != "" {
		options := lossfile.WeightOptions{Role: lossfile.Posterior, Warn: warn}
		f.posterior.Weights, weightsErr = lossfile.ReadWeightsWith(find(f.weights), f.losses, options)
	}
	switch pool := max(f.losses.M(), f.losses.Description().Pool); {
	case f.prior == "uniform":
		f.posterior.Prior = coinbet.Uniform(pool)
	case f.prior != "":
		options := lossfile.WeightOptions{Role: lossfile.Prior, Warn: warn}
		f.posterior.Prior, priorErr = lossfile.ReadWeightsWith(find(f.prior), f.losses, options)
	case !f.posterior.Asserted && !f.posterior.Draws && pool > 1:
		priorErr = errors.New(`the file has several columns, so the bounds need prior = "uniform", ` +
			`a prior's file, or kl under [scenario]; if only one column is a loss, name it with loss`)
	}
	if err := cmp.Or(weightsErr, priorErr); err != nil {
		return Scenario{}, err
	}
	return Scenario{name: cmp.Or(f.name, defaultName(f.file)), table: &f.table}, nil
}

// readingOf lists the keys that say how the file is read, which a check of its runs must be told again.
func readingOf(k *keys) coinbet.Facts {
	options, facts := &keys{}, coinbet.Facts{}
	readOptions(options)
	for _, name := range options.asked {
		if k.has(name) && name != "columns" && name != "range" { // a run's description has these two
			facts[name] = strings.Trim(fmt.Sprint(k.table[name]), "[]")
		}
	}
	return facts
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

func readOptions(k *keys) lossfile.Options {
	presence := func(name string) lossfile.Presence {
		switch {
		case k.flag(name):
			return lossfile.Present
		case k.has(name):
			return lossfile.Absent
		}
		return lossfile.Detect
	}
	o := lossfile.Options{
		Columns: k.words("columns"), Transpose: k.flag("transpose"), Clip: k.flag("clip"),
		Header: presence("header"), Index: presence("index"), DecimalComma: k.flag("decimal_comma"),
		Array: k.text("array"), Loss: k.word("loss"), Group: k.word("group"), Label: k.word("label"),
		SkipRows: k.words("skip_rows"), Independent: k.flag("independent"),
	}
	const want = "two numbers, the lower one first, as in [0, 10]"
	if ends := many(k, "range", want, asNumbers); len(ends) == 2 && ends[0] < ends[1] {
		o.Range = coinbet.Range{Low: ends[0], High: ends[1]}
	} else if ends != nil {
		k.fail("range is %v; it must be %s", ends, want)
	}
	return o
}
