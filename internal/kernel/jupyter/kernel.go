// Package jupyter is a kernel for version 5.3 of Jupyter's messaging protocol,
// and registers it with Jupyter.
package jupyter

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"os/signal"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-zeromq/zmq4"

	"github.com/coinbet/coinbet/internal/kernel/engine"
	"github.com/coinbet/coinbet/internal/version"
)

type kernel struct {
	sockets
	codec  codec
	engine *engine.Engine
	log    *log.Logger
	stop   context.CancelFunc

	subscribed sync.Once
	running    atomic.Pointer[run] // the cell that runs, or ran last

	// Only the shell's goroutine uses these.
	queue   chan *request
	backlog []*request // arrived before a failure was reported
	count   int
	history []historyEntry
	crash   string // what to tell the user of the previous kernel's end
}

// Serve runs a kernel on the sockets of a connection file, until it is told to
// shut down or ctx ends. Its own troubles go to logs.
func Serve(ctx context.Context, connectionFile string, logs io.Writer) error {
	c, err := readConnection(connectionFile)
	if err != nil {
		return err
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	k := &kernel{
		codec: codec{key: []byte(c.Key), session: rand.Text()},
		log:   log.New(logs, "coinbet kernel: ", 0),
		stop:  stop,
		queue: make(chan *request, 1024),
	}
	k.running.Store(k.newRun(nil, func() {}))
	crash, stopRecording, err := recordCrashes(connectionFile)
	if k.crash = crash; err != nil {
		k.log.Printf("a crash would not be reported in the notebook: %v", err)
	}
	defer stopRecording()
	if k.engine, err = engine.Start(k, k.newBar); err != nil {
		return err
	}
	defer k.engine.Close()
	if k.sockets, err = c.listen(context.WithoutCancel(ctx), k.log); err != nil {
		return err
	}
	defer k.close()

	go receive(k.heartbeat, func(ping zmq4.Msg) { _ = k.heartbeat.SendMulti(ping) }) // the client may have gone
	go k.receiveRequests(k.control, func(r *request) { k.handle(k.control, r, k.answerControl) })
	go k.receiveRequests(k.shell, func(r *request) { k.queue <- r })
	go k.serveShell(ctx)
	k.watch(ctx)
	time.Sleep(50 * time.Millisecond) // lets the last messages leave
	return nil
}

// watch turns signals into interrupts until ctx ends, or the Jupyter that started the kernel does.
func (k *kernel) watch(ctx context.Context) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt)
	defer signal.Stop(signals)
	parent := os.Getenv("JPY_PARENT_PID")
	orphaned := parentEnded(parent)
	for ticks := time.Tick(time.Second); ctx.Err() == nil && (parent == "" || !orphaned()); {
		select {
		case <-signals:
			k.running.Load().cancel()
		case <-ticks:
		case <-ctx.Done():
		}
	}
}

// receive passes on a socket's messages until it closes.
func receive(socket zmq4.Socket, accept func(zmq4.Msg)) {
	for message, err := socket.Recv(); err == nil; message, err = socket.Recv() {
		accept(message)
	}
}

func (k *kernel) receiveRequests(socket zmq4.Socket, accept func(*request)) {
	receive(socket, func(message zmq4.Msg) {
		if r, err := k.codec.decode(message.Frames); err != nil {
			k.log.Printf("dropped a message: %v", err)
		} else {
			accept(r)
		}
	})
}

// handle replies to a request between a busy and an idle status. An answer of nil sends no reply.
func (k *kernel) handle(socket zmq4.Socket, r *request, answer func(*request) object) {
	k.subscribed.Do(k.awaitSubscriber)
	k.publish(r, "status", object{"execution_state": "busy"})
	if content := safely(r, answer); content != nil {
		if content["status"] == nil {
			content["status"] = "ok"
		}
		k.send(socket, r.route, r, strings.TrimSuffix(r.kind, "_request")+"_reply", content)
	}
	k.publish(r, "status", object{"execution_state": "idle"})
	if r.kind == "shutdown_request" {
		k.stop()
	}
}

// safely keeps a bad request, or a fault in answering it, from costing the session's state.
func safely(r *request, answer func(*request) object) (content object) {
	refusal := func(cause any) object {
		return object{"status": "error", "ename": "kernel error", "evalue": fmt.Sprint(cause), "traceback": []string{}}
	}
	defer func() {
		if cause := recover(); cause != nil {
			content = refusal(cause)
		}
	}()
	if r.invalid != nil {
		return refusal(r.invalid)
	}
	return answer(r)
}

// awaitSubscriber gives the first client time to subscribe: what is published before that is lost.
func (k *kernel) awaitSubscriber() {
	for range 250 {
		if len(k.iopub.(zmq4.Topics).Topics()) > 0 {
			break
		}
		time.Sleep(time.Millisecond)
	}
}

func (k *kernel) answerControl(r *request) object {
	switch r.kind {
	case "kernel_info_request":
		return object{
			"protocol_version": protocolVersion,
			"implementation":   engine.KernelName, "implementation_version": version.Program(),
			"language_info": engine.LanguageInfo(), "debugger": false, "help_links": []object{},
			"banner": "Go with coinbet and gonum compiled in. Tab completes a name, and Shift-Tab describes it.",
		}
	case "interrupt_request":
		k.running.Load().cancel()
		return object{}
	case "shutdown_request":
		// Jupyter restarts a kernel by starting another process.
		return object{"restart": r.content.Restart}
	}
	k.log.Printf("ignored a message of type %q", r.kind)
	return nil
}

func (k *kernel) publish(parent *request, kind string, content object) {
	k.send(k.iopub, [][]byte{[]byte(kind)}, parent, kind, content)
}

func (k *kernel) send(socket zmq4.Socket, route [][]byte, parent *request, kind string, content object) {
	frames, err := k.codec.encode(route, parent, kind, content)
	if err == nil {
		err = socket.SendMulti(zmq4.NewMsgFrom(frames...))
	}
	if err != nil {
		k.log.Printf("could not send %s: %v", kind, err)
	}
}
