//go:build unix

package folder_test

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestChildAppender is the process that the tests below start. It prints each id
// that was acknowledged, or the error that stopped it.
func TestChildAppender(t *testing.T) {
	var rows, reasonBytes int
	var limit syscall.Rlimit
	if _, err := fmt.Sscan(os.Getenv("TIEOUT_CHILD"), &rows, &reasonBytes, &limit.Cur); err != nil {
		t.Skip("only other tests run this")
	}
	if limit.Max = limit.Cur; limit.Cur > 0 {
		must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &limit))
	}
	source := sourceAt(t, os.Getenv("TIEOUT_CHILD_DIR"))
	for range rows {
		id, err := addNext(t.Context(), source, strings.Repeat("x", reasonBytes))
		if err != nil {
			fmt.Println(err)
			break
		}
		fmt.Println(id)
	}
	syscall.Exit(0) // before the test runner prints, or writes past the limit
}

func startAppender(t *testing.T, dir string, rows, reasonBytes, fileLimit int) (*exec.Cmd, *bufio.Reader) {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestChildAppender$")
	child.Env = append(os.Environ(), "TIEOUT_CHILD_DIR="+dir, fmt.Sprint("TIEOUT_CHILD=", rows, reasonBytes, fileLimit))
	out, err := child.StdoutPipe()
	must(t, err)
	must(t, child.Start())
	return child, bufio.NewReader(out)
}

func finish(t *testing.T, child *exec.Cmd, out io.Reader) string {
	t.Helper()
	text, err := io.ReadAll(out)
	must(t, err)
	_ = child.Wait() // some are killed
	return string(text)
}

func TestProcessesAppendAtOnce(t *testing.T) {
	source, dir := sourceOf(t, files{logName: logHeader})
	children := map[*exec.Cmd]io.Reader{}
	for range 3 {
		child, out := startAppender(t, dir, 15, 10, 0)
		children[child] = out
	}
	acknowledged := map[string]bool{}
	for child, out := range children {
		for id := range strings.Lines(finish(t, child, out)) {
			acknowledged[id] = true
		}
	}
	same(t, 45, len(acknowledged))
	same(t, 45, checkSequence(t, source))
}

func TestKillDuringAppends(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 12 {
		source, dir := sourceOf(t, files{logName: logHeader})
		child, out := startAppender(t, dir, 50, 200_000, 0)
		first, err := out.ReadString('\n')
		must(t, err)
		time.Sleep(time.Duration(random.IntN(8000)) * time.Microsecond)
		must(t, child.Process.Kill())
		ids := strings.Fields(first + finish(t, child, out))
		acknowledged, err := strconv.Atoi(ids[len(ids)-1][1:])
		must(t, err)
		left := contentOf(t, dir, logName)
		if count := checkSequence(t, source); count != acknowledged && count != acknowledged+1 {
			t.Fatalf("%d rows were acknowledged, and %d are there", acknowledged, count)
		}
		id, err := addNext(t.Context(), source, "")
		must(t, err)
		same(t, id, fmt.Sprint("C", checkSequence(t, source)))
		if !strings.HasPrefix(contentOf(t, dir, logName), left) {
			t.Fatal("recovery changed an existing byte")
		}
	}
}

// A limit on the size of files fails a write part-way, as a full disk does.
func TestAppendOnAFullDisk(t *testing.T) {
	log := logHeader + "C1,V1,,,2026-08-03,,1," + strings.Repeat("x", 1000) + ",end\n"
	for name, limit := range map[string]int{"in the note": 20, "before the row": len(log), "in the row": len(log) + 45} {
		t.Run(name, func(t *testing.T) {
			source, dir := sourceOf(t, files{logName: log})
			child, out := startAppender(t, dir, 1, 10, limit)
			if said := finish(t, child, out); !strings.HasPrefix(said, "cannot append to vendor_changes.csv: ") || !strings.Contains(said, "too large") {
				t.Errorf("the appender said %q", said)
			}
			same(t, log, contentOf(t, dir, logName))
			_, err := addNext(t.Context(), source, "")
			must(t, err)
			same(t, 2, checkSequence(t, source))
		})
	}
}

func TestAReaderWhoMayNotSeeTheNote(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may see everything")
	}
	dir := t.TempDir()
	interrupt(t, dir, logHeader+logRow, logRow2, 50)
	must(t, os.Chmod(dir+"/.tieout", 0))
	t.Cleanup(func() { _ = os.Chmod(dir+"/.tieout", 0o700) })
	_, err := load(t, sourceAt(t, dir))
	mentions(t, err, "vendor_changes.csv has no last line ending, so it may end in half of an appended row")
	write(t, dir, files{logName: logHeader + logRow})
	same(t, 1, len(loaded(t, sourceAt(t, dir)).Changes))
}
