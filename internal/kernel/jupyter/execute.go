package jupyter

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/coinbet/coinbet/internal/kernel/cell"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// A run is one execute_request. Output goes to the latest, even from an earlier cell's goroutines.
type run struct {
	request *request
	cancel  context.CancelFunc
	ended   chan struct{}
}

func (k *kernel) execute(ctx context.Context, r *request) object {
	// Only an interrupt cancels it: work that a cell leaves running goes on watching it.
	ctx, cancel := context.WithCancel(ctx)
	current := &run{r, cancel, make(chan struct{})}
	k.running.Store(current)
	defer close(current.ended)

	label, stored := "the cell", r.content.StoreHistory && !r.content.Silent
	if stored {
		k.count++
		label = fmt.Sprintf("In [%d]", k.count)
	}
	k.output(r, "execute_input", object{"code": r.content.Code, "execution_count": k.count})
	value, failure := k.engine.Execute(ctx, label, r.content.Code)
	if stored {
		k.history = append(k.history, historyEntry{k.count, r.content.Code, value.Text()})
	}
	if failure != nil {
		reply := describe(failure)
		k.output(r, "error", reply)
		if r.content.StopOnError && !r.content.Silent {
			k.collectBacklog()
		}
		maps.Copy(reply, object{"status": "error", "execution_count": k.count})
		return reply
	}
	if value != nil {
		k.output(r, "execute_result", object{"execution_count": k.count, "data": value, "metadata": object{}})
	}
	return object{"execution_count": k.count, "payload": []object{}, "user_expressions": k.evaluate(ctx, r.content.UserExpressions)}
}

func (k *kernel) evaluate(ctx context.Context, expressions map[string]string) object {
	results := object{}
	for name, code := range expressions {
		value, failure := k.engine.Execute(ctx, name, code)
		result := object{"status": "ok", "data": mime.Bundle{}, "metadata": object{}}
		if failure != nil {
			result = describe(failure)
			result["status"] = "error"
		} else if value != nil {
			result["data"] = value
		}
		results[name] = result
	}
	return results
}

func describe(failure *cell.Error) object {
	return object{"ename": failure.Kind, "evalue": failure.Message, "traceback": failure.Lines()}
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
func (k *kernel) Stream(name, text string) {
	k.output(k.running.Load().request, "stream", object{"name": name, "text": text})
}

// Display shows a bundle.
func (k *kernel) Display(data mime.Bundle) {
	k.output(k.running.Load().request, "display_data", object{"data": data, "metadata": object{}, "transient": object{}})
}
