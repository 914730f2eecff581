package jupyter

import (
	"crypto/rand"
	"fmt"
	"html"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coinbet/coinbet/internal/host"
	"github.com/coinbet/coinbet/internal/kernel/mime"
)

// barPace is the time between a bar's updates. A job that ends sooner shows no bar.
const barPace = 250 * time.Millisecond

// A bar is one output of a cell, which is updated in place and emptied when its job ends.
type bar struct {
	kernel  *kernel
	run     *run
	label   string
	total   int64
	started time.Time
	done    atomic.Int64

	mutex    sync.Mutex
	id       string // "" until it is shown
	finished bool
}

func (k *kernel) newBar(label string, total int64) host.Bar {
	b := &bar{kernel: k, run: k.running.Load(), label: label, total: total, started: time.Now()}
	time.AfterFunc(barPace, b.tick)
	return b
}

func (b *bar) Add(steps int64) { b.done.Add(steps) }

func (b *bar) Finish() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.id != "" && !b.finished {
		b.publish(mime.Bundle{mime.Plain: ""})
	}
	b.finished = true
}

func (b *bar) tick() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	select {
	case <-b.run.ended:
	default:
		if !b.finished {
			b.show()
			time.AfterFunc(barPace, b.tick)
		}
	}
}

func (b *bar) show() {
	done, elapsed := b.done.Load(), time.Since(b.started)
	text := fmt.Sprintf("%s: %d of %d, %v", b.label, done, b.total, elapsed.Round(100*time.Millisecond))
	if 0 < done && done < b.total {
		left := time.Duration(float64(elapsed) * float64(b.total-done) / float64(done))
		text += fmt.Sprintf(", about %v left", left.Round(time.Second))
	}
	markup := fmt.Sprintf(`<progress value="%d" max="%d"></progress> %s`, done, b.total, html.EscapeString(text))
	b.publish(mime.Bundle{mime.Plain: text, mime.HTML: markup})
}

func (b *bar) publish(data mime.Bundle) {
	kind := "update_display_data"
	if b.id == "" {
		kind, b.id = "display_data", rand.Text()
	}
	content := object{"data": data, "metadata": object{}, "transient": object{"display_id": b.id}}
	b.kernel.output(b.run.request, kind, content)
}
