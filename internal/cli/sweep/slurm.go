package sweep

import (
	"bytes"
	"crypto/sha256"
	_ "embed" // for the script
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
	"github.com/coinbet/coinbet/pkg/sweep"
)

//go:embed submit.sh.tmpl
var scriptText string

var script = template.Must(template.New("submit").Funcs(template.FuncMap{"quote": notice.ShellWord}).Parse(scriptText))

// A submission fills in the script. It carries the spec's text, so that editing the file cannot change jobs that wait.
// Each line of that text is a key, a heading or empty, so none can end the script's here-document.
type submission struct {
	sbatchOptions
	Program, Folder, Archive, Shards, Spec, MergeName string
	Runs, Tasks                                       int
}

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

// slurm prints the script or runs it. First it says what the tasks would say only in their logs, or not at all:
// they never read the archive.
func (o options) slurm(cmd *cobra.Command, spec sweep.Spec, path string) error {
	var archive *store.Store
	if info, err := os.Stat(shell.Database(cmd)); err == nil && info.Size() > 0 {
		if archive, err = store.OpenReadOnly(shell.Database(cmd)); err != nil {
			return err
		}
		defer func() { _ = archive.Close() }() // it was only read
	}
	runs, notices, err := spec.Check(cmd.Context(), archive)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	} else if o.tasks > runs {
		return fmt.Errorf("--slurm asks for %d tasks, but the sweep has only %d runs", o.tasks, runs)
	}
	for _, n := range notices {
		shell.Warn(cmd, n)
	}
	s := submission{Spec: spec.String(), Runs: runs, Tasks: o.tasks}
	var failures [4]error
	s.sbatchOptions, failures[3] = readSbatch(o.sbatch, o.tasks)
	s.Program, failures[0] = os.Executable()
	s.Folder, failures[1] = filepath.Abs(filepath.Dir(path))
	s.Archive, failures[2] = filepath.Abs(shell.Database(cmd))
	if err := errors.Join(failures[:]...); err != nil {
		return err
	}
	if strings.Contains(filepath.ToSlash(s.Archive), `\`) {
		return fmt.Errorf("%s has a backslash, which Slurm drops from the paths of its logs: "+
			"give --db a path without one", s.Archive)
	}
	// The same submission finds its shards again, and another never mixes with them.
	s.Shards = filepath.Join(s.Archive+".shards", shortHash(fmt.Sprintln(s.Spec, s.Folder, s.Tasks)))
	s.MergeName = "coinbet-merge-" + shortHash(s.Archive)
	if o.print {
		return script.Execute(cmd.OutOrStdout(), s)
	}
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH: run this on the cluster's login node, or add --print to see the script")
	}
	var text bytes.Buffer
	if err := script.Execute(&text, s); err != nil {
		return err
	}
	sh := exec.CommandContext(cmd.Context(), "sh")
	sh.Stdin, sh.Stdout, sh.Stderr = &text, cmd.OutOrStdout(), cmd.ErrOrStderr()
	if err := sh.Run(); err != nil {
		return fmt.Errorf("the submission failed (%w), for the reason above; --sbatch passes options to sbatch", err)
	}
	return nil
}
