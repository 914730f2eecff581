package jupyter

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// A run is one execute_request. Output goes to the latest, even from an earlier cell's goroutines.
type run struct {
	request *request
	cancel  context.CancelFunc
	ended   chan struct{}
	limiter *limiter
}

func (k *kernel) newRun(r *request, cancel context.CancelFunc) *run {
	stream := func(name, text string) { k.output(r, "stream", object{"name": name, "text": text}) }
	return &run{r, cancel, make(chan struct{}), &limiter{stream: stream}}
}

func (k *kernel) execute(ctx context.Context, r *request) object {
	// Only an interrupt cancels it: work that a cell leaves running goes on watching it.
	ctx, cancel := context.WithCancel(ctx)
	current := k.newRun(r, cancel)
	k.running.Store(current)
	defer close(current.ended)

	label, stored := "the cell", r.content.StoreHistory && !r.content.Silent
	if stored {
		k.count++
		label = fmt.Sprintf("In [%d]", k.count)
	}
	k.output(r, "execute_input", object{"code": r.content.Code, "execution_count": k.count})
	if stored && k.crash != "" {
		k.Warn(k.crash)
		k.crash = ""
	}
	value, failure := k.engine.Execute(ctx, label, r.content.Code)
	current.limiter.release()
	if stored {
		k.history = append(k.history, historyEntry{k.count, r.content.Code, value.Text()})
	}
	if failure != nil {
		reply := failure.Content()
		k.output(r, "error", reply)
		if r.content.StopOnError && !r.content.Silent {
			k.collectBacklog()
		}
		maps.Copy(reply, object{"status": "error", "execution_count": k.count})
		return reply
	}
	if value != nil {
		result := value.Content()
		result["execution_count"] = k.count
		k.output(r, "execute_result", result)
	}
	expressions := k.evaluate(ctx, r.content.UserExpressions)
	return object{"execution_count": k.count, "payload": []object{}, "user_expressions": expressions}
}

func (k *kernel) evaluate(ctx context.Context, expressions map[string]string) object {
	results := object{}
	for name, code := range expressions {
		value, failure := k.engine.Execute(ctx, name, code)
		result, status := value.Content(), "ok"
		if failure != nil {
			result, status = failure.Content(), "error"
		}
		result["status"], results[name] = status, result
	}
	return results
}

// collectBacklog takes the requests that were sent before a failure could be
// known, so that they are aborted. A cell can fail sooner than "Run All" sends the next.
func (k *kernel) collectBacklog() {
	const lull = 50 * time.Millisecond
	for {
		select {
		case r := <-k.queue:
			k.backlog = append(k.backlog, r)
		case <-time.After(lull):
			return
		}
	}
}

func (k *kernel) output(r *request, kind string, content object) {
	if r == nil || !r.content.Silent {
		k.publish(r, kind, content)
	}
}

// Stream shows printed text.
func (k *kernel) Stream(name, text string) { k.running.Load().limiter.print(name, text) }

// Display shows a bundle.
func (k *kernel) Display(bundle mime.Bundle) {
	current, content := k.running.Load(), bundle.Content()
	content["transient"] = object{}
	current.limiter.display(func() { k.output(current.request, "display_data", content) })
}

// Warn shows a message, however much the cell has printed.
func (k *kernel) Warn(message string) {
	current := k.running.Load()
	current.limiter.release()
	current.limiter.stream("stderr", message+"\n")
}
