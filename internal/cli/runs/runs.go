// Package runs is the command that lists, checks, merges and deletes the archive's runs.
package runs

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/coinbet/coinbet/internal/cli/filterflags"
	"github.com/coinbet/coinbet/internal/cli/intervals"
	"github.com/coinbet/coinbet/internal/cli/shell"
	"github.com/coinbet/coinbet/internal/notice"
	"github.com/coinbet/coinbet/pkg/store"
)

// Command returns coinbet runs.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "runs",
		Short:   "List, show, check, record, merge and delete the archive's runs",
		Example: "  coinbet runs list --method coinbet\n  coinbet runs verify --db paper.db",
		// Without this, a misspelt "verify" would print the help and exit with success.
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return cmd.Help()
			}
			return fmt.Errorf("runs has no command %q: use list, show, verify, replay, record, set, merge or delete", args[0])
		},
	}
	cmd.AddCommand(listCommand(), showCommand(), verifyCommand(), replayCommand(),
		intervals.RecordCommand(), setCommand(), mergeCommand(), deleteCommand())
	return cmd
}

// withArchive runs work on the archive of --db.
func withArchive(cmd *cobra.Command, open func(string) (*store.Store, error), work func(*store.Store) error) error {
	db, err := open(shell.Database(cmd))
	if err != nil {
		return err
	}
	return errors.Join(work(db.WithContext(cmd.Context())), db.Close())
}

// withSelection runs work on the archive, opened for reading, if the flags and the ids among the arguments select a run.
func withSelection(cmd *cobra.Command, flags *filterflags.Flags, ids []string,
	work func(*store.Store, store.Filter) error) error {
	filter, err := flags.Filter()
	if err != nil {
		return err
	}
	filter.IDs = append(filter.IDs, ids...)
	return withArchive(cmd, store.OpenReadOnly, func(db *store.Store) error {
		// An id that is missing must not go unnoticed among others that are there.
		for _, id := range filter.IDs {
			if _, err := db.Find(id); err != nil && notice.Of(err).Code != "several-runs" {
				return err
			}
		}
		if err := db.Require(filter); err != nil {
			return err
		}
		return work(db, filter)
	})
}

// changeSelection runs change on the archive, opened for writing, if the selection is not empty and each prefix names one
// run. It gives the runs by their ids, so that any that are saved while the user thinks it over are spared.
func changeSelection(cmd *cobra.Command, flags *filterflags.Flags, ids []string,
	change func(*store.Store, store.Filter) error) error {
	return withSelection(cmd, flags, ids, func(db *store.Store, filter store.Filter) error {
		if filter.IsZero() {
			return notice.Refuse("ids-needed", "runs %s needs ids or a filter such as %s, and never takes every run unasked",
				cmd.Name(), notice.Option{Flag: "experiment"})
		}
		for _, prefix := range filter.IDs {
			if _, err := db.Find(prefix); err != nil {
				return err
			}
		}
		selected, err := db.IDs(filter)
		if err != nil {
			return err
		}
		return withArchive(cmd, store.Open, func(db *store.Store) error { return change(db, store.Filter{IDs: selected}) })
	})
}
