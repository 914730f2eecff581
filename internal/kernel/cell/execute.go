package cell

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goplus/ixgo"

	"github.com/coinbet/coinbet/internal/kernel/cell/program"
	"github.com/coinbet/coinbet/internal/kernel/cell/unchecked"
	"github.com/coinbet/coinbet/internal/kernel/mime"
	"github.com/coinbet/coinbet/internal/numeric/parallel"
)

const (
	// unwindTimeout is how long an interrupted cell has to unwind. One that is blocked
	// on a channel, a lock or compiled code is then left behind, and stops when it wakes.
	unwindTimeout = 400 * time.Millisecond
	// goroutineTimeout is how long a cell's other goroutines have to see an interrupt.
	goroutineTimeout = 50 * time.Millisecond
)

// An execution is one run of a cell's program.
type execution struct {
	session  *Session
	compiled *compilation
	reached  atomic.Int64 // the number of steps finished
	parallel atomic.Bool  // the current step has run a parallel loop over a user's function
	failed   chan error   // the first panic of another goroutine

	// The goroutine that runs the program owns these until it ends.
	value mime.Bundle
	err   error
}

func (e *execution) run(ctx context.Context, interp *ixgo.Interp) (mime.Bundle, *Error) {
	s, interrupter := e.session, e.session.interrupter
	setHook(interp, pollName, interrupter.poll)
	setHook(interp, showName, e.show)
	setHook(interp, stepName, func(step int) {
		interrupter.poll()
		e.reached.Store(int64(step))
		e.parallel.Store(false)
		s.callbacks.keepOldest(1) // the cell's own
	})
	for name, hook := range unchecked.Hooks(s.recovering) {
		setHook(interp, name, hook)
	}
	defer parallel.SetOneAtATime(e.oneAtATime())()
	reportGoroutines(interp, s.goroutineFailures)
	interrupter.reset()
	s.callbacks.keepOldest(0)
	s.running.Store(e)
	defer s.running.Store(nil)

	started, ended := make(chan uint64, 1), make(chan struct{})
	go func() {
		goroutine := ixgo.GoroutineID()
		defer interrupter.update(func() { delete(interrupter.abandoned, goroutine); close(ended) })
		started <- goroutine
		err := interp.RunInit()
		if err == nil {
			_, err = interp.RunFunc(program.RunName)
		}
		if err != nil {
			e.err = err
		}
	}()

	var cause error
	select {
	case <-ended:
		if ctx.Err() == nil {
			if failure := e.explainEnd(interp, <-started); failure != nil {
				return nil, failure
			}
			return e.value, nil
		}
		cause = errInterrupted // a library saw it first, and returned an error
	case <-ctx.Done():
		cause = errInterrupted
	case cause = <-e.failed:
	}
	interrupter.interrupt()
	time.Sleep(goroutineTimeout)
	select {
	case <-ended:
	case <-time.After(unwindTimeout):
	}
	interrupter.update(func() {
		select {
		case <-ended:
		default:
			interrupter.abandoned[<-started] = true
		}
	})
	return nil, e.explain(cause, nil)
}

// oneAtATime returns the function that parallel.ForUserCode asks whether to call the cell's code from one thread
// only. The first time that it says yes, it tells the user why.
func (e *execution) oneAtATime() func() bool {
	at := e.compiled.sharedWrite
	explain := sync.OnceFunc(func() {
		e.session.warnAt(at,
			"note: losses and scenarios run on one thread here, since this line may write to shared memory")
	})
	return func() bool {
		if at.IsValid() {
			explain()
		} else {
			e.parallel.Store(true)
		}
		return at.IsValid()
	}
}

// explainEnd returns the failure, if any, of a program whose goroutine has ended by itself.
func (e *execution) explainEnd(interp *ixgo.Interp, goroutine uint64) *Error {
	if failure := e.goroutineFailure(interp); failure != nil || e.err == nil {
		return e.explain(failure, nil)
	}
	return e.explain(e.err, e.session.callbacks.places(goroutine, e.parallel.Load()))
}

func (e *execution) fail(err error) {
	select {
	case e.failed <- err:
	default:
	}
}

// goroutineFailure returns the panic of a goroutine that the cell waited for. With defer group.Done(),
// the cell ends a moment before that panic is reported.
func (e *execution) goroutineFailure(interp *ixgo.Interp) error {
	for deadline := time.Now().Add(goroutineTimeout); hasGoroutines(interp) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	// watchGoroutines ignores this value, but can receive it only after passing on any earlier failure.
	e.session.goroutineFailures <- ixgo.PanicError{Value: errInterrupted}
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
