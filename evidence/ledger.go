package evidence

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// ErrDamaged is wrapped by errors that mean the ledger is not as it was written.
var ErrDamaged = errors.New("the ledger is damaged")

// Ledger stores the append-only, hash-chained log. It is a thin driver: the
// [Service] numbers and chains the entries. It must be safe for concurrent use,
// by several processes too.
type Ledger interface {
	// View calls read on one consistent state.
	View(ctx context.Context, read func(Tx) error) error
	// Update calls write while no other write is in progress anywhere. When it
	// returns nil, what write put is durable. If write fails, none of it is
	// stored and its error is returned. write may run on another goroutine.
	Update(ctx context.Context, write func(Tx) error) error
}

// Tx is a ledger transaction. It sees its own puts.
type Tx interface {
	// Head returns the last entry's number and hash, or zero for an empty ledger.
	Head() (Head, error)
	// Put stores the entry that follows the head, exactly as given.
	Put(Entry) error
	// Find returns the entries of a kind with a key, oldest first. A blank key
	// finds all of that kind that have one. Entries with no key are never found.
	Find(kind, key string) ([]Entry, error)
	// Scan returns up to limit entries that follow number after, in order.
	Scan(after uint64, limit int) ([]Entry, error)
}

// Head names the end of a chain. Kept elsewhere, it shows a lost tail or a rewrite.
type Head struct {
	Seq  uint64 `json:"entries"`
	Hash string `json:"head"`
}

// Entry is one line of the ledger.
type Entry struct {
	// Seq counts from 1.
	Seq uint64 `json:"seq"`
	// At is in UTC, to the microsecond.
	At   time.Time `json:"at"`
	Kind string    `json:"kind"`
	// Key is what Find looks up. It has at most 512 bytes.
	Key   string `json:"key,omitempty"`
	Actor string `json:"actor,omitempty"`
	// Body must come back from storage byte for byte.
	Body json.RawMessage `json:"body"`
	// Prev is the hash of the entry before, blank for the first.
	Prev string `json:"prev"`
	Hash string `json:"hash"`
}

const maxKeyBytes = 512

// After returns e numbered and chained as the entry that follows head.
func (e Entry) After(head Head) Entry {
	e.Seq, e.Prev, e.At = head.Seq+1, head.Hash, e.At.UTC().Truncate(time.Microsecond)
	e.Hash = e.sum()
	return e
}

// sum is part of the stored format, and must never change.
func (e Entry) sum() string {
	buffer := make([]byte, 0, 512)
	buffer = binary.BigEndian.AppendUint64(buffer, e.Seq)
	buffer = binary.BigEndian.AppendUint64(buffer, uint64(e.At.UnixMicro()))
	for _, field := range []string{e.Prev, e.Kind, e.Key, e.Actor} {
		buffer = append(binary.BigEndian.AppendUint64(buffer, uint64(len(field))), field...)
	}
	sum := sha256.Sum256(append(buffer, e.Body...))
	return hex.EncodeToString(sum[:])
}

func damaged(format string, args ...any) error {
	return fmt.Errorf("%w: %s; restore it from a backup", ErrDamaged, fmt.Sprintf(format, args...))
}

// ledgerKey fits any text into a key.
func ledgerKey(text string) string {
	if len(text) <= maxKeyBytes {
		return text
	}
	sum := sha256.Sum256([]byte(text))
	return "sha256:" + hex.EncodeToString(sum[:])
}

// put chains and stores one entry.
func put[B any](tx Tx, at time.Time, kind, key, actor string, body B) (Entry, error) {
	encoded, err := json.Marshal(body)
	if err != nil {
		return Entry{}, err
	}
	head, err := tx.Head()
	if err != nil {
		return Entry{}, err
	}
	entry := Entry{At: at, Kind: kind, Key: ledgerKey(key), Actor: actor, Body: encoded}.After(head)
	return entry, tx.Put(entry)
}

// stored is an entry with its body decoded.
type stored[B any] struct {
	Entry
	body B
}

// find returns the entries under a key, and refuses any that was altered.
func find[B any](tx Tx, kind, key string) ([]stored[B], error) {
	entries, err := tx.Find(kind, ledgerKey(key))
	if err != nil {
		return nil, err
	}
	found := make([]stored[B], len(entries))
	for i, entry := range entries {
		if entry.Hash != entry.sum() || entry.Kind != kind || key != "" && entry.Key != ledgerKey(key) {
			return nil, damaged("entry %d was altered", entry.Seq)
		}
		found[i].Entry = entry
		if err := json.Unmarshal(entry.Body, &found[i].body); err != nil {
			return nil, damaged("entry %d: %v", entry.Seq, err)
		}
	}
	return found, nil
}
