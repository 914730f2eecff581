package store_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/coinbet/coinbet/internal/dev/storetest"
	"github.com/coinbet/coinbet/pkg/store"
)

const roleVariable = "COINBET_STORE_TEST_ROLE"

// roles are what the test binary does when a test starts it as another process.
var roles = map[string]func(path, name string) error{
	"save":              save,
	"die while writing": func(path, _ string) error { return must(store.Open(path)).DieWhileWriting("DELETE FROM runs") },
}

// save stores ten runs of its own, one at a time, and one that all processes share.
func save(path, name string) error {
	db, err := store.Open(path)
	if err != nil {
		return err
	}
	for _, r := range append(repetitions(10), storetest.Run()) {
		if r.Scenario != nil {
			r.Experiment = name
		}
		if _, err := db.SaveRuns(r); err != nil {
			return err
		}
	}
	return db.Close()
}

func TestMain(m *testing.M) {
	role := roles[os.Getenv(roleVariable)]
	if role == nil {
		os.Exit(m.Run())
	}
	must(io.ReadAll(os.Stdin)) // the start signal
	if err := role(os.Args[1], os.Args[2]); err != nil {
		fmt.Print(err)
		os.Exit(1)
	}
}

// together starts processes at one moment, and returns the errors of those that fail.
func together(count int, role, path string) error {
	start, signal, err := os.Pipe()
	storetest.Do(err)
	var waits []func() error
	for i := range count {
		var output strings.Builder
		cmd := exec.Command(must(os.Executable()), path, fmt.Sprint("process ", i))
		cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), start, &output, &output
		storetest.Do(cmd.Start())
		waits = append(waits, func() error {
			if err := cmd.Wait(); err != nil {
				return fmt.Errorf("%w: %s", err, &output)
			}
			return nil
		})
	}
	err = errors.Join(start.Close(), signal.Close())
	for _, wait := range waits {
		err = errors.Join(err, wait())
	}
	return err
}

func TestFiftyProcessesOnOneNewArchiveLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "results.db")
	if err := together(50, "save", path); err != nil {
		t.Fatal(err)
	}
	wantOneFile(t, path)
	db := must(store.OpenReadOnly(path))
	defer func() { storetest.Do(db.Close()) }()
	storetest.Do(db.CheckFile())
	count := 0
	storetest.Do(db.Walk(store.Filter{}, func(_ store.Run, altered error) error {
		count++
		return altered
	}))
	if count != 50*10+1 || rowsOf(db, "inputs") != 1 {
		t.Errorf("the archive holds %d runs", count)
	}
}

func TestFourWritersAndTheirReadersNeverFail(t *testing.T) {
	first, _ := storetest.New(t)
	runs := repetitions(200)
	var group sync.WaitGroup
	for writer := range 4 {
		group.Go(func() {
			db := must(store.Open(first.Path()))
			for _, r := range runs[writer*50:][:50] {
				must(first.Get(must(db.SaveRuns(r))[0]))
			}
			storetest.Do(db.Close())
		})
	}
	if group.Wait(); rowsOf(first, "runs") != 200 {
		t.Error("runs were lost")
	}
}

func TestAReaderSeesTheLastCommitOfAProcessThatDied(t *testing.T) {
	db, ids := storetest.New(t, repetitions(300)...)
	leavesAlone(t, db.Path(), func() {
		committed := must(os.ReadFile(db.Path()))
		storetest.Do(together(1, "die while writing", db.Path()))
		if bytes.Equal(committed, must(os.ReadFile(db.Path()))) {
			t.Fatal("the process left no unfinished write")
		}
		reader := must(store.OpenReadOnly(db.Path()))
		if must(reader.Count(store.Filter{})) != len(ids) {
			t.Error("runs were lost")
		}
		storetest.Do(reader.Close())
	})
	wantOneFile(t, db.Path())
}
