package jupyter

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net"
	"os"
	"strconv"

	"github.com/go-zeromq/zmq4"
)

// A connection is the file in which Jupyter tells a kernel where to listen.
type connection struct {
	Transport string `json:"transport"`
	IP        string `json:"ip"`
	Key       string `json:"key"`
	Scheme    string `json:"signature_scheme"`
	Shell     int    `json:"shell_port"`
	Control   int    `json:"control_port"`
	Stdin     int    `json:"stdin_port"`
	IOPub     int    `json:"iopub_port"`
	Heartbeat int    `json:"hb_port"`
}

func readConnection(path string) (connection, error) {
	c := connection{Transport: "tcp", Scheme: "hmac-sha256"}
	data, err := os.ReadFile(path)
	if err != nil {
		return c, err
	}
	switch err := json.Unmarshal(data, &c); {
	case err != nil:
		return c, fmt.Errorf("%s is not a Jupyter connection file: %w", path, err)
	case c.IP == "":
		return c, fmt.Errorf("%s is not a Jupyter connection file: it names no ip", path)
	case c.Transport != "tcp" && c.Transport != "ipc":
		return c, fmt.Errorf("%s asks for the transport %s; the kernel has tcp and ipc", path, c.Transport)
	case c.Key != "" && c.Scheme != "hmac-sha256":
		return c, fmt.Errorf("%s asks for %s signatures; set Jupyter's signature_scheme back to hmac-sha256",
			path, c.Scheme)
	}
	return c, nil
}

func (c connection) endpoint(port int) string {
	if c.Transport == "ipc" {
		return fmt.Sprintf("%sipc://%s-%d", transportPrefix, c.IP, port)
	}
	return transportPrefix + c.Transport + "://" + net.JoinHostPort(c.IP, strconv.Itoa(port))
}

type sockets struct{ shell, control, stdin, heartbeat, iopub zmq4.Socket }

func (c connection) listen(ctx context.Context, logger *log.Logger) (sockets, error) {
	router := func() zmq4.Socket { return zmq4.NewRouter(ctx, zmq4.WithLogger(logger)) }
	s := sockets{router(), router(), router(), router(), zmq4.NewPub(ctx, zmq4.WithLogger(logger))}
	for i, port := range []int{c.Shell, c.Control, c.Stdin, c.Heartbeat, c.IOPub} {
		if err := s.all()[i].Listen(c.endpoint(port)); err != nil {
			s.close()
			return s, err
		}
	}
	return s, nil
}

func (s sockets) all() []zmq4.Socket {
	return []zmq4.Socket{s.shell, s.control, s.stdin, s.heartbeat, s.iopub}
}

func (s sockets) close() {
	for _, socket := range s.all() {
		_ = socket.Close() // the kernel is leaving
	}
}
