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

// readFileScenario reads the loss file that a spec names. The keys are those of coinbet bound's flags.
func readFileScenario(k *keys, folder string) (Scenario, error) {
	t := &table{file: k.text("file"), keys: k.table}
	name, rows, weights, prior := k.text("name"), cmp.Or(k.text("rows"), "shuffle"), k.text("weights"), k.text("prior")
	t.posterior = coinbet.Posterior{KL: k.number("kl"), Asserted: k.has("kl"), Draws: one(k, "draws", "true or false; numbers of draws go above the first [heading]", as[bool])}
	options := readOptions(k)
	options.Warn = func(message string) { t.warnings = append(t.warnings, message) }
	if t.resample = rows == "resample"; !t.resample && rows != "shuffle" {
		k.fail(`rows is %q; it must be "shuffle" or "resample"`, rows)
	}
	if t.file == "" || t.file == "-" {
		k.fail("file is %q; it must be the path of a loss file", t.file)
	}
	err := k.done()
	if err != nil {
		return Scenario{}, err
	}
	find := func(path string) string {
		if filepath.IsAbs(path) {
			return path
		}
		return filepath.Join(folder, path)
	}
	if t.losses, err = lossfile.ReadWith(find(t.file), options); err != nil {
		return Scenario{}, fmt.Errorf("%w (in a spec, a --flag is a key under [scenario])", err)
	}
	var weightsErr, priorErr error
	if weights != "" {
		t.posterior.Weights, weightsErr = lossfile.ReadWeights(find(weights), t.losses)
	}
	if prior == "uniform" {
		t.posterior.Prior = coinbet.Uniform(max(t.losses.M(), t.losses.Description().Pool))
	} else if prior != "" {
		t.posterior.Prior, priorErr = lossfile.ReadWeights(find(prior), t.losses)
	}
	if !k.has("kl") && prior == "" && !t.posterior.Draws && max(t.losses.M(), t.losses.Description().Pool) > 1 {
		priorErr = errors.New(`the file has several columns, so the bounds need prior = "uniform", a prior's file, or kl under [scenario]`)
	}
	if err := cmp.Or(weightsErr, priorErr); err != nil {
		return Scenario{}, err
	}
	return Scenario{name: cmp.Or(name, defaultName(t.file)), table: t}, nil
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
		Header: presence("header"), Index: presence("index"), DecimalComma: k.flag("decimal_comma"), Array: k.text("array"),
	}
	const want = "two numbers, the lower one first, as in [0, 10]"
	if ends := many(k, "range", want, asNumbers); len(ends) == 2 && ends[0] < ends[1] {
		o.Range = coinbet.Range{Low: ends[0], High: ends[1]}
	} else if ends != nil {
		k.fail("range is %v; it must be %s", ends, want)
	}
	return o
}
