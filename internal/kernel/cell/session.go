package cell

import (
	"context"
	"fmt"
	"go/types"
	"os"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// A Session runs one notebook's cells, one at a time.
type Session struct {
	names      *namespace
	cells      map[string]listing // by file name
	context    *ixgo.Context
	types      *typeTable
	guard      *guard
	dispatcher dispatcher

	goroutineFailures chan ixgo.PanicError
	running           atomic.Pointer[execution]
	lastPanic         atomic.Pointer[panicSite]
}

// A listing is a cell as its user knows it.
type listing struct {
	label string
	lines []string
}

// NewSession returns a session in which only the package display is declared.
func NewSession() *Session {
	s := &Session{
		names:             &namespace{decls: map[id]*decl{}, names: map[string]id{}},
		cells:             map[string]listing{},
		context:           ixgo.NewContext(ixgo.SupportMultipleInterp | ixgo.EnablePrintAny | ixgo.DisableCustomBuiltin),
		guard:             &guard{abandoned: map[uint64]bool{}},
		goroutineFailures: make(chan ixgo.PanicError),
	}
	s.names.bind(&decl{kind: importKind, name: "display", path: catalog.Display})
	s.types = newTypeTable(s.context)
	s.context.Loader = s.types
	s.context.RunContext = context.Background() // makes goroutines recover
	s.context.SetPanic(s.notePanic)
	s.guard.install(s.context, s.goroutineFailures)
	go s.watchGoroutines()
	return s
}

// An Outcome is what a cell gives besides its printed output.
type Outcome struct {
	Value mime.Bundle // the last expression, or nil
	Notes []string    // about earlier code that the cell has left out of date
}

// Run runs a cell until it ends or ctx does. The label names it in messages.
// Every error is an *Error.
func (s *Session) Run(ctx context.Context, label, code string) (Outcome, error) {
	name := fmt.Sprintf("cell%d", len(s.cells)+1)
	s.cells[name] = listing{label, strings.Split(code, "\n")}
	c, linked, notes, err := s.compile(name, code)
	if err != nil {
		return Outcome{}, s.compileError(err)
	}
	interp, err := s.load(linked)
	if err != nil {
		return Outcome{}, s.compileError(err)
	}
	e := &execution{session: s, compiled: c, failed: make(chan error, 1)}
	value, err := e.run(ctx, interp)
	for _, unfinished := range slices.Backward(c.steps[e.reached.Load():]) {
		for name, earlier := range unfinished.shadowed {
			if c.names[name] = earlier; earlier == 0 {
				delete(c.names, name)
			}
		}
	}
	notes = append(notes, outOfDate(s.names, c.namespace)...)
	s.names = c.namespace
	s.names.prune()
	return Outcome{value, notes}, err
}

func (s *Session) compile(name, code string) (c *compilation, linked *checked, notes []string, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the interpreter cannot compile this cell: %v", cause)
		}
	}()
	cell, err := parse(name, code)
	if err != nil {
		return nil, nil, nil, explainMagic(name, code, err)
	}
	c = &compilation{namespace: s.names.clone(), cell: cell, lines: s.cells[name].lines, importer: s.importer()}
	if err := c.run(); err != nil {
		return nil, nil, nil, err
	}
	linked, broken, err := c.link(s.context.FileSet)
	for _, reason := range broken {
		notes = append(notes, reason)
	}
	slices.Sort(notes)
	return c, linked, notes, err
}

func (s *Session) importer() types.Importer { return s.context.Importer }

// watchGoroutines fails the running cell when a goroutine panics. Between cells it prints the panic.
func (s *Session) watchGoroutines() {
	for failure := range s.goroutineFailures {
		if causeOf(failure) == any(ErrInterrupted) {
			continue
		}
		if e := s.running.Load(); e != nil {
			e.fail(failure)
		} else {
			fmt.Fprintln(os.Stderr, "panic in a goroutine:", causeOf(failure))
		}
	}
}
