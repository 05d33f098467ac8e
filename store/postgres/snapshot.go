package postgres

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
)

// maxRead bounds a reading of all the tables, which may take far longer than a short statement.
const maxRead = 10 * time.Minute

// snapshot is a read-only transaction that sees one state of every table.
type snapshot struct {
	conn      *pgx.Conn
	relations []relation
	// zoned says that the settings give the session its time zone.
	zoned bool
	// server differs after a restart, and so after a restore or a failover.
	server string
	// commits differs after any commit on the server. It is blank on a standby, which cannot tell.
	commits string
}

// inSnapshot calls read under settings that leave nothing to the session's defaults.
func (d database) inSnapshot(ctx context.Context, timezone string, read func(context.Context, *snapshot) error) error {
	s := &snapshot{zoned: timezone != ""}
	conn, err := d.start(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		var batch pgx.Batch
		batch.Queue("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
		// Without row security, a policy that would hide rows is an error instead.
		batch.Queue(`
			SELECT set_config('TimeZone', $1, true), set_config('DateStyle', 'ISO, YMD', true), set_config('extra_float_digits', '1', true),
				set_config('row_security', 'off', true), set_config('jit', 'off', true), set_config('lock_timeout', $2, true)`,
			cmp.Or(timezone, "UTC"), strconv.FormatInt(d.patience.Milliseconds(), 10))
		batch.Queue(`SELECT pg_postmaster_start_time()::text, CASE WHEN pg_is_in_recovery() THEN '' ELSE pg_current_snapshot()::text END`).
			QueryRow(func(row pgx.Row) error { return row.Scan(&s.server, &s.commits) })
		batch.Queue(catalogSQL, tableNames()).Query(func(rows pgx.Rows) (err error) {
			s.relations, err = scanCatalog(rows)
			return err
		})
		return conn.SendBatch(ctx, &batch).Close()
	})
	if err != nil {
		return failure("source", err)
	}
	defer d.release(conn)
	ctx, cancel := context.WithTimeout(ctx, maxRead)
	defer cancel()
	s.conn = conn.Conn()
	return failure("source", read(ctx, s))
}

// fingerprint differs whenever the tables do.
type fingerprint struct {
	sum [sha256.Size]byte
	// moment is when it was taken, or blank if the tables can change with no commit, as a view's rows can.
	moment string
}

// fingerprint scans the tables, unless nothing has been committed since last was taken.
func (s *snapshot) fingerprint(ctx context.Context, seed int64, last fingerprint) (f fingerprint, err error) {
	if s.commits != "" && !slices.ContainsFunc(s.relations, func(r relation) bool { return !r.stored() }) {
		if f.moment = fmt.Sprint(s.server, s.commits, s.relations); f.moment == last.moment {
			return last, nil
		}
	}
	sums := make([]string, len(s.relations))
	var batch pgx.Batch
	for i, r := range s.relations {
		batch.Queue(r.fingerprintSQL(), seed).QueryRow(func(row pgx.Row) error { return row.Scan(&sums[i]) })
	}
	if err := s.conn.SendBatch(ctx, &batch).Close(); err != nil {
		return fingerprint{}, err
	}
	f.sum = sha256.Sum256(fmt.Append(nil, s.server, s.relations, sums))
	return f, nil
}
