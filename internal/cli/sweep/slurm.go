package sweep

import (
	"crypto/sha256"
	_ "embed" // for the script
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/cli/shellword"
	"github.com/coinbet/coinbet/pkg/sweep"
)

//go:embed submit.sh.tmpl
var scriptText string

var script = template.Must(
	template.New("submit").Funcs(template.FuncMap{"quote": shellword.Quote}).Parse(scriptText))

// A submission fills in the script. It carries the spec's text, so that editing the file cannot change jobs that wait.
// Each line of that text is a key, a heading or empty, so none can end the script's here-document.
type submission struct {
	sbatchOptions
	Program, Folder, Archive, Shards, Spec, MergeName string
	Cells, Tasks                                      int
}

func shortHash(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

// slurm prints the script or runs it. The spec's files are found from folder.
func (o options) slurm(cmd *cobra.Command, spec sweep.Spec, folder string, cells int) error {
	if o.tasks > cells {
		return fmt.Errorf("--slurm asks for %d tasks, but the sweep has only %d runs", o.tasks, cells)
	}
	s := submission{Spec: spec.String(), Cells: cells, Tasks: o.tasks}
	var failures [4]error
	s.sbatchOptions, failures[3] = readSbatch(o.sbatch, o.tasks)
	s.Program, failures[0] = os.Executable()
	s.Folder, failures[1] = filepath.Abs(folder)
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
	var text strings.Builder
	if err := script.Execute(&text, s); err != nil {
		return err
	}
	if o.print {
		_, err := fmt.Fprint(cmd.OutOrStdout(), text.String())
		return err
	}
	return o.submit(cmd, text.String())
}

func (o options) submit(cmd *cobra.Command, script string) error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on the PATH: run this on the cluster's login node, " +
			"or add --print to see the script")
	}
	var complaint strings.Builder
	sh := exec.CommandContext(cmd.Context(), "sh")
	sh.Stdin, sh.Stdout = strings.NewReader(script), cmd.OutOrStdout()
	sh.Stderr = io.MultiWriter(cmd.ErrOrStderr(), &complaint)
	switch err := sh.Run(); {
	case err == nil:
		return nil
	case strings.Contains(complaint.String(), "Invalid job array specification"):
		return fmt.Errorf("the cluster refuses an array of %d tasks: give --slurm a number below its MaxArraySize "+
			"and at most its max_array_tasks, which scontrol show config prints", o.tasks)
	default:
		return fmt.Errorf("the submission failed (%w), for the reason above; --sbatch passes options to sbatch", err)
	}
}
