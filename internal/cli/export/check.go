package export

import (
	"fmt"
	"slices"

	"github.com/coinbet/coinbet/internal/format/exported"
	"github.com/coinbet/coinbet/internal/notice"
)

// checkFile compares a table cell by cell, and a figure by its digest.
func (j job) checkFile(old exported.File, format string) error {
	check := j.checkTable
	if exported.IsFigure(format) {
		check = j.checkFigure
	}
	err := check(old, format)
	if err == nil {
		fmt.Fprintf(j.cmd.OutOrStdout(), "The archive still gives the numbers in %s.\n", old.Path)
	}
	return err
}

func (j job) checkTable(old exported.File, format string) error {
	j.table.Bold = false // marks are not compared, so they need no direction
	table, err := j.layOut(format)
	if err != nil {
		return err
	}
	hint := ""
	if old.Command == "" {
		hint = "; the file records no command, so give the flags that it was exported with"
	}
	differences, err := table.Compare(old.Text, format)
	if err != nil {
		return fmt.Errorf("%s: %w%s", old.Path, err, hint)
	} else if len(differences) == 0 {
		return nil
	}
	fmt.Fprintln(j.cmd.OutOrStdout(), differences)
	return notice.Refuse("file-differs", "%s differs from the archive in %d of its entries%s", old.Path,
		notice.Named("cells", len(differences)), hint)
}

func (j job) checkFigure(old exported.File, format string) error {
	if old.Runs == "" {
		return notice.Refuse("no-digest", "%s holds no digest, so it cannot be checked: only svg, pdf and pgfplots figures do",
			old.Path)
	}
	figure, err := j.figure(format)
	if err != nil || slices.Contains(figure.Comments, old.Runs) {
		return err
	}
	return notice.Refuse("file-differs", "%s was drawn from %s, but the archive gives %s: "+
		"the runs or their numbers differ, or an earlier release made the digest", old.Path, old.Runs, figure.Comments[1])
}
