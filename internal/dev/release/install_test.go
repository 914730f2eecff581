package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"golang.org/x/mod/modfile"
	modzip "golang.org/x/mod/zip"

	"github.com/coinbet/coinbet/internal/dev/testenv"
)

const module = "github.com/coinbet/coinbet"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t *testing.T, path ...string) []byte {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return content
}

func run(t *testing.T, dir, name string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), name, args...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, out)
	}
	return string(out)
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("want %q in:\n%s", want, got)
	}
}

// offline moves to the checkout's root, and keeps the go command to its module cache.
func offline(t *testing.T) {
	if os.Getenv("CI") == "" || runtime.GOOS == "windows" {
		t.Skip("this test builds the program and uses Unix tools; set CI to run it")
	}
	t.Chdir("../../..")
	run(t, ".", "go", "list", "-deps", program) // fills the cache on a new machine
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "off")
	t.Setenv("CGO_ENABLED", "0") // as in a release, so that all the builds share their compiled packages
}

// quickstart does the main job in an empty folder, with no Go on the path.
func quickstart(t *testing.T, coinbet string) {
	t.Setenv("PATH", t.TempDir())
	dir := t.TempDir()
	run(t, dir, coinbet, "init", "my study")
	dir = filepath.Join(dir, "my study")
	run(t, dir, coinbet, "run", "notebooks/quickstart.ipynb")
	expect(t, string(read(t, dir, "quickstart.tex")), "[0.0272, 0.0720]")
	expect(t, string(read(t, dir, "quickstart.csv")), "0.07199923")
	run(t, dir, coinbet, "runs", "verify")
	printed := run(t, dir, coinbet, "bound", "data/digits_brier.npy", "--prior", "uniform", "--json")
	expect(t, printed, `"upper":0.11437538`)
}

// pipInstall makes an environment that holds NumPy and what pip installs from source, with no index. It returns the
// environment's folder of programs.
func pipInstall(t *testing.T, source string, flags ...string) string {
	python, env := testenv.Python(t, "numpy, pip"), t.TempDir()
	const create = `
import numpy, pathlib, sys, sysconfig, venv
venv.create(sys.argv[1], symlinks=True)
packages = pathlib.Path(sysconfig.get_path("purelib", "venv", {"base": sys.argv[1]}))
for path in pathlib.Path(numpy.__file__).parent.parent.glob("numpy*"):
    (packages / path.name).symlink_to(path)`
	t.Setenv("PYTHONPATH", "")
	run(t, env, python, "-c", create, env)
	bin := filepath.Join(env, "bin")
	pip := []string{"-m", "pip", "--isolated", "--python", filepath.Join(bin, "python"), "install", "--no-index"}
	run(t, env, python, slices.Concat(pip, []string{"--no-cache-dir", source}, flags)...)
	return bin
}

var pythonBlock = regexp.MustCompile("(?ms)^```python\n(.*?)^```$")

// readmePython runs the README's Python lines in an empty folder, with nothing on the path.
func readmePython(t *testing.T, bin string) {
	var lines []byte
	for _, block := range pythonBlock.FindAllSubmatch(read(t, "README.md"), -1) {
		lines = append(lines, block[1]...)
	}
	expect(t, string(lines), "coinbet.bound(")
	t.Setenv("PATH", t.TempDir())
	dir := t.TempDir()
	run(t, dir, filepath.Join(bin, "python"), "-c", string(lines))
	expect(t, run(t, dir, filepath.Join(bin, "coinbet"), "runs", "list", "--json"), `"upper":`)
	run(t, dir, filepath.Join(bin, "coinbet"), "runs", "verify")
}

