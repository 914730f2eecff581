package intervals

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/fileflags"
	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/texttable"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/best"
	"github.com/coinbet/coinbet/pkg/coinbet"
	"github.com/coinbet/coinbet/pkg/store"
)

func bestCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "best --over PARAM",
		Short: "Pick the best of the stored tries, with the search paid for",
		Long: `For each setting of the other parameters, store the run with the best end over one parameter, such as a prior's σ.

Each of the k tries is computed again from its stored input at δ/k, so the best holds at δ. The archive must hold every try.
The flags that select runs say which may be chosen; the other tries are paid for all the same. The answers get the tag best.
A try that is added later makes an answer stale, until this command is run again.`,
		Example: `  coinbet bound a.npy --draw-every 1 --kl 12.5 --param sigma=0.01
  coinbet bound b.npy --draw-every 1 --kl 3.1 --param sigma=0.03
  coinbet best --over sigma
  coinbet export --tag best`,
		Args: cobra.NoArgs,
	}
	var options best.Options
	out, flags := &output{cmd: cmd}, cmd.Flags()
	selection, reader := filterflags.Add(cmd), fileflags.Add(cmd)
	addDirectionFlags(cmd, &options.HigherIsBetter, &options.LowerIsBetter)
	flags.Lookup("delta").Usage = "the `probability` that an answer misses (default: that of the tries)"
	names := flags.StringSlice("over", nil, "the `parameters` in which the tries differ")
	files := flags.StringArray("file", nil, "a `file` of losses of which the archive has only the hash; may be repeated")
	flags.BoolVar(&out.json, "json", false, "print one JSON object for each answer, at full precision")
	flags.BoolVar(&out.noSave, "no-save", false, "store nothing")
	cmd.RunE = func(cmd *cobra.Command, _ []string) (err error) {
		shell.OutliveReader(cmd)
		if options.Filter, err = selection.Filter(); err != nil {
			return err
		}
		over, deltas := strings.Join(*names, ","), options.Filter.Delta
		if over == "" || len(deltas) > 1 || len(deltas) == 1 && !(deltas[0] > 0) {
			return notice.Refuse("best-incomplete", "best needs %s with a parameter's name, and at most one %s, above 0",
				notice.Option{Flag: "over"}, notice.Option{Flag: "delta"})
		} else if options.Filter.Delta = nil; len(deltas) == 1 {
			options.Delta = deltas[0]
		}
		for _, path := range *files {
			table, err := reader.Read(cmd, path)
			if err != nil {
				return err
			}
			options.Tables = append(options.Tables, table)
		}
		archive, err := store.OpenReadOnly(shell.Database(cmd))
		if err != nil {
			return err
		}
		answers, err := best.Over(archive.WithContext(cmd.Context()), over, options)
		if err = errors.Join(err, archive.Close()); err != nil {
			return err
		}
		return errors.Join(out.printBest(answers, over), out.save(answers))
	}
	return cmd
}

func (o *output) printBest(answers []store.Run, over string) error {
	table := texttable.Table{Header: []string{
		"experiment", "parameters", "method", over, "tries", "n", "δ", "empirical", "lower", "upper",
	}}
	for _, r := range answers {
		o.warn(r.Notices)
		m := r.Members[0]
		lower, upper := texttable.Ends(m.Lower, m.Upper, 6, false)
		table.Add(r.Experiment, coinbet.Facts(r.Params).String(), r.Method, r.Conclusions["choice"], fmt.Sprint(r.M),
			texttable.Count(m.N), fmt.Sprint(r.Delta), texttable.Figure(m.Empirical), lower, upper)
	}
	return o.print(answers, table.String(), nil)
}
