// Package setup holds the commands that prepare a user's folder and shell.
package setup

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/format/atomicfile"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/notebooks"
	"github.com/coinbet/coinbet/pkg/datasets"
	"github.com/coinbet/coinbet/specs"
)

// Init returns the init command.
func Init() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write the notebooks, sweep specs and example data into a folder",
		Long: "Init writes notebooks/, specs/ and data/ into DIR, or into the current folder.\n" +
			"A file that is already there is kept.",
		Example: "  coinbet init study\n  cd study && coinbet run notebooks/quickstart.ipynb",
		Args:    cobra.MaximumNArgs(1),
		ValidArgsFunction: func(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
			return nil, cobra.ShellCompDirectiveFilterDirs
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := filepath.Join(append(args, ".")...)
			written := 0
			for _, source := range []struct {
				folder string
				files  fs.FS
			}{{"notebooks", notebooks.Files}, {"specs", specs.Files}, {".", datasets.Files()}} {
				count, err := copyFiles(cmd, source.files, filepath.Join(dir, source.folder), force)
				if err != nil {
					return err
				}
				written += count
			}
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "Wrote %d files to notebooks/, specs/ and data/ in %s. Next:\n", written, dir)
			if strings.ContainsAny(dir[:1], "#-") { // a shell would read a comment, and cd an option
				dir = "./" + dir
			}
			if dir != "." {
				fmt.Fprintln(out, "  cd", shellquote.Join(dir))
			}
			fmt.Fprintln(out, "  coinbet run notebooks/quickstart.ipynb\n  coinbet bound data/breast_cancer_brier.csv "+
				"--prior uniform")
			return nil
		},
	}
	cmd.Flags().BoolVar(&force, "force", false, "replace files that differ from the program's own")
	return cmd
}

func copyFiles(cmd *cobra.Command, files fs.FS, dir string, force bool) (written int, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(dir, name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o777)
		}
		content, err := fs.ReadFile(files, name)
		if err != nil {
			return err
		}
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, content) {
			return nil
		}
		if _, err := os.Lstat(path); err == nil && !force {
			shell.Warn(cmd, notice.ForAuthor("kept-file", "kept %s, which differs from the program's own; %s replaces it",
				path, notice.Option{Flag: "force"}))
			return nil
		}
		written++
		return atomicfile.Write(path, func(w io.Writer) error {
			_, err := w.Write(content)
			return err
		})
	})
	return written, err
}
