package jupyter

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-zeromq/zmq4"
)

// A client talks to a kernel that runs in this process, over sockets in a folder of its own.
type client struct {
	*testing.T
	connection
	codec                 *codec
	shell, control, iopub zmq4.Socket
}

type message struct {
	kind, parent string
	content      object
}

// startKernel starts a kernel. If the previous one crashed, crashReport is what it left.
func startKernel(t *testing.T, crashReport string) *client {
	t.Chdir(t.TempDir()) // the path of a socket must be short
	c := &client{T: t, codec: &codec{key: []byte("key")}, connection: connection{
		Transport: "ipc", IP: "k", Key: "key", Scheme: "hmac-sha256",
		Shell: 1, Control: 2, Stdin: 3, IOPub: 4, Heartbeat: 5,
	}}
	file, _ := json.Marshal(c.connection)
	c.must(os.WriteFile("kernel.json", file, 0o600))
	c.must(os.WriteFile("kernel.json.crash", []byte(crashReport), 0o600))
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- Serve(ctx, "kernel.json", io.Discard) }()
	t.Cleanup(func() {
		stop()
		c.must(<-ended)
	})
	c.shell, c.control = c.dial(zmq4.NewDealer, c.Shell), c.dial(zmq4.NewDealer, c.Control)
	c.iopub = c.dial(zmq4.NewSub, c.IOPub)
	c.must(c.iopub.SetOption(zmq4.OptionSubscribe, ""))

	// What is published before the subscription arrives is lost, so ask until something comes.
	heard := make(chan message)
	go func() { heard <- c.receive(c.iopub) }()
	for {
		c.send(c.shell, "kernel_info_request", object{})
		c.receive(c.shell)
		select {
		case <-heard:
			return c
		default:
		}
	}
}

func (c *client) must(err error) {
	c.Helper()
	if err != nil {
		c.Fatal(err)
	}
}

func (c *client) dial(newSocket func(context.Context, ...zmq4.Option) zmq4.Socket, port int) zmq4.Socket {
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	socket := newSocket(ctx, zmq4.WithDialerRetry(time.Millisecond), zmq4.WithDialerMaxRetries(-1))
	c.Cleanup(func() {
		_ = socket.Close()
		cancel()
	})
	c.must(socket.Dial(strings.TrimPrefix(c.endpoint(port), transportPrefix)))
	return socket
}

// send returns the header of the request.
func (c *client) send(socket zmq4.Socket, kind string, content object) string {
	frames, err := c.codec.encode(nil, nil, kind, content)
	c.must(err)
	c.must(socket.SendMulti(zmq4.NewMsgFrom(frames...)))
	return string(frames[2])
}

func (c *client) receive(socket zmq4.Socket) message {
	received, err := socket.Recv()
	c.must(err)
	parts := received.Frames[len(received.Frames)-4:]
	var h header
	m := message{parent: string(parts[1])}
	c.must(json.Unmarshal(parts[0], &h))
	c.must(json.Unmarshal(parts[3], &m.content))
	m.kind = h.Type
	return m
}

// next returns a request's next output, or false once the kernel is idle.
func (c *client) next(request string) (message, bool) {
	for {
		m := c.receive(c.iopub)
		if m.parent == request && m.kind != "execute_input" && m.content["execution_state"] != "busy" {
			return m, m.kind != "status"
		}
	}
}

// execute runs a cell, and returns its status and its outputs as text.
func (c *client) execute(code string) (status any, shown string) {
	request := c.send(c.shell, "execute_request", object{"code": code})
	for m, more := c.next(request); more; m, more = c.next(request) {
		if text, isStream := m.content["text"].(string); isStream {
			shown += text
		} else {
			content, _ := json.Marshal(m.content)
			shown += m.kind + string(content)
		}
	}
	return c.receive(c.shell).content["status"], shown
}

func inOrder(text string, parts ...string) (found bool) {
	for _, part := range parts {
		if _, text, found = strings.Cut(text, part); !found {
			break
		}
	}
	return found
}

func TestOutputsComeInOrder(t *testing.T) {
	c := startKernel(t, "")
	status, shown := c.execute(`func main() {}
println("first")
Display(display.MIME(display.MIMEMap{"text/plain": "picture"}, display.MIMEMap{"width": 5}))
6 * 7`)
	want := []string{
		"first\n",
		`display_data{"data":{"text/plain":"picture"},"metadata":{"width":5}`,
		"add the line main()",
		`execute_result{"data":{"text/plain":"42"}`,
	}
	if status != "ok" || !inOrder(shown, want...) {
		t.Errorf("got %v: %s", status, shown)
	}
}

func TestFloodIsCutButItsEndIsShown(t *testing.T) {
	c := startKernel(t, "")
	_, shown := c.execute("import \"os\"\nfor i := range 50000 { println(i) }\nos.Remove(\"absent\");\n1")
	if !inOrder(shown, "\n4999\n", "too much for a browser", "left out]", "\n49999\n", "remove absent") {
		t.Errorf("got %s", shown[max(0, len(shown)-1000):])
	}
	if lines := strings.Count(shown, "\n"); lines > 2*allowance {
		t.Errorf("%d lines were sent", lines)
	}
	if _, shown := c.execute("for i := range 100 { println(i) }"); strings.Count(shown, "\n") != 100 {
		t.Errorf("the next cell showed %s", shown)
	}
}

