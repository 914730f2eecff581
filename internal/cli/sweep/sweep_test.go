package sweep_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/export"
	"github.com/coinbet/coinbet/internal/cli/runs"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/cli/sweep"
	"github.com/coinbet/coinbet/pkg/store"
)

func program() *cobra.Command {
	root := &cobra.Command{Use: "coinbet"}
	shell.AddDatabaseFlag(root)
	root.AddCommand(sweep.Command(), runs.Command(), export.Command())
	return root
}

// asProgram makes the test binary act as coinbet, for the tests that need a process.
const asProgram = "COINBET_TEST_AS_PROGRAM"

func TestMain(m *testing.M) {
	if os.Getenv(asProgram) != "" {
		shell.Main(program())
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, path, text string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o777))
	check(t, os.WriteFile(path, []byte(text), 0o666))
}

func try(t *testing.T, args ...string) (stdout, stderr string, status int) {
	var out, errs bytes.Buffer
	status = shell.Run(t.Context(), program(), args, strings.NewReader(""), &out, &errs)
	return out.String(), errs.String(), status
}

func coinbet(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := try(t, args...)
	if status != 0 {
		t.Fatalf("coinbet %q: %s", args, stderr)
	}
	return stdout
}

func process(t *testing.T, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), must(os.Executable()), args...)
	cmd.Env = append(os.Environ(), asProgram+"=1")
	return cmd
}

func exported(t *testing.T, archive string) string {
	t.Helper()
	return coinbet(t, "export", "--raw", "--format", "csv", "--db", archive)
}

const spec = `scenario = "binomial"
methods = ["coinbet", "maurer"]
n = "2^1..2^10"
repetitions = 40
`

func TestShardsWriteTheirOwnArchivesAndMergeToTheWhole(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "s.toml", spec)
	if out := coinbet(t, "sweep", "s.toml"); out != "binomial: 800 runs computed, 0 already in results.db\n" {
		t.Errorf("the sweep printed %q", out)
	}
	coinbet(t, "sweep", "s.toml", "--shard", "1/3")
	coinbet(t, "sweep", "s.toml", "--shard", "2/3")
	coinbet(t, "sweep", "s.toml", "--shard", "3/3", "--db", "third.db")
	coinbet(t, "runs", "merge", "--db", "merged.db", "results-1-of-3.db", "results-2-of-3.db", "third.db")
	if exported(t, "merged.db") != exported(t, "results.db") {
		t.Error("the merged shards export other results")
	}
	coinbet(t, "runs", "verify", "--db", "merged.db")
	coinbet(t, "runs", "replay", "--db", "merged.db")
}

func TestFlagsLabelTheRunsAndReachTheCluster(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "s.toml", "scenario = 'pi'\nn = 9\n[params]\nlr = 0.1\nset = 'spam'")
	args := strings.Fields("sweep s.toml --param lr=0.2 --param depth=3 --metric error=0.125")
	if _, stderr, status := try(t, args...); status != 0 {
		t.Errorf("the sweep printed %q", stderr)
	}
	archive := must(store.OpenReadOnly("results.db"))
	defer func() { check(t, archive.Close()) }()
	if run := must(archive.List(store.Filter{}))[0]; fmt.Sprint(run.Params,
		run.Metrics) != "map[depth:3 lr:0.2 set:spam] map[error:0.125]" {
		t.Errorf("the run has %v and %v", run.Params, run.Metrics)
	}

	write(t, "s.toml", "scenario = 'pi'\nn = 9\nseed = 1\nparams.set = 'spam'")
	script, stderr, _ := try(t, append(args, "--slurm=1", "--print")...)
	if !strings.Contains(script, "depth = '3'") || !strings.Contains(script, "error = 0.125") ||
		!strings.Contains(stderr, `1 of "seed=0"`) {
		t.Errorf("the submission printed %q and\n%s", stderr, script)
	}
}

