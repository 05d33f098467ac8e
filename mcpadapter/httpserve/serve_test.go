package httpserve_test

import (
	"context"
	"crypto/sha256"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/httpserve"
)

func listen(ctx context.Context, t *testing.T, handler *httpserve.Handler, options httpserve.Listen) (string, <-chan error) {
	urls, ended := make(chan string, 1), make(chan error, 1)
	options.Addr, options.Started = "127.0.0.1:0", func(url string) { urls <- url }
	go func() { ended <- httpserve.ListenAndServe(ctx, handler, options) }()
	select {
	case url := <-urls:
		return url, ended
	case err := <-ended:
		t.Fatal(err)
		return "", nil
	}
}

func write(t *testing.T, path, content string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestShutdownFinishesCallsAndEndsSubscriptions(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	url, ended := listen(ctx, t, newHandler(httpserve.Options{}, func(context.Context) {
		stop()
		time.Sleep(50 * time.Millisecond)
	}), httpserve.Listen{})
	subscriber := &mcp.ClientOptions{ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {}}
	session := connect(t, url, "", http.DefaultTransport, subscriber)
	expect(t, text(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "work"})), "Worked.")
	if err := <-ended; err != nil {
		t.Error(err)
	}
}

func TestTLS(t *testing.T) {
	// The standard library's test server lends its certificate and a client that trusts it.
	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	certificate := lender.TLS.Certificates[0]
	both := write(t, filepath.Join(t.TempDir(), "tls.pem"),
		string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}))+
			string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(certificate.PrivateKey))})))
	url, _ := listen(t.Context(), t, newHandler(httpserve.Options{}, nil), httpserve.Listen{CertFile: both, KeyFile: both})
	expect(t, url, "https://")
	session := connect(t, url, "", lender.Client().Transport, nil)
	expect(t, text(session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})), "ann")
}

func TestListenRefusals(t *testing.T) {
	handler := newHandler(httpserve.Options{}, nil)
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	for _, addr := range []string{":0", "0.0.0.0:0", "[::]:0"} {
		if err := httpserve.ListenAndServe(ended, handler, httpserve.Listen{Addr: addr}); !errors.Is(err, httpserve.ErrPlainHTTP) {
			t.Errorf("%s: %v", addr, err)
		}
	}
	expect(t, fmt.Sprint(httpserve.ListenAndServe(ended, handler, httpserve.Listen{Addr: "8080"})), "such as 127.0.0.1:8080")
	expect(t, fmt.Sprint(httpserve.ListenAndServe(ended, handler, httpserve.Listen{CertFile: "c.pem"})), "key file")
}

func TestTokenFile(t *testing.T) {
	const ann, bob = "secret-0123456789-a", "secret-0123456789-b"
	path := filepath.Join(t.TempDir(), "tokens")
	write(t, path, fmt.Sprintf("\ufeff# team\r\n\r\nann\t%s # laptop\r\nbob sha256:%X", ann, sha256.Sum256([]byte(bob))))
	verify := must(httpserve.TokenFile(path))
	check := func(token, want string) {
		t.Helper()
		user, err := verify(t.Context(), token)
		expect(t, fmt.Sprintf("%s,%v", user, err), want)
	}
	check(ann, "ann,<nil>")
	check(bob, "bob,<nil>")
	check(fmt.Sprintf("sha256:%X", sha256.Sum256([]byte(bob))), ",invalid token")
	write(t, path, "bob "+bob)
	check(ann, ",invalid token")
	write(t, path, "bob "+bob+"\n"+ann)
	check(bob, "tokens:2: write a user")
	write(t, path, "")
	check(bob, ",invalid token")

	for content, want := range map[string]string{
		"# nobody":                    "no tokens",
		"ann secret":                  "under 16",
		ann + " ann":                  "follows the user",
		"ann sha256:12":               "64 hex",
		"ann " + ann + "\nbob " + ann: "same token",
	} {
		_, err := httpserve.TokenFile(write(t, path, content))
		expect(t, fmt.Sprint(err), want)
	}
}