func TestInterruptStopsACellAndKeepsTheSession(t *testing.T) {
	c := startKernel(t, "")
	c.execute("kept := 7")
	c.next(c.send(c.shell, "execute_request", object{"code": "unset := 8\nprintln()\nfor {}"}))
	c.send(c.control, "interrupt_request", object{})
	if reply := c.receive(c.shell); reply.content["ename"] != "interrupted" {
		t.Errorf("got %v", reply)
	}
	if _, shown := c.execute("kept"); !strings.Contains(shown, `"7"`) {
		t.Errorf("got %s", shown)
	}
	if _, shown := c.execute("unset"); !strings.Contains(shown, `"ename":"not set"`) {
		t.Errorf("got %s", shown)
	}
}

func TestBarIsEmptiedWhenItsJobEnds(t *testing.T) {
	c := startKernel(t, "")
	c.execute(`import "github.com/coinbet/coinbet/pkg/mc"
model := mc.Model{Sampler: mc.Normal(0, 1), Data: [][]float64{{0}}, Draws: 1}
model.Loss = mc.EachExample(func(theta, x []float64) float64 { for {} })`)
	request := c.send(c.shell, "execute_request", object{"code": "model.Losses(1)"})
	first, _ := c.next(request)
	c.send(c.control, "interrupt_request", object{})
	var last object
	for m, more := c.next(request); more; m, more = c.next(request) {
		if m.kind == "update_display_data" {
			last = m.content["data"].(object)
		}
	}
	if first.kind != "display_data" || len(last) != 1 || last["text/plain"] != "" {
		t.Errorf("the bar began as %v and ended as %v", first, last)
	}
}

func TestSilentConnectionsBlockNobody(t *testing.T) {
	c := startKernel(t, "")
	for _, sent := range []string{"", "\xff"} {
		conn, err := net.Dial("unix", c.IP+"-"+strconv.Itoa(c.Shell))
		c.must(err)
		defer func() { _ = conn.Close() }()
		_, err = io.WriteString(conn, sent)
		c.must(err)
	}
	c.shell = c.dial(zmq4.NewDealer, c.Shell)
	if status, _ := c.execute("1"); status != "ok" {
		t.Errorf("a new client got %v", status)
	}
}

func TestFirstCellAfterACrashNamesItsCause(t *testing.T) {
	c := startKernel(t, "\ngoroutine 9 [running]:\ninternal/runtime/maps.fatal({0x1, 0x2})\n")
	_, first := c.execute("x := 1")
	_, second := c.execute("x := 1")
	if !inOrder(first, "restarted", "wrote to a map") || second != "" {
		t.Errorf("the first cell showed %q, and the second %q", first, second)
	}
}

func TestOnlyFreshSignedMessagesAreRead(t *testing.T) {
	kernel := &codec{key: []byte("key")}
	frames := func(key string) [][]byte {
		frames, _ := (&codec{key: []byte(key)}).encode(nil, nil, "execute_request", object{"code": "1"})
		return frames
	}
	good := frames("key")
	if r, err := kernel.decode(good); err != nil || r.content.Code != "1" || !r.content.StopOnError {
		t.Errorf("got %+v, %v", r, err)
	}
	for name, bad := range map[string][][]byte{
		"repeated": good, "another key": frames("other"), "unsigned": frames(""), "short": frames("key")[:5],
		"altered": append(frames("key")[:5], []byte(`{"code":"2"}`)),
	} {
		if _, err := kernel.decode(bad); err == nil {
			t.Errorf("%s: the message was read", name)
		}
	}
}

func TestBadConnectionFilesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		`a,b`: "not a Jupyter connection file",
		`{}`:  "names no ip",
		`{"ip": "k", "key": "a", "signature_scheme": "hmac-md5"}`: "hmac-md5",
		`{"ip": "k", "transport": "udp"}`:                         "transport udp",
	} {
		path := filepath.Join(t.TempDir(), "kernel.json")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := readConnection(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", text, err)
		}
	}
}

func TestHistoryQueries(t *testing.T) {
	history := []historyEntry{{1, "a + b", ""}, {2, "f(a)", ""}, {3, "a + b", ""}}
	for query, want := range map[historyQuery][]int{
		{Access: "tail", Last: 2}:                        {2, 3},
		{Access: "range", Start: 1, Stop: 3}:             {1, 2},
		{Access: "range", Session: 2}:                    nil,
		{Access: "search", Pattern: "f(?)"}:              {2},
		{Access: "search", Pattern: "a *", Unique: true}: {3},
	} {
		var got []int
		for _, row := range query.recall(history) {
			got = append(got, row[1].(int))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %v, want %v", query, got, want)
		}
	}
}
