package postgres_test

import (
	"context"
	"net"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/tieout/tieout/store/postgres"
	"github.com/tieout/tieout/store/postgres/postgrestest"
)

func connect(t testing.TB, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	must(t, err)
	t.Cleanup(func() { conn.Close(context.Background()) })
	return conn
}

func schemaOf(url string) string {
	_, schema, _ := strings.Cut(url, "search_path=")
	return schema
}

func TestNoErrorHoldsThePassword(t *testing.T) {
	_, rest, _ := strings.Cut(postgrestest.Start(t).URL, "@")
	host, _, _ := strings.Cut(rest, "/")
	for url, want := range map[string]string{
		"postgres://tieout:SECRET@HOST/postgres":                                            "password authentication failed",
		"postgres://tieout@HOST/postgres?password=SECRET":                                   "password authentication failed",
		"postgres://tieout:SECRET@HOST/postgres?sslmode=require":                            "TLS",
		"postgres://tieout:a@SECRET@HOST/postgres":                                          "%40",
		"postgres://tieout:1/SECRET@HOST/postgres":                                          "%2F",
		"postgres://tieout:1?SECRET@HOST/postgres":                                          "%3F",
		"postgres://tieout:1#SECRET@HOST/postgres":                                          "%23",
		"postgres://tieout:%SECRET@HOST/postgres":                                           "%25",
		"postgres://tieout:SECRET@HOST/postgres?sslmode=SECRET":                             "parameters",
		"postgres://tieout:SECRET@HOST/postgres?sslmode=verify-full&sslrootcert=absent.pem": "absent.pem",
		"mysql://tieout:SECRET@HOST/postgres":                                               "postgres://",
		"password=SECRET":                                                                   "postgres://",
		"":                                                                                  "postgres://",
	} {
		ledger, err := postgres.NewLedger(strings.Replace(url, "HOST", host, 1))
		if err == nil {
			err = view(t.Context(), ledger)
			ledger.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "SECRET") || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: got %v, want one line with %q and no password", url, err, want)
		}
	}
}

func TestASilentServerGivesAnError(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	ledger := openLedger(t, "postgres://tieout@"+listener.Addr().String()+"/postgres?sslmode=disable&connect_timeout=1")
	wantError(t, logKey(t.Context(), ledger, "a"), "did not answer in time")
}
