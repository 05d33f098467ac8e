package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const (
	// batchSize is the most that some self-hosted servers take by default.
	batchSize  = 32
	maxQueries = 1000
)

// A semanticIndex ranks passages by how near their embeddings are to a query's.
type semanticIndex struct {
	embedder *embedder
	cache    cache
	warnOnce sync.Once

	// turn guards the rest. Unlike a mutex, a caller can give up waiting for it.
	turn    *semaphore.Weighted
	queries map[string]vector
	known   map[string]vector // by text, for the latest corpus
	version string
	vectors []vector // by passage
}

func newSemanticIndex(embedder *embedder, cache cache) *semanticIndex {
	return &semanticIndex{embedder: embedder, cache: cache, turn: semaphore.NewWeighted(1), queries: map[string]vector{}}
}

// search returns the passages whose cosine is at least threshold.
func (x *semanticIndex) search(ctx context.Context, c *corpus, query string, threshold float64) ([]textmatch.Hit, error) {
	target, vectors, err := x.prepare(ctx, c, query)
	if err != nil {
		return nil, err
	}
	var hits []textmatch.Hit
	for i, v := range vectors {
		if score := rounded(target.dot(v)); score >= threshold {
			hits = append(hits, textmatch.Hit{Text: i, Score: score})
		}
	}
	return hits, nil
}

func (x *semanticIndex) prepare(ctx context.Context, c *corpus, query string) (target vector, vectors []vector, err error) {
	if err := x.turn.Acquire(ctx, 1); err != nil {
		return nil, nil, err
	}
	defer x.turn.Release(1)
	if target = x.queries[query]; target == nil {
		embedded, err := x.embedder.embed(ctx, []string{query})
		if err != nil {
			return nil, nil, err
		}
		if len(x.queries) == maxQueries {
			clear(x.queries)
		}
		target = embedded[0]
		x.queries[query] = target
	}
	// The dimensions change if another model is put behind the same name.
	if version := fmt.Sprint(c.version, " ", len(target)); version != x.version {
		if vectors, err = x.embedPassages(ctx, c.passages, len(target)); err != nil {
			return nil, nil, err
		}
		x.version, x.vectors = version, vectors
	}
	return target, x.vectors, nil
}

func (x *semanticIndex) embedPassages(ctx context.Context, passages []*passage, dimensions int) ([]vector, error) {
	known := make(map[string]vector, len(passages))
	var missing []string
	for _, p := range passages {
		text := p.inContext()
		if _, seen := known[text]; seen {
			continue
		}
		if known[text] = x.known[text]; len(known[text]) != dimensions {
			known[text] = x.cache.get(text, dimensions)
		}
		if known[text] == nil {
			missing = append(missing, text)
		}
	}
	x.known = known
	done := 0
	for batch := range slices.Chunk(missing, batchSize) {
		toolkit.Progress(ctx, float64(done), float64(len(missing)), "Embedding passages")
		if err := x.embedBatch(ctx, batch, dimensions); err != nil {
			return nil, fmt.Errorf("%w (%d passages remain; the next call carries on from there)", err, len(missing)-done)
		}
		done += len(batch)
	}
	vectors := make([]vector, len(passages))
	for i, p := range passages {
		vectors[i] = known[p.inContext()]
	}
	return vectors, nil
}

func (x *semanticIndex) embedBatch(ctx context.Context, texts []string, dimensions int) error {
	vectors, err := x.embedder.embed(ctx, texts)
	if err != nil {
		return err
	}
	for i, v := range vectors {
		if len(v) != dimensions {
			clear(x.queries)
			return errors.New("its embeddings differ in length")
		}
		x.known[texts[i]] = v
		if err := x.cache.put(texts[i], v); err != nil {
			x.warnOnce.Do(func() { slog.Warn("vectors are kept in memory only", "error", err) })
		}
	}
	return nil
}

// inContext puts a passage under its heading, which often says what it is about.
func (p *passage) inContext() string {
	if strings.Contains(p.text, p.heading) {
		return p.text
	}
	return p.heading + "\n" + p.text
}
