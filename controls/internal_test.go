package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func FuzzAccount(f *testing.F) {
	for _, seed := range [][2]string{{"110-22", "11022"}, {"0012", "12"}, {"ＧＢ29 x", "gb29X"}, {"1.2E+12", "1.2E+12"}, {"1*3", "124"}, {"123456789012345678901", "0"}} {
		f.Add(seed[0], seed[1])
	}
	f.Fuzz(func(t *testing.T, first, second string) {
		var stored tables
		texts := newInterner(&stored.accounts)
		a, b := encodeAccount(first, texts), encodeAccount(second, texts)
		left, right := NormalizeAccount(first), NormalizeAccount(second)
		if got := stored.accountText(a); got != left {
			t.Errorf("%q came back as %q, want %q", first, got, left)
		}
		switch like := stored.compare(a, b); {
		case like != stored.compare(b, a):
			t.Errorf("comparing %q and %q depends on their order", first, second)
		case like == same && (left != right || left == "" || strings.Contains(left, "*")):
			t.Errorf("%q and %q are the same", first, second)
		case like == different && strings.TrimLeft(left, "0") == strings.TrimLeft(right, "0"):
			t.Errorf("%q and %q are different", first, second)
		}
	})
}

func TestEventsAgreeWithALinearSearch(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var list events
		for row := range uint32(random.IntN(20)) {
			start := 1 + random.Int64N(30)
			list = append(list, event{account(random.IntN(3)), interval{start, start + 1 + 4*random.Int64N(3)}, row})
		}
		list.sort()
		a, s := account(random.IntN(3)), span{random.Int64N(15), 10 + random.Int64N(30), random.Int64N(15), 10 + random.Int64N(40)}
		count, last, earliest := 0, int64(0), interval{forever, forever}
		for _, e := range list {
			if e.account == a && e.start >= s.startFrom && e.start < s.startBefore && e.end > s.endAfter && e.end <= s.endBy {
				count, last, earliest = count+1, max(last, e.start), interval{min(earliest.start, e.start), min(earliest.end, e.end)}
			}
		}
		if list.count(a, s) != count || list.earliest(a, s) != earliest || list.has(a, s) != (count > 0) ||
			count > 0 && (list.first(a, s, noRow).start != earliest.start || list.last(a, s).start != last) {
			t.Fatalf("account %d in %+v of %+v", a, s, list)
		}
	}
}

func TestInternerNumbersEachTextOnce(t *testing.T) {
	random, in, known := rand.New(rand.NewPCG(2, 2)), newInterner(new(dictionary)), map[string]uint32{"": 0}
	for round := range 3000 {
		if round%1000 == 999 { // as after an append
			in = newInterner(in.dictionary)
		}
		var texts []string
		for i, from := 0, random.IntN(9000); i < 100; i++ {
			forms := []string{"%d", "V%07d", "%dx", "%d00"}
			text := fmt.Sprintf(forms[random.IntN(len(forms))], (from+i)*(1+random.IntN(2)*from))
			texts = append(texts, strings.Repeat(text, min(random.IntN(30), 1)))
		}
		for i, number := range in.numbers(texts, nil) {
			if earlier, ok := known[texts[i]]; ok && earlier != number || in.text(number) != texts[i] {
				t.Fatalf("%q is number %d, and was %d", texts[i], number, earlier)
			}
			known[texts[i]] = number
		}
	}
	if len(in.serials.blocks) < maxStems || int(in.size()) != len(known) {
		t.Errorf("%d texts have %d numbers, under %d stems", len(known), in.size(), len(in.serials.blocks))
	}
}

func TestTheEarliestJobsErrorIsTheOneGiven(t *testing.T) {
	slow, quick := errors.New("slow"), errors.New("quick")
	err := inTurn(t.Context(), []func(context.Context) error{
		func(ctx context.Context) error { time.Sleep(5 * time.Millisecond); return cmp.Or(ctx.Err(), slow) },
		func(context.Context) error { return quick },
		func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() },
	})
	if !errors.Is(err, slow) {
		t.Errorf("got %v", err)
	}
}
