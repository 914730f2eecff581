package cell

import (
	"errors"
	"fmt"
	"go/scanner"
	"go/token"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
	"github.com/coinbet/coinbet/internal/kernel/cell/unchecked"
)

// A Kind says how a cell failed. Jupyter shows it as the name of the error.
type Kind string

// The kinds of failure.
const (
	CompileError Kind = "compile error"
	Panic        Kind = "panic"
	Failed       Kind = "error"   // a call returned one
	Unset        Kind = "not set" // it would read what a failed cell was to set
	Interrupted  Kind = "interrupted"
)

// An Error says why a cell failed, and where.
type Error struct {
	Kind    Kind
	Message string   // one or more lines
	Trace   []string // the places in cells, innermost first
}

// Lines returns the whole report.
func (e *Error) Lines() []string {
	return append(strings.Split(string(e.Kind)+": "+e.Message, "\n"), e.Trace...)
}

// Content returns the failure as Jupyter's messages and files hold it.
func (e *Error) Content() map[string]any {
	return map[string]any{"ename": e.Kind, "evalue": e.Message, "traceback": e.Lines()}
}

func (e *Error) Error() string { return strings.Join(e.Lines(), "\n") }

const mostPlaces = 5

func (s *Session) compileError(err error) *Error {
	var list scanner.ErrorList
	if !errors.As(err, &list) {
		return &Error{Kind: CompileError, Message: hideInternalNames(err.Error())}
	}
	e := &Error{Kind: CompileError, Message: s.withHint(hideInternalNames(list[0].Msg)), Trace: s.quote(list[0].Pos)}
	for i, next := range list[1:min(len(list), mostPlaces)] {
		if next.Pos.Line != list[i].Pos.Line {
			e.Trace = slices.Concat(e.Trace, []string{s.withHint(hideInternalNames(next.Msg))}, s.quote(next.Pos))
		}
	}
	return e
}

// hideInternalNames takes our own identifiers out of a message.
func hideInternalNames(message string) string {
	const argument = " in argument to "
	ours := strings.NewReplacer(exportedPrefix, "", argument+showName, "", argument+dropName, "")
	return strings.TrimSpace(ours.Replace(program.Unmarked(message)))
}

func (s *Session) withHint(message string) string {
	name, undefined := strings.CutPrefix(message, "undefined: ")
	if _, unset := s.unset[name]; undefined && unset {
		return message + "; " + s.unset.explain(name)
	}
	if undefined && importsNamed(name) != "" {
		return message + "; add " + importsNamed(name)
	}
	return message
}

// syntaxError returns the first of the parser's errors, from which the others only follow.
func syntaxError(name, code string, err error) error {
	if first := strings.TrimSpace(code); strings.HasPrefix(first, "%") || strings.HasPrefix(first, "$") {
		at := positionIn(name, code, strings.Index(code, first))
		const message = "cells hold only Go: there are no % or $ commands; os/exec runs a program"
		return scanner.ErrorList{{Pos: at, Msg: message}}
	}
	list, _ := errors.AsType[scanner.ErrorList](err)
	return list[:1]
}

// quote returns a place in a cell and its line, with a caret if the column is known.
func (s *Session) quote(at token.Position) []string {
	s.cellsMutex.Lock()
	cell, ok := s.cells[at.Filename]
	s.cellsMutex.Unlock()
	if !ok || at.Line < 1 {
		return nil
	}
	if at.Line > len(cell.lines) { // the end of the cell
		at.Line = len(cell.lines)
		at.Column = len(cell.lines[at.Line-1]) + 1
	}
	line := cell.lines[at.Line-1]
	text := strings.TrimSpace(line)
	quoted := []string{fmt.Sprintf("  %s, line %d:", cell.label, at.Line), "    " + text}
	if indent := strings.Index(line, text); at.Column > indent && at.Column <= len(line)+1 {
		quoted = append(quoted, strings.Repeat(" ", 4+utf8.RuneCountInString(line[indent:at.Column-1]))+"^")
	}
	return quoted
}

// warnAt shows a message with the line that it is about.
func (s *Session) warnAt(at token.Position, message string) {
	at.Column = 0
	s.warn(strings.Join(append([]string{message}, s.quote(at)...), "\n"))
}

// A panicSite is where the interpreter last raised a panic. Nothing else tells the line of one in a goroutine.
type panicSite struct {
	cause  any
	frames []runtime.Frame
}

func (s *Session) notePanic(info *ixgo.PanicInfo) {
	// A FatalError is a panic's second report, at the top, and has no frame.
	if _, atTop := errors.AsType[ixgo.FatalError](info.Error); !atTop {
		s.lastPanic.Store(&panicSite{causeOf(info.Error), info.CallerFrames()})
	}
}

// causeOf returns the value that was passed to panic.
func causeOf(failure any) any {
	switch failure := failure.(type) {
	case ixgo.PanicError:
		return causeOf(failure.Value)
	case ixgo.FatalError:
		return causeOf(failure.Value)
	}
	return failure
}

func positionsOf(frames []runtime.Frame) (places []token.Position) {
	for _, frame := range frames {
		places = append(places, token.Position{Filename: frame.File, Line: frame.Line})
	}
	return places
}

// explain turns the failure of a running cell into an *Error. stopped is where its stacks were, innermost first.
func (e *execution) explain(failure error, stopped []token.Position) *Error {
	cause := causeOf(failure)
	report := &Error{Kind: Panic, Message: fmt.Sprint(cause)}
	var places []token.Position
	if site := e.session.lastPanic.Swap(nil); site != nil && reflect.DeepEqual(site.cause, cause) {
		places = positionsOf(site.frames)
	}
	places = slices.DeleteFunc(append(places, stopped...), func(at token.Position) bool {
		return e.session.quote(at) == nil
	})
	if unread, ok := cause.(*unchecked.Error); ok {
		// The innermost place is our own test, which may stand below the line that it is for.
		places = append([]token.Position{unread.At}, places[min(1, len(places)):]...)
		report.Kind = Failed
		report.Message += "\nThe code does not read this error, so it stops. To go on, test the error or assign it to _."
	}
	steps := e.compiled.steps
	inThisCell := func(at token.Position) bool { return at.Filename == e.compiled.cell.name }
	if len(steps) > 0 && !slices.ContainsFunc(places, inThisCell) {
		at := steps[min(int(e.reached.Load()), len(steps)-1)]
		places = append(places, token.Position{Filename: at.Filename, Line: at.Line})
	}
	var seen []token.Position
	for _, at := range places {
		if !slices.Contains(seen, at) {
			seen, report.Trace = append(seen, at), append(report.Trace, e.session.quote(at)...)
		}
	}

	if _, returned := cause.(returnedError); returned {
		report.Kind = Failed
	} else if cause == any(errInterrupted) {
		report.Kind = Interrupted
		report.Message = "the cell was stopped; the variables that it sets cannot be read until it has run to its end"
	}
	const prefix = "runtime error: " // the interpreter may add a second
	report.Message = strings.ReplaceAll(hideInternalNames(report.Message), prefix+prefix, prefix)
	return report
}
