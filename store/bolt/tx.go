package bolt

import (
	"bytes"
	"fmt"
	"math"
	"slices"

	"go.etcd.io/bbolt"

	"github.com/tieout/tieout/evidence"
)

// tx is one caller's part of a bbolt transaction. Its puts wait until the caller
// succeeds, so that a failure spoils nobody else's. The zero tx is an empty ledger.
type tx struct {
	ledger  *Ledger
	stored  *bbolt.Tx
	pending []evidence.Entry
}

func (t *tx) read(use func(entries *bbolt.Bucket) error) error {
	if t.stored == nil {
		return nil
	}
	return t.ledger.guard(func() error { return use(t.stored.Bucket([]byte(entriesBucket))) })
}

func (t *tx) Head() (evidence.Head, error) {
	if n := len(t.pending); n > 0 {
		return evidence.Head{Seq: t.pending[n-1].Seq, Hash: t.pending[n-1].Hash}, nil
	}
	var last evidence.Entry
	err := t.read(func(entries *bbolt.Bucket) (err error) {
		if key, value := entries.Cursor().Last(); key != nil {
			last, err = t.ledger.decode(key, value)
		}
		return err
	})
	return evidence.Head{Seq: last.Seq, Hash: last.Hash}, err
}

func (t *tx) Put(entry evidence.Entry) error {
	head, err := t.Head()
	if err != nil {
		return err
	}
	if t.stored == nil || !t.stored.Writable() || entry.Seq != head.Seq+1 {
		return fmt.Errorf("entry %d does not follow the head in an update", entry.Seq)
	}
	t.pending = append(t.pending, detached(entry))
	return nil
}

func (t *tx) store(replaced *pages) error {
	entries, keys := t.stored.Bucket([]byte(entriesBucket)), t.stored.Bucket([]byte(keysBucket))
	entries.FillPercent = 1 // entries are only ever added at the end
	for _, entry := range t.pending {
		err := entries.Put(seqKey(entry.Seq), encode(entry))
		if err == nil && entry.Key != "" {
			key := append(indexPrefix(entry.Kind, entry.Key), seqKey(entry.Seq)...)
			if err := replaced.checkPath(uint64(keys.RootPage()), key); err != nil {
				return err
			}
			err = keys.Put(key, nil)
		}
		if err != nil {
			return t.ledger.unusable(err)
		}
	}
	return nil
}

func (t *tx) Find(kind, key string) (found []evidence.Entry, err error) {
	err = t.read(func(entries *bbolt.Bucket) error {
		var seqs [][]byte
		prefix, index := indexPrefix(kind, key), t.stored.Bucket([]byte(keysBucket)).Cursor()
		for at, _ := index.Seek(prefix); bytes.HasPrefix(at, prefix); at, _ = index.Next() {
			seqs = append(seqs, at[len(at)-8:])
		}
		slices.SortFunc(seqs, bytes.Compare)
		for _, seq := range seqs {
			entry, err := t.ledger.decode(seq, entries.Get(seq))
			if err != nil {
				return err
			}
			found = append(found, entry)
		}
		return nil
	})
	for _, entry := range t.pending {
		if entry.Kind == kind && entry.Key != "" && (key == "" || entry.Key == key) {
			found = append(found, detached(entry))
		}
	}
	return found, err
}

func (t *tx) Scan(after uint64, limit int) (found []evidence.Entry, err error) {
	if after == math.MaxUint64 {
		return nil, nil
	}
	err = t.read(func(entries *bbolt.Bucket) error {
		cursor := entries.Cursor()
		for key, value := cursor.Seek(seqKey(after + 1)); key != nil && len(found) < limit; key, value = cursor.Next() {
			entry, err := t.ledger.decode(key, value)
			if err != nil {
				return err
			}
			found = append(found, entry)
		}
		return nil
	})
	for _, entry := range t.pending {
		if entry.Seq > after && len(found) < limit {
			found = append(found, detached(entry))
		}
	}
	return found, err
}

func detached(entry evidence.Entry) evidence.Entry {
	entry.Body = bytes.Clone(entry.Body)
	return entry
}
