// Package postgres keeps the ledger in PostgreSQL, so that several machines can
// share it, and reads a period's records from tables or views there.
//
// Both take a URL such as postgres://user@host/database, and the PG* environment
// variables and password file that psql takes. They connect on first use and
// again after a failure. No error quotes the URL. docs/postgresql.md describes
// the tables and the privileges.
package postgres

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const defaultConnectTimeout = 5 * time.Second

// database is a pool of connections whose every wait is bounded.
type database struct {
	pool *pgxpool.Pool
	// patience is how long a short statement may take: twice the URL's connect_timeout.
	patience time.Duration
}

func newDatabase(url string) (database, error) {
	config, err := parseURL(url)
	if err != nil {
		return database{}, err
	}
	conn := config.ConnConfig
	conn.ConnectTimeout = cmp.Or(conn.ConnectTimeout, defaultConnectTimeout)
	conn.RuntimeParams["application_name"] = cmp.Or(conn.RuntimeParams["application_name"], "tieout")
	conn.RuntimeParams["client_encoding"] = "UTF8"
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	return database{pool, 2 * conn.ConnectTimeout}, err
}

// parseURL passes on none of the parser's words, which can hold a password.
func parseURL(url string) (*pgxpool.Config, error) {
	const escaping = "in a password, write @ as %40, / as %2F, ? as %3F, # as %23, % as %25 and a space as %20"
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("give a PostgreSQL URL, such as postgres://user@host/database")
	}
	// Part of such a password would be taken for the host or database, which errors name.
	if at := strings.LastIndex(rest, "@"); at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the PostgreSQL URL has a stray @: only the one before the host may stand as it is; " + escaping)
	}
	config, err := pgxpool.ParseConfig(url)
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("the PostgreSQL URL names a file that cannot be read: %w", file)
	} else if err != nil {
		return nil, errors.New("the PostgreSQL URL cannot be read: check its port and parameters, and " + escaping)
	}
	return config, nil
}

// start returns a connection on which first has run, within the database's
// patience. first must be safe to repeat: the pool may hold connections from
// before a restart, and only using one tells.
func (d database) start(ctx context.Context, first func(context.Context, *pgx.Conn) error) (*pgxpool.Conn, error) {
	ctx, cancel := context.WithTimeout(ctx, d.patience)
	defer cancel()
	for retried := false; ; retried = true {
		conn, err := d.pool.Acquire(ctx)
		if err != nil {
			return nil, err
		}
		if err = first(ctx, conn.Conn()); err == nil {
			return conn, nil
		}
		stale := conn.Conn().IsClosed() && ctx.Err() == nil
		d.release(conn)
		if retried || !stale {
			return nil, err
		}
		d.pool.Reset()
	}
}

// once is start for work that is done with first.
func (d database) once(ctx context.Context, work func(context.Context, *pgx.Conn) error) error {
	conn, err := d.start(ctx, work)
	if err == nil {
		d.release(conn)
	}
	return err
}

// release ends any transaction, so that the connection can be used again.
func (d database) release(conn *pgxpool.Conn) {
	if wire := conn.Conn().PgConn(); !wire.IsClosed() && wire.TxStatus() != 'I' {
		ctx, cancel := context.WithTimeout(context.Background(), d.patience)
		defer cancel()
		_, _ = conn.Exec(ctx, "ROLLBACK") // if it fails, the pool closes the connection
	}
	conn.Release()
}

// failure says on one line what went wrong with the database of a ledger or source.
func failure(whose string, err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("the %s's database did not answer in time: %w", whose, context.DeadlineExceeded)
	}
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		// It joins an error for each address and TLS mode, and the last says most.
		lines := strings.Split(err.Error(), "\n")
		return fmt.Errorf("cannot connect to the %s's database: %s", whose, strings.TrimSpace(lines[len(lines)-1]))
	}
	return fmt.Errorf("the %s's database: %w", whose, err)
}

// sqlState returns the server's code for err, or blank.
func sqlState(err error) string {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		return refusal.Code
	}
	return ""
}
