package main

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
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
	if testing.Short() || runtime.GOOS == "windows" {
		t.Skip("this test builds the program, and uses Unix tools")
	}
	t.Chdir("../../..")
	run(t, ".", "go", "list", "-deps", program) // fills the cache on a new machine
	t.Setenv("GOPROXY", "off")
	t.Setenv("GOWORK", "off")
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
	expect(t, run(t, dir, coinbet, "bound", "data/digits_brier.npy", "--prior", "uniform", "--json"), `"upper":0.11437538`)
}

func TestInstallFromAReleaseArchive(t *testing.T) {
	offline(t)
	dist := t.TempDir()
	// Trimmed paths would compile every dependency again.
	check(t, release{version: "v1.2.3"}.write(dist, []string{runtime.GOOS + "/" + runtime.GOARCH}))
	name := "coinbet_v1.2.3_" + runtime.GOOS + "_" + runtime.GOARCH
	expect(t, string(read(t, dist, "SHA256SUMS")), fmt.Sprintf("%x  %s.tar.gz\n", sha256.Sum256(read(t, dist, name+".tar.gz")), name))
	run(t, dist, testenv.Program(t, "tar"), "xzf", name+".tar.gz")
	expect(t, string(read(t, dist, name, "LICENSE")), "Apache License")
	expect(t, string(read(t, dist, name, "NOTICE")), "Alpaydin")
	expect(t, string(read(t, dist, name, "licenses/gonum.org/v1/gonum/LICENSE")), "Gonum Authors")
	coinbet := filepath.Join(dist, name, "coinbet")
	expect(t, run(t, dist, coinbet, "--version"), "v1.2.3")
	quickstart(t, coinbet)
}

// clone commits the working tree to a new repository, and clones that by its URL.
func clone(t *testing.T) string {
	git, origin, clone := testenv.Program(t, "git"), t.TempDir(), t.TempDir()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	run(t, origin, git, "init", "--bare")
	tree := []string{"--git-dir", origin, "--work-tree", ".", "-c", "user.name=test", "-c", "user.email=test@example.com"}
	run(t, ".", git, append(tree, "add", "--all")...)
	run(t, ".", git, append(tree, "commit", "--message", "Snapshot")...)
	run(t, clone, git, "clone", "file://"+origin, ".")
	return clone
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
	r, err := coinbet.Bound(datasets.BreastCancerErrors(), coinbet.Request{Delta: 0.05, Posterior: coinbet.WithKL(nil, 0)})
	fmt.Printf("%.8f %v", r.Upper, err)
}
`

func TestInstallFromAGitURL(t *testing.T) {
	offline(t)
	source, bin := clone(t), t.TempDir()
	requirements := read(t, source, "go.mod")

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
			"go.mod": requirements, "go.sum": read(t, source, "go.sum"), "main.go": []byte(strings.ReplaceAll(importer, "MODULE", module)),
		} {
			check(t, os.WriteFile(filepath.Join(dir, name), content, 0o666))
		}
		run(t, dir, "go", "mod", "edit", "-module", "example.com/study", "-require", module+"@v0.0.0", "-replace", module+"="+source)
		expect(t, run(t, dir, "go", "run", "."), "0.10409339 <nil>")
	})

	t.Setenv("GOBIN", bin)
	run(t, source, "go", "install", "-buildvcs=true", program)
	revision := run(t, source, "git", "rev-parse", "HEAD")[:12]
	check(t, os.RemoveAll(source))
	coinbet := filepath.Join(bin, "coinbet")
	expect(t, run(t, bin, coinbet, "--version"), revision)
	quickstart(t, coinbet)
}

func TestZipHoldsTheFilesInOneFolder(t *testing.T) {
	var packed bytes.Buffer
	check(t, packZip(&packed, "folder", []file{{"docs/files.md", 0o644, []byte("text")}}))
	archive, err := zip.NewReader(bytes.NewReader(packed.Bytes()), int64(packed.Len()))
	check(t, err)
	content, err := fs.ReadFile(archive, "folder/docs/files.md")
	check(t, err)
	expect(t, string(content), "text")
}
