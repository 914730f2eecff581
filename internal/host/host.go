// Package host connects long computations to whatever runs them: a terminal, a notebook kernel, or nothing.
//
// A host travels in a context. A notebook's cells have none to pass, so the kernel makes its host the process's
// with [Set], and the exported functions that cells call take it from there, on entry, with [Attach].
package host

import (
	"context"
	"fmt"
	"os"
	"sync/atomic"

	"github.com/coinbet/coinbet/internal/notice"
)

// A Bar shows how far one job has come. Its methods are safe for concurrent use.
type Bar interface {
	Add(steps int64)
	Finish()
}

// A Host shows progress and warnings, and may interrupt work. Any field may be nil.
type Host struct {
	// Interrupt is done once the user has asked the running work to stop. Only Set reads it.
	Interrupt context.Context
	// NewBar starts a bar. It should show nothing for a job that ends quickly.
	NewBar func(label string, total int64) Bar
	// Warn shows a notice that has no result to travel in.
	Warn func(notice.Notice)
}

type key struct{}

// With returns a context that carries h.
func With(ctx context.Context, h Host) context.Context { return context.WithValue(ctx, key{}, &h) }

var process atomic.Pointer[Host]

// Set makes h the host of this process until restore is called.
func Set(h Host) (restore func()) {
	previous := process.Swap(&h)
	return func() { process.Store(previous) }
}

// Attach gives a context that has no host the process's one, and makes it end with that host's interrupt.
// An exported function calls it once, on entry.
func Attach(ctx context.Context) (context.Context, context.CancelFunc) {
	h := process.Load()
	if h == nil || ctx.Value(key{}) != nil {
		return ctx, func() {}
	}
	ctx = context.WithValue(ctx, key{}, h)
	if h.Interrupt == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	if h.Interrupt.Err() != nil {
		cancel() // AfterFunc would do so only a moment later
	}
	stop := context.AfterFunc(h.Interrupt, cancel)
	return ctx, func() { stop(); cancel() }
}

// Start starts a bar for a job of total steps, on the context's host.
func Start(ctx context.Context, label string, total int64) Bar {
	if h, _ := ctx.Value(key{}).(*Host); h != nil && h.NewBar != nil {
		return h.NewBar(label, total)
	}
	return silentBar{}
}

// Warn shows a notice on the context's host, or else on standard error.
func Warn(ctx context.Context, n notice.Notice) {
	if h, _ := ctx.Value(key{}).(*Host); h != nil && h.Warn != nil {
		h.Warn(n)
		return
	}
	fmt.Fprintln(os.Stderr, "warning:", n)
}

type silentBar struct{}

func (silentBar) Add(int64) {}
func (silentBar) Finish()   {}