func TestInstallFromARelease(t *testing.T) {
	offline(t)
	dist := t.TempDir()
	// Trimmed paths would compile every dependency again.
	check(t, release{version: "v1.2.3"}.write(dist, []string{runtime.GOOS + "/" + runtime.GOARCH}))
	summed := func(t *testing.T, name string) {
		expect(t, string(read(t, dist, "SHA256SUMS")), fmt.Sprintf("%x  %s\n", sha256.Sum256(read(t, dist, name)), name))
	}

	t.Run("the archive", func(t *testing.T) {
		name := "coinbet_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
		summed(t, name+".tar.gz")
		run(t, dist, testenv.Program(t, "tar"), "xzf", name+".tar.gz")
		expect(t, string(read(t, dist, name, "LICENSE")), "Apache License")
		expect(t, string(read(t, dist, name, "NOTICE")), "Alpaydin")
		expect(t, string(read(t, dist, name, "licenses/gonum.org/v1/gonum/LICENSE")), "Gonum Authors")
		coinbet := filepath.Join(dist, name, "coinbet")
		expect(t, run(t, dist, coinbet, "--version"), "v1.2.3")
		quickstart(t, coinbet)
	})
	t.Run("the wheel", func(t *testing.T) {
		wheels, _ := filepath.Glob(filepath.Join(dist, "coinbet-1.2.3-*.whl"))
		if len(wheels) != 1 {
			t.Fatalf("want one wheel, got %q", wheels)
		}
		summed(t, filepath.Base(wheels[0]))
		bin := pipInstall(t, wheels[0])
		expect(t, run(t, dist, filepath.Join(bin, "coinbet"), "--version"), "v1.2.3")
		expect(t, run(t, dist, filepath.Join(bin, "python"), "-c", "import coinbet; print(coinbet.__version__)"), "1.2.3")

		// The kernel is the wheel's own program, which pip upgrades in place.
		run(t, dist, filepath.Join(bin, "coinbet"), "kernel", "install", "--prefix", dist)
		expect(t, string(read(t, dist, "share/jupyter/kernels/coinbet/kernel.json")), "site-packages/coinbet/bin/coinbet")
		readmePython(t, bin)
	})
}

// snapshot commits the working tree to a new repository, and returns its URL.
func snapshot(t *testing.T) string {
	git, origin := testenv.Program(t, "git"), t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run(t, origin, git, "init", "--bare")
	tree := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	run(t, ".", git, append(tree, "add", "--all")...)
	run(t, ".", git, append(tree, "commit", "--message", "Snapshot")...)
	return "file://" + origin
}

const importer = `package main

import (
	"fmt"

	"MODULE/pkg/coinbet"
	"MODULE/pkg/datasets"
	_ "MODULE/pkg/report"
	_ "MODULE/pkg/sweep"
)

func main() {
	losses := datasets.BreastCancerErrors()
	request := coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(coinbet.Uniform(losses.M()), 0)}
	r, err := coinbet.Bound(losses, request)
	fmt.Printf("%.8f %v", r.Upper, err)
}
`

func TestInstallFromAGitURL(t *testing.T) {
	offline(t)
	url, scratch, bin := snapshot(t), t.TempDir(), t.TempDir()
	t.Setenv("GOFLAGS", "-buildvcs=true")
	// Go compiles the module anew in each folder, so pip's clone is kept for the other installs.
	t.Setenv("TMPDIR", scratch)
	environment := pipInstall(t, "git+"+url, "--no-clean")
	clones, _ := filepath.Glob(filepath.Join(scratch, "*", "go.mod"))
	if len(clones) != 1 {
		t.Fatalf("want pip's one clone, got %q", clones)
	}
	source, requirements := filepath.Dir(clones[0]), read(t, clones[0])

	t.Run("the module can be fetched by its path", func(t *testing.T) {
		_, err := modzip.CheckDir(source)
		check(t, err)
		parsed, err := modfile.Parse("go.mod", requirements, nil)
		check(t, err)
		if len(parsed.Replace)+len(parsed.Exclude) > 0 {
			t.Error("go install refuses a module with replace or exclude directives")
		}
	})
	t.Run("another module imports the packages", func(t *testing.T) {
		dir := t.TempDir()
		for name, content := range map[string][]byte{
			"go.mod":  requirements,
			"go.sum":  read(t, source, "go.sum"),
			"main.go": []byte(strings.ReplaceAll(importer, "MODULE", module)),
		} {
			check(t, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		run(t, dir, "go", "mod", "edit", "-module", "example.com/study",
			"-require", module+"@v0.0.0", "-replace", module+"="+source)
		expect(t, run(t, dir, "go", "run", "-buildvcs=false", "."), "0.10409339 <nil>")
	})

	t.Setenv("GOBIN", bin)
	run(t, source, "go", "install", "-ldflags=-w", program)
	revision := run(t, source, "git", "rev-parse", "HEAD")[:12]
	check(t, os.RemoveAll(source))

	t.Run("go install", func(t *testing.T) {
		coinbet := filepath.Join(bin, "coinbet")
		expect(t, run(t, bin, coinbet, "--version"), revision)
		quickstart(t, coinbet)
	})
	t.Run("pip install", func(t *testing.T) {
		expect(t, run(t, bin, filepath.Join(environment, "coinbet"), "--version"), revision)
		const version = "import importlib.metadata as m; print(m.version('coinbet'))"
		expect(t, run(t, bin, filepath.Join(environment, "python"), "-c", version), revision)
		readmePython(t, environment)
	})
}
