package kernel_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coinbet/coinbet/internal/cli"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/dev/testenv"
)

// TestMain lets this binary stand in for coinbet, which spares the tests a second link.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && (!strings.HasPrefix(os.Args[1], "-") || os.Args[1] == "--db") {
		shell.Main(cli.Command())
	}
	os.Exit(m.Run())
}

// A user has folders of their own for work and for Jupyter.
type user struct {
	testing.TB
	home string
	env  []string
}

func newUser(t testing.TB) *user {
	home := t.TempDir()
	u := &user{t, home, append(os.Environ(), "PYTHONDONTWRITEBYTECODE=1")}
	for _, name := range []string{"JUPYTER_DATA_DIR", "JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"} {
		u.env = append(u.env, name+"="+filepath.Join(home, name))
	}
	return u
}

// withKernel returns a user who has registered the kernel.
func withKernel(t testing.TB) *user {
	u := newUser(t)
	u.run(self(t), "kernel", "install")
	return u
}

func self(t testing.TB) string {
	path, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), program, args...)
	cmd.Dir, cmd.Env = u.home, u.env
	return cmd
}

func (u *user) run(program string, args ...string) string {
	u.Helper()
	output, err := u.command(program, args...).CombinedOutput()
	if err != nil {
		u.Fatalf("%s %v: %v\n%s", filepath.Base(program), args, err, output)
	}
	return string(output)
}

func (u *user) read(name string) string {
	u.Helper()
	return readFile(u, filepath.Join(u.home, name))
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// glob returns the absolute paths that match a pattern. There must be some.
func glob(t testing.TB, pattern string) []string {
	paths, err := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s: %v", pattern, err)
	}
	for i, path := range paths {
		paths[i] = absolute(t, path)
	}
	return paths
}

func onlyInCI(t *testing.T) {
	if os.Getenv("CI") == "" {
		t.Skip("this test is slow, and runs when CI is set")
	}
}

func (u *user) write(name, text string) {
	u.Helper()
	if err := os.WriteFile(filepath.Join(u.home, name), []byte(text), 0o644); err != nil {
		u.Fatal(err)
	}
}

// python runs a script of testdata, which needs a module.
func (u *user) python(module, script string, args ...string) string {
	u.Helper()
	return u.run(testenv.Python(u, module), append([]string{absolute(u, "testdata/"+script)}, args...)...)
}

func absolute(t testing.TB, path string) string {
	path, err := filepath.Abs(path)
	if err != nil {
		t.Fatal(err)
	}
	return path
}
