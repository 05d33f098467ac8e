package postgres_test

import (
	"context"
	"errors"
	"math"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/postgres"
	"github.com/tieout/tieout/store/postgres/postgrestest"
	"github.com/tieout/tieout/store/storetest"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func openLedger(t testing.TB, url string) *postgres.Ledger {
	t.Helper()
	ledger, err := postgres.NewLedger(url)
	must(t, err)
	t.Cleanup(ledger.Close)
	return ledger
}

func putKey(tx evidence.Tx, key string) error {
	head, err := tx.Head()
	if err != nil {
		return err
	}
	return tx.Put(evidence.Entry{At: time.Now(), Kind: "read", Key: key, Body: []byte(`{}`)}.After(head))
}

func logKey(ctx context.Context, ledger evidence.Ledger, key string) error {
	return ledger.Update(ctx, func(tx evidence.Tx) error { return putKey(tx, key) })
}

func view(ctx context.Context, ledger evidence.Ledger) error {
	return ledger.View(ctx, func(evidence.Tx) error { return nil })
}

// keys checks the chain, and counts its entries by key.
func keys(t testing.TB, ledger evidence.Ledger) map[string]int {
	t.Helper()
	counts := map[string]int{}
	must(t, ledger.View(t.Context(), func(tx evidence.Tx) error {
		entries, err := tx.Scan(0, math.MaxInt)
		var head evidence.Head
		for _, e := range entries {
			if want := e.After(head); want.Hash != e.Hash || want.Seq != e.Seq {
				t.Errorf("entry %d does not follow entry %d", e.Seq, head.Seq)
			}
			head = evidence.Head{Seq: e.Seq, Hash: e.Hash}
			counts[e.Key]++
		}
		return err
	}))
	return counts
}

// replicas spreads calls over ledgers that share nothing but the database.
type replicas struct {
	ledgers []*postgres.Ledger
	calls   atomic.Uint64
}

func openReplicas(t testing.TB, url string, n int) *replicas {
	r := &replicas{}
	for range n {
		r.ledgers = append(r.ledgers, openLedger(t, url))
	}
	return r
}

func (r *replicas) next() *postgres.Ledger { return r.ledgers[r.calls.Add(1)%uint64(len(r.ledgers))] }

func (r *replicas) View(ctx context.Context, read func(evidence.Tx) error) error {
	return r.next().View(ctx, read)
}

func (r *replicas) Update(ctx context.Context, write func(evidence.Tx) error) error {
	return r.next().Update(ctx, write)
}

func TestLedger(t *testing.T) {
	server := postgrestest.Start(t)
	t.Run("alone", func(t *testing.T) {
		storetest.Ledger(t, func(t *testing.T) evidence.Ledger { return openLedger(t, server.NewSchema(t)) })
	})
	t.Run("three replicas with awkward defaults", func(t *testing.T) {
		const awkward = "&default_transaction_isolation=serializable&timezone=Asia/Seoul&pool_max_conns=1"
		storetest.Ledger(t, func(t *testing.T) evidence.Ledger { return openReplicas(t, server.NewSchema(t)+awkward, 3) })
	})

	t.Run("replicas race to create the tables", func(t *testing.T) {
		for range 3 {
			ledger := openReplicas(t, server.NewSchema(t), 6)
			var group sync.WaitGroup
			for _, replica := range ledger.ledgers {
				group.Go(func() {
					if err := errors.Join(view(t.Context(), replica), logKey(t.Context(), replica, "a")); err != nil {
						t.Error(err)
					}
				})
			}
			group.Wait()
			if n := keys(t, ledger)["a"]; n != 6 {
				t.Errorf("%d entries, want 6", n)
			}
		}
	})

	t.Run("the database refuses to rewrite", func(t *testing.T) {
		url := server.NewSchema(t)
		ledger := openLedger(t, url)
		must(t, logKey(t.Context(), ledger, "a"))
		for _, statement := range []string{"UPDATE tieout_ledger SET key = 'b'", "DELETE FROM tieout_ledger", "TRUNCATE tieout_ledger"} {
			_, err := connect(t, url).Exec(t.Context(), statement)
			wantError(t, err, "append-only")
		}
		if keys(t, ledger)["a"] != 1 {
			t.Error("the entry is gone")
		}
	})

	t.Run("needs only SELECT and INSERT", func(t *testing.T) {
		url := server.NewSchema(t)
		postgrestest.Exec(t, url, "CREATE ROLE writer; GRANT USAGE ON SCHEMA "+schemaOf(url)+" TO writer")
		writer := openLedger(t, url+"&role=writer")
		must(t, view(t.Context(), writer))
		wantError(t, logKey(t.Context(), writer, "a"), "cannot create the ledger's tables")

		must(t, logKey(t.Context(), openLedger(t, url), "a"))
		postgrestest.Exec(t, url, "GRANT SELECT ON tieout_ledger, tieout_ledger_format TO writer")
		wantError(t, logKey(t.Context(), writer, "a"), "permission denied")
		postgrestest.Exec(t, url, "GRANT INSERT ON tieout_ledger TO writer")
		must(t, logKey(t.Context(), writer, "a"))
		if n := keys(t, writer)["a"]; n != 2 {
			t.Errorf("%d entries, want 2", n)
		}
	})

	t.Run("never takes a loss for a new ledger", func(t *testing.T) {
		for _, dropped := range []string{"tieout_ledger", "tieout_ledger_format", "tieout_ledger, tieout_ledger_format"} {
			url := server.NewSchema(t)
			ledger := openLedger(t, url)
			must(t, logKey(t.Context(), ledger, "a"))
			postgrestest.Exec(t, url, "DROP TABLE "+dropped)
			if !strings.Contains(dropped, ",") {
				ledger = openLedger(t, url) // the table that is left tells a new process too
			}
			for _, err := range []error{view(t.Context(), ledger), logKey(t.Context(), ledger, "b")} {
				if !errors.Is(err, evidence.ErrDamaged) {
					t.Errorf("without %s: got %v, want ErrDamaged", dropped, err)
				}
			}
		}
		wantError(t, view(t.Context(), openLedger(t, server.URL+"&search_path=mistyped")), "search_path")
	})

	t.Run("refuses another format", func(t *testing.T) {
		url := server.NewSchema(t)
		ledger := openLedger(t, url)
		must(t, logKey(t.Context(), ledger, "a"))
		postgrestest.Exec(t, url, "INSERT INTO tieout_ledger_format VALUES (2)")
		wantError(t, view(t.Context(), ledger), "format 2")
		wantError(t, logKey(t.Context(), ledger, "a"), "format 2")
	})

	t.Run("a stuck writer holds up neither readers nor a caller that gives up", func(t *testing.T) {
		url := server.NewSchema(t)
		stuck, other := openLedger(t, url), openLedger(t, url)
		must(t, stuck.Update(t.Context(), func(tx evidence.Tx) error {
			ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
			defer cancel()
			if err := logKey(ctx, other, "abandoned"); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("a second writer got %v", err)
			}
			return errors.Join(view(t.Context(), other), putKey(tx, "a"))
		}))
		must(t, logKey(t.Context(), other, "b"))
		if got := keys(t, other); len(got) != 2 || got["abandoned"] != 0 {
			t.Errorf("the ledger holds %v", got)
		}
	})
}

