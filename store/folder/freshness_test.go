package folder_test

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/korean"

	"github.com/tieout/tieout/controls"
)

// editInPlace replaces text with as much other text, and puts the modification time back.
func editInPlace(t testing.TB, dir, name, from, to string) {
	t.Helper()
	path := filepath.Join(dir, name)
	before, err := os.Stat(path)
	must(t, err)
	write(t, dir, files{name: strings.Replace(contentOf(t, dir, name), from, to, 1)})
	must(t, os.Chtimes(path, time.Time{}, before.ModTime()))
}

func TestEveryEditChangesTheVersion(t *testing.T) {
	source, dir := sourceOf(t, files{logName: logHeader + "C000,V1,,,2026-08-03,,1,,\n"})
	seen := map[string]bool{}
	expectNew := func(what string) {
		t.Helper()
		version, err := source.Version(t.Context())
		must(t, err)
		if seen[version] {
			t.Fatalf("%s kept the version", what)
		}
		seen[version] = true
		same(t, version, open(t, source).Version)
	}
	for i := range 100 { // quicker than the filesystem's clock ticks
		editInPlace(t, dir, logName, fmt.Sprintf("C%03d", i), fmt.Sprintf("C%03d", i+1))
		expectNew("an edit")
		same(t, fmt.Sprintf("C%03d", i+1), loaded(t, source).Changes[0].ID)
	}
	write(t, dir, files{"users.csv": "user_id\n"})
	expectNew("a new file")
	write(t, dir, files{"tieout.toml": seoul})
	expectNew("new settings")
}

func TestAnExportReplacedDuringARead(t *testing.T) {
	log := manyChanges(5000, time.DateTime)
	edited := strings.Replace(log, "V0000001", "V9999999", 1)
	for name, replace := range map[string]func(t *testing.T, dir string){
		"renamed over": func(t *testing.T, dir string) {
			if runtime.GOOS == "windows" {
				t.Skip("Windows does not rename over an open file")
			}
			write(t, dir, files{"new": edited})
			must(t, os.Rename(filepath.Join(dir, "new"), filepath.Join(dir, logName)))
		},
		"rewritten":            func(t *testing.T, dir string) { editInPlace(t, dir, logName, "V0000001", "V9999999") },
		"rewritten and longer": func(t *testing.T, dir string) { write(t, dir, files{logName: edited + logRow}) },
		"cut short":            func(t *testing.T, dir string) { write(t, dir, files{logName: edited[:1000]}) },
		"left with a quote": func(t *testing.T, dir string) {
			editInPlace(t, dir, logName, "CHG-00004000", `"HG-00004000`)
			editInPlace(t, dir, logName, "V0000001", "V9999999")
		},
	} {
		t.Run(name, func(t *testing.T) {
			source, dir := sourceOf(t, files{logName: log})
			replaced := false
			err := open(t, source).Changes.Scan(t.Context(), 0, func([]controls.Change) error {
				if !replaced {
					replaced = true
					replace(t, dir)
				}
				return nil
			}, nil)
			if !errors.Is(err, controls.ErrChanged) {
				t.Fatalf("got %v, want ErrChanged", err)
			}
			same(t, "vendor_changes.csv: the data changed while it was being read; try again once it is fully saved", err.Error())
			write(t, dir, files{logName: logHeader + logRow})
			same(t, 1, len(loaded(t, source).Changes))
		})
	}
}

func TestARowIsNeverShownFromOtherBytesThanWereTested(t *testing.T) {
	source, dir := sourceOf(t, clean(t))
	population, err := controls.Test(t.Context(), source, controls.Options{})
	must(t, err)
	editInPlace(t, dir, logName, "C1,V1", "C1,V9")
	view := population.View(controls.English)
	defer view.Close()
	if _, err := view.Row(0); !errors.Is(err, controls.ErrChanged) {
		t.Errorf("got %v, want ErrChanged", err)
	}
}

