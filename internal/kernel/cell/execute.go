package cell

import (
	"context"
	"errors"
	"reflect"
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
	reached  atomic.Int64            // the number of steps finished
	parallel atomic.Bool             // the current step has run a parallel loop over a user's function
	fail     context.CancelCauseFunc // stops the cell for the panic of another goroutine

	// The goroutine that runs the program owns these until it ends.
	value mime.Bundle
	err   error
}

func (e *execution) run(ctx context.Context, interp *ixgo.Interp) (mime.Bundle, *Error) {
	s, interrupter := e.session, e.session.interrupter
	hooks := unchecked.Hooks(s.recovering)
	hooks[pollName], hooks[showName] = interrupter.poll, e.show
	hooks[stepName] = func(step int) {
		interrupter.poll()
		e.reached.Store(int64(step))
		e.parallel.Store(false)
		s.callbacks.keepOldest(1) // the cell's own
	}
	for name, hook := range hooks {
		global(interp, name).Set(reflect.ValueOf(hook))
	}
	defer parallel.SetOneAtATime(e.oneAtATime())()
	*goroutineFailuresOf(interp) = s.goroutineFailures
	interrupter.reset()
	s.callbacks.keepOldest(0)
	ctx, e.fail = context.WithCancelCause(ctx)
	defer e.fail(nil)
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

	select {
	case <-ended:
		e.awaitGoroutines(interp)
	case <-ctx.Done():
	}
	if ctx.Err() == nil {
		if e.err != nil {
			return nil, e.explain(e.err, s.callbacks.places(<-started, e.parallel.Load()))
		}
		return e.value, nil
	}
	// The cell may have ended all the same, if a library saw the interrupt first and returned an error.
	interrupter.update(interrupter.interrupt)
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
	if failure, panicked := errors.AsType[ixgo.PanicError](context.Cause(ctx)); panicked {
		return nil, e.explain(failure, nil)
	}
	return nil, e.explain(errInterrupted, nil)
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

// awaitGoroutines lets a goroutine that the cell waited for report its panic. With defer group.Done(),
// the cell ends a moment before that.
func (e *execution) awaitGoroutines(interp *ixgo.Interp) {
	for deadline := time.Now().Add(goroutineTimeout); hasGoroutines(interp) && time.Now().Before(deadline); {
		time.Sleep(time.Millisecond)
	}
	// watchGoroutines ignores this value, but can receive it only after passing on any earlier failure.
	e.session.goroutineFailures <- ixgo.PanicError{Value: errInterrupted}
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
