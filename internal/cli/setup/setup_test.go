package setup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/setup"
	"github.com/coinbet/coinbet/internal/cli/shell"
)

func expect(t *testing.T, wantStatus int, want string, args ...string) {
	t.Helper()
	root, bound := &cobra.Command{Use: "coinbet"}, &cobra.Command{Use: "bound", Run: func(*cobra.Command, []string) {}}
	bound.Flags().String("method", "", "")
	root.AddCommand(bound)
	root.AddCommand(setup.Init(), setup.Completion(root))
	var output strings.Builder
	if status := shell.Run(t.Context(), root, args, nil, &output, &output); status != wantStatus ||
		!strings.Contains(output.String(), want) {
		t.Errorf("%q: want status %d and %q, got %d and:\n%s", args, wantStatus, want, status, &output)
	}
}

func TestInitKeepsAUsersChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, 0, "cd 'my study'", "init", "my study")
	expect(t, 0, `cd ./#a\&b`, "init", "#a&b")
	for _, pattern := range []string{"notebooks/quickstart.ipynb", "specs/*.toml", "data/digits_brier.npy", "data/README.md"} {
		if found, _ := filepath.Glob(filepath.Join("my study", pattern)); len(found) == 0 {
			t.Error("init wrote no", pattern)
		}
	}
	t.Chdir("my study")
	const edited = "notebooks/quickstart.ipynb"
	if err := os.WriteFile(edited, []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	expect(t, 0, "--force replaces it\nWrote 0 files", "init")
	if content, _ := os.ReadFile(edited); string(content) != "mine" {
		t.Error("init replaced an edited notebook")
	}
	expect(t, 0, "Wrote 1 file", "init", "--force")
	expect(t, 1, edited, "init", edited)
}

func TestCompletion(t *testing.T) {
	for _, name := range []string{"bash", "zsh", "fish", "powershell"} {
		expect(t, 0, name+" completion", "completion", name)
	}
	expect(t, 1, "bash, zsh", "completion", "csh")
	expect(t, 0, "maurer,coinbet\tuniform over n", "__complete", "bound", "--method", "maurer,co")
}
