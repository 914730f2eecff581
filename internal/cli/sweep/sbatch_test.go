//go:build unix

package sweep_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// fakeSbatch puts on the PATH an sbatch that notes its arguments and then runs body.
// The function that it returns gives the arguments of each call since the last time.
func fakeSbatch(t *testing.T, body string) func() [][]string {
	t.Chdir(t.TempDir())
	write(t, "s.toml", spec)
	write(t, "bin/sbatch", "#!/bin/sh\n(IFS='|'; echo \"$*${SBATCH_ARRAY_INX:+|--array}\") >> \"$CALLS\"\n"+body)
	check(t, os.Chmod("bin/sbatch", 0o755))
	write(t, "bin/squeue", "#!/bin/sh\nprintf %s \"$QUEUE\"")
	check(t, os.Chmod("bin/squeue", 0o755))
	t.Setenv("CALLS", must(filepath.Abs("calls")))
	t.Setenv("PATH", must(filepath.Abs("bin"))+":"+os.Getenv("PATH"))
	return func() (calls [][]string) {
		for line := range strings.Lines(string(must(os.ReadFile("calls")))) {
			calls = append(calls, strings.Split(strings.TrimSpace(line), "|"))
		}
		check(t, os.Remove("calls"))
		return calls
	}
}

func TestSbatchOptionsReachTheRightJob(t *testing.T) {
	calls := fakeSbatch(t, "echo '41;cluster'")
	t.Setenv("SBATCH_ARRAY_INX", "0-9")
	for _, c := range []struct{ given, shared, array string }{
		{`--comment="two words" -J 'a b'`, "--comment=two words|-J|a b", "1-4"},
		{`--comment two\ words --comment=$HOME`, "--comment|two words|--comment=$HOME", "1-4"},
		{`-J '#1' --comment '~ {a,b} *' --comment=a:~/b`, "-J|#1|--comment|~ {a,b} *|--comment=a:~/b", "1-4"},
		{"--array=1-4%2 -t5", "-t5", "1-4%2"},
		{"-t 5 --array 1-4%3", "-t|5", "1-4%3"},
		{"--arr=%2 --exclusive", "--exclusive", "1-4%2"},
		{"-HQa1-4%1", "-H", "1-4%1"},
		{"-a 1-4 --quiet -Q --qui -qQuick", "-qQuick", "1-4"},
	} {
		coinbet(t, "sweep", "s.toml", "--slurm=4", "--sbatch", c.given)
		both := calls()
		tasks, merge := strings.Join(both[0][2:], "|"), strings.Join(both[1][1:], "|")
		if !strings.HasPrefix(tasks, c.shared+"|--parsable|--array="+c.array+"|task.sh") {
			t.Errorf("with %s the tasks got %s", c.given, tasks)
		}
		if !strings.HasPrefix(merge, c.shared+"|--job-name=") || slices.Contains(both[1], "--array") ||
			!slices.Contains(both[1], "--dependency=afterok:41,singleton") {
			t.Errorf("with %s the merge got %s", c.given, merge)
		}
	}
}

func TestSbatchOptionsThatWouldBreakTheSweepAreRefused(t *testing.T) {
	fakeSbatch(t, "echo 41")
	for given, want := range map[string]string{
		"--array=1-3":         "needs the tasks 1-4",
		"-a 0-3%2":            "--array=1-4%2",
		"--array":             "needs the tasks 1-4",
		"--comment=two words": `"words", which is no option`,
		"--exclusive job.sh":  `"job.sh", which is no option`,
		`--comment="two`:      "open quote",
		"--test-only":         "would not submit",
		"--wrap true":         "would not submit",
	} {
		_, stderr, status := try(t, "sweep", "s.toml", "--slurm=4", "--sbatch", given)
		if _, err := os.Stat("calls"); err == nil || status == 0 || !strings.Contains(stderr, want) {
			t.Errorf("%s printed %q, want an error with %q and no call of sbatch", given, stderr, want)
		}
	}
}

func TestAFailedSubmissionNamesItsCause(t *testing.T) {
	for body, want := range map[string]string{
		"echo 'sbatch: error: Batch job submission failed: Invalid job array specification' >&2; exit 1": "MaxArraySize",
		"true": "no merge was submitted",
		`case "$*" in *merge.sh*) exit 1;; esac; echo 41`: "job 41 goes on",
	} {
		fakeSbatch(t, body)
		_, stderr, status := try(t, "sweep", "s.toml", "--slurm=4")
		if status == 0 || !strings.Contains(stderr, want) || strings.Contains(stderr, "partition") {
			t.Errorf("got %q, want an error with %q", stderr, want)
		}
	}
}

func TestASweepThatStillRunsIsNotSubmittedAgain(t *testing.T) {
	calls := fakeSbatch(t, "echo 41")
	coinbet(t, "sweep", "s.toml", "--slurm=4")
	t.Setenv("QUEUE", "41_2 running")
	if _, stderr, status := try(t, "sweep", "s.toml", "--slurm=4"); status == 0 || !strings.Contains(stderr, "job 41") ||
		len(calls()) != 2 {
		t.Errorf("a second submission printed %q", stderr)
	}
}

func TestPathsReachTheJobsAsTheyAre(t *testing.T) {
	calls := fakeSbatch(t, "echo 41")
	for _, name := range []string{"a:~/b.db", "#$(touch x)`y`;&{c,d}*.db", "it's two words.db"} {
		coinbet(t, "sweep", "s.toml", "--slurm=4", "--db", name)
		if merge := calls()[1]; merge[len(merge)-2] != must(filepath.Abs(name)) {
			t.Errorf("for %s the merge got %q", name, merge)
		}
	}
}

func TestATaskRunsAThreadForEachOfItsCPUs(t *testing.T) {
	fakeSbatch(t, "echo 41")
	coinbet(t, "sweep", "s.toml", "--slurm=4")
	write(t, "program", "#!/bin/sh\nprintf %s $GOMAXPROCS\n")
	check(t, os.Chmod("program", 0o755))
	shards := must(filepath.Glob("results.db.shards/*"))[0]
	for variables, want := range map[string]string{
		"SLURM_CPUS_ON_NODE=64": "64", "SLURM_CPUS_ON_NODE=64 SLURM_CPUS_PER_TASK=4": "4",
	} {
		task := exec.Command("sh", shards+"/task.sh", "./program", ".", shards)
		task.Env = strings.Fields(variables)
		if got := string(must(task.Output())); got != want {
			t.Errorf("with %s a task runs %s threads", variables, got)
		}
	}
}
