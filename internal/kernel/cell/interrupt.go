package cell

import (
	"context"
	"errors"
	"fmt"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goplus/ixgo"
)

// errInterrupted is the panic that unwinds a cell when its user stops it.
var errInterrupted = errors.New("interrupted")

const (
	// To poll is to look for an interrupt. Loops poll on every turn. Calls poll too, since recursion
	// needs no loop, but rarely, so that the deferred calls of an interrupted function still run.
	callsPerPoll = 1 << 10
	// Go cannot recover from a stack overflow. The limit counts the
	// interpreter's frames, at least three to a call.
	callsPerDepthCheck = 1 << 14
	deepestStack       = 400_000
)

// An interrupter stops interpreted code by a panic, which runs its deferred calls and
// leaves every variable and closure usable.
type interrupter struct {
	stop  uint32 // if it is not zero, loops call poll; programs read it directly
	calls atomic.Uint32

	mutex       sync.Mutex
	interrupted context.Context // done from an interrupt until the next cell
	interrupt   context.CancelFunc
	abandoned   map[uint64]bool // goroutines that were blocked when interrupted
}

// update changes the interrupter's state under its lock.
func (in *interrupter) update(change func()) {
	in.mutex.Lock()
	defer in.mutex.Unlock()
	change()
	var stop uint32
	if in.interrupted.Err() != nil || len(in.abandoned) > 0 {
		stop = 1
	}
	atomic.StoreUint32(&in.stop, stop)
}

func (in *interrupter) reset() {
	in.update(func() {
		if in.interrupted == nil || in.interrupted.Err() != nil {
			in.interrupted, in.interrupt = context.WithCancel(context.Background())
		}
	})
}

func (in *interrupter) poll() {
	if atomic.LoadUint32(&in.stop) == 0 {
		return
	}
	in.mutex.Lock()
	defer in.mutex.Unlock()
	if in.interrupted.Err() != nil || in.abandoned[ixgo.GoroutineID()] {
		in.calls.Store(0)
		panic(errInterrupted)
	}
}

func (in *interrupter) enterFunction() {
	calls := in.calls.Add(1)
	if calls%callsPerPoll != 0 {
		return
	}
	in.poll()
	if calls%callsPerDepthCheck == 0 && runtime.Callers(deepestStack, make([]uintptr, 1)) > 0 {
		panic("stack overflow: the recursion is too deep, or has no end")
	}
}

func (in *interrupter) sleep(duration time.Duration) {
	in.mutex.Lock()
	interrupted := in.interrupted.Done()
	in.mutex.Unlock()
	select {
	case <-time.After(duration):
	case <-interrupted:
		panic(errInterrupted)
	}
}

// install replaces the library calls that would block an interrupt or end the process.
func (in *interrupter) install(interpreter *ixgo.Context, recovering func(func()) func()) {
	fatal := func(message string) { panic(fmt.Errorf("log.Fatal: %s", message)) }
	for name, replacement := range map[string]any{
		"main." + stopName:      &in.stop,
		"time.Sleep":            in.sleep,
		"time.AfterFunc":        func(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, recovering(f)) },
		"(*sync.WaitGroup).Go":  func(group *sync.WaitGroup, f func()) { group.Go(recovering(f)) },
		"os.Exit":               func(status int) { panic(fmt.Errorf("os.Exit(%d) was called", status)) },
		"runtime.Goexit":        runtime.Goexit,
		"log.Fatal":             func(values ...any) { fatal(fmt.Sprint(values...)) },
		"log.Fatalln":           func(values ...any) { fatal(fmt.Sprintln(values...)) },
		"log.Fatalf":            func(format string, values ...any) { fatal(fmt.Sprintf(format, values...)) },
		"(*log.Logger).Fatal":   func(_ *log.Logger, values ...any) { fatal(fmt.Sprint(values...)) },
		"(*log.Logger).Fatalln": func(_ *log.Logger, values ...any) { fatal(fmt.Sprintln(values...)) },
		"(*log.Logger).Fatalf":  func(_ *log.Logger, f string, values ...any) { fatal(fmt.Sprintf(f, values...)) },
	} {
		interpreter.RegisterExternal(name, replacement)
	}
}
