package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/tieout/tieout/examples/inspect/internal/compare"
	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
)

const libraryCases = `{
	"system": "Be brief.", // comments are allowed
	"cases": [
		{"prompt": "one", "tool": "get_book", "arguments": {"id": "1", "format": "print"}},
		{"prompt": "two", "tool": "get_book", "arguments": {"id": "2", "pages": null}},
		{"prompt": "three", "tool": "get_book", "arguments": {"format": "audio"}},
		{"prompt": "four", "tool": "close_library"},
		{"prompt": "hello", "abstain": true},
	]
}`

// script is what the stand-in answers to each model and prompt: "TOOL ARGUMENTS", words, or a failure.
var script = map[string]string{
	"good one": `get_book {"id":"1"}`, "good two": `get_book {"id":"2"}`, "good three": `get_book {"id":"3","format":"audio"}`,
	"good four": `close_library {}`, "good hello": "words",
	"poor one": `close_library {}`, "poor two": `get_book {"id":"2","pages":[1]}`, "poor three": `get_book {"id":3}`,
	"poor four": "fail", "poor hello": `get_book {`,
}

// standIn is a scripted chat completions endpoint that keeps what it was sent and what it answered.
type standIn struct {
	mu                  sync.Mutex
	requests, responses []string
}

func (s *standIn) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body := string(must(io.ReadAll(r.Body)))
	request := decode[struct {
		Model    string
		Messages []struct{ Content string }
	}](body)
	line := script[request.Model+" "+request.Messages[1].Content]
	if r.URL.Path != "/v1/chat/completions" || r.Header.Get("Authorization") != "Bearer the-key" || line == "" || line == "fail" {
		http.Error(w, `{"error":{"message":"the-key is over its quota"}}`, http.StatusTooManyRequests)
		return
	}
	finish, message := "stop", `"content":"Hello."`
	if tool, arguments, ok := strings.Cut(line, " "); ok {
		finish = "tool_calls"
		message = fmt.Sprintf(`"content":null,"tool_calls":[{"id":"c","type":"function","function":{"name":%q,"arguments":%q}}]`, tool, arguments)
	}
	response := fmt.Sprintf(`{"id":"r","object":"chat.completion","created":1,"model":%q,
		"choices":[{"index":0,"logprobs":null,"finish_reason":%q,"message":{"role":"assistant","refusal":null,%s}}],
		"usage":{"prompt_tokens":1000,"completion_tokens":20,"total_tokens":1020}}`, request.Model, finish, message)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.requests, s.responses = append(s.requests, body), append(s.responses, response)
	fmt.Fprint(w, response)
}

func runCompare(t *testing.T, cases string, flags ...string) (*standIn, result) {
	models := &standIn{}
	server := httptest.NewServer(models)
	defer server.Close()
	t.Setenv("INSPECT_API_KEY", "the-key")
	args := append([]string{"compare", "--endpoint", server.URL + "/v1/", "--cases", write(t, cases)}, flags...)
	return models, inspect(t, "", append(args, "@library")...)
}

func TestCompare(t *testing.T) {
	models, got := runCompare(t, libraryCases, "--model", "good,poor", "--repeats", "2", "--parallel", "3", "--price", "good=2.5,10")
	got.expect(0,
		"Right tool 100% (8/8) 66.7% (4/6)", "Valid arguments 100% (8/8) 33.3% (2/6)", "Right values 100% (8/8) 0% (0/6)",
		"Correct abstention 100% (2/2) 0% (0/2)", "Cases always right 100% (5/5) 0% (0/4)", "HTTP failures 0 2",
		"Tokens in, out 10000, 200 8000, 160", "Cost 0.027 -", "2x poor case-2 pages is [1], not left out", "HTTP 429")
	if all := got.stdout + got.stderr; strings.Contains(all, "the-key") || strings.Contains(all, "executed") {
		t.Error(all)
	}
	if sent := models.requests[0]; !strings.Contains(sent, `Lend books.\n\nBe brief.`) || strings.Contains(sent, "temperature") {
		t.Error(sent)
	}
	_, got = runCompare(t, libraryCases, "--model", "good,absent", "--json")
	if report := decode[compare.Report](got.expect(1).stdout); len(report.Trials) != 30 || report.Models[1].HTTPFailures != 15 {
		t.Errorf("%+v", report.Models)
	}
}

func TestFaultyCasesCostNothing(t *testing.T) {
	for c, want := range map[string]string{
		``:                            "no cases",
		`{"prompt":"p"}`:              "either",
		`{"prompt":"p","tools":"t"}`:  `unknown field "tools"`,
		`{"prompt":"p","tool":"get"}`: "does not offer",
		`{"prompt":"p","tool":"get_book","arguments":{"isbn":"1"}}`: "does not have",
		`{"prompt":"p","tool":"get_book","arguments":{"id":1}}`:     "refuses",
	} {
		models, got := runCompare(t, `{"cases":[`+c+`]}`, "--model", "good")
		if got.expect(2, want); len(models.requests) > 0 {
			t.Errorf("%s reached the endpoint", c)
		}
	}
}

func TestStandInFollowsTheOpenAIDocument(t *testing.T) {
	models, _ := runCompare(t, libraryCases, "--model", "good,poor", "--repeats", "1", "--temperature", "0")
	ct.FollowOpenAI(t, map[string][]string{"CreateChatCompletionRequest": models.requests, "CreateChatCompletionResponse": models.responses})
}
