// Package host connects long computations to whatever runs them: a terminal,
// a notebook kernel, or by default nothing.
package host

import (
	"context"
	"sync/atomic"
)

// A Bar shows how far one job has come. Its methods are safe for concurrent use.
type Bar interface {
	Add(steps int64)
	Finish()
}

// A Host shows progress and may interrupt work. Either field may be nil.
type Host struct {
	// Interrupt is done once the user has asked the running work to stop.
	Interrupt context.Context
	// NewBar starts a bar. It should show nothing for a job that ends quickly.
	NewBar func(label string, total int64) Bar
}

var current atomic.Pointer[Host]

// Set makes h the host of this process until restore is called.
func Set(h Host) (restore func()) {
	previous := current.Swap(&h)
	return func() { current.Store(previous) }
}

// Interruptible returns a context that ends with ctx or with the host's interrupt.
func Interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	h := current.Load()
	if h == nil || h.Interrupt == nil {
		return ctx, cancel
	}
	stop := context.AfterFunc(h.Interrupt, cancel)
	return ctx, func() { stop(); cancel() }
}

// Interrupted returns an error once the host's user has asked work to stop.
// It is for loops that have no context.
func Interrupted() error {
	if h := current.Load(); h != nil && h.Interrupt != nil {
		return h.Interrupt.Err()
	}
	return nil
}

// Bars returns the NewBar of the present host, for a new host that keeps its bars. It may be nil.
func Bars() func(label string, total int64) Bar {
	if h := current.Load(); h != nil {
		return h.NewBar
	}
	return nil
}

// Progress starts a bar for a job of total steps.
func Progress(label string, total int64) Bar {
	if h := current.Load(); h != nil && h.NewBar != nil {
		return h.NewBar(label, total)
	}
	return silentBar{}
}

type silentBar struct{}

func (silentBar) Add(int64) {}
func (silentBar) Finish()   {}
