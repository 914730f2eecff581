package manual

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/testenv"
)

// A reader follows one page, from an empty folder, with coinbet and its Python package installed.
type reader struct {
	*testing.T
	folder, tools string
	// These reach the page's Python interpreter, once it has one.
	toPython   *json.Encoder
	fromPython *json.Decoder
}

func newReader(t *testing.T) *reader {
	if runtime.GOOS == "windows" {
		t.Skip("the manual's commands are for a Unix shell")
	}
	r := &reader{T: t, folder: t.TempDir(), tools: t.TempDir()}
	self, err := os.Executable()
	check(t, err)
	check(t, os.Symlink(self, filepath.Join(r.tools, "coinbet")))
	return r
}

func (r *reader) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(r.Context(), program, args...)
	cmd.Dir = r.folder
	cmd.Env = append(os.Environ(), "PATH="+r.tools+":"+os.Getenv("PATH"),
		"PYTHONPATH="+filepath.Join(checkout, "python"), "PYTHONDONTWRITEBYTECODE=1", "OMP_NUM_THREADS=1")
	return cmd
}

// shell runs one command, and follows it if it changes the folder.
func (r *reader) shell(line string) (stdout, stderr string, status int) {
	var out, messages strings.Builder
	lastFolder := filepath.Join(r.tools, "folder")
	cmd := r.command(testenv.Program(r, "bash"), "-euo", "pipefail", "-c", `trap 'printf %s "$PWD" >"$FOLDER"' EXIT; `+line)
	cmd.Stdout, cmd.Stderr, cmd.Env = &out, &messages, append(cmd.Env, "FOLDER="+lastFolder)
	if err := cmd.Run(); cmd.ProcessState == nil {
		r.Fatal(err)
	}
	folder, err := os.ReadFile(lastFolder)
	check(r.T, err)
	r.folder = string(folder)
	return out.String(), messages.String(), cmd.ProcessState.ExitCode()
}

// python runs a block after the page's earlier ones, and returns what it prints.
func (r *reader) python(code string) string {
	if r.toPython == nil {
		cmd := r.command(testenv.Program(r, "python3"), filepath.Join(checkout, "internal/dev/manual/testdata/blocks.py"))
		in, err := cmd.StdinPipe()
		check(r.T, err)
		out, err := cmd.StdoutPipe()
		check(r.T, err)
		check(r.T, cmd.Start())
		r.Cleanup(func() { _ = cmd.Wait() }) // the end of the test's context has killed it
		r.toPython, r.fromPython = json.NewEncoder(in), json.NewDecoder(out)
	}
	var answer struct{ Printed, Missing, Failure string }
	check(r.T, r.toPython.Encode(map[string]string{"folder": r.folder, "code": code}))
	check(r.T, r.fromPython.Decode(&answer))
	if answer.Missing != "" {
		testenv.Missing(r, "the Python module "+answer.Missing)
	}
	if answer.Failure != "" {
		r.Fatalf("%s\n%s", code, answer.Failure)
	}
	return answer.Printed
}

// goProgram compiles a program against the checkout, runs it, and returns what it prints.
func (r *reader) goProgram(code string) string {
	source, program := filepath.Join(r.tools, "main.go"), filepath.Join(r.tools, "example")
	check(r.T, os.WriteFile(source, []byte(code), 0o644))
	build := r.command(testenv.Program(r, "go"), "build", "-o", program, source)
	build.Dir = checkout
	if messages, err := build.CombinedOutput(); err != nil {
		r.Fatalf("%s\n%v\n%s", code, err, messages)
	}
	stdout, stderr, status := r.shell("example")
	if status != 0 {
		r.Fatalf("%s\n%s", code, stderr)
	}
	return stdout
}
