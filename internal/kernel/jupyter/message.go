package jupyter

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"
)

const protocolVersion = "5.3"

var delimiter = []byte("<IDS|MSG>")

// An object is a message's content.
type object = map[string]any

type header struct {
	ID       string `json:"msg_id"`
	Session  string `json:"session"`
	Username string `json:"username"`
	Date     string `json:"date"`
	Type     string `json:"msg_type"`
	Version  string `json:"version"`
}

// A request is a client's message whose signature was right.
type request struct {
	route   [][]byte
	header  []byte // as sent, to be the parent of every answer
	kind    string
	content requestContent
	invalid error // why the content could not be read
}

// requestContent has the fields that the kernel reads in any kind of request.
type requestContent struct {
	Code            string            `json:"code"`
	Silent          bool              `json:"silent"`
	StoreHistory    bool              `json:"store_history"`
	StopOnError     bool              `json:"stop_on_error"`
	UserExpressions map[string]string `json:"user_expressions"`
	Cursor          int               `json:"cursor_pos"`
	Restart         bool              `json:"restart"`
	CommID          string            `json:"comm_id"`
	historyQuery
}

// A codec signs and checks messages. An empty key turns signing off, as the protocol says.
type codec struct {
	key     []byte
	session string
	seen    sync.Map // signatures, so that no message is run twice
}

func (c *codec) sign(parts [][]byte) []byte {
	if len(c.key) == 0 {
		return nil
	}
	mac := hmac.New(sha256.New, c.key)
	for _, part := range parts {
		mac.Write(part)
	}
	return hex.AppendEncode(nil, mac.Sum(nil))
}

func (c *codec) decode(frames [][]byte) (*request, error) {
	at := slices.IndexFunc(frames, func(frame []byte) bool { return bytes.Equal(frame, delimiter) })
	if at < 0 || len(frames) < at+6 {
		return nil, errors.New("it has too few parts")
	}
	signature, parts := frames[at+1], frames[at+2:at+6] // header, parent, metadata, content
	if len(c.key) > 0 {
		if !hmac.Equal(signature, c.sign(parts)) {
			return nil, errors.New("its signature is wrong")
		}
		if _, replayed := c.seen.LoadOrStore(string(signature), true); replayed {
			return nil, errors.New("it was received before")
		}
	}
	var h header
	if err := json.Unmarshal(parts[0], &h); err != nil {
		return nil, fmt.Errorf("its header cannot be read: %w", err)
	}
	r := &request{route: frames[:at], header: parts[0], kind: h.Type}
	r.content = requestContent{StoreHistory: true, StopOnError: true} // the protocol's defaults
	r.invalid = json.Unmarshal(parts[3], &r.content)
	return r, nil
}

// encode returns a message's frames. The parent may be nil.
func (c *codec) encode(route [][]byte, parent *request, kind string, content object) ([][]byte, error) {
	parts := [][]byte{nil, []byte("{}"), []byte("{}"), nil}
	if parent != nil {
		parts[1] = parent.header
	}
	var headerErr, contentErr error
	now := time.Now().UTC().Format("2006-01-02T15:04:05.000000Z")
	parts[0], headerErr = json.Marshal(header{rand.Text(), c.session, "coinbet", now, kind, protocolVersion})
	parts[3], contentErr = json.Marshal(content)
	return slices.Concat(route, [][]byte{delimiter, c.sign(parts)}, parts), errors.Join(headerErr, contentErr)
}
