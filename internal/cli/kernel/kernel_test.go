package kernel_test

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
)

func TestJupyterKernelTest(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	t.Log(withKernel(t).python("jupyter_kernel_test", "conformance.py", "-v"))
}

func TestProtocolWithRealClient(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	t.Log(withKernel(t).python("jupyter_client", "protocol.py", "-v"))
}

// place copies this binary into a new folder, as a program of the given name.
func place(t *testing.T, name string) string {
	if runtime.GOOS == "windows" {
		name += ".exe"
	}
	path := filepath.Join(t.TempDir(), name)
	program, err := os.ReadFile(self(t))
	if err == nil {
		err = os.WriteFile(path, program, 0o755)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func registeredProgram(t *testing.T, dataFolder string) string {
	var spec struct{ Argv []string }
	text, err := os.ReadFile(filepath.Join(dataFolder, "kernels", "coinbet", "kernel.json"))
	if err == nil {
		err = json.Unmarshal(text, &spec)
	}
	if err != nil {
		t.Fatal(err)
	}
	return spec.Argv[0]
}

func TestKernelOutlivesATemporaryProgram(t *testing.T) {
	u, temporary := newUser(t), place(t, "coinbet")
	u.run(temporary, "kernel", "install", "--prefix", "an env")
	if err := os.Remove(temporary); err != nil {
		t.Fatal(err)
	}
	registered := registeredProgram(t, filepath.Join(u.home, "an env", "share", "jupyter"))
	if help := u.run(registered, "kernel", "--help"); !strings.Contains(help, "install") {
		t.Errorf("the registered program printed %s", help)
	}
}

func TestKernelOnThePathIsUsedInPlace(t *testing.T) {
	u, installed := withKernel(t), place(t, "coinbet")
	data := filepath.Join(u.home, "JUPYTER_DATA_DIR")
	earlierCopy := registeredProgram(t, data)
	u.env = append(u.env, "PATH="+filepath.Dir(installed))
	u.run(installed, "kernel", "install")
	if got := registeredProgram(t, data); got != installed {
		t.Errorf("registered %s, want %s", got, installed)
	}
	if _, err := os.Stat(earlierCopy); err == nil {
		t.Error("the earlier copy was left behind")
	}
}

func TestKernelOfThePythonPackageIsUsedInPlace(t *testing.T) {
	u, program := newUser(t), place(t, "coinbet")
	carried := filepath.Join(u.home, "coinbet", "bin", filepath.Base(program))
	if err := errors.Join(os.MkdirAll(filepath.Dir(carried), 0o755), os.Rename(program, carried)); err != nil {
		t.Fatal(err)
	}
	u.write("coinbet/py.typed", "")
	u.run(carried, "kernel", "install")
	want, _ := filepath.EvalSymlinks(carried)
	if got, _ := filepath.EvalSymlinks(registeredProgram(t, filepath.Join(u.home, "JUPYTER_DATA_DIR"))); got != want {
		t.Errorf("registered %s, want %s", got, want)
	}
}

func TestLabWithoutJupyterSaysHowToInstallIt(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "PATH="+t.TempDir())
	output, err := u.command(self(t), "lab").CombinedOutput()
	if err == nil || !strings.Contains(string(output), "pip install jupyterlab") {
		t.Errorf("got %v: %s", err, output)
	}
}

func TestLabRefusesAndHidesTheDatabaseFlag(t *testing.T) {
	u := newUser(t)
	u.env = append(u.env, "PATH="+t.TempDir())
	for _, arguments := range []string{"lab --db other.db", "lab --db=other.db", "--db other.db lab"} {
		output, err := u.command(self(t), strings.Fields(arguments)...).CombinedOutput()
		if err == nil || !strings.Contains(string(output), "cells open their own archive") {
			t.Errorf("%s: got %v: %s", arguments, err, output)
		}
	}
	for _, command := range []string{"lab", "run", "kernel install"} {
		if help := u.run(self(t), strings.Fields(command+" --help")...); strings.Contains(help, "--db") {
			t.Errorf("%s lists --db:\n%s", command, help)
		}
	}
}

func TestJupyterRunGivesTheKernelAFile(t *testing.T) {
	onlyInCI(t)
	t.Parallel()
	u := withKernel(t)
	u.write("cell.go", "println(6 * 7)")
	printed := u.run(testenv.Program(t, "jupyter-run"), "--kernel=coinbet", "cell.go")
	if !strings.Contains(printed, "42") {
		t.Errorf("got %s", printed)
	}
}

func TestLabKeepsTokenAndLoopbackAndStopsOnSIGINT(t *testing.T) {
	onlyInCI(t)
	if runtime.GOOS == "windows" {
		t.Skip("the test stops JupyterLab with a signal")
	}
	t.Parallel()
	newUser(t).python("jupyterlab", "lab.py", self(t))
}

// BenchmarkLatency measures through a Jupyter client. The targets are
// start/ipykernel ≤ 1, cell200/cell1 ≤ 2, and a stop within a second.
func BenchmarkLatency(b *testing.B) {
	u := withKernel(b)
	for b.Loop() {
		for line := range strings.Lines(u.python("ipykernel", "latency.py")) {
			unit, text, _ := strings.Cut(strings.TrimSpace(line), " ")
			if value, err := strconv.ParseFloat(text, 64); err == nil {
				b.ReportMetric(value, unit)
			}
		}
	}
}

func TestInstallKeepsWhatTheUserWrote(t *testing.T) {
	u := withKernel(t)
	spec := filepath.Join("JUPYTER_DATA_DIR", "kernels", "coinbet", "kernel.json")
	u.write(spec, strings.Replace(u.read(spec), "{", `{"env": {"GOMAXPROCS": "3"},`, 1))
	if u.run(self(t), "kernel", "install"); !strings.Contains(u.read(spec), "GOMAXPROCS") {
		t.Errorf("the user's environment was lost: %s", u.read(spec))
	}
	const wrapped = `{"argv": ["nice", "coinbet", "kernel", "serve", "{connection_file}"]}`
	u.write(spec, wrapped)
	printed, err := u.command(self(t), "kernel", "install").CombinedOutput()
	if err == nil || !strings.Contains(string(printed), "--force") || u.read(spec) != wrapped {
		t.Errorf("got %v: %s", err, printed)
	}
	if u.run(self(t), "kernel", "install", "--force"); u.read(spec) == wrapped {
		t.Error("--force replaced nothing")
	}
}
