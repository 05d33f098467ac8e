package postgres

import (
	"context"
	_ "embed" // for schema.sql
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5"

	"github.com/tieout/tieout/evidence"
)

//go:embed schema.sql
var schemaSQL string

// format is the version that schema.sql writes.
const format = 1

// PostgreSQL's error codes.
const (
	undefinedTable  = "42P01"
	duplicateTable  = "42P07"
	duplicateObject = "42710"
	uniqueViolation = "23505"
)

// headSQL reads the format too, as a newer release may upgrade it while this one runs.
const headSQL = `
	SELECT (SELECT coalesce(max(version), 0) FROM tieout_ledger_format), coalesce(seq, 0), coalesce(hash, '')
	FROM (SELECT) AS always LEFT JOIN (SELECT seq, hash FROM tieout_ledger ORDER BY seq DESC LIMIT 1) AS last ON true`

func (l *Ledger) scanHead(row pgx.Row, head *evidence.Head) error {
	var version int
	if err := row.Scan(&version, &head.Seq, &head.Hash); err != nil {
		return err
	}
	if version != format {
		return fmt.Errorf("its ledger has format %d, and this tieout reads only format %d: use the release that wrote it", version, format)
	}
	l.existed.Store(true)
	return nil
}

// checkNew is for a ledger whose tables were not found. It fails if they are lost, rather than yet to be made.
func (l *Ledger) checkNew(ctx context.Context, existed bool) error {
	var tables int
	var hasSchema bool
	err := l.once(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		return conn.QueryRow(ctx, `
			SELECT count(*), current_schema() IS NOT NULL FROM pg_class
			WHERE relname IN ('tieout_ledger', 'tieout_ledger_format') AND pg_table_is_visible(oid)`).Scan(&tables, &hasSchema)
	})
	switch {
	case err != nil:
		return err
	case existed || tables == 1:
		return fmt.Errorf("%w: the table tieout_ledger or tieout_ledger_format is gone; restore it from a backup", evidence.ErrDamaged)
	case !hasSchema:
		return errors.New("its search_path names no schema that this user may use: create the schema, and grant USAGE on it")
	}
	return nil
}

// create is one transaction. Of replicas that race, the others wait for the first and then find its tables.
func (l *Ledger) create(ctx context.Context) error {
	err := l.once(ctx, func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, schemaSQL)
		return err
	})
	if state := sqlState(err); err == nil || state == duplicateTable || state == duplicateObject || state == uniqueViolation {
		return nil
	}
	return fmt.Errorf("cannot create the ledger's tables: %w", err)
}
