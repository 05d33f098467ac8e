package bolt_test

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/bolt"
	"github.com/tieout/tieout/store/storetest"
)

func newPath(t testing.TB) string { return filepath.Join(t.TempDir(), "state", "ledger.db") }

func TestConformance(t *testing.T) {
	storetest.Ledger(t, func(t *testing.T) evidence.Ledger { return bolt.New(newPath(t)) })
}

func add(t testing.TB, ledger evidence.Ledger, count int) error {
	return ledger.Update(t.Context(), func(tx evidence.Tx) error {
		for i := range count {
			head, err := tx.Head()
			if err == nil {
				err = tx.Put(evidence.Entry{At: time.Now(), Kind: "note", Key: fmt.Sprint(i % 3), Actor: "U701", Body: []byte(`{"said":"original"}`)}.After(head))
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func verify(t testing.TB, ledger evidence.Ledger, kept ...string) (evidence.Head, error) {
	service, _ := evidence.New(evidence.Config{Source: controls.Data{}, Ledger: ledger, Now: time.Now})
	return service.Verify(t.Context(), kept...)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// filled returns a ledger of 200 entries, with its path and its bytes.
func filled(t *testing.T) (*bolt.Ledger, string, []byte) {
	path := newPath(t)
	ledger := bolt.New(path)
	must(t, add(t, ledger, 200))
	whole, err := os.ReadFile(path)
	must(t, err)
	return ledger, path, whole
}

func TestSeveralHandlesShareOneFile(t *testing.T) {
	path := newPath(t)
	var writers sync.WaitGroup
	for range 4 {
		writers.Go(func() {
			ledger := bolt.New(path)
			for range 20 {
				if err := add(t, ledger, 1); err != nil {
					t.Error(err)
				}
			}
		})
	}
	writers.Wait()
	if head, err := verify(t, bolt.New(path)); err != nil || head.Seq != 80 {
		t.Errorf("got %+v, %v", head, err)
	}
	for _, name := range []string{path, filepath.Dir(path)} {
		if info, err := os.Stat(name); err != nil || runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private: %v, %v", name, info, err)
		}
	}
}

func TestACutFileIsRefusedUntilMended(t *testing.T) {
	ledger, path, whole := filled(t)
	for _, size := range []int{0, 1, 100, 4096, 8192, 12288, 16384, 20000, 32768} {
		must(t, os.Truncate(path, int64(size)))
		_, reading := verify(t, ledger)
		for _, err := range []error{reading, add(t, ledger, 1)} {
			if !errors.Is(err, evidence.ErrDamaged) || !strings.Contains(err.Error(), path) {
				t.Errorf("cut at %d: %v", size, err)
			}
		}
		if left, _ := os.ReadFile(path); !bytes.Equal(left, whole[:size]) {
			t.Errorf("cut at %d: the file was written to", size)
		}
		must(t, os.WriteFile(path, whole, 0o600))
		must(t, add(t, ledger, 1))
		must(t, os.WriteFile(path, whole, 0o600))
	}
}

func TestNoDamageCrashesOrPassesAsAnotherChain(t *testing.T) {
	ledger, path, whole := filled(t)
	sound, err := verify(t, ledger)
	must(t, err)
	random := rand.New(rand.NewPCG(3, 4))
	for page := 0; page < len(whole) && page < 20*4096; page += 4096 {
		for range 6 {
			damaged, at := bytes.Clone(whole), random.IntN(64)
			damaged[page+at] ^= 1 << random.IntN(8)
			must(t, os.WriteFile(path, damaged, 0o600))
			if head, err := verify(t, ledger, sound.Hash); err == nil && head != sound {
				t.Errorf("damage in page %d verified as %+v", page/4096, head)
			}
			_ = add(t, bolt.New(path), 1) // it may succeed, but must return
		}
	}
	must(t, os.WriteFile(path, whole, 0o600))
	must(t, add(t, ledger, 1))
}

func TestAWrongPageLengthNeverCostsAnEntry(t *testing.T) {
	ledger, path, whole := filled(t)
	refused := 0
	for page := 2 * os.Getpagesize(); page < len(whole); page += os.Getpagesize() {
		for _, flip := range [][2]byte{{12, 1}, {12, 4}, {15, 0x40}} {
			damaged := bytes.Clone(whole)
			damaged[page+int(flip[0])] ^= flip[1]
			must(t, os.WriteFile(path, damaged, 0o600))
			if err := add(t, ledger, 3); errors.Is(err, evidence.ErrDamaged) {
				refused++
				continue
			}
			must(t, errors.Join(add(t, ledger, 3), add(t, ledger, 3)))
			if head, err := verify(t, ledger); err != nil || head.Seq != 209 {
				t.Errorf("byte %d of page %d: %+v, %v", flip[0], page/os.Getpagesize(), head, err)
			}
		}
	}
	if refused == 0 {
		t.Error("no write was refused")
	}
}

func TestEntriesAndKeysOfAnySizeAreNoDamage(t *testing.T) {
	ledger, random := bolt.New(newPath(t)), rand.New(rand.NewPCG(5, 6))
	for range 150 {
		must(t, ledger.Update(t.Context(), func(tx evidence.Tx) error {
			for range 1 + random.IntN(30) {
				head, _ := tx.Head()
				key := fmt.Sprint(random.Int()) + strings.Repeat("k", random.IntN(490))
				body := bytes.Repeat([]byte("1"), 1+random.IntN(1<<random.IntN(16)))
				if err := tx.Put(evidence.Entry{Kind: "note", Key: key, Body: body}.After(head)); err != nil {
					return err
				}
			}
			return nil
		}))
	}
	_, err := verify(t, ledger)
	must(t, err)
}

func edit(t *testing.T, path string, change func(*bbolt.Tx) error) {
	t.Helper()
	db, err := bbolt.Open(path, 0o600, nil)
	must(t, err)
	must(t, errors.Join(db.Update(change), db.Close()))
}

func TestVerifyFindsTampering(t *testing.T) {
	remove := func(bucket string, move func(*bbolt.Cursor) ([]byte, []byte)) func(*bbolt.Tx) error {
		return func(tx *bbolt.Tx) error {
			cursor := tx.Bucket([]byte(bucket)).Cursor()
			move(cursor)
			return cursor.Delete()
		}
	}
	for want, tamper := range map[string]func(*bbolt.Tx) error{
		"entry 1 is missing": remove("entries", (*bbolt.Cursor).First),
		"index":              remove("keys", (*bbolt.Cursor).First),
		"missing or cut":     remove("entries", (*bbolt.Cursor).Last),
		"no tieout ledger":   func(tx *bbolt.Tx) error { return tx.DeleteBucket([]byte("meta")) },
		"entry 1 was altered": func(tx *bbolt.Tx) error {
			entries := tx.Bucket([]byte("entries"))
			key, value := entries.Cursor().First()
			return entries.Put(key, bytes.Replace(value, []byte("original"), []byte("forgery!"), 1))
		},
	} {
		ledger, path, _ := filled(t)
		edit(t, path, tamper)
		if _, err := verify(t, ledger); !errors.Is(err, evidence.ErrDamaged) || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestAKeptHeadShowsARollback(t *testing.T) {
	ledger, path, earlier := filled(t)
	old, _ := verify(t, ledger)
	must(t, add(t, ledger, 1))
	kept, err := verify(t, ledger, strings.ToUpper(old.Hash))
	must(t, err)
	must(t, os.WriteFile(path, earlier, 0o600))
	if _, err := verify(t, ledger, kept.Hash); !errors.Is(err, evidence.ErrDamaged) || !strings.Contains(err.Error(), kept.Hash) {
		t.Errorf("got %v", err)
	}
}

func TestANewerFormatIsLeftAlone(t *testing.T) {
	ledger, path, _ := filled(t)
	edit(t, path, func(tx *bbolt.Tx) error { return tx.Bucket([]byte("meta")).Put([]byte("format"), []byte("2")) })
	if err := add(t, ledger, 1); err == nil || errors.Is(err, evidence.ErrDamaged) || !strings.Contains(err.Error(), "upgrade tieout") {
		t.Errorf("got %v", err)
	}
}

func BenchmarkUpdate(b *testing.B) {
	ledger := bolt.New(newPath(b))
	for b.Loop() {
		must(b, add(b, ledger, 1))
	}
}

func BenchmarkVerifyAMillion(b *testing.B) {
	ledger := bolt.New(newPath(b))
	for range 100 {
		must(b, ledger.Update(b.Context(), func(tx evidence.Tx) error {
			for range 10_000 {
				head, _ := tx.Head()
				body := `{"action":"case","subject":"CHG-2608-023","test_run_id":"RUN-fb5feb31fd96182802d1","via":"mcp"}`
				must(b, tx.Put(evidence.Entry{At: time.Now(), Kind: "read", Actor: "U701", Body: []byte(body)}.After(head)))
			}
			return nil
		}))
	}
	for b.Loop() {
		_, err := verify(b, ledger)
		must(b, err)
	}
}
