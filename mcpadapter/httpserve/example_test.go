package httpserve_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tieout/tieout/mcpadapter/httpserve"
)

// A host mounts the handler beside its own routes.
func ExampleNew() {
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	nobody := func(context.Context, string) (string, error) { return "", httpserve.ErrInvalidToken }
	handler, err := httpserve.New(server, nobody, httpserve.Options{PublicURL: "https://notes.example.com/mcp"})
	if err != nil {
		log.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle("/mcp", handler)
	mux.Handle("/.well-known/oauth-protected-resource/", handler)

	reply := httptest.NewRecorder()
	mux.ServeHTTP(reply, httptest.NewRequest("POST", "https://notes.example.com/mcp", nil))
	fmt.Println(reply.Code, reply.Header().Get("WWW-Authenticate"))
	// Output: 401 Bearer resource_metadata="https://notes.example.com/.well-known/oauth-protected-resource/mcp"
}

func ExampleListenAndServe() {
	verify, err := httpserve.TokenFile("tokens.txt")
	if err != nil {
		log.Fatal(err)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "notes", Version: "1"}, nil)
	handler, err := httpserve.New(server, verify, httpserve.Options{})
	if err != nil {
		log.Fatal(err)
	}
	if err := httpserve.ListenAndServe(context.Background(), handler, httpserve.Listen{}); err != nil {
		log.Fatal(err)
	}
}
