package toolkit

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const (
	// maxLine is the longest message that is read.
	maxLine = 4 << 20
	// maxInFlight is how many calls may be unanswered before reading pauses.
	maxInFlight = 256
	// stopGrace is how long cancelled handlers get. Hosts kill a server half a
	// second after they interrupt it.
	stopGrace = 200 * time.Millisecond
)

// ServeStdio serves one client that writes to in and reads from out, usually
// os.Stdin and os.Stdout, with one JSON-RPC message on each line.
//
// Unlike the SDK's transport, it answers a malformed line, a line over 4 MiB or
// a batch with a JSON-RPC error and carries on, and when in ends it delivers
// the replies still owed. It returns nil then, and also when ctx ends, which
// cancels the calls in flight. A read of in may still be pending afterwards.
func ServeStdio(ctx context.Context, server *mcp.Server, in io.Reader, out io.Writer) error {
	conn := &lineConn{
		out:      out,
		messages: make(chan jsonrpc.Message),
		answered: make(chan struct{}, 1),
		closed:   make(chan struct{}),
		owed:     map[jsonrpc.ID]bool{},
	}
	defer conn.Close()
	session, err := server.Connect(context.WithoutCancel(ctx), conn, nil)
	if err != nil {
		return err
	}
	go conn.readLines(in)
	ended := make(chan struct{})
	var failure error
	go func() {
		defer close(ended)
		failure = session.Wait()
	}()

	select {
	case <-ended:
		return failure
	case <-ctx.Done():
		conn.Close()
		select {
		case <-ended:
		case <-time.After(stopGrace):
		}
		return nil
	}
}

// lineConn is both the transport and its one connection.
type lineConn struct {
	messages chan jsonrpc.Message // closed after readErr is set
	readErr  error
	answered chan struct{} // signalled when owed shrinks
	closed   chan struct{}
	closing  sync.Once

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	owed    map[jsonrpc.ID]bool // unanswered calls; false once the client cancels
	sending int                 // replies taken from owed, so that their ids are free again, but not yet written
}

func (c *lineConn) Connect(context.Context) (mcp.Connection, error) { return c, nil }

func (c *lineConn) SessionID() string { return "" }

func (c *lineConn) Close() error {
	c.closing.Do(func() { close(c.closed) })
	return nil
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.messages:
		if !ok {
			return nil, c.readErr
		}
		return message, nil
	case <-c.closed:
		return nil, io.EOF
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (c *lineConn) readLines(in io.Reader) {
	defer close(c.messages)
	reader := bufio.NewReaderSize(in, 64<<10)
	for c.readErr == nil {
		var line []byte
		line, c.readErr = readLine(reader)
		message := c.parse(line)
		if message == nil {
			continue
		}
		// A subscription is answered only when it ends, so nothing waits for it.
		if call, ok := message.(*jsonrpc.Request); ok && call.IsCall() && call.Method != "subscriptions/listen" {
			c.awaitOwed(maxInFlight-1, nil)
			c.mu.Lock()
			c.owed[call.ID] = true
			c.mu.Unlock()
		}
		select {
		case c.messages <- message:
		case <-c.closed:
			c.readErr = io.EOF
		}
	}
	// The SDK cancels every call when it sees the end of input, so hold that back.
	c.awaitOwed(0, time.After(DefaultTimeout))
}

// readLine returns the next line. Of one over maxLine it keeps only enough to show that.
func readLine(reader *bufio.Reader) ([]byte, error) {
	var line []byte
	for {
		part, err := reader.ReadSlice('\n')
		if len(line) <= maxLine {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err
		}
	}
}

// parse returns the message on a line, or nil after refusing the line.
func (c *lineConn) parse(line []byte) jsonrpc.Message {
	if len(line) > maxLine {
		c.refuse(line, jsonrpc.CodeInvalidRequest, fmt.Sprintf("the message is longer than %d bytes", maxLine))
		return nil
	}
	line = bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff")))
	switch {
	case len(line) == 0:
	case !json.Valid(line):
		c.refuse(nil, jsonrpc.CodeParseError, "the line is not JSON; send one whole message on each line")
	case line[0] == '[':
		c.refuse(nil, jsonrpc.CodeInvalidRequest, "batches are not supported; send one message on each line")
	default:
		message, err := jsonrpc.DecodeMessage(line)
		if err == nil {
			return message
		}
		c.refuse(line, jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message: "+clip(err.Error(), 200))
	}
	return nil
}

func (c *lineConn) refuse(line []byte, code int, message string) {
	// If the output is broken, the next reply ends the session.
	_ = c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%s}}`, idOf(line), code, quote(message)))
}

// idOf finds the id in a message that may be cut short, so that the client
// need not wait for its timeout. It is null if there is none.
func idOf(line []byte) json.RawMessage {
	decoder := json.NewDecoder(bytes.NewReader(line))
	if open, _ := decoder.Token(); open == json.Delim('{') {
		for {
			var value json.RawMessage
			key, err := decoder.Token()
			if err != nil || decoder.Decode(&value) != nil {
				break
			}
			if key == "id" && bytes.ContainsAny(value[:1], `"-0123456789`) {
				return value
			}
		}
	}
	return json.RawMessage("null")
}

// awaitOwed waits until at most n replies are owed.
func (c *lineConn) awaitOwed(n int, giveUp <-chan time.Time) {
	for {
		c.mu.Lock()
		owed := len(c.owed) + c.sending
		c.mu.Unlock()
		if owed <= n {
			return
		}
		select {
		case <-c.answered:
		case <-c.closed:
			return
		case <-giveUp:
			return
		}
	}
}

// DropResponse is how the SDK says that the client cancelled a call, which must then go unanswered.
func (c *lineConn) DropResponse(id jsonrpc.ID) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.owed[id] = false
}

func (c *lineConn) Write(_ context.Context, message jsonrpc.Message) error {
	response, ok := message.(*jsonrpc.Response)
	if !ok {
		return c.writeMessage(message)
	}
	c.mu.Lock()
	wanted, tracked := c.owed[response.ID]
	delete(c.owed, response.ID)
	c.sending++
	c.mu.Unlock()
	defer c.sent()
	switch {
	case tracked && !wanted:
		return nil
	case response.Error != nil || len(response.Result) == 0:
		return c.writeMessage(message)
	}
	// The result is compact JSON already; the SDK's encoder would scan it again.
	id, err := marshal(response.ID.Raw())
	if err != nil {
		return err
	}
	return c.writeLine(fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, id, []byte(response.Result)))
}

func (c *lineConn) sent() {
	c.mu.Lock()
	c.sending--
	c.mu.Unlock()
	select {
	case c.answered <- struct{}{}:
	default:
	}
}

func (c *lineConn) writeMessage(message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	return c.writeLine(line)
}

func (c *lineConn) writeLine(line []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(line, '\n'))
	return err
}
