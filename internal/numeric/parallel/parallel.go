// Package parallel spreads numbered tasks over the processor's cores.
package parallel

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// For runs task(0) … task(count−1), in any order. A task's panic is raised
// again in the caller, where a notebook can recover from it.
func For(count int, task func(i int)) {
	workers := min(count, runtime.GOMAXPROCS(0))
	if workers <= 1 {
		for i := range count {
			task(i)
		}
		return
	}
	var (
		next    atomic.Int64
		group   sync.WaitGroup
		repanic atomic.Pointer[func()]
	)
	work := func() {
		defer func() {
			if cause := recover(); cause != nil {
				raise := func() { panic(cause) }
				repanic.CompareAndSwap(nil, &raise)
				next.Store(int64(count))
			}
		}()
		for i := next.Add(1) - 1; i < int64(count); i = next.Add(1) - 1 {
			task(int(i))
		}
	}
	for range workers - 1 {
		group.Go(work)
	}
	work()
	group.Wait()
	if raise := repanic.Load(); raise != nil {
		(*raise)()
	}
}
