package postgres_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/store/folder"
	"github.com/tieout/tieout/store/postgres"
	"github.com/tieout/tieout/store/postgres/postgrestest"
)

const oneChange = `
	CREATE TABLE vendor_changes (change_id text, vendor_id text, changed_at timestamp, new_account text);
	INSERT INTO vendor_changes VALUES ('CHG-1', 'V1', '2026-08-10 14:00', '220-000-222222');`

// database returns the URL of a new schema in which statements have run.
func database(t *testing.T, server *postgrestest.Server, statements string) string {
	t.Helper()
	url := server.NewSchema(t)
	postgrestest.Exec(t, url, statements)
	return url
}

func withSettings(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "tieout.toml"), []byte(text), 0o600))
	return dir
}

func export(t *testing.T, source controls.Source) *controls.Export {
	t.Helper()
	e, err := source.Open(t.Context())
	must(t, err)
	return e
}

func version(t *testing.T, source controls.Source) string {
	t.Helper()
	v, err := source.Version(t.Context())
	must(t, err)
	return v
}

// wantRows compares the chosen fields of a table's records.
func wantRows[R any](t *testing.T, table controls.Table[R], fields func(R) []any, want ...string) {
	t.Helper()
	var got []string
	must(t, table.Scan(t.Context(), 0, func(batch []R) error {
		for _, record := range batch {
			got = append(got, fmt.Sprint(fields(record)))
		}
		return nil
	}, nil))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func readsColumnTypes(t *testing.T, server *postgrestest.Server) {
	url := database(t, server, `
		CREATE DOMAIN moment AS timestamptz;
		CREATE TYPE verdict AS ENUM ('승인', 'REJECTED');
		CREATE TABLE vendor_changes (secret bytea, "Change_ID" integer, vendor_id char(8), requested_at date, changed_at moment, new_account numeric(20, 2));
		INSERT INTO vendor_changes VALUES
			('\x00', 1, 'V1', '2026-08-03', '2026-08-09 23:30:00+00', 220000222222),
			(NULL, 2, NULL, NULL, 'infinity', NULL);
		CREATE TABLE approvals (approval_id uuid, change_id bigint, decision verdict, decided_by varchar(9), decided_at timestamp, account float8);
		INSERT INTO approvals VALUES ('00000000-0000-0000-0000-000000000001', 1, '승인', ' U301 ', '2026-08-09 10:00:00.123456', 12345678901234567);
		CREATE TABLE users (user_id text, status boolean, permissions text[], valid_from date, valid_to timestamptz);
		INSERT INTO users VALUES ('U1', true, '{audit:read,audit:review}', '-infinity', 'infinity'), ('U2', false, '{}', 'infinity', '-infinity');`)
	dir := withSettings(t, "timezone = 'Asia/Seoul'\nencoding = 'cp949'\n[users.values.status]\ntrue = 'active'\nfalse = 'inactive'")
	source := openSource(t, url, dir)
	e := export(t, source)
	wantRows(t, e.Changes, func(r controls.Change) []any {
		return []any{r.Source, r.VendorID, r.RequestedAt, r.ChangedAt, r.NewAccount, len(r.Faults)}
	}, "[vendor_changes:1 V1 2026-08-03 2026-08-10 08:30:00+09:00 220000222222 0]", "[vendor_changes:2   unreadable  1]")
	wantRows(t, e.Approvals, func(r controls.Approval) []any {
		return []any{r.Source, r.ChangeID, r.Decision, r.DecidedBy, r.DecidedAt, r.Account}
	}, "[approvals:00000000-0000-0000-0000-000000000001 1 approved U301 2026-08-09 10:00:00.123+09:00 1.2345678901234568e+16]")
	wantRows(t, e.Users, func(r controls.User) []any {
		return []any{r.Source, r.Status, r.Permissions, r.ValidFrom.IsZero(), r.ValidTo.IsZero(), len(r.Faults)}
	}, "[users:U1 active [audit:read audit:review] true true 0]", "[users:U2 inactive [] false false 2]")

	elsewhere := openSource(t, url+"&timezone=America/Los_Angeles&datestyle=German&extra_float_digits=-5&client_encoding=EUC_KR", dir)
	if here, there := test(t, source).RunID(), test(t, elsewhere).RunID(); here != there {
		t.Errorf("the session's settings changed the run from %s to %s", here, there)
	}

	for value, want := range map[string]string{
		"1.2::numeric(9, 3)": "1.2", "1.234": "1.2340", "-1.234": "-1.2340", "1200000::bigint": "1200000", "'1234.5'::money": "1234.5",
		"1e15::float8": "1000000000000000", "1234567.5::float4": "1234567.5", "'1,200,000'::text": "1200000", "'NaN'::numeric": "",
	} {
		url := database(t, server, oneChange+"CREATE VIEW payments AS SELECT 'PAY-1' payment_id, 'V1' vendor_id, date '2026-08-31' paid_at, "+value+" amount")
		wantRows(t, export(t, openSource(t, url, dir)).Payments, func(r controls.Payment) []any { return []any{r.Amount} }, "["+want+"]")
	}
}

func takesMidnightForTheDay(t *testing.T, server *postgrestest.Server) {
	for value, want := range map[string]controls.Result{
		"date '2026-08-10'":                  controls.Undetermined,
		"timestamp '2026-08-10'":             controls.Undetermined,
		"timestamptz '2026-08-10 00:00+09'":  controls.Undetermined,
		"timestamp '2026-08-09'":             controls.Pass,
		"timestamp '2026-08-10 00:00:01'":    controls.Pass,
		"timestamptz '2026-08-10 00:00+00'":  controls.Pass,
		"timestamptz '2026-08-10 05:00:01Z'": controls.Fail,
	} {
		url := database(t, server, oneChange+
			"CREATE TABLE approvals AS SELECT 'APR-1' approval_id, 'CHG-1' change_id, 'approved' decision, 'U1' decided_by, "+value+" decided_at")
		c := controlstest.Open(t, openSource(t, url, withSettings(t, "timezone = 'Asia/Seoul'")), "CHG-1")
		if got := c.Row.Rules["R-02"]; got != want {
			t.Errorf("approved at %s: R-02 is %s, want %s", value, got, want)
		}
	}
}

func keysIgnoreRowOrder(t *testing.T, server *postgrestest.Server) {
	runs := map[string]bool{}
	for _, order := range []string{"account", "account DESC", "md5(account)"} {
		source := openSource(t, database(t, server, oneChange+`
			CREATE TABLE vendors AS SELECT * FROM (VALUES
				('V1', '1', E'a\rb\r\nc\nd'), ('V1', '2', '"'), (' V1', '3', ''), ('V1~2', '4', ''), (NULL, '5', ''), (E'a\nb', '6', ''), ('007', '7', ''), (NULL, NULL, NULL)
			) AS v (vendor_id, account, vendor_name) ORDER BY `+order), t.TempDir())
		wantRows(t, export(t, source).Vendors, func(r controls.VendorAccount) []any { return []any{r.Source, r.Account} },
			"[vendors:~2 5]", "[vendors:007 7]", "[vendors:V1 3]", "[vendors:V1~2 2]", "[vendors:V1~3 1]", "[vendors:V1~2~1 4]", "[vendors:~3 6]")
		runs[test(t, source).RunID()] = true
	}
	if len(runs) != 1 {
		t.Errorf("the same rows gave the runs %v", runs)
	}
}

func seesEditsOfAnyKind(t *testing.T, server *postgrestest.Server) {
	for name, c := range map[string]struct{ setUp, edit string }{
		"an update in place": {"", "UPDATE vendor_changes SET new_account = '220-000-222223'"},
		"a column replaced":  {"", "ALTER TABLE vendor_changes DROP new_account, ADD new_account text DEFAULT '1'"},
		"a column added":     {"", "ALTER TABLE vendor_changes ADD reason text DEFAULT 'x'"},
		"columns swapped": {"", `ALTER TABLE vendor_changes RENAME change_id TO x; ALTER TABLE vendor_changes RENAME vendor_id TO change_id;
			ALTER TABLE vendor_changes RENAME x TO vendor_id`},
		"a label renamed":                {"CREATE TYPE who AS ENUM ('U1'); CREATE TABLE users AS SELECT 'U1'::who user_id", "ALTER TYPE who RENAME VALUE 'U1' TO 'U2'"},
		"a view redefined":               {"CREATE VIEW users AS SELECT 'U1' user_id", "CREATE OR REPLACE VIEW users AS SELECT 'U2' user_id"},
		"a view changing with no commit": {"CREATE VIEW users AS SELECT clock_timestamp()::text user_id", ""},
		"a materialized view refreshed":  {"CREATE MATERIALIZED VIEW users AS SELECT clock_timestamp()::text user_id", "REFRESH MATERIALIZED VIEW users"},
		"a partition's row":              {"CREATE TABLE users (user_id text) PARTITION BY LIST (user_id); CREATE TABLE rest PARTITION OF users DEFAULT", "INSERT INTO rest VALUES ('U1')"},
	} {
		url := database(t, server, oneChange+c.setUp)
		source := openSource(t, url, t.TempDir())
		before := version(t, source)
		if postgrestest.Exec(t, url, c.edit); version(t, source) == before {
			t.Errorf("%s: the version is as it was", name)
		}
	}

	url := database(t, server, oneChange)
	source, slow := openSource(t, url, t.TempDir()), connect(t, url)
	before := version(t, source)
	_, err := slow.Exec(t.Context(), "BEGIN; UPDATE vendor_changes SET vendor_id = 'V2'")
	must(t, err)
	if must(t, logKey(t.Context(), openLedger(t, url), "a")); version(t, source) != before {
		t.Error("a ledger entry, or an edit that is not committed, changed the version")
	}
	_, err = slow.Exec(t.Context(), "COMMIT")
	if must(t, err); version(t, source) == before {
		t.Error("an edit that committed after a later transaction left the version as it was")
	}
}

func loadsOneState(t *testing.T, server *postgrestest.Server) {
	for edit, want := range map[string]error{
		"UPDATE users SET user_id = 'U2'":                                            nil,
		"TRUNCATE users; INSERT INTO users VALUES ('U2')":                            controls.ErrChanged,
		"ALTER TABLE users RENAME TO old; CREATE TABLE users AS SELECT 'U2' user_id": controls.ErrChanged,
		"ALTER TABLE users RENAME TO old; ALTER TABLE next RENAME TO users":          controls.ErrChanged,
	} {
		url := database(t, server, oneChange+"CREATE TABLE users AS SELECT 'U1' user_id; CREATE TABLE next (user_id text)")
		source, editor, watcher := openSource(t, url, t.TempDir()), connect(t, url), connect(t, url)
		_, err := editor.Exec(t.Context(), "BEGIN; LOCK users;"+edit)
		must(t, err)
		committed := make(chan error)
		go func() { // once the load has its snapshot, and waits for the table
			var err error
			for waits := false; !waits && err == nil; time.Sleep(time.Millisecond) {
				err = watcher.QueryRow(t.Context(), "SELECT EXISTS (SELECT FROM pg_locks WHERE NOT granted)").Scan(&waits)
			}
			_, commitErr := editor.Exec(t.Context(), "COMMIT")
			committed <- errors.Join(err, commitErr)
		}()
		e, err := source.Open(t.Context())
		must(t, <-committed)
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", edit, err, want)
		} else if err == nil {
			wantRows(t, e.Users, func(r controls.User) []any { return []any{r.ID} }, "[U1]")
		}
	}
}

