package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	maxAnswer = 64 << 20
	attempts  = 3
)

// A vector has length 1, so that a dot product is a cosine.
type vector []float32

func (v vector) dot(other vector) float64 {
	var sum float64
	other = other[:len(v)]
	for i, x := range v {
		sum += float64(x * other[i])
	}
	return sum
}

// An embedder is a client of POST /embeddings in OpenAI's API.
type embedder struct {
	url, model, key string
	client          *http.Client
}

func newEmbedder(base, model, key string) (*embedder, error) {
	u, err := url.Parse(base)
	if err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, errors.New("--embeddings-url must be an http or https URL, such as http://localhost:11434/v1")
	}
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/embeddings") + "/embeddings"
	// A redirect would send the documents somewhere that nobody chose.
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &embedder{u.String(), model, strings.TrimSpace(key), &http.Client{CheckRedirect: stay}}, nil
}

// embed returns a vector for each text, in order.
func (e *embedder) embed(ctx context.Context, texts []string) ([]vector, error) {
	body, err := json.Marshal(struct {
		Model  string   `json:"model"`
		Input  []string `json:"input"`
		Format string   `json:"encoding_format"`
	}{e.model, texts, "float"})
	if err != nil {
		return nil, err
	}
	for attempt := 1; ; attempt++ {
		answer, err := e.post(ctx, body)
		switch {
		case err != nil:
			return nil, err
		case answer.status == http.StatusOK:
			return decodeVectors(answer.body, len(texts))
		case attempt == attempts || answer.status != http.StatusTooManyRequests && answer.status < 500:
			return nil, e.refusal(answer.status, answer.body)
		}
		pause := time.Duration(attempt) * 200 * time.Millisecond
		if seconds, err := strconv.Atoi(answer.retryAfter); err == nil {
			pause = time.Duration(min(seconds, 20)) * time.Second
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// A reply is what matters of an HTTP response once it has been read.
type reply struct {
	status     int
	retryAfter string
	body       []byte
}

func (e *embedder) post(ctx context.Context, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, e.url, bytes.NewReader(body))
	if err != nil {
		return reply{}, err
	}
	request.Header.Set("Content-Type", "application/json")
	if e.key != "" {
		request.Header.Set("Authorization", "Bearer "+e.key)
	}
	response, err := e.client.Do(request)
	if err != nil {
		return reply{}, errors.Unwrap(err) // without the URL, which may hold a key
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	return reply{response.StatusCode, response.Header.Get("Retry-After"), answer}, err
}

func (e *embedder) refusal(status int, body []byte) error {
	if status == http.StatusUnauthorized || status == http.StatusForbidden {
		return fmt.Errorf("HTTP %d: check $%s", status, keyVariable) // the body may quote the key
	}
	var answer struct {
		Error struct{ Message string }
	}
	if json.Unmarshal(body, &answer) != nil || answer.Error.Message == "" {
		return fmt.Errorf("HTTP %d: check --embeddings-url and --embeddings-model", status)
	}
	if e.key != "" {
		answer.Error.Message = strings.ReplaceAll(answer.Error.Message, e.key, "***")
	}
	return fmt.Errorf("HTTP %d: %.300s", status, answer.Error.Message)
}

func decodeVectors(body []byte, count int) ([]vector, error) {
	var answer struct {
		Data []struct {
			Index     *int
			Embedding vector
		}
	}
	if err := json.Unmarshal(body, &answer); err != nil || len(answer.Data) != count {
		return nil, fmt.Errorf("its answer is not a list of %d embeddings: check --embeddings-url", count)
	}
	vectors := make([]vector, count)
	for at, item := range answer.Data {
		if item.Index != nil {
			at = *item.Index
		}
		v := item.Embedding
		if at < 0 || at >= count || vectors[at] != nil || len(v) == 0 {
			return nil, errors.New("its answer has an empty embedding, or a wrong index")
		}
		length := math.Sqrt(v.dot(v))
		for i := 0; i < len(v) && length > 0; i++ {
			v[i] = float32(float64(v[i]) / length)
		}
		vectors[at] = v
	}
	return vectors, nil
}
