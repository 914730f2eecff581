package cell

import (
	"go/token"
	"slices"
	"sync"

	"github.com/goplus/ixgo"
)

// A callbackLog finds the lines of a panic. The interpreter starts a new stack for the cell, and one for each
// callback: a function that is called by compiled code or by another cell's program. A stack that panics is left as
// it was, so it can be read afterwards.
type callbackLog struct {
	mutex sync.Mutex
	calls []callback // oldest first; some have returned
}

type callback struct {
	goroutine uint64
	base      *ixgo.Frame // the empty frame under the new stack
}

func (c callback) returned() bool { return calleeOf(c.base) == nil }

// enter is told of every call of an interpreted function.
func (l *callbackLog) enter(frame *ixgo.Frame) {
	base := *callerOf(frame)
	if base == nil || *callerOf(base) != nil {
		return // the stack is not new
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if len(l.calls) == cap(l.calls) {
		l.calls = slices.DeleteFunc(l.calls, callback.returned)
		l.calls = slices.Grow(l.calls, len(l.calls)+16)
	}
	l.calls = append(l.calls, callback{ixgo.GoroutineID(), base})
}

// keepOldest forgets all but so many of the stacks that have not returned.
func (l *callbackLog) keepOldest(stacks int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.calls = slices.DeleteFunc(l.calls, callback.returned)
	l.calls = l.calls[:min(stacks, len(l.calls))]
}

// places returns where the stacks of a goroutine that has ended were stopped, innermost first.
// With workers, the panic may have been passed on from another goroutine of a parallel loop.
func (l *callbackLog) places(goroutine uint64, workers bool) (places []token.Position) {
	const mostStacks = 10
	l.mutex.Lock()
	defer l.mutex.Unlock()
	calls := slices.DeleteFunc(slices.Clone(l.calls), func(c callback) bool {
		return c.returned() || c.goroutine != goroutine && !workers
	})
	for _, c := range slices.Backward(calls[max(0, len(calls)-mostStacks):]) {
		innermost := c.base
		for calleeOf(innermost) != nil {
			innermost = calleeOf(innermost)
		}
		places = append(places, positionsOf(innermost.CallerFrames())...)
	}
	return places
}