func TestMistakesLeaveNothingBehind(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", ".")
	write(t, "s.toml", spec)
	write(t, "bad.toml", spec+"side = 'top'")
	for args, want := range map[string]string{
		"":                                     "takes one spec",
		"none.toml":                            "cannot read the spec",
		"bad.toml":                             `bad.toml: the side is "top"`,
		"bad.toml --slurm 2 --print":           `bad.toml: the side is "top"`,
		"-":                                    "no sample sizes",
		"s.toml --shard 0/4":                   "I from 1 to N",
		"s.toml --shard 5/4":                   "I from 1 to N",
		"s.toml --shard 1/4x":                  "I from 1 to N",
		"s.toml --db s.toml":                   "s.toml",
		"s.toml --db s.toml --slurm 2 --print": "s.toml",
		"s.toml --shard /4":                    "I from 1 to N",
		"s.toml --shard=":                      "I from 1 to N",
		"s.toml --param n=3":                   "built-in name",
		"s.toml --slurm 0":                     "1 or more",
		"s.toml --slurm 801":                   "only 800 runs",
		"s.toml --slurm 2 --shard 1/2":         "leave out --shard",
		"s.toml --print":                       "need --slurm",
		"s.toml --slurm 2":                     "sbatch is not on the PATH",
	} {
		stdout, stderr, status := try(t, strings.Fields("sweep "+args)...)
		if status == 0 || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("sweep %s printed %q and %q, want an error with %q", args, stdout, stderr, want)
		}
	}
	if files := must(os.ReadDir(".")); len(files) != 2 || string(must(os.ReadFile("s.toml"))) != spec {
		t.Errorf("the folder now holds %v", files)
	}
}

// written returns the size of the archive with its journals.
func written(archive string) (size int64) {
	for _, path := range must(filepath.Glob(archive + "*")) {
		if info, err := os.Stat(path); err == nil {
			size += info.Size()
		}
	}
	return size
}

// sweepUntil kills the sweep once its files hold more than limit bytes, and reports whether it was still running.
func sweepUntil(t *testing.T, limit int64) (killed bool) {
	var output bytes.Buffer
	cmd, ended := process(t, "sweep", "s.toml"), make(chan error, 1)
	cmd.Stdout, cmd.Stderr = &output, &output
	check(t, cmd.Start())
	go func() { ended <- cmd.Wait() }()
	for len(ended) == 0 && written("results.db") <= limit {
		time.Sleep(100 * time.Microsecond)
	}
	_ = cmd.Process.Kill() // it may have ended
	err := <-ended
	if err != nil && output.Len() > 0 && !strings.Contains(output.String(), "runs computed") {
		t.Fatalf("the sweep failed: %v\n%s", err, &output)
	}
	return err != nil
}

// Each kill comes when the archive has grown by a seeded amount, so it falls on a write, however slow the machine is.
// The first of each archive falls on its creation.
func TestManyKillsChangeNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "s.toml", strings.Replace(spec, "40", "220", 1)) // more runs than two transactions take
	coinbet(t, "sweep", "s.toml", "--db", "calm.db")
	size, want := written("calm.db"), exported(t, "calm.db")

	rng, enough := rand.New(rand.NewPCG(1, 2)), 6
	if os.Getenv("CI") != "" {
		enough = 30
	}
	for kills := 0; kills < enough; {
		for limit := rng.Int64N(1 << 16); sweepUntil(t, limit); limit = written("results.db") + rng.Int64N(size/2) {
			kills++
		}
		if exported(t, "results.db") != want {
			t.Fatalf("after %d kills the archive exports other results", kills)
		}
		check(t, os.Remove("results.db"))
	}
}

func TestCtrlCSaysHowToResume(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a test cannot send Ctrl-C on Windows")
	}
	t.Chdir(t.TempDir())
	write(t, "s.toml", "scenario = 'binomial'\nn = 1000\nrepetitions = 1e6")
	var stderr bytes.Buffer
	cmd := process(t, "sweep", "s.toml")
	cmd.Stderr = &stderr
	check(t, cmd.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if _, _, status := try(t, "export", "--format", "csv"); status == 0 {
			break
		}
	}
	check(t, cmd.Process.Signal(os.Interrupt))
	if err := cmd.Wait(); err == nil || !strings.Contains(stderr.String(), "the same command resumes") {
		t.Errorf("got %v and %q", err, &stderr)
	}
	if files := must(os.ReadDir(".")); len(files) != 2 {
		t.Errorf("the folder now holds %v", files)
	}
	coinbet(t, "runs", "verify")
}
