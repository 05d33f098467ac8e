package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tieout/tieout/evidence"
)

// Ledger checks an [evidence.Ledger]. Each subtest calls open for a new, empty one.
func Ledger(t *testing.T, open func(t *testing.T) evidence.Ledger) {
	t.Helper()
	for _, check := range []struct {
		name string
		run  func(*testing.T, evidence.Ledger)
	}{
		{"starts empty", startsEmpty},
		{"keeps entries exactly", keepsEntriesExactly},
		{"shares no memory", sharesNoMemory},
		{"finds", finds},
		{"scans", scans},
		{"sees its own puts", seesOwnPuts},
		{"refuses a put in a view", refusesPutInView},
		{"refuses a put out of sequence", refusesPutOutOfSequence},
		{"rolls back on an error", rollsBackOnError},
		{"rolls back on a panic", rollsBackOnPanic},
		{"refuses a cancelled context", refusesCancelledContext},
		{"tells the truth when cancelled midway", cancelledMidway},
		{"forms one chain", formsOneChain},
		{"decides a race once", decidesOnce},
		{"confines a failure", confinesFailure},
		{"views one state", viewsOneState},
	} {
		t.Run(check.name, func(t *testing.T) { check.run(t, open(t)) })
	}
}

func entry(kind, key string) evidence.Entry {
	return evidence.Entry{At: time.Date(2026, 8, 10, 14, 0, 0, 123456000, time.UTC), Kind: kind, Key: key, Actor: "U701", Body: []byte(`{}`)}
}

// put chains entries to the head, and returns them as stored.
func put(tx evidence.Tx, entries ...evidence.Entry) ([]evidence.Entry, error) {
	entries = slices.Clone(entries)
	for i := range entries {
		head, err := tx.Head()
		if err != nil {
			return nil, err
		}
		entries[i] = entries[i].After(head)
		if err := tx.Put(entries[i]); err != nil {
			return nil, err
		}
	}
	return entries, nil
}

func add(t *testing.T, ledger evidence.Ledger, entries ...evidence.Entry) (stored []evidence.Entry) {
	t.Helper()
	must(t, ledger.Update(t.Context(), func(tx evidence.Tx) (err error) {
		stored, err = put(tx, entries...)
		return err
	}))
	return stored
}

// shows compares all that a transaction can tell with the entries that it should hold.
func shows(t *testing.T, tx evidence.Tx, want []evidence.Entry) error {
	t.Helper()
	var wantHead evidence.Head
	lookups := map[[2]string][]evidence.Entry{{"absent", ""}: nil, {"read", "absent"}: nil}
	for _, e := range want {
		wantHead = evidence.Head{Seq: e.Seq, Hash: e.Hash}
		for _, key := range slices.Compact([]string{"", e.Key}) {
			found := lookups[[2]string{e.Kind, key}]
			if e.Key != "" {
				found = append(found, e)
			}
			lookups[[2]string{e.Kind, key}] = found
		}
	}
	head, headErr := tx.Head()
	equal(t, "Head", wantHead, head)
	all, err := tx.Scan(0, len(want)+1)
	equal(t, "Scan", want, all)
	for lookup, want := range lookups {
		found, findErr := tx.Find(lookup[0], lookup[1])
		equal(t, fmt.Sprintf("Find(%q, %q)", lookup[0], lookup[1]), want, found)
		err = errors.Join(err, findErr)
	}
	return errors.Join(headErr, err)
}

func holds(t *testing.T, ledger evidence.Ledger, want []evidence.Entry) {
	t.Helper()
	must(t, ledger.View(t.Context(), func(tx evidence.Tx) error { return shows(t, tx, want) }))
}

func startsEmpty(t *testing.T, ledger evidence.Ledger) {
	holds(t, ledger, nil)
	add(t, ledger)
	holds(t, ledger, nil)
}

func keepsEntriesExactly(t *testing.T, ledger evidence.Ledger) {
	var entries []evidence.Entry
	for _, body := range []string{
		`{"b":1, "a":2,  "a":1.50}`, "{\n\t\"html\": \"<&>\u2028\"}\n", `"\u0000 \ud800 \u00e9 é 가온"`, `null`, `1e400`,
		`"` + strings.Repeat("large ", 200_000) + `"`,
	} {
		e := entry("read", "")
		e.Body = []byte(body)
		entries = append(entries, e)
	}
	// Keys and actors come from callers, so they can hold any bytes.
	for _, text := range []string{"", " 김감사 ", "a\x00b", "\xff\xfe", `'); \x41 %_`, strings.Repeat("k", 512)} {
		e := entry("read", text)
		e.Actor = text
		entries = append(entries, e)
	}
	for _, at := range []time.Time{{}, time.Unix(0, 0), time.Date(2999, 12, 31, 23, 59, 59, 999999000, time.UTC)} {
		e := entry("read", "")
		e.At = at
		entries = append(entries, e)
	}
	holds(t, ledger, add(t, ledger, entries...))
	for _, e := range scanAll(t, ledger) {
		equal(t, "the zone of At", "UTC", e.At.Location().String())
	}
}

