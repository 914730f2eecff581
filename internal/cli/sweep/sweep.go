// Package sweep is the command coinbet sweep.
package sweep

import (
	"errors"
	"fmt"
	"maps"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

type options struct {
	shard  string
	tasks  int
	sbatch []string
	print  bool
	force  bool
	labels *shell.LabelFlags
}

// Command returns the command.
func Command() *cobra.Command {
	var o options
	cmd := &cobra.Command{
		Use:   "sweep SPEC.toml",
		Short: "Run scenario × methods × n × δ × repetitions into the archive",
		Long: `Run scenario × methods × n × δ × repetitions into the archive.

Runs that the archive already holds are not computed again, so the same command
resumes a sweep that was interrupted or extended. "-" reads the spec from
standard input, and coinbet init writes some examples. A short one:

  scenario = "binomial"    # or bernoulli, gaussian, pi, or a [scenario] table with a file
  methods = ["coinbet", "maurer"]
  n = "2^1..2^10"
  delta = 0.05
  repetitions = 20`,
		Example: `  coinbet sweep specs/figure1.toml
  coinbet sweep specs/figure1.toml --shard 2/8 --db part2.db
  coinbet sweep specs/figure1.toml --slurm 8 --sbatch "--time=30 --cpus-per-task=4"`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("sweep takes one spec, as in coinbet sweep specs/figure1.toml; got %d", len(args))
			}
			return nil
		},
		ValidArgsFunction: cobra.FixedCompletions([]string{"toml"}, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return o.run(cmd, args[0]) },
	}
	o.labels = shell.AddLabelFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&o.shard, "shard", "", "run only part `I/N`, from 1/N to N/N; without --db, into results-I-of-N.db")
	flags.IntVar(&o.tasks, "slurm", 0, "submit a Slurm array of `N` shards, and a job that then merges them into --db")
	flags.StringArrayVar(&o.sbatch, "sbatch", nil, "with --slurm: further `options` for sbatch, quoted as in a shell")
	flags.BoolVar(&o.print, "print", false, "with --slurm: print the shell script that submits the jobs, and run nothing")
	flags.BoolVar(&o.force, "force", false, "replace a metric even where the stored runs have different values of it")
	return cmd
}

func (o options) run(cmd *cobra.Command, path string) error {
	given := cmd.Flags().Changed
	switch {
	case given("slurm") && given("shard"):
		return errors.New("--slurm runs every shard: leave out --shard")
	case given("slurm") && o.tasks < 1:
		return fmt.Errorf("--slurm is %d; it must be a number of tasks, 1 or more", o.tasks)
	case !given("slurm") && (o.print || given("sbatch")):
		return errors.New("--print and --sbatch need --slurm N")
	}
	archive := shell.Database(cmd)
	var shard sweep.Shard
	if given("shard") {
		_, err := fmt.Sscanf(o.shard+"\n", "%d/%d\n", &shard.Index, &shard.Count)
		if err != nil || shard.Index < 1 || shard.Index > shard.Count {
			return notice.Refuse("no-such-shard", "--shard is %q; it must be I/N with I from 1 to N, as in 2/8", o.shard)
		}
		if !given("db") {
			archive = fmt.Sprintf("results-%d-of-%d.db", shard.Index, shard.Count)
		}
	}
	spec, err := o.load(cmd, path)
	if err != nil {
		return err
	}
	if given("slurm") {
		return o.slurm(cmd, spec, path)
	}
	if _, _, err := spec.Check(cmd.Context(), nil); err != nil { // before a faulty spec can leave an empty archive behind
		return fmt.Errorf("%s: %w", path, err)
	}
	return runHere(cmd, spec, shard, archive)
}

// load returns the spec with the flags' labels, which win over its own.
func (o options) load(cmd *cobra.Command, path string) (spec sweep.Spec, err error) {
	params, metrics, err := o.labels.Labels()
	if err != nil {
		return spec, err
	}
	if path == "-" {
		err = spec.Decode(cmd.InOrStdin(), ".")
	} else {
		spec, err = sweep.Load(path)
	}
	spec.Params, spec.Metrics, spec.Force = merged(spec.Params, params), merged(spec.Metrics, metrics), o.force
	return spec, err
}

func merged[Value any](first, second map[string]Value) map[string]Value {
	all := map[string]Value{}
	maps.Copy(all, first)
	maps.Copy(all, second)
	return all
}

func runHere(cmd *cobra.Command, spec sweep.Spec, shard sweep.Shard, path string) error {
	ctx, stop := shell.UntilSignal(cmd)
	defer stop()
	shell.OutliveReader(cmd)
	open := store.Open
	if shard != (sweep.Shard{}) {
		open = store.OpenShard
	}
	archive, err := open(path)
	if err != nil {
		return err
	}
	outcome, err := sweep.RunContext(ctx, archive, spec, shard)
	for _, n := range outcome.Notices {
		shell.Warn(cmd, n)
	}
	if err != nil && ctx.Err() != nil {
		err = notice.Refuse("interrupted", "interrupted, with %d new runs saved in %s; the same command resumes the sweep",
			outcome.Computed, path)
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		return err
	}
	fmt.Fprintf(cmd.OutOrStdout(), "%s: %d runs computed, %d already in %s\n",
		outcome.Experiment, outcome.Computed, outcome.Reused, path)
	return nil
}
