package main

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

// The files are indexed in this many shards, so that an edit costs a fraction
// of a full build, and a full build uses every core.
const shardCount = 16

// A corpus is the folder at one moment. It never changes.
type corpus struct {
	version       string
	files         int
	skipped       []skippedFile
	passages      []*passage // shard by shard
	shards        textmatch.Shards
	shardVersions [shardCount]string
}

type skippedFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// newCorpus indexes files, reusing what it can of previous, which may be nil.
func newCorpus(files map[string]file, previous *corpus) *corpus {
	c := &corpus{shards: make(textmatch.Shards, shardCount)}
	var members [shardCount][]string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if fault := files[name].fault; fault != "" {
			c.skipped = append(c.skipped, skippedFile{name, fault})
			continue
		}
		shard := crc32.ChecksumIEEE([]byte(name)) % shardCount
		members[shard] = append(members[shard], name)
		c.files++
	}
	var builders errgroup.Group
	builders.SetLimit(runtime.GOMAXPROCS(0))
	for shard, names := range members {
		version := sha256.New()
		for _, name := range names {
			fmt.Fprintf(version, "%q %x\n", name, files[name].hash)
			for i := range files[name].passages {
				c.passages = append(c.passages, &files[name].passages[i])
			}
		}
		c.shardVersions[shard] = fmt.Sprintf("%x", version.Sum(nil))
		if previous != nil && previous.shardVersions[shard] == c.shardVersions[shard] {
			c.shards[shard] = previous.shards[shard]
			continue
		}
		builders.Go(func() error {
			c.shards[shard] = indexFiles(names, files)
			return nil
		})
	}
	_ = builders.Wait() // none fails
	c.version = strings.Join(c.shardVersions[:], "")
	return c
}

func indexFiles(names []string, files map[string]file) *textmatch.Index {
	var texts []string
	for _, name := range names {
		// A file's name counts as words of its opening.
		title := strings.TrimSuffix(path.Base(name), path.Ext(name)) + "\n"
		for _, p := range files[name].passages {
			texts, title = append(texts, title+p.text), ""
		}
	}
	return textmatch.NewIndex(slices.Values(texts))
}

// ranked gives the i-th best of hits; equal ones go by their place in the
// folder. A common word has many hits and few are read, so the best few hundred
// are sorted apart from the rest.
func (c *corpus) ranked(hits []textmatch.Hit) func(i int) textmatch.Hit {
	const few = 200
	compare := func(a, b textmatch.Hit) int {
		if a.Score != b.Score {
			return cmp.Compare(b.Score, a.Score)
		}
		return cmp.Or(strings.Compare(c.passages[a.Text].file, c.passages[b.Text].file), a.Text-b.Text)
	}
	var best []textmatch.Hit
	for _, hit := range hits {
		if len(best) < few || compare(hit, best[few-1]) < 0 {
			at, _ := slices.BinarySearchFunc(best, hit, compare)
			best = slices.Insert(best, at, hit)[:min(len(best)+1, few)]
		}
	}
	return func(i int) textmatch.Hit {
		if i >= len(best) {
			best = slices.SortedFunc(slices.Values(hits), compare)
		}
		return best[i]
	}
}
