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
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

// An output prints results and stores them.
type output struct {
	cmd          *cobra.Command
	files        *fileflags.Flags // nil where no file is read
	json, noSave bool
	figure       string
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
func (o *output) readFrom(losses *coinbet.Losses, paths []string) error {
	if o.noSave {
		return nil
	}
	return o.template.ReadFrom(o.cmd.Context(), losses.N()*losses.M(), paths...)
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
func (o *output) runsOf(results coinbet.Results) []store.Run {
	var read []notice.Notice
	if o.files != nil {
		read = o.files.Warnings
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

// report prints results as their table, and then stores them.
func (o *output) report(results ...coinbet.Result) error {
	return o.reportAs(coinbet.Results(results).Text(), nil, results...)
}

// reportAs is report with a command's own text. adjust, if not nil, completes the record of a run's i-th interval.
func (o *output) reportAs(text string, adjust func(i int, r *record), results ...coinbet.Result) error {
	runs := o.runsOf(results)
	return errors.Join(o.print(runs, text, adjust), o.save(runs))
}

// print prints the text or, for --json, the runs' records with the ids that they will be stored under.
func (o *output) print(runs []store.Run, text string, adjust func(i int, r *record)) (err error) {
	if !o.json {
		_, err = fmt.Fprintln(o.cmd.OutOrStdout(), text)
		return err
	}
	for _, run := range runs {
		if !o.noSave {
			if run.ID, err = run.ComputeID(); err != nil {
				return err
			}
		}
		for i, r := range recordsOf(run) {
			if adjust != nil {
				adjust(i, &r)
			}
			if err := r.print(o.cmd.OutOrStdout()); err != nil {
				return err
			}
		}
	}
	return nil
}

// printAnswer prints what is no run: its text or, for --json, its records.
func printAnswer[Record any](cmd *cobra.Command, asJSON bool, text string, records ...Record) (err error) {
	if !asJSON {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), text)
	}
	for i := 0; asJSON && i < len(records) && err == nil; i++ {
		err = json.NewEncoder(cmd.OutOrStdout()).Encode(records[i])
	}
	return err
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
