// Package modelapi posts JSON to an OpenAI-compatible API. Its errors never hold the key.
package modelapi

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"
)

const maxAnswer = 64 << 20

// An Endpoint is one route of an API.
type Endpoint struct {
	URL              string
	key, keyVariable string
}

// New returns a route, such as /embeddings, under a base URL that may already end
// in it. The key, if any, is in the environment variable keyVariable.
func New(base, route, keyVariable string) (Endpoint, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return Endpoint{}, errors.New("give the http or https base URL of an OpenAI-compatible API, such as http://127.0.0.1:11434/v1")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), route) + route
	return Endpoint{u.String(), strings.TrimSpace(os.Getenv(keyVariable)), keyVariable}, nil
}

// A Refusal is an answer that is an error, whatever its status.
type Refusal struct {
	Status     int
	RetryAfter string // the header
	message    string
}

func (r *Refusal) Error() string { return fmt.Sprintf("HTTP %d: %.300s", r.Status, r.message) }

// Post sends one request and decodes its answer.
func (e Endpoint) Post(ctx context.Context, request, answer any) error {
	body, err := json.Marshal(request)
	if err != nil {
		return err
	}
	post, err := http.NewRequestWithContext(ctx, http.MethodPost, e.URL, bytes.NewReader(body))
	if err != nil {
		return err
	}
	post.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		post.Header.Set("Authorization", "Bearer "+e.key)
	}
	// The text and the key go to the endpoint that was named, and nowhere else.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(post)
	if err != nil {
		return errors.Unwrap(err) // without the URL, whose query may hold a key
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer)); err != nil {
		return err
	}
	var failure struct{ Error struct{ Message string } }
	_ = json.Unmarshal(body, &failure) // any other body is shown as it is
	if response.StatusCode == http.StatusOK && failure.Error.Message == "" {
		if json.Unmarshal(body, answer) == nil {
			return nil
		}
		failure.Error.Message = "the answer is not that of an OpenAI-compatible API: check the URL"
	}
	message := cmp.Or(failure.Error.Message, strings.TrimSpace(string(body)), http.StatusText(response.StatusCode))
	if response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden {
		message = "check $" + e.keyVariable // the body may quote a part of the key
	} else if e.key != "" {
		message = strings.ReplaceAll(message, e.key, "***")
	}
	return &Refusal{response.StatusCode, response.Header.Get("Retry-After"), message}
}
