package toolkit

import (
	"strconv"
	"testing"
	"time"
)

func TestLimiter(t *testing.T) {
	now := time.Now()
	admitted := func(l *limiter, user string, calls int) (n int) {
		for range calls {
			if _, ok := l.reserve(user, now); ok {
				n++
			}
		}
		return n
	}
	l := newLimiter(5)
	if flood, other := admitted(l, "flood", 1000), admitted(l, "other", 3); flood != 5 || other != 3 {
		t.Errorf("admitted %d of the flood and %d of the other caller", flood, other)
	}
	now = now.Add(time.Second)
	if n := admitted(l, "flood", 1000); n != 5 {
		t.Errorf("admitted %d a second later: refusals must cost nothing", n)
	}
	for i := range 3 * maxCallers {
		admitted(l, strconv.Itoa(i), 1)
		if i%1000 == 0 && admitted(l, "FLOOD", 1) > 0 {
			t.Fatal("a crowd reset an active caller's bucket")
		}
	}
	if kept := len(l.young) + len(l.old); kept > maxCallers {
		t.Errorf("%d callers are remembered", kept)
	}
	if n := admitted(newLimiter(0), "", 10_000); n != 10_000 {
		t.Errorf("no limit admitted %d", n)
	}
}

func TestALoopIsPacedAtTheDefaultRate(t *testing.T) {
	l, now := newLimiter(DefaultRate), time.Now()
	for i := range 10 * DefaultRate {
		pause, ok := l.reserve("", now)
		if !ok {
			t.Fatalf("call %d was refused", i)
		}
		now = now.Add(pause)
	}
}
