package cell

import (
	"errors"
	"fmt"
	"log"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/goplus/ixgo"
)

// ErrInterrupted is the cause of a cell's failure when its user stopped it.
var ErrInterrupted = errors.New("interrupted")

const (
	// Recursion needs no loop, so calls look for an interrupt too; rarely, so
	// that the deferred calls of an interrupted function still run.
	callsPerPoll = 1 << 10
	// Go cannot recover from a stack overflow. The limit counts the
	// interpreter's frames, at least three to a call.
	callsPerDepthCheck = 1 << 14
	deepestStack       = 400_000
)

// A guard stops interpreted code by a panic, which runs its deferred calls and
// leaves every variable and closure usable.
type guard struct {
	stop  uint32 // nonzero while loops must call poll; programs read it directly
	calls atomic.Uint32

	mutex       sync.Mutex
	interrupted chan struct{}   // closed from an interrupt until the next cell
	abandoned   map[uint64]bool // goroutines that were blocked when interrupted
}

// update changes the guard's state under its lock.
func (g *guard) update(change func()) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	change()
	var stop uint32
	if g.isInterrupted() || len(g.abandoned) > 0 {
		stop = 1
	}
	atomic.StoreUint32(&g.stop, stop)
}

func (g *guard) isInterrupted() bool {
	select {
	case <-g.interrupted:
		return true
	default:
		return false
	}
}

func (g *guard) reset() {
	g.update(func() {
		if g.interrupted == nil || g.isInterrupted() {
			g.interrupted = make(chan struct{})
		}
	})
}

func (g *guard) interrupt() { g.update(func() { close(g.interrupted) }) }

func (g *guard) poll() {
	if atomic.LoadUint32(&g.stop) == 0 {
		return
	}
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.isInterrupted() || g.abandoned[ixgo.GoroutineID()] {
		g.calls.Store(0)
		panic(ErrInterrupted)
	}
}

func (g *guard) enterFunction(*ixgo.FuncInfo) {
	calls := g.calls.Add(1)
	if calls%callsPerPoll != 0 {
		return
	}
	g.poll()
	if calls%callsPerDepthCheck == 0 && runtime.Callers(deepestStack, make([]uintptr, 1)) > 0 {
		panic("stack overflow: the recursion is too deep, or has no end")
	}
}

func (g *guard) sleep(duration time.Duration) {
	g.mutex.Lock()
	interrupted := g.interrupted
	g.mutex.Unlock()
	select {
	case <-time.After(duration):
	case <-interrupted:
		panic(ErrInterrupted)
	}
}

// install replaces the library calls that would block an interrupt or end the process.
func (g *guard) install(context *ixgo.Context, failures chan<- ixgo.PanicError) {
	context.SetFuncHook(g.enterFunction, nil)
	recovering := func(f func()) func() {
		return func() {
			defer func() {
				if cause := recover(); cause != nil {
					failures <- ixgo.PanicError{Value: cause}
				}
			}()
			f()
		}
	}
	fatal := func(message string) { panic(fmt.Errorf("log.Fatal: %s", message)) }
	for name, replacement := range map[string]any{
		"main." + stopName:      &g.stop,
		"time.Sleep":            g.sleep,
		"time.AfterFunc":        func(d time.Duration, f func()) *time.Timer { return time.AfterFunc(d, recovering(f)) },
		"(*sync.WaitGroup).Go":  func(group *sync.WaitGroup, f func()) { group.Go(recovering(f)) },
		"os.Exit":               func(status int) { panic(fmt.Errorf("os.Exit(%d) was called", status)) },
		"runtime.Goexit":        runtime.Goexit,
		"log.Fatal":             func(values ...any) { fatal(fmt.Sprint(values...)) },
		"log.Fatalln":           func(values ...any) { fatal(fmt.Sprintln(values...)) },
		"log.Fatalf":            func(format string, values ...any) { fatal(fmt.Sprintf(format, values...)) },
		"(*log.Logger).Fatal":   func(_ *log.Logger, values ...any) { fatal(fmt.Sprint(values...)) },
		"(*log.Logger).Fatalln": func(_ *log.Logger, values ...any) { fatal(fmt.Sprintln(values...)) },
		"(*log.Logger).Fatalf":  func(_ *log.Logger, format string, values ...any) { fatal(fmt.Sprintf(format, values...)) },
	} {
		context.RegisterExternal(name, replacement)
	}
}