func TestRowsAddedByHandGiveWhatAFreshReadDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := []string{logRow, logRow2, "\n", "\r", "\r\n", "C3,V1,U1,U2,8/3/2026,1,2,,", "C4,V1,U1,U2,8/23/2026,1,2,,\n", "C5,V1,U1,U2,23/8/2026,1,2,,\n", "Total,2\n", "9", logHeader}
	for range 30 {
		log := logHeader
		source, dir := sourceOf(t, files{logName: log})
		for range 6 {
			log += pieces[random.IntN(len(pieces))]
			write(t, dir, files{logName: log})
			got, err := load(t, source)
			fresh := sourceAt(t, dir)
			want, wantErr := load(t, fresh)
			if same(t, fmt.Sprint(wantErr), fmt.Sprint(err)); err == nil {
				same(t, want, got)
				same(t, open(t, fresh).Changes.Info(), open(t, source).Changes.Info())
			}
			if t.Failed() {
				t.Fatalf("after %q", log)
			}
		}
	}
}

// restart tests a folder as a new process would. One that had to scan it writes a new index.
func restart(t *testing.T, dir string) (first string, scanned bool) {
	t.Helper()
	before, _ := os.Stat(filepath.Join(dir, ".tieout", "index"))
	population, err := controls.Test(t.Context(), sourceAt(t, dir), controls.Options{})
	must(t, err)
	must(t, population.SaveIndex())
	after, _ := os.Stat(filepath.Join(dir, ".tieout", "index"))
	scanned = !os.SameFile(before, after)
	view := population.View(controls.English)
	defer view.Close()
	row, err := view.Row(0)
	must(t, err)
	return fmt.Sprint(row.ChangeID, " ", row.VendorID, " ", row.Rules["R-02"], " ", population.Summary().Total), scanned
}

func TestTheIndex(t *testing.T) {
	const want = "CHG-00000000 V0000000 pass 45000"
	_, dir := sourceOf(t, files{
		logName: encoded(t, korean.EUCKR, manyChanges(45_000, time.DateTime)), "tieout.toml": `encoding = "cp949"`,
		"approvals.csv": "change_id,decision,decided_by,decided_at\nCHG-00000000,approved,U3,2026-01-12\n",
	})
	index := filepath.Join(".tieout", "index")
	expect := func(after, want string, scans bool) {
		t.Helper()
		if got, scanned := restart(t, dir); got != want || scanned != scans {
			t.Fatalf("after %s: got %q, scanned %t; want %q, scanned %t", after, got, scanned, want, scans)
		}
	}
	expect("nothing", want, true)
	if _, err := os.Stat(filepath.Join(dir, index)); err != nil { // a coarse clock leaves new files in doubt
		time.Sleep(2100 * time.Millisecond)
		expect("waiting", want, true)
	}
	expect("a first run", want, false)

	must(t, filepath.Walk(filepath.Join(dir, ".tieout"), func(path string, info os.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("others can read %s: %v", path, info.Mode())
		}
		return err
	}))

	must(t, os.RemoveAll(filepath.Join(dir, ".tieout", "spool")))
	expect("losing the decoded copy", want, false)

	sound := contentOf(t, dir, index)
	flipped := func(at int) string { return sound[:at] + string([]byte{sound[at] ^ 1}) + sound[at+1:] }
	for damage, text := range map[string]string{
		"emptying": "", "truncation": sound[:len(sound)-1], "a flipped length": flipped(35), "a flipped state": flipped(200),
		"a flipped page": flipped(len(sound) / 2), "a flipped end": flipped(len(sound) - 1),
	} {
		write(t, dir, files{index: text})
		expect(damage, want, true)
		expect("rebuilding", want, false)
	}

	editInPlace(t, dir, "approvals.csv", "approved", "rejected")
	first, _ := restart(t, dir)
	same(t, strings.Replace(want, "pass", "fail", 1), first)

	write(t, dir, files{logName: logHeader + logRow, index + ".1.tmp": "left by a crash"})
	must(t, os.Chtimes(filepath.Join(dir, index+".1.tmp"), time.Time{}, time.Now().Add(-time.Hour)))
	restart(t, dir)
	if left := len(filesIn(t, filepath.Join(dir, ".tieout"))) + len(filesIn(t, filepath.Join(dir, ".tieout", "spool"))); left != 0 {
		t.Errorf("%d files with the accounts of exports that are gone were left", left)
	}
}
