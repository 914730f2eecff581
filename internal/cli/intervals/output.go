package intervals

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/jsonfloat"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An output prints results and stores them.
type output struct {
	cmd          *cobra.Command
	json, noSave bool
	template     store.Run // what every run shares
	warned       []notice.Notice
}

func addOutputFlags(cmd *cobra.Command) *output {
	o, flags := &output{cmd: cmd}, cmd.Flags()
	flags.BoolVar(&o.json, "json", false, "print one JSON object for each interval, at full precision")
	flags.BoolVar(&o.noSave, "no-save", false, "store nothing")
	flags.StringVar(&o.template.Experiment, "experiment", "default", "the `name` to store the runs under")
	flags.StringSliceVar(&o.template.Tags, "tag", nil, "`tags` to store with the runs")
	flags.BoolVar(&o.template.HashOnly, "hash-only", false, "store the losses' hash, and not the losses")
	flags.BoolVar(&o.template.Force, "force", false, "replace a stored metric, or a file that holds something else")
	labels := shell.AddLabelFlags(cmd)
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		shell.OutliveReader(cmd)
		if o.template.Experiment == "" { // usually an unset shell variable
			return notice.Refuse("empty-name", "%s is empty: give a name, or leave it out", notice.Option{Flag: "experiment"})
		}
		if o.template.Params, o.template.Metrics, err = labels.Labels(); err != nil || o.noSave {
			return err
		}
		if err := checkArchive(shell.Database(cmd)); err != nil {
			return notice.Refuse("archive-unusable", "%w; to compute without storing, use %s", err, notice.Option{Flag: "no-save"})
		}
		return nil
	}
	return o
}

// checkArchive finds an archive that could not take a run, before the work. It leaves no new file behind.
func checkArchive(path string) error {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if trial, err := os.CreateTemp(filepath.Dir(path), ".coinbet-*"); err == nil {
			return errors.Join(trial.Close(), os.Remove(trial.Name()))
		}
	}
	archive, err := store.Open(path)
	if err != nil {
		return err
	}
	return archive.Close()
}

// readFrom settles whether the archive will keep a table.
func (o *output) readFrom(losses *coinbet.Losses, paths ...string) error {
	if o.noSave {
		return nil
	}
	return o.template.ReadFrom(o.cmd.Context(), losses.N()*losses.M(), paths...)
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
	Upper          jsonfloat.Float    `json:"upper"`
	Side           coinbet.Side       `json:"side"`
	Guarantee      coinbet.Guarantee  `json:"guarantee"`
	RequestedDelta float64            `json:"requested_delta"`
	KLAsserted     bool               `json:"kl_asserted"`
	Running        bool               `json:"running,omitempty"`
	Target         string             `json:"target"`
	Kind           string             `json:"input_kind"`
	Settings       coinbet.Facts      `json:"settings,omitempty"`
	Params         map[string]string  `json:"params,omitempty"`
	Metrics        map[string]float64 `json:"metrics,omitempty"`
	ID             string             `json:"id,omitempty"`
	Warnings       []string           `json:"warnings,omitempty"`
	Notices        []notice.Notice    `json:"notices,omitempty"`
	Names          []string           `json:"names,omitempty"`
	Weights        []float64          `json:"weights,omitempty"`
}

func recordOf(r *coinbet.Result) record {
	return record{
		Method: r.Method, N: r.N, M: r.M, Delta: r.Delta, KL: jsonfloat.Float(r.KL), Empirical: jsonfloat.Float(r.Empirical),
		Lower: r.Lower, Upper: jsonfloat.Float(r.Upper), Side: r.Request.Side, Guarantee: r.Guarantee, RequestedDelta: r.Request.Delta,
		KLAsserted: r.Request.Posterior.Asserted, Running: r.Request.Running, Target: r.Description.Target.String(),
		Kind: r.Kind, Settings: r.Settings, Warnings: shell.Worded(r.Notices), Notices: r.Notices,
	}
}

// warn prints each notice once.
func (o *output) warn(notices []notice.Notice) {
	printed := len(o.warned)
	o.warned = notice.Distinct(o.warned, notices)
	for _, n := range o.warned[printed:] {
		shell.Warn(o.cmd, n)
	}
}

// runsOf prints the results' notices. Their runs also carry the reader's, which it has printed itself.
// The reader is nil where no file was read.
func (o *output) runsOf(results coinbet.Results, reader *fileflags.Flags) []store.Run {
	var read []notice.Notice
	if reader != nil {
		read = reader.Warnings
	}
	o.warned = notice.Distinct(o.warned, read)
	o.warn(results.Notices())
	runs := make([]store.Run, len(results))
	for i, r := range results {
		runs[i] = o.template
		runs[i].Result, runs[i].Notices = r, notice.Distinct(read, r.Notices)
	}
	return runs
}

// storedRecord returns a run's record, with the id that it is stored under.
func (o *output) storedRecord(run store.Run) (line record, err error) {
	line = recordOf(&run.Result)
	if line.Params, line.Metrics = run.Params, run.Metrics; !o.noSave {
		line.ID, err = run.ComputeID()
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
	format := "Stored %s in %s, experiment %q."
	facts := []any{shell.CountRuns(len(runs)), shell.Database(o.cmd), cmp.Or(runs[0].Experiment, "default")}
	if len(ids) == 1 {
		format, facts = format+" Its id is %s", append(facts, notice.Named("id", ids[0]))
	}
	shell.Tell(o.cmd, notice.ForAuthor("stored", format, facts...))
	return nil
}
