package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// embeddingTime is under the minute after which many hosts give up, so that a
// first search of a large folder can say how far it came.
const embeddingTime = 50 * time.Second

type searcher struct {
	folder   *folder
	meanings *semanticIndex // nil without an embeddings endpoint
}

func (s searcher) register(kit *toolkit.Kit) {
	toolkit.Add(kit, toolkit.Tool{
		Name: "keyword_search", ReadOnly: true,
		Description: "Finds the passages that contain any of some keywords, best first by BM25. Best for names, ids and exact terms. A Korean keyword also matches inside a longer word.",
	}, s.keywordSearch)
	if s.meanings != nil {
		toolkit.Add(kit, toolkit.Tool{
			Name: "semantic_search", ReadOnly: true, OpenWorld: true,
			Description: "Finds the passages nearest in meaning to a question, best first by cosine similarity. Best when the documents may use other words.",
		}, s.semanticSearch)
	}
}

// keywords are given as one string or as a list, since models write both.
type keywords string

func (keywords) JSONSchema() *jsonschema.Schema {
	return &jsonschema.Schema{AnyOf: []*jsonschema.Schema{
		{Type: "array", Items: &jsonschema.Schema{Type: "string", MaxLength: new(200)}, MaxItems: new(50)},
		{Type: "string", MaxLength: new(2000)},
	}}
}

func (k *keywords) UnmarshalJSON(data []byte) error {
	var list []string
	if json.Unmarshal(data, &list) != nil {
		return json.Unmarshal(data, (*string)(k))
	}
	*k = keywords(strings.Join(list, " "))
	return nil
}

// continued is embedded in both inputs, which name their limits differently.
type continued struct {
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the previous reply, for further results."`
}

type keywordInput struct {
	Keywords keywords `json:"keywords" jsonschema:"The words to look for, as a list or as one string."`
	Limit    int      `json:"limit,omitempty" min:"1" default:"10" jsonschema:"The most passages to return."`
	continued
}

type semanticInput struct {
	Query     string  `json:"query" pattern:"\\S" max:"2000" jsonschema:"A question or a description of what to find."`
	TopK      int     `json:"top_k,omitempty" min:"1" default:"5" jsonschema:"The most passages to return."`
	Threshold float64 `json:"threshold,omitempty" min:"-1" max:"1" default:"0" jsonschema:"The lowest cosine similarity to return. What is high depends on the model."`
	continued
}

type result struct {
	File    string  `json:"file" jsonschema:"The path within the folder."`
	Lines   string  `json:"lines" jsonschema:"The excerpt's first and last line, counted from 1, such as 12-18."`
	Heading string  `json:"heading,omitempty"`
	Excerpt string  `json:"excerpt"`
	Score   float64 `json:"score"`
}

type output struct {
	Total   int           `json:"total" jsonschema:"The number of matching passages, on all pages."`
	Results []result      `json:"results"`
	Skipped []skippedFile `json:"skipped,omitempty" jsonschema:"The first few files that could not be searched."`
	toolkit.Next
}

func (s searcher) keywordSearch(ctx context.Context, in keywordInput) (output, string, error) {
	query := string(in.Keywords)
	if !textmatch.HasWords(query) {
		return output{}, "", toolkit.Errorf(toolkit.InvalidRequest, "Give at least one keyword with a letter or a digit.")
	}
	c, err := s.folder.current(ctx)
	if err != nil {
		return output{}, "", err
	}
	return c.reply(c.shards.Any(query), toolkit.Paging{Limit: in.Limit, Cursor: in.Cursor}, "keyword", query)
}

func (s searcher) semanticSearch(ctx context.Context, in semanticInput) (output, string, error) {
	ctx, cancel := context.WithTimeout(ctx, embeddingTime)
	defer cancel()
	c, err := s.folder.current(ctx)
	if err != nil {
		return output{}, "", err
	}
	hits, err := s.meanings.search(ctx, c, in.Query, in.Threshold)
	if err != nil {
		return output{}, "", toolkit.Errorf(toolkit.Unavailable, "The embeddings endpoint failed or ran out of time: %v. keyword_search still works.", err)
	}
	return c.reply(hits, toolkit.Paging{Limit: in.TopK, Cursor: in.Cursor}, "semantic", in.Query, fmt.Sprint(in.Threshold))
}

func (c *corpus) reply(hits []textmatch.Hit, paging toolkit.Paging, scope ...string) (out output, message string, err error) {
	ranked := c.ranked(hits)
	out.Total, out.Skipped = len(hits), c.skipped[:min(len(c.skipped), 5)]
	out.Results, out.Next, err = toolkit.Page(paging, toolkit.List[result]{
		Scope: append(scope, c.version), Len: len(hits), Beside: out,
		At: func(i int) (result, error) {
			hit := ranked(i)
			p := c.passages[hit.Text]
			return result{p.file, fmt.Sprintf("%d-%d", p.first, p.last), p.heading, p.text, rounded(hit.Score)}, nil
		},
	})
	message = fmt.Sprintf("Passages shown: %d of %d. Files searched: %d.", len(out.Results), len(hits), c.files)
	if c.files == 0 {
		message += " Only these kinds of file are read: " + strings.Join(extensions, " ") + "."
	}
	if len(c.skipped) > 0 {
		message += fmt.Sprintf(" Files skipped: %d.", len(c.skipped))
	}
	return out, message, err
}

func rounded(score float64) float64 { return math.Round(score*1e6) / 1e6 }
