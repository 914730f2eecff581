package run

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/kernel/mime"
	"github.com/coinbet/coinbet/internal/kernel/notebook"
)

// A runner prints what cells give, and records it under them.
type runner struct {
	stdout, stderr io.Writer
	allowErrors    bool
	injection      injection

	mutex   sync.Mutex
	current *notebook.Cell
}

func (r *runner) run(ctx context.Context, book *notebook.Notebook) error {
	var cells []int
	for i, c := range book.Cells {
		if c.Type == "code" && !c.HasTag("skip-execution") {
			c.Clear()
			if strings.TrimSpace(string(c.Source)) != "" || c == r.injection.cell {
				cells = append(cells, i)
			}
		}
	}
	r.current = &notebook.Cell{}
	e, err := engine.Start(r, func(label string, total int64) host.Bar { return host.Start(ctx, label, total) })
	if err != nil {
		return err
	}
	defer e.Close()
	for count, i := range cells {
		c := book.Cells[i]
		if c == r.injection.cell {
			if err := r.injection.write(e.Session); err != nil {
				return err
			}
		}
		c.Count = []byte(strconv.Itoa(count + 1))
		r.record(func() { r.current = c })
		value, failure := e.Execute(ctx, fmt.Sprintf("In [%d]", count+1), string(c.Source))
		if value != nil {
			r.show("execute_result", value)
		}
		if failure == nil {
			continue
		}
		r.record(func() { c.Add("error", failure.Content()) })
		// No cell may run with a parameter that was not set.
		mayFail := (r.allowErrors || c.HasTag("raises-exception")) && c != r.injection.cell
		if failure.Kind == cell.Interrupted || !mayFail {
			return failure
		}
		r.record(func() { fmt.Fprintln(r.stderr, failure) })
	}
	return nil
}

func (r *runner) record(change func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	change()
}

func (r *runner) show(kind string, bundle mime.Bundle) {
	r.record(func() {
		r.current.Add(kind, bundle.Content())
		fmt.Fprintln(r.stdout, strings.TrimSuffix(bundle.Text(), "\n"))
	})
}

func (r *runner) Stream(name, text string) {
	r.record(func() {
		r.current.AddStream(name, text)
		if name == "stdout" {
			fmt.Fprint(r.stdout, text)
		} else {
			fmt.Fprint(r.stderr, text)
		}
	})
}

func (r *runner) Warn(message string) { r.Stream("stderr", message+"\n") }

func (r *runner) Display(bundle mime.Bundle) { r.show("display_data", bundle) }