func TestLedgerLosesNothingInACrash(t *testing.T) {
	server := postgrestest.Start(t)
	// With this default, a crash would lose the latest commits.
	ledger := openReplicas(t, server.URL+"&synchronous_commit=off", 2)
	var acknowledged sync.Map
	var group sync.WaitGroup
	var next atomic.Int64
	busy := make(chan struct{})
	underWay := sync.OnceFunc(func() { close(busy) })
	for range 8 {
		group.Go(func() {
			defer underWay()
			for n := next.Add(1); n < 1e6 && logKey(t.Context(), ledger, strconv.FormatInt(n, 10)) == nil; n = next.Add(1) {
				acknowledged.Store(strconv.FormatInt(n, 10), true)
				if n > 200 {
					underWay()
				}
			}
		})
	}
	<-busy
	server.Stop()
	group.Wait()
	wantError(t, view(t.Context(), ledger), "cannot connect to the ledger's database")
	wantError(t, logKey(t.Context(), ledger, "while down"), "cannot connect to the ledger's database")

	server.Restart()
	stored := keys(t, ledger)
	for key := range acknowledged.Range {
		if stored[key.(string)] != 1 {
			t.Errorf("the acknowledged entry %s is stored %d times", key, stored[key.(string)])
		}
	}
	if len(stored) < 190 || stored["while down"] != 0 {
		t.Errorf("%d entries are stored, %d of them while the database was down", len(stored), stored["while down"])
	}

	// The very next calls succeed, though the pools hold dead connections.
	must(t, errors.Join(view(t.Context(), ledger), view(t.Context(), ledger)))
	server.Restart()
	must(t, errors.Join(view(t.Context(), ledger), logKey(t.Context(), ledger, "after")))
}

func BenchmarkUpdate(b *testing.B) {
	ledger := openLedger(b, postgrestest.Start(b).URL)
	for _, callers := range []int{1, 64} {
		b.Run(strconv.Itoa(callers)+" callers", func(b *testing.B) {
			var group sync.WaitGroup
			var calls atomic.Int64
			for range callers {
				group.Go(func() {
					for calls.Add(1) <= int64(b.N) {
						if err := logKey(b.Context(), ledger, ""); err != nil {
							b.Error(err)
						}
					}
				})
			}
			group.Wait()
		})
	}
}
