package intervals

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An output prints results and stores them.
type output struct {
	cmd          *cobra.Command
	json, noSave bool
	template     store.Run // what every run shares
	warned       []string
}

func addOutputFlags(cmd *cobra.Command) *output {
	o, flags := &output{cmd: cmd}, cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print one JSON object for each interval, at full precision")
	flags.BoolVar(&o.noSave, "no-save", false, "store nothing")
	flags.StringVar(&o.template.Experiment, "experiment", store.DefaultExperiment, "the `name` to store the runs under")
	flags.StringSliceVar(&o.template.Tags, "tag", nil, "`tags` to store with the runs")
	flags.BoolVar(&o.template.HashOnly, "hash-only", false, "store the losses' hash, and not the losses")
	labels := shell.AddLabelFlags(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		shell.OutliveReader(cmd)
		if o.template.Experiment == "" { // usually an unset shell variable
			o.template.Experiment = store.DefaultExperiment
			shell.Warn(cmd, "--experiment is empty, so the runs go under "+strconv.Quote(store.DefaultExperiment))
		}
		o.template.Params, o.template.Metrics, err = labels.Labels()
		return err
	}
	return o
}

// A record is a result as --json prints it.
type record struct {
	Method         string             `json:"method"`
	N              int                `json:"n"`
	M              int                `json:"m"`
	Delta          float64            `json:"delta"`
	KL             jsonfloat.Float    `json:"kl"`
	Empirical      jsonfloat.Float    `json:"empirical"`
	Lower          float64            `json:"lower"`
	Upper          float64            `json:"upper"`
	Side           coinbet.Side       `json:"side"`
	Guarantee      coinbet.Guarantee  `json:"guarantee"`
	RequestedDelta float64            `json:"requested_delta"`
	KLAsserted     bool               `json:"kl_asserted"`
	Running        bool               `json:"running,omitempty"`
	Target         string             `json:"target"`
	Kind           string             `json:"input_kind,omitempty"`
	Settings       coinbet.Facts      `json:"settings,omitempty"`
	Params         map[string]string  `json:"params,omitempty"`
	Metrics        map[string]float64 `json:"metrics,omitempty"`
	ID             string             `json:"id,omitempty"`
	Warnings       []string           `json:"warnings,omitempty"`
	Names          []string           `json:"names,omitempty"`
	Weights        []float64          `json:"weights,omitempty"`
}

func recordOf(r *coinbet.Result) record {
	return record{
		Method: r.Method, N: r.N, M: r.M, Delta: r.Delta, KL: jsonfloat.Float(r.KL), Empirical: jsonfloat.Float(r.Empirical),
		Lower: r.Lower, Upper: r.Upper, Side: r.Request.Side, Guarantee: r.Guarantee, RequestedDelta: r.Request.Delta,
		KLAsserted: r.Request.Posterior.Asserted, Running: r.Request.Running, Target: r.Description.Target.String(),
		Kind: r.Kind, Settings: r.Settings, Warnings: shell.Worded(r.Warnings),
	}
}

// warn prints each warning once.
func (o *output) warn(warnings []string) {
	for _, warning := range warnings {
		if !slices.Contains(o.warned, warning) {
			o.warned = append(o.warned, warning)
			shell.Warn(o.cmd, warning)
		}
	}
}

// runsOf warns of what the results say. Their runs also carry the reader's warnings, which it has printed itself,
// and its choices. The reader is nil where no file was read.
func (o *output) runsOf(results coinbet.Results, path string, reader *fileflags.Flags) []store.Run {
	var readerWarnings []string
	if reader != nil {
		readerWarnings, o.template.Reading = reader.Warnings, reader.Choices()
	}
	o.warn(results.Warnings())
	runs := make([]store.Run, len(results))
	for i, r := range results {
		runs[i] = o.template
		runs[i].Result, runs[i].Warnings = r, shell.Worded(slices.Concat(readerWarnings, r.Warnings))
		if path != "-" && path != "" {
			runs[i].File = filepath.Base(path)
		}
	}
	return runs
}

// storedRecord returns a run's record, with the id that it is stored under.
func (o *output) storedRecord(run store.Run) (line record, err error) {
	line = recordOf(&run.Result)
	if line.Params, line.Metrics = run.Params, run.Metrics; !o.noSave {
		line.ID, err = store.ID(run)
	}
	return line, err
}

func (o *output) printJSON(runs []store.Run, withWeights bool) error {
	encoder := json.NewEncoder(o.cmd.OutOrStdout())
	for _, run := range runs {
		line, err := o.storedRecord(run)
		if withWeights {
			line.Names, line.Weights = run.Description.Names, run.Weights()
		}
		if err == nil {
			err = encoder.Encode(line)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// report prints the runs, and then stores them.
func (o *output) report(runs []store.Run) (err error) {
	if o.json {
		err = o.printJSON(runs, false)
	} else {
		results := make(coinbet.Results, len(runs))
		for i, run := range runs {
			results[i] = run.Result
		}
		_, err = fmt.Fprintln(o.cmd.OutOrStdout(), results.Text())
	}
	return errors.Join(err, o.save(runs))
}

// save comes after printing, so that an archive's failure does not lose the figures.
func (o *output) save(runs []store.Run) error {
	if o.noSave {
		return nil
	}
	var ids []string
	archive, err := store.Open(shell.Database(o.cmd))
	if err == nil {
		ids, err = archive.SaveRuns(runs...)
		err = errors.Join(err, archive.Close())
	}
	if err != nil {
		return fmt.Errorf("nothing was stored: %w", err)
	}
	stored := fmt.Sprintf("Stored %s in %s, experiment %q.", shell.CountRuns(len(runs)), shell.Database(o.cmd),
		o.template.Experiment)
	if len(ids) == 1 {
		stored += " Its id is " + ids[0]
	}
	fmt.Fprintln(o.cmd.ErrOrStderr(), stored)
	return nil
}
