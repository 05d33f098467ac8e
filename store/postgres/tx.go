package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/tieout/tieout/evidence"
)

// tx is the entries that were stored when it began, and then those put since.
// Stored entries never change, so their head is all the snapshot that it needs.
type tx struct {
	stored evidence.Head
	// run lends a connection for one statement.
	run      func(func(context.Context, *pgx.Conn) error) error
	writable bool
	pending  []evidence.Entry
}

func (t *tx) head() evidence.Head {
	if len(t.pending) == 0 {
		return t.stored
	}
	last := t.pending[len(t.pending)-1]
	return evidence.Head{Seq: last.Seq, Hash: last.Hash}
}

func (t *tx) Head() (evidence.Head, error) { return t.head(), nil }

func (t *tx) Put(entry evidence.Entry) error {
	if !t.writable {
		return errors.New("an entry can be put only in an update")
	}
	if head := t.head(); entry.Seq != head.Seq+1 {
		return fmt.Errorf("entry %d does not follow entry %d", entry.Seq, head.Seq)
	}
	t.pending = append(t.pending, detached(entry))
	return nil
}

func (t *tx) Find(kind, key string) ([]evidence.Entry, error) {
	where, args := "kind = $2 AND key <> ''", []any{[]byte(kind)}
	if key != "" {
		where, args = where+" AND key = $3", append(args, []byte(key))
	}
	found, err := t.query(where+" ORDER BY seq", args...)
	if err != nil {
		return nil, err
	}
	for _, entry := range t.pending {
		if entry.Kind == kind && entry.Key != "" && (key == "" || entry.Key == key) {
			found = append(found, detached(entry))
		}
	}
	return found, nil
}

func (t *tx) Scan(after uint64, limit int) (found []evidence.Entry, err error) {
	if after < t.stored.Seq && limit > 0 {
		if found, err = t.query("seq > $2 ORDER BY seq LIMIT $3", after, limit); err != nil {
			return nil, err
		}
	}
	for _, entry := range t.pending {
		if entry.Seq > after && len(found) < limit {
			found = append(found, detached(entry))
		}
	}
	return found, nil
}

// query returns stored entries. The arguments of where count from $2.
func (t *tx) query(where string, args ...any) (found []evidence.Entry, err error) {
	if t.stored.Seq == 0 { // the table may not exist yet
		return nil, nil
	}
	err = t.run(func(ctx context.Context, conn *pgx.Conn) error {
		rows, _ := conn.Query(ctx, "SELECT seq, at, kind, key, actor, body, prev, hash FROM tieout_ledger WHERE seq <= $1 AND "+where,
			append([]any{t.stored.Seq}, args...)...)
		found, err = pgx.CollectRows(rows, scanEntry)
		return err
	})
	return found, failure("ledger", err)
}

func scanEntry(row pgx.CollectableRow) (e evidence.Entry, err error) {
	var kind, key, actor, body []byte
	err = row.Scan(&e.Seq, &e.At, &kind, &key, &actor, &body, &e.Prev, &e.Hash)
	e.At, e.Kind, e.Key, e.Actor, e.Body = e.At.UTC(), string(kind), string(key), string(actor), body
	return e, err
}

// queueInsert adds one statement that stores all the entries.
func queueInsert(batch *pgx.Batch, entries []evidence.Entry) {
	var (
		seqs                        []int64
		times                       []time.Time
		kinds, keys, actors, bodies [][]byte
		prevs, hashes               []string
	)
	for _, e := range entries {
		seqs, times = append(seqs, int64(e.Seq)), append(times, e.At)
		kinds, keys, actors = append(kinds, []byte(e.Kind)), append(keys, []byte(e.Key)), append(actors, []byte(e.Actor))
		bodies, prevs, hashes = append(bodies, e.Body), append(prevs, e.Prev), append(hashes, e.Hash)
	}
	batch.Queue(`
		INSERT INTO tieout_ledger (seq, at, kind, key, actor, body, prev, hash)
		SELECT * FROM unnest($1::bigint[], $2::timestamptz[], $3::bytea[], $4::bytea[], $5::bytea[], $6::bytea[], $7::text[], $8::text[])`,
		seqs, times, kinds, keys, actors, bodies, prevs, hashes)
}

// detached never leaves the body nil, which would be stored as NULL.
func detached(entry evidence.Entry) evidence.Entry {
	entry.Body = append([]byte{}, entry.Body...)
	return entry
}