func errorsNameTheCause(t *testing.T, server *postgrestest.Server) {
	postgrestest.Exec(t, server.URL, "CREATE ROLE reader")
	const grant = "GRANT SELECT ON vendor_changes TO reader;"
	outside := filepath.Join(t.TempDir(), "users.csv")
	must(t, os.WriteFile(outside, []byte("user_id\nU1\n"), 0o600))
	for _, c := range []struct{ statements, settings, want string }{
		{"", "", "no table or view vendor_changes"},
		{oneChange, "", "permission denied for table vendor_changes"},
		{oneChange + grant + "CREATE TABLE users (user_id text)", "", "permission denied for table users"},
		{oneChange + grant + "ALTER TABLE vendor_changes ENABLE ROW LEVEL SECURITY", "", "row-level security"},
		{oneChange + grant + "CREATE TABLE users (id text)", "", "users has none of the columns user_id"},
		{oneChange + grant + "ALTER TABLE vendor_changes DROP changed_at", "", "in a view"},
		{oneChange + grant + "ALTER TABLE vendor_changes ADD requested_at timestamptz DEFAULT '2026-08-01'", "", "requested_at at vendor_changes:CHG-1 has a time zone"},
		{oneChange + grant, "timezon = 'UTC'", "timezon"},
		{oneChange + grant, "[users]\nfile = 'people.csv'", "file under [users]"},
		{oneChange + grant, "[users]\nfile = '" + outside + "'", "file under [users]"},
	} {
		url := database(t, server, c.statements)
		postgrestest.Exec(t, url, "GRANT USAGE ON SCHEMA "+schemaOf(url)+" TO reader")
		_, err := controls.Test(t.Context(), openSource(t, url+"&role=reader", withSettings(t, c.settings)), controls.Options{})
		wantError(t, err, c.want)
	}
	_, err := postgres.NewSource(server.URL, filepath.Join(t.TempDir(), "mistyped"), folder.Options{})
	wantError(t, err, "mistyped")
}

func boundsCopies(t *testing.T, server *postgrestest.Server) {
	url, state := database(t, server, oneChange), t.TempDir()
	wantCopies := func(want int) {
		t.Helper()
		entries, err := os.ReadDir(state)
		if must(t, err); len(entries) != 2*want {
			t.Errorf("the state folder holds %v, want %d copies and their locks", entries, want)
		}
	}
	open := func() *postgres.Source {
		source, err := postgres.NewSource(url, t.TempDir(), folder.Options{State: state})
		must(t, err)
		t.Cleanup(source.Close)
		return source
	}
	must(t, os.Mkdir(filepath.Join(state, "postgres-copy-of-a-killed-process"), 0o700))
	source, other := open(), open()
	test(t, other)
	for range 4 {
		postgrestest.Exec(t, url, "UPDATE vendor_changes SET new_account = new_account || '1'")
		test(t, source)
	}
	wantCopies(3)
	other.Close()
	wantCopies(2)

	must(t, os.RemoveAll(state))
	test(t, source)
	server.Stop()
	_, err := source.Version(t.Context())
	wantError(t, err, "cannot connect to the source's database")
	server.Restart()
	test(t, source)
	source.Close()
	wantCopies(0)
}
