package main

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// A standIn answers as CreateEmbeddingRequest and CreateEmbeddingResponse in
// OpenAI's published API description say. Each dimension counts a topic's words.
type standIn struct {
	t        *testing.T
	url      string
	embedded atomic.Int32
	padding  atomic.Int32
	// fail answers a request instead, if it returns true.
	fail atomic.Pointer[func(http.ResponseWriter) bool]
}

func newStandIn(t *testing.T) *standIn {
	t.Setenv(keyVariable, "sk-test")
	s := &standIn{t: t}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.url = server.URL + "/v1/"
	return s
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Model  string
		Input  []string
		Format string `json:"encoding_format"`
	}
	decoder := json.NewDecoder(r.Body)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&request); err != nil || r.Method+r.URL.Path != "POST/v1/embeddings" || r.Header.Get("Authorization") != "Bearer sk-test" ||
		request.Model == "" || request.Format != "float" || len(request.Input) == 0 || len(request.Input) > 2048 || slices.Contains(request.Input, "") {
		s.t.Errorf("bad request to %s: %+v, %v", r.URL, request, err)
	}
	if fail := s.fail.Load(); fail != nil && (*fail)(w) {
		return
	}
	s.embedded.Add(int32(len(request.Input)))
	var data []map[string]any
	for i, text := range slices.Backward(request.Input) { // only the index gives the order
		embedding := make([]int, 3+s.padding.Load())
		for topic, words := range []string{"환불 refund money", "approval permission", "배송 parcel"} {
			for word := range strings.FieldsSeq(words) {
				embedding[topic] += strings.Count(text, word)
			}
		}
		data = append(data, map[string]any{"object": "embedding", "index": i, "embedding": embedding})
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"object": "list", "model": request.Model, "data": data, "usage": map[string]int{"prompt_tokens": 1, "total_tokens": 1}})
}

func (s *standIn) start(dir, cache, model string) ct.Client {
	return ct.Start(s.t, server(), "--dir", dir, "--cache", cache, "--embeddings-url", s.url, "--embeddings-model", model)
}

func TestSemanticSearchCachesVectors(t *testing.T) {
	endpoint, dir, cache := newStandIn(t), policies(t), t.TempDir()
	search := func(c ct.Client, wantEmbedded int32) {
		t.Helper()
		equal(t, places(c, "semantic_search", ct.Args{"query": "my money back", "threshold": 0.3, "top_k": 1}), "정책/환불.md:1-4 NOTES.TXT:1-2")
		equal(t, endpoint.embedded.Swap(0), wantEmbedded)
	}
	c := endpoint.start(dir, cache, "m")
	search(c, 1+4)
	search(c, 0)
	reply, _ := ct.Call[output](c, "semantic_search", ct.Args{"query": "my money back", "top_k": 2})
	equal(t, fmt.Sprint(reply.Results[0].Score, reply.Results[1].Score, len(reply.Results)), "1 0.316228 2")
	ct.Write(t, dir, map[string]string{"new.md": "parcel"})
	search(c, 1)
	search(endpoint.start(dir, cache, "m"), 1)

	files, _ := filepath.Glob(filepath.Join(cache, "*", "*"))
	if err := os.WriteFile(files[0], []byte("sixteen bytes..."), 0o600); err != nil {
		t.Fatal(err)
	}
	search(endpoint.start(dir, cache, "m"), 1+1)
	search(endpoint.start(dir, cache, "other"), 1+5)
	endpoint.padding.Store(1)
	search(endpoint.start(dir, cache, "m"), 1+5)
}

func TestStandInFollowsTheOpenAIDocument(t *testing.T) {
	endpoint, seen := newStandIn(t), make(chan [2]string, 10)
	recorder := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request strings.Builder
		r.Body = io.NopCloser(io.TeeReader(r.Body, &request))
		answer := httptest.NewRecorder()
		endpoint.ServeHTTP(answer, r)
		seen <- [2]string{request.String(), answer.Body.String()}
		_, _ = answer.Body.WriteTo(w)
	}))
	defer recorder.Close()
	endpoint.url = recorder.URL + "/v1/embeddings"
	ct.Call[output](endpoint.start(policies(t), t.TempDir(), "m"), "semantic_search", ct.Args{"query": "money"})
	query, passages := <-seen, <-seen
	ct.FollowOpenAI(t, map[string][]string{"CreateEmbeddingRequest": {query[0], passages[0]}, "CreateEmbeddingResponse": {query[1], passages[1]}})
}

func TestEndpointFailures(t *testing.T) {
	endpoint := newStandIn(t)
	c := endpoint.start(policies(t), t.TempDir(), "m")
	for _, answer := range []struct {
		status     int
		body, want string
	}{
		{401, `{"error":{"message":"bad key sk-te**"}}`, keyVariable},
		{400, `{"error":{"message":"no model m for sk-test"}}`, "no model m for ***"},
		{503, "", "HTTP 503"},
		{307, "", "HTTP 307"},
		{200, "<html>", "check the URL"},
		{200, "{}", "not a list of 1 embeddings"},
		{200, `{"data":[{"index":1,"embedding":[1]}]}`, "wrong index"},
	} {
		endpoint.fail.Store(new(func(w http.ResponseWriter) bool {
			w.Header().Set("Retry-After", "0")
			w.Header().Set("Location", "/elsewhere")
			http.Error(w, answer.body, answer.status)
			return true
		}))
		c.Fails("semantic_search", ct.Args{"query": "money"}, toolkit.Unavailable, answer.want)
	}
	equal(t, places(c, "keyword_search", ct.Args{"keywords": "vendor"}), "bank.md:1-1")
}

func TestEmbeddingCarriesOnAfterAFailure(t *testing.T) {
	endpoint := newStandIn(t)
	var text string
	for i := range 100 {
		text += fmt.Sprintf("# Part %d\nparcel\n", i)
	}
	var requests atomic.Int32
	endpoint.fail.Store(new(func(w http.ResponseWriter) bool {
		status := map[int32]int{2: http.StatusTooManyRequests, 4: http.StatusBadRequest}[requests.Add(1)]
		if status != 0 {
			w.WriteHeader(status)
		}
		return status != 0
	}))
	c := endpoint.start(ct.Write(t, t.TempDir(), map[string]string{"a.md": text}), t.TempDir(), "m")
	c.Fails("semantic_search", ct.Args{"query": "parcel"}, toolkit.Unavailable, "68 passages remain")
	reply, _ := ct.Call[output](c, "semantic_search", ct.Args{"query": "parcel"})
	equal(t, reply.Total, 100)
	equal(t, endpoint.embedded.Load(), 101)
}
