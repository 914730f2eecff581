// Package engine runs cells in this process and passes on what they show, in
// order. The Jupyter kernel and coinbet run are its two front ends.
package engine

import (
	"context"
	"runtime"
	"strings"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/kernel/capture"
	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// The kernel's names in Jupyter.
const (
	KernelName  = "coinbet"
	DisplayName = "Go (coinbet)"
	Language    = "go"
)

// LanguageInfo describes Go to a notebook's editor.
func LanguageInfo() map[string]string {
	return map[string]string{
		"name": Language, "version": strings.TrimPrefix(runtime.Version(), "go"), "file_extension": ".go",
		"mimetype": "text/x-go", "codemirror_mode": "go", "pygments_lexer": "go",
	}
}

// A Front shows what cells give. Its methods may be called from any goroutine.
type Front interface {
	Stream(name, text string)
	Display(mime.Bundle)
	// Warn shows lines from the kernel itself, such as a note.
	Warn(message string)
}

// An Engine owns the process's standard output and error until it is closed.
type Engine struct {
	*cell.Session
	newBar  func(string, int64) host.Bar
	output  *capture.Capture
	restore func()
}

// Start returns an engine with no cell run yet. newBar may be nil.
func Start(front Front, newBar func(label string, total int64) host.Bar) (*Engine, error) {
	output, err := capture.Start(front.Stream)
	if err != nil {
		return nil, err
	}
	e := &Engine{newBar: newBar, output: output, restore: host.Set(host.Host{})}
	e.Session = cell.NewSession(func(message string) {
		output.Flush()
		front.Warn(message)
	})
	mime.SetPublisher(func(bundle mime.Bundle) {
		output.Flush()
		front.Display(bundle)
	})
	return e, nil
}

// Execute runs a cell until it ends or ctx does, and returns its value, if it has one.
func (e *Engine) Execute(ctx context.Context, label, code string) (mime.Bundle, *cell.Error) {
	// The host outlasts the cell, so that work left behind by an interrupt still sees it.
	host.Set(host.Host{Interrupt: ctx, NewBar: e.newBar})
	defer e.output.Flush()
	return e.Run(ctx, label, code)
}

// Close gives back what Start took.
func (e *Engine) Close() {
	e.output.Stop()
	e.restore()
}
