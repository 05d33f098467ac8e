package trace

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/tieout/tieout/examples/inspect/internal/plain"
)

// Proxy passes requests from a loopback address on to a Streamable HTTP server
// until ctx ends. It adds no credentials, so it opens nothing to other programs.
func Proxy(ctx context.Context, server *url.URL, listen string, stderr io.Writer, record func(Record)) error {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil || !address.IP.IsLoopback() {
		return fmt.Errorf("cannot listen on %q: give a loopback address such as 127.0.0.1:8090", listen)
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return err
	}
	fmt.Fprintf(stderr, "inspect: point the host at http://%s%s\n", listener.Addr(), server.RequestURI())
	var running sync.RWMutex // held by every request, so that all are recorded before the trace closes
	proxy := &http.Server{
		ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			running.RLock()
			defer running.RUnlock()
			forward(w, r, server, newExchange(record))
		}),
	}
	defer context.AfterFunc(ctx, func() { proxy.Close() })()
	if err := proxy.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	running.Lock()
	defer running.Unlock()
	return nil
}

func forward(w http.ResponseWriter, r *http.Request, server *url.URL, calls *exchange) {
	// The server will see its own name as Host, so its guard against DNS rebinding falls to the proxy.
	if name := (&url.URL{Host: r.Host}).Hostname(); name != "localhost" && !net.ParseIP(name).IsLoopback() {
		http.Error(w, "This Host is not allowed.", http.StatusForbidden)
		return
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxMessage))
	if err != nil {
		http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
		return
	}
	r.Body = io.NopCloser(bytes.NewReader(body))
	calls.fromHost(parse(body))

	status, why := NoReply, "The response ended without an answer."
	defer func() {
		if r.Context().Err() != nil {
			status, why = Cancelled, "The connection was closed before the answer."
		}
		calls.abandon(status, why)
	}()
	(&httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.SetURL(&url.URL{Scheme: server.Scheme, Host: server.Host})
			p.Out.Header.Del("Accept-Encoding") // so that the reply can be read
		},
		FlushInterval: -1,
		ModifyResponse: func(res *http.Response) error {
			if res.StatusCode >= http.StatusMultipleChoices {
				status, why = HTTPError, res.Status
			}
			res.Body = &tap{ReadCloser: res.Body, calls: calls, events: strings.HasPrefix(res.Header.Get("Content-Type"), "text/event-stream")}
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			status, why = HTTPError, plain.Clip(err.Error(), 500)
			http.Error(w, why, http.StatusBadGateway)
		},
	}).ServeHTTP(w, r)
}

// tap reads the messages in a response as it passes: one JSON body, or server-sent events.
type tap struct {
	io.ReadCloser
	calls      *exchange
	events     bool
	line, data []byte
}

func (t *tap) Read(p []byte) (int, error) {
	n, err := t.ReadCloser.Read(p)
	if len(t.line)+len(t.data) > maxMessage {
		return n, err
	}
	if !t.events {
		if t.data = append(t.data, p[:n]...); err != nil {
			t.flush()
		}
		return n, err
	}
	for part := range bytes.Lines(p[:n]) {
		if t.line = append(t.line, part...); part[len(part)-1] != '\n' {
			break
		}
		if data, ok := bytes.CutPrefix(t.line, []byte("data:")); ok {
			t.data = append(t.data, data...)
		} else if len(bytes.TrimSpace(t.line)) == 0 {
			t.flush()
		}
		t.line = t.line[:0]
	}
	return n, err
}

func (t *tap) flush() {
	t.calls.fromServer(parse(t.data))
	t.data = nil
}
