//go:build linux

package sweep_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/coinbet/coinbet/internal/dev/testenv"
)

const slurmConf = `ClusterName=local
SlurmctldHost=HOST(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=DIR/munge.sock
StateSaveLocation=DIR/state
SlurmdSpoolDir=DIR/spool
SlurmctldPidFile=DIR/slurmctld.pid
SlurmdPidFile=DIR/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MaxArraySize=5
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=HOST NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES State=UP
`

// startSlurm runs a one-node cluster, on ports and with a key of its own, until the test ends.
func startSlurm(t *testing.T) {
	if os.Getenv("CI") == "" {
		t.Skip("a real cluster is started only when CI is set")
	}
	if os.Getuid() != 0 {
		testenv.Missing(t, "root, to start Slurm")
	}
	t.Setenv("PATH", os.Getenv("PATH")+":/usr/sbin")
	dir := must(os.MkdirTemp("", "slurm")) // munged wants every folder above its socket to be open to all
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o755))
	check(t, os.WriteFile(dir+"/key", []byte(rand.Text()+rand.Text()), 0o600))

	host, _, _ := strings.Cut(must(os.Hostname()), ".")
	conf := strings.NewReplacer("HOST", host, "DIR", dir).Replace(slurmConf)
	first, second := must(net.Listen("tcp", "127.0.0.1:0")), must(net.Listen("tcp", "127.0.0.1:0"))
	write(t, dir+"/slurm.conf", fmt.Sprintf("SlurmctldPort=%d\nSlurmdPort=%d\n%s", first.Addr().(*net.TCPAddr).Port,
		second.Addr().(*net.TCPAddr).Port, conf))
	check(t, first.Close())
	check(t, second.Close())
	t.Setenv("SLURM_CONF", dir+"/slurm.conf")

	daemon := func(name string, args ...string) {
		log := must(os.Create(filepath.Join(dir, name+".out")))
		cmd := exec.Command(testenv.Program(t, name), args...)
		cmd.Stdout, cmd.Stderr = log, log
		check(t, cmd.Start())
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGTERM) // it may have failed to start
			_, _ = cmd.Wait(), log.Close()
			if t.Failed() {
				t.Logf("%s:\n%s", name, must(os.ReadFile(log.Name())))
			}
		})
	}
	daemon("munged", "-F", "--key-file="+dir+"/key", "--socket="+dir+"/munge.sock", "--pid-file="+dir+"/munge.pid",
		"--seed-file="+dir+"/seed")
	await(t, "munged", func() bool { return exec.Command("munge", "-n", "-S", dir+"/munge.sock").Run() == nil })
	daemon("slurmctld", "-D", "-i")
	daemon("slurmd", "-D")
	await(t, "the node", func() bool { return prints("idle\n", "sinfo", "-h", "-o", "%T") })
}

func prints(want, name string, args ...string) bool {
	out, err := exec.Command(name, args...).Output()
	return err == nil && string(out) == want
}

func await(t *testing.T, what string, ready func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !ready(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func TestAJobArrayExportsWhatALocalSweepDoes(t *testing.T) {
	startSlurm(t)
	t.Setenv(asProgram, "1")
	finish := func() { await(t, "the jobs", func() bool { return prints("", "squeue", "-h") }) }
	folder := filepath.Join(t.TempDir(), "it's 100%j $(touch x) `y` δ")
	write(t, folder+"/specs/losses.csv", "a,b\n"+strings.Repeat("0.1,0.7\n0.9,0.3\n0.2,0.25\n", 30))
	text := "experiment = \"END'; $(touch x) `y`\"\nn = [10, " +
		"90]\nrepetitions = 5\n[scenario]\nfile = 'losses.csv'\nprior = 'uniform'"
	write(t, folder+"/specs/s.toml", text)
	t.Chdir(folder)
	coinbet(t, "sweep", "specs/s.toml", "--db", "local.db")
	submit := []string{"sweep", "specs/s.toml", "--slurm", "3", "--sbatch",
		`-p main --time=5 --quiet --array=1-3%2 --comment="two words"`}

	// The loss file goes missing between submission and start: the tasks fail, and nothing is merged.
	script := exec.Command("sh", "-c", coinbet(t, append(submit, "--print")...))
	check(t, os.Rename("specs/losses.csv", "away.csv"))
	check(t, script.Run())
	finish()
	logs := must(filepath.Glob("results.db.shards/*/task-*.log"))
	if _, err := os.Stat("results.db"); err == nil || len(logs) != 3 ||
		!strings.Contains(string(must(os.ReadFile(logs[0]))), "losses.csv") {
		t.Fatalf("failed tasks left the logs %q, and results.db: %v", logs, err)
	}

	check(t, os.Rename("away.csv", "specs/losses.csv"))
	coinbet(t, submit...)
	write(t, "specs/s.toml", "edited while the jobs wait")
	finish()
	if exported(t, "results.db") != exported(t, "local.db") {
		t.Error("the job array exports other results")
	}

	write(t, "specs/s.toml", text)
	if _, stderr, status := try(t, append(submit, "--sbatch=--partition=none")...); status == 0 ||
		!strings.Contains(stderr, "nvalid partition") {
		t.Errorf("a refused submission printed %q", stderr)
	}
	if _, stderr, _ := try(t, "sweep", "specs/s.toml", "--slurm", "5"); !strings.Contains(stderr, "MaxArraySize") {
		t.Errorf("too large an array printed %q", stderr)
	}
}

func TestAnExclusiveTaskUsesTheWholeNode(t *testing.T) {
	startSlurm(t)
	t.Chdir(t.TempDir())
	t.Setenv("SLURM_CPUS_PER_TASK", "7") // as in an interactive job
	write(t, "s.toml", spec)
	write(t, "program", "#!/bin/sh\necho threads=$GOMAXPROCS\n")
	check(t, os.Chmod("program", 0o755))
	script := coinbet(t, "sweep", "s.toml", "--slurm", "1", "--sbatch=--exclusive", "--print")
	script = strings.Replace(script, must(os.Executable()), must(filepath.Abs("program")), 1)
	check(t, exec.Command("sh", "-c", script).Run())
	await(t, "the jobs", func() bool { return prints("", "squeue", "-h") })
	if log := must(os.ReadFile(must(filepath.Glob("results.db.shards/*/task-1.log"))[0])); string(log) != "threads=2\n" {
		t.Errorf("on a node of two CPUs the task printed %q", log)
	}
}
