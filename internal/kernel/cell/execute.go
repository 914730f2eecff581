package cell

import (
	"cmp"
	"context"
	"strings"
	"sync/atomic"
	"time"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/mime"
)

const (
	// patience is how long an interrupted cell has to unwind. One that is blocked
	// on a channel, a lock or compiled code is then left behind, and stops when it wakes.
	patience = 400 * time.Millisecond
	// settling is how long a cell's other goroutines have to see an interrupt.
	settling = 50 * time.Millisecond
)

// An execution is one run of a cell's program.
type execution struct {
	session  *Session
	compiled *compilation
	reached  atomic.Int64 // the number of steps finished
	failed   chan error   // the first panic of another goroutine

	// The goroutine that runs the program owns these until it ends.
	value mime.Bundle
	err   error
}

func (e *execution) run(ctx context.Context, interp *ixgo.Interp) (mime.Bundle, error) {
	s, g := e.session, e.session.guard
	setHook(interp, pollName, g.poll)
	setHook(interp, showName, e.show)
	setHook(interp, stepName, func(step int) {
		g.poll()
		e.reached.Store(int64(step))
	})
	reportGoroutines(interp, s.goroutineFailures)
	g.reset()
	s.running.Store(e)
	defer s.running.Store(nil)

	started, ended := make(chan uint64, 1), make(chan struct{})
	go func() {
		goroutine := ixgo.GoroutineID()
		defer g.update(func() { delete(g.abandoned, goroutine); close(ended) })
		started <- goroutine
		err := interp.RunInit()
		if err == nil {
			_, err = interp.RunFunc(runName)
		}
		if err != nil {
			e.err = err
		}
	}()

	var cause error
	select {
	case <-ended:
		if ctx.Err() == nil || e.err == nil {
			return e.value, e.explain(cmp.Or(e.lateFailure(interp), e.err))
		}
		cause = ErrInterrupted // a library saw it first, and returned an error
	case <-ctx.Done():
		cause = ErrInterrupted
	case cause = <-e.failed:
	}
	g.interrupt()
	time.Sleep(settling)
	select {
	case <-ended:
	case <-time.After(patience):
	}
	g.update(func() {
		select {
		case <-ended:
		default:
			g.abandoned[<-started] = true
		}
	})
	return nil, e.explain(cause)
}

func (e *execution) fail(err error) {
	select {
	case e.failed <- err:
	default:
	}
}

// lateFailure returns the panic of a goroutine whose deferred calls let the cell end.
func (e *execution) lateFailure(interp *ixgo.Interp) error {
	for deadline := time.Now().Add(settling); hasGoroutines(interp) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	e.session.goroutineFailures <- ixgo.PanicError{Value: ErrInterrupted} // waits for the watcher to pass on what it holds
	select {
	case err := <-e.failed:
		return err
	default:
		return nil
	}
}

// A returnedError is the error of the call that ends a cell.
type returnedError struct{ error }

func (e *execution) show(values ...any) {
	result := e.compiled.result
	if result.endsInError {
		if err, failed := values[len(values)-1].(error); failed {
			e.err = returnedError{err}
			return
		}
		values = values[:len(values)-1]
	}
	switch {
	case result.hidden || len(values) == 0:
	case len(values) == 1:
		e.value = mime.Render(values[0])
	default:
		texts := make([]string, len(values))
		for i, value := range values {
			texts[i] = mime.Text(value)
		}
		e.value = mime.Bundle{mime.Plain: strings.Join(texts, " ")}
	}
}
