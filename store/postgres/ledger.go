package postgres

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"sync/atomic"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/tieout/tieout/evidence"
)

// Ledger is an [evidence.Ledger] in the table tieout_ledger, which the first
// update creates in the first schema of the search path. Any number of processes
// can share it.
type Ledger struct {
	database
	// turn is held while a group of updates commits, and waiting hands the next group its members.
	turn    chan struct{}
	waiting chan *update
	// existed says that the tables have been seen, so that their absence is a loss.
	existed atomic.Bool
}

// NewLedger returns the ledger at url. It fails only if url is malformed.
func NewLedger(url string) (*Ledger, error) {
	db, err := newDatabase(url)
	if err != nil {
		return nil, err
	}
	return &Ledger{database: db, turn: make(chan struct{}, 1), waiting: make(chan *update)}, nil
}

// Close waits for the statements in progress, and closes the connections.
func (l *Ledger) Close() { l.pool.Close() }

// View implements [evidence.Ledger]. It needs only the right to SELECT.
func (l *Ledger) View(ctx context.Context, read func(evidence.Tx) error) error {
	t := &tx{run: func(work func(context.Context, *pgx.Conn) error) error { return l.once(ctx, work) }}
	existed := l.existed.Load()
	err := t.run(func(ctx context.Context, conn *pgx.Conn) error {
		return l.scanHead(conn.QueryRow(ctx, headSQL), &t.stored)
	})
	if sqlState(err) == undefinedTable {
		err = l.checkNew(ctx, existed)
	}
	if err != nil {
		return failure("ledger", err)
	}
	return read(t)
}

// Update implements [evidence.Ledger]. The updates that are waiting share one
// transaction, of two round trips. If the connection is lost during its commit,
// they fail though they may be stored.
func (l *Ledger) Update(ctx context.Context, write func(evidence.Tx) error) error {
	u := &update{write: write, done: make(chan struct{})}
	for ctx.Err() == nil {
		select {
		case l.turn <- struct{}{}:
			// A group outlives the context of any one member.
			go l.commitGroup(context.WithoutCancel(ctx))
		case l.waiting <- u:
			<-u.done
			if u.panicked != nil {
				panic(u.panicked)
			}
			return u.err
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}

type update struct {
	write    func(evidence.Tx) error
	done     chan struct{}
	err      error
	panicked any
}

// run takes back what the update put, unless it succeeds.
func (u *update) run(t *tx) {
	before := len(t.pending)
	defer func() {
		if u.panicked = recover(); u.panicked != nil || u.err != nil {
			t.pending = t.pending[:before]
		}
	}()
	u.err = u.write(t)
}

// maxGroup bounds how long a group keeps other processes waiting.
const maxGroup = 256

func (l *Ledger) commitGroup(ctx context.Context) {
	var group []*update
	outcome := errors.New("an update ended its goroutine") // as t.Fatal does
	defer func() {
		<-l.turn
		for _, u := range group {
			u.err = cmp.Or(u.err, outcome)
			close(u.done)
		}
	}()
	conn, head, err := l.begin(ctx)
	// Members join only now: more have gathered, and until here each could give up.
	group = l.takeWaiting()
	if err == nil {
		defer l.release(conn)
		err = l.apply(ctx, conn, head, group)
	}
	outcome = failure("ledger", err)
}

func (l *Ledger) takeWaiting() (group []*update) {
	for len(group) < maxGroup {
		select {
		case u := <-l.waiting:
			group = append(group, u)
		default:
			return group
		}
	}
	return group
}

// begin returns a transaction that excludes every other writer, and the head that it starts from.
func (l *Ledger) begin(ctx context.Context) (conn *pgxpool.Conn, head evidence.Head, err error) {
	patience := l.patience.Milliseconds()
	lock := func(ctx context.Context, conn *pgx.Conn) error {
		var batch pgx.Batch
		// Whatever the database's default, the head must be read after the lock is won.
		batch.Queue("BEGIN ISOLATION LEVEL READ COMMITTED")
		// The idle timeout frees the lock of a process that froze or was cut off.
		batch.Queue(`
			SELECT set_config('statement_timeout', $1, true), set_config('idle_in_transaction_session_timeout', $2, true),
				CASE WHEN current_setting('synchronous_commit') <> 'remote_apply' THEN set_config('synchronous_commit', 'on', true) END`,
			strconv.FormatInt(patience, 10), strconv.FormatInt(3*patience, 10))
		// LOCK TABLE would need the right to UPDATE, and would hold up vacuum. The first key spells "tieo".
		batch.Queue("SELECT pg_advisory_xact_lock(1953064303, 'tieout_ledger'::regclass::oid::integer)")
		batch.Queue(headSQL).QueryRow(func(row pgx.Row) error { return l.scanHead(row, &head) })
		return conn.SendBatch(ctx, &batch).Close()
	}
	existed := l.existed.Load()
	if conn, err = l.start(ctx, lock); sqlState(err) != undefinedTable {
		return conn, head, err
	}
	if err = l.checkNew(ctx, existed); err == nil {
		err = l.create(ctx)
	}
	if err == nil {
		conn, err = l.start(ctx, lock)
	}
	return conn, head, err
}

// apply runs the updates in turn, and commits what those that succeeded put.
func (l *Ledger) apply(ctx context.Context, conn *pgxpool.Conn, head evidence.Head, group []*update) (err error) {
	t := &tx{stored: head, writable: true, run: func(work func(context.Context, *pgx.Conn) error) error {
		if err == nil { // one failed statement dooms the transaction
			ctx, cancel := context.WithTimeout(ctx, l.patience)
			defer cancel()
			err = work(ctx, conn.Conn())
		}
		return err
	}}
	for _, u := range group {
		u.run(t)
	}
	if len(t.pending) == 0 {
		return err
	}
	return t.run(func(ctx context.Context, conn *pgx.Conn) error {
		var batch pgx.Batch
		queueInsert(&batch, t.pending)
		batch.Queue("COMMIT")
		return conn.SendBatch(ctx, &batch).Close()
	})
}
