package export

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/coinbet/coinbet/pkg/report"
	"github.com/coinbet/coinbet/pkg/store"
)

// checkFile compares a table cell by cell, and a figure by its digest.
func (j job) checkFile(old *exported, format report.Format) error {
	if format.IsFigure() {
		return j.checkFigure(old, format)
	}
	table, err := j.layOut(format)
	if err != nil {
		return err
	}
	var differences report.Differences
	if old.format == "" && j.format == "" {
		differences, err = table.Check(old.path) // it tells macros from a table
	} else {
		differences, err = table.Compare(bytes.NewReader(old.text), format)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", old.path, err)
	}
	if len(differences) == 0 {
		fmt.Fprintf(j.cmd.OutOrStdout(), "The archive still gives the numbers in %s.\n", old.path)
		return nil
	}
	fmt.Fprintln(j.cmd.OutOrStdout(), differences)
	cells, hint := fmt.Sprintf("%d cells", len(differences)), ""
	if len(differences) == 1 {
		cells = "1 cell"
	}
	if old.command == "" {
		hint = "; the file records no command, so give the flags that it was exported with"
	}
	return fmt.Errorf("%s differs from the archive in %s%s", old.path, cells, hint)
}

func (j job) checkFigure(old *exported, format report.Format) error {
	if old.runs == "" {
		return fmt.Errorf("%s holds no digest, so it cannot be checked: only svg, pdf and pgfplots figures do", old.path)
	}
	figure, err := j.figure(format)
	if err != nil {
		return err
	}
	now := provenance.FindStringSubmatch(strings.Join(figure.Comments, "\n"))[1]
	if now != old.runs {
		return fmt.Errorf("%s was drawn from %s, but the archive gives %s: "+
			"the runs or their numbers differ, or an earlier release made the digest", old.path, old.runs, now)
	}
	fmt.Fprintf(j.cmd.OutOrStdout(), "The archive still gives the numbers in %s.\n", old.path)
	return nil
}

// runsBehindCell returns the runs of --cell.
func (j job) runsBehindCell() (report.Runs, error) {
	table, err := j.layOut(report.Text)
	if err != nil {
		return report.Runs{}, err
	}
	ids, err := table.IDs(j.cell)
	if err != nil {
		return report.Runs{}, err
	}
	return j.selected(store.Filter{IDs: ids}), nil
}
