package cell

import (
	"context"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/bindings/catalog"
	"github.com/coinbet/coinbet/internal/kernel/cell/advice"
	"github.com/coinbet/coinbet/internal/kernel/cell/program"
	"github.com/coinbet/coinbet/internal/kernel/display/gophernotes"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// A Session runs one notebook's cells, one at a time.
type Session struct {
	names        *program.Namespace
	unset        unsetNames
	warn         func(message string)
	context      *ixgo.Context
	types        *typeTable
	interrupter  *interrupter
	typeRegistry typeRegistry

	cellsMutex sync.Mutex          // a goroutine of an earlier cell may ask for a line
	cells      map[string]cellText // by file name

	callbacks         callbackLog
	goroutineFailures chan ixgo.PanicError
	running           atomic.Pointer[execution]
	lastPanic         atomic.Pointer[panicSite]
}

// A cellText is a cell as its user knows it.
type cellText struct {
	label string
	lines []string
}

// NewSession returns a session in which only display and Display are declared.
// It passes its notes to warn, from any goroutine.
func NewSession(warn func(message string)) *Session {
	s := &Session{
		warn:              warn,
		unset:             unsetNames{},
		names:             &program.Namespace{Decls: map[program.ID]*program.Decl{}, Names: map[string]program.ID{}},
		cells:             map[string]cellText{},
		context:           ixgo.NewContext(ixgo.SupportMultipleInterp | ixgo.EnablePrintAny | ixgo.DisableCustomBuiltin),
		interrupter:       &interrupter{abandoned: map[uint64]bool{}},
		goroutineFailures: make(chan ixgo.PanicError),
	}
	s.names.Display = catalog.Display
	s.names.Bind(&program.Decl{Kind: program.Import, Name: "display", Path: catalog.Display})
	show, showType := reflect.ValueOf(new(gophernotes.Display)).Elem(), program.Plain("func(interface{}) error")
	s.names.Bind(&program.Decl{Kind: program.Var, Name: "Display", Type: showType, Memory: &show})
	s.types = newTypeTable(s.context)
	s.context.Loader = s.types
	s.context.RunContext = context.Background() // makes goroutines recover
	s.context.SetPanic(s.notePanic)
	s.context.SetFuncHook(func(f *ixgo.FuncInfo) {
		s.callbacks.enter(f.Frame)
		s.interrupter.enterFunction()
	}, nil)
	replaceFlag(s.context)
	s.interrupter.install(s.context, s.recovering)
	go s.watchGoroutines()
	return s
}

// Run runs a cell until it ends or ctx does, and returns its last expression or nil. The label
// names the cell in messages.
func (s *Session) Run(ctx context.Context, label, code string) (mime.Bundle, *Error) {
	s.cellsMutex.Lock()
	name := fmt.Sprintf("cell%d", len(s.cells)+1)
	s.cells[name] = cellText{label, strings.Split(code, "\n")}
	s.cellsMutex.Unlock()
	cell, err := parse(name, code)
	var c *compilation
	if err != nil {
		err = syntaxError(name, code, err)
	} else {
		c, err = s.compile(cell)
	}
	if err != nil {
		failure := s.compileError(err)
		s.unset.add(label, failure, cell.declarations())
		s.unset.add(label, failure, cell.variablesSet())
		return nil, failure
	}
	effects := c.variablesSet()
	value, failure := s.execute(ctx, c, effects)
	if failure == nil {
		s.unset.remove(effects)
	} else {
		s.unset.add(label, failure, effects)
	}
	if s.names != c.Namespace { // it did not start
		s.unset.add(label, failure, cell.declarations())
	}
	return value, failure
}

// execute runs a compiled cell, unless it is refused. Its namespace then becomes the session's.
func (s *Session) execute(ctx context.Context, c *compilation, effects map[string]effect) (mime.Bundle, *Error) {
	s.unset.remove(c.cell.declarations())
	if refusal := s.refusal(c, effects); refusal != nil {
		return nil, refusal
	}
	interp, err := s.load(c.linked)
	if err != nil {
		return nil, s.compileError(err)
	}
	restore := s.snapshot(c, effects)
	e := &execution{session: s, compiled: c}
	value, failure := e.run(ctx, interp)
	if failure != nil {
		restore()
	}
	notes := slices.Concat(slices.Sorted(maps.Values(c.linked.Broken)), advice.OutOfDate(s.names, c.Namespace))
	main := c.Names["main"]
	if slices.Contains(c.functions, main) && !slices.Contains(program.Refs(c.code), main) {
		notes = append(notes, "a cell declares main but does not run it; add the line main() to run it")
	}
	for _, note := range notes {
		s.warn("note: " + note)
	}
	s.names = c.Namespace
	s.names.Prune()
	return value, failure
}

// compile checks and links a cell. Our package display and gophernotes' differ in the type Data, so a
// cell that compiles only with the other of the two makes that one the session's.
func (s *Session) compile(cell *parsed) (*compilation, error) {
	c, err := s.compileIn(s.names.Clone(), cell)
	if err == nil || !slices.Contains(cell.identifiers, "display") {
		return c, err
	}
	other := s.names.Clone()
	if other.Display = catalog.Gophernotes; s.names.Display == catalog.Gophernotes {
		other.Display = catalog.Display
	}
	if d := other.Named("display"); d != nil && d.Path == s.names.Display {
		other.Bind(&program.Decl{Kind: program.Import, Name: "display", Path: other.Display})
	}
	c, otherErr := s.compileIn(other, cell)
	if otherErr == nil || other.Display == catalog.Gophernotes && slices.Contains(cell.identifiers, "MIMEMap") {
		return c, otherErr
	}
	return nil, err
}

func (s *Session) compileIn(names *program.Namespace, cell *parsed) (c *compilation, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("the interpreter cannot compile this cell: %v", cause)
		}
	}()
	c = &compilation{Namespace: names, cell: cell, context: s.context}
	for _, stage := range []func() error{c.addImports, c.addTypesAndConstants, c.addCode, c.link} {
		if err := stage(); err != nil {
			return nil, err
		}
	}
	return c, nil
}

// recovering returns a function for a goroutine to run: it calls f, and hands a panic to watchGoroutines.
func (s *Session) recovering(f func()) func() {
	return func() {
		defer func() {
			if cause := recover(); cause != nil {
				s.goroutineFailures <- ixgo.PanicError{Value: cause}
			}
		}()
		f()
	}
}

// watchGoroutines fails the running cell when a goroutine panics. Between cells it prints the panic.
func (s *Session) watchGoroutines() {
	for failure := range s.goroutineFailures {
		if causeOf(failure) == any(errInterrupted) {
			continue
		}
		if e := s.running.Load(); e != nil {
			e.fail(failure)
		} else {
			fmt.Fprintln(os.Stderr, "panic in a goroutine:", causeOf(failure))
		}
	}
}
