package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/tieout/tieout/examples/internal/companion/modelapi"
)

const attempts = 3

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
	endpoint modelapi.Endpoint
	model    string
}

type embeddings struct {
	Data []struct {
		Index     *int
		Embedding vector
	}
}

// embed returns a vector for each text, in order.
func (e *embedder) embed(ctx context.Context, texts []string) ([]vector, error) {
	request := struct {
		Model  string   `json:"model"`
		Input  []string `json:"input"`
		Format string   `json:"encoding_format"`
	}{e.model, texts, "float"}
	for attempt := 1; ; attempt++ {
		var answer embeddings
		err := e.endpoint.Post(ctx, request, &answer)
		if err == nil {
			return answer.vectors(len(texts))
		}
		refusal, refused := errors.AsType[*modelapi.Refusal](err)
		if !refused || attempt == attempts || refusal.Status != http.StatusTooManyRequests && refusal.Status < 500 {
			return nil, err
		}
		pause := time.Duration(attempt) * 200 * time.Millisecond
		if seconds, err := strconv.Atoi(refusal.RetryAfter); err == nil {
			pause = time.Duration(min(seconds, 20)) * time.Second
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

func (e embeddings) vectors(count int) ([]vector, error) {
	if len(e.Data) != count {
		return nil, fmt.Errorf("its answer is not a list of %d embeddings: check --embeddings-url", count)
	}
	vectors := make([]vector, count)
	for at, item := range e.Data {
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
