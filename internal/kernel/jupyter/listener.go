package jupyter

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"time"

	"github.com/go-zeromq/zmq4"
	"github.com/go-zeromq/zmq4/transport"
)

// zmq4 shakes hands with one client at a time, so a connection that stays silent would block all later
// ones. These transports hand it a connection only when the client's whole handshake has arrived.

const (
	transportPrefix  = "greeted-"
	handshakeTimeout = time.Minute
	greetingSize     = 64
)

func init() {
	for name, network := range map[string]string{"tcp": "tcp", "ipc": "unix"} {
		if err := zmq4.RegisterTransport(transportPrefix+name, greeter{transport.New(network)}); err != nil {
			panic(err) // the names are ours alone
		}
	}
}

type greeter struct{ transport.Transport }

func (g greeter) Listen(ctx context.Context, address string) (net.Listener, error) {
	inner, err := g.Transport.Listen(ctx, address)
	if err != nil {
		return nil, err
	}
	l := &listener{inner, ctx, make(chan net.Conn)}
	go l.greetAll()
	return l, nil
}

type listener struct {
	net.Listener
	ctx     context.Context // ends as the socket closes
	greeted chan net.Conn
}

func (l *listener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.greeted:
		return conn, nil
	case <-l.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (l *listener) greetAll() {
	for l.ctx.Err() == nil {
		conn, err := l.Listener.Accept()
		if err != nil {
			continue
		}
		go func() {
			if handshake, err := greet(conn); err == nil {
				select {
				case l.greeted <- &greetedConn{conn, io.MultiReader(handshake, conn), greetingSize}:
					return
				case <-l.ctx.Done():
				}
			}
			_ = conn.Close() // it is no client
		}()
	}
}

// greet sends the greeting of ZMTP 3.0 with no security, and returns the client's greeting and first command.
func greet(conn net.Conn) (io.Reader, error) {
	greeting := [greetingSize]byte{0: 0xFF, 9: 0x7F, 10: 3, 12: 'N', 'U', 'L', 'L'}
	if err := conn.SetDeadline(time.Now().Add(handshakeTimeout)); err != nil {
		return nil, err
	}
	if _, err := conn.Write(greeting[:]); err != nil {
		return nil, err
	}
	var received bytes.Buffer
	if _, err := io.CopyN(&received, conn, greetingSize+2); err != nil {
		return nil, err
	}
	const shortCommand = 0x04 // a frame whose size is one byte, as that of a client's READY is
	flags, size := received.Bytes()[greetingSize], received.Bytes()[greetingSize+1]
	if flags != shortCommand {
		return nil, errors.New("the handshake has no READY command")
	}
	if _, err := io.CopyN(&received, conn, int64(size)); err != nil {
		return nil, err
	}
	return &received, conn.SetDeadline(time.Time{})
}

// A greetedConn gives zmq4 the client's handshake again, and drops the greeting that zmq4 sends.
type greetedConn struct {
	net.Conn
	reader io.Reader
	toDrop int
}

func (c *greetedConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *greetedConn) Write(p []byte) (int, error) {
	if c.toDrop == 0 {
		return c.Conn.Write(p)
	}
	dropped := min(c.toDrop, len(p))
	c.toDrop -= dropped
	n, err := c.Conn.Write(p[dropped:])
	return dropped + n, err
}
