// Package testenv holds what several packages' tests share: outside programs and checks.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Program returns the path of an outside program. Without it the test is
// skipped on a user's machine, and fails in CI.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Python returns an interpreter that can import the given module.
func Python(t testing.TB, module string) string {
	t.Helper()
	python := Program(t, "python3")
	if exec.Command(python, "-c", "import "+module).Run() != nil {
		Missing(t, "the Python module "+module)
	}
	return python
}

// Missing skips a test for want of something, or fails it in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("this test needs %s", what)
}