func sharesNoMemory(t *testing.T, ledger evidence.Ledger) {
	want := []evidence.Entry{entry("read", "a").After(evidence.Head{})}
	given := add(t, ledger, entry("read", "a"))
	clear(given[0].Body)
	kept := scanAll(t, ledger)

	large := entry("read", "")
	large.Body = bytes.Repeat([]byte("1"), 1<<20)
	later := add(t, ledger, large)
	equal(t, "an entry kept after its transaction", want, kept)
	for _, e := range kept {
		clear(e.Body)
	}
	holds(t, ledger, append(want, later...))
}

func finds(t *testing.T, ledger evidence.Ledger) {
	// Kinds and keys that run into each other when joined, or sort against their age.
	names := [][2]string{
		{"paper", "b"}, {"paper", "a"}, {"paper", ""}, {"paper", "ab"}, {"papera", "b"}, {"paper", "A"}, {"paper", "a "},
		{"paper", "a\x00"}, {"paper", "a\x00\x00\x00\x00\x00\x00\x00\x00\x01"}, {"paper", "%"}, {"review", "a"}, {"paper", "a"}, {"read", ""},
	}
	var want []evidence.Entry
	for _, name := range names {
		want = append(want, add(t, ledger, entry(name[0], name[1]))...)
	}
	// Past 256, the order of numbers differs from that of their lowest bytes.
	want = append(want, add(t, ledger, slices.Repeat([]evidence.Entry{entry("paper", "a")}, 300)...)...)
	holds(t, ledger, want)
}

func scans(t *testing.T, ledger evidence.Ledger) {
	want := add(t, ledger, entry("read", ""), entry("paper", "a"), entry("read", ""))
	check := func(tx evidence.Tx) error {
		for _, after := range []uint64{0, 1, 2, 3, 4, 5, 6, math.MaxUint64} {
			for _, limit := range []int{0, 1, 2, 4, math.MaxInt} {
				got, err := tx.Scan(after, limit)
				if err != nil {
					return err
				}
				rest := want[min(after, uint64(len(want))):]
				equal(t, fmt.Sprintf("Scan(%d, %d)", after, limit), rest[:min(limit, len(rest))], got)
			}
		}
		return nil
	}
	must(t, ledger.Update(t.Context(), func(tx evidence.Tx) error {
		own, err := put(tx, entry("read", ""), entry("paper", "b"))
		want = append(want, own...)
		return errors.Join(err, check(tx))
	}))
	must(t, ledger.View(t.Context(), check))
}

func seesOwnPuts(t *testing.T, ledger evidence.Ledger) {
	want := add(t, ledger, entry("paper", "a"))
	must(t, ledger.Update(t.Context(), func(tx evidence.Tx) error {
		for _, e := range []evidence.Entry{entry("paper", "b"), entry("paper", "a"), entry("paper", ""), entry("review", "a")} {
			own, err := put(tx, e)
			want = append(want, own...)
			if err := errors.Join(err, shows(t, tx, want)); err != nil {
				return err
			}
		}
		return nil
	}))
	holds(t, ledger, want)
}

func refusesPutInView(t *testing.T, ledger evidence.Ledger) {
	err := ledger.View(t.Context(), func(tx evidence.Tx) error {
		_, err := put(tx, entry("read", "a"))
		return err
	})
	if err == nil {
		t.Error("Put succeeded in a View")
	}
	holds(t, ledger, nil)
}

func refusesPutOutOfSequence(t *testing.T, ledger evidence.Ledger) {
	want := add(t, ledger, entry("read", "a"), entry("read", "b"))
	for _, seq := range []uint64{0, 1, 2, 4, math.MaxUint64} {
		e := entry("read", "c").After(evidence.Head{Seq: seq - 1, Hash: want[1].Hash})
		if ledger.Update(t.Context(), func(tx evidence.Tx) error { return tx.Put(e) }) == nil {
			t.Errorf("entry %d was stored after entry 2", seq)
		}
	}
	holds(t, ledger, want)
}

func scanAll(t *testing.T, ledger evidence.Ledger) (all []evidence.Entry) {
	t.Helper()
	must(t, ledger.View(t.Context(), func(tx evidence.Tx) (err error) {
		all, err = tx.Scan(0, math.MaxInt)
		return err
	}))
	return all
}
