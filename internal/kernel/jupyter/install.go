package jupyter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/format/overwrite"
	"github.com/coinbet/coinbet/internal/kernel/engine"
)

// DataFolder returns the folder in which Jupyter looks for this user's kernels.
func DataFolder() (string, error) {
	if folder := os.Getenv("JUPYTER_DATA_DIR"); folder != "" {
		return folder, nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fmt.Errorf("%w; set JUPYTER_DATA_DIR", err)
	}
	switch runtime.GOOS {
	case "darwin":
		return filepath.Join(home, "Library", "Jupyter"), nil
	case "windows":
		roaming := cmp.Or(os.Getenv("APPDATA"), filepath.Join(home, "AppData", "Roaming"))
		return filepath.Join(roaming, "jupyter"), nil
	}
	return filepath.Join(cmp.Or(os.Getenv("XDG_DATA_HOME"), filepath.Join(home, ".local", "share")), "jupyter"), nil
}

// Install registers the running program as a kernel under a data folder, and returns the kernel's folder. What the
// user has added to an earlier registration stays. One that starts another command is replaced only with force.
func Install(dataFolder string, force bool) (string, error) {
	folder, err := filepath.Abs(filepath.Join(dataFolder, "kernels", engine.KernelName))
	if err != nil {
		return "", err
	}
	path, arguments := filepath.Join(folder, "kernel.json"), []string{"kernel", "serve", "{connection_file}"}
	spec := object{"display_name": engine.DisplayName, "language": engine.Language}
	var earlier struct{ Argv []string }
	text, _ := os.ReadFile(path) // there is none at first
	ours := json.Unmarshal(text, &earlier) == nil && len(earlier.Argv) > 0 &&
		slices.Equal(earlier.Argv[1:], arguments) && json.Unmarshal(text, &spec) == nil
	if err := (overwrite.Target{Path: path, Ours: func(string) bool { return ours }, Force: force}).Check(); err != nil {
		return "", err
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return "", err
	}
	program, err := lastingProgram(folder)
	if err != nil {
		return "", err
	}
	spec["argv"] = append([]string{program}, arguments...)
	spec["interrupt_mode"] = "message" // Windows has no signal for it
	return folder, atomicfile.Write(path, func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", " ")
		return encoder.Encode(spec)
	})
}

// lastingProgram returns a path at which this program will stay. One on the PATH or in the Python package is used
// where it is, so that the kernel follows upgrades. Any other is copied into folder: go run deletes what it built.
func lastingProgram(folder string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	copied := filepath.Join(folder, "coinbet")
	if runtime.GOOS == "windows" {
		copied += ".exe"
	}
	installed, _ := exec.LookPath("coinbet")
	// pip puts the program in the package's folder bin, and only a launcher on the PATH.
	if _, err := os.Stat(filepath.Join(filepath.Dir(self), "..", "py.typed")); err == nil {
		installed = self
	}
	if sameFile(installed, self) && !sameFile(copied, self) {
		if err := os.Remove(copied); !errors.Is(err, fs.ErrNotExist) && err != nil {
			return "", err
		}
		return installed, nil
	}
	program, err := os.ReadFile(self)
	if err != nil {
		return "", err
	}
	if old, _ := os.ReadFile(copied); !bytes.Equal(old, program) {
		err = atomicfile.Write(copied, func(w io.Writer) error {
			_, err := w.Write(program)
			return err
		})
	}
	return copied, cmp.Or(err, os.Chmod(copied, 0o755))
}

func sameFile(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(first, second)
}
