package folder_test

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/korean"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

// manyChanges writes a log of n rows, with times in the given layout.
func manyChanges(n int, layout string) string {
	var log strings.Builder
	log.WriteString(logHeader)
	start := time.Date(2026, 1, 13, 0, 0, 0, 0, time.UTC)
	for i := range n {
		fmt.Fprintf(&log, "CHG-%08d,V%07d,U%d,U%d,%s,%03d-%06d-11111,%03d-%06d-22222,거래처 요청에 따른 지급계좌 변경,\n",
			i, i, 1000+i%997, 2000+i%991, start.Add(time.Duration(i)*31*time.Second).Format(layout), i%1000, i, i%999, i)
	}
	return log.String()
}

func drain[R any](b testing.TB, table controls.Table[R]) {
	b.Helper()
	if table != nil {
		must(b, table.Scan(b.Context(), 0, func([]R) error { return nil }, nil))
	}
}

func drainAll(b testing.TB, export *controls.Export) {
	b.Helper()
	drain(b, export.Changes)
	drain(b, export.Approvals)
	drain(b, export.Vendors)
	drain(b, export.Opening)
	drain(b, export.Evidence)
	drain(b, export.Payments)
	drain(b, export.Users)
}

const benchRows = 200_000

func BenchmarkScan(b *testing.B) {
	clean := manyChanges(benchRows, time.DateTime)
	cp949, err := korean.EUCKR.NewEncoder().String(clean)
	must(b, err)
	quoted := `"` + strings.TrimSuffix(strings.NewReplacer(",", `","`, "\n", "\"\r\n\"").Replace(clean), `"`)
	for _, c := range []struct {
		name  string
		files files
	}{
		{"clean", files{logName: clean}},
		{"quoted", files{logName: quoted}},
		{"titled and padded", files{logName: "Report\n\n" + strings.ReplaceAll(clean, ",", " ; ")}},
		{"korean times", files{logName: strings.NewReplacer("AM", "오전", "PM", "오후").Replace(manyChanges(benchRows, "2006. 1. 2. PM 3:04:05"))}},
		{"month first", files{logName: manyChanges(benchRows, "1/2/2006 3:04:05 pm")}},
		{"derived ids", files{logName: strings.Replace(clean, "change_id", "row", 1)}},
		{"cp949", files{logName: cp949, "tieout.toml": `encoding = "cp949"`}},
	} {
		b.Run(c.name, func(b *testing.B) {
			_, dir := sourceOf(b, c.files)
			b.SetBytes(int64(len(c.files[logName])))
			b.ReportAllocs()
			for b.Loop() {
				drain(b, open(b, sourceAt(b, dir)).Changes)
			}
		})
	}
}

// BenchmarkFolder reads the folder that TIEOUT_BENCH_DIR names, and writes nothing to it.
func BenchmarkFolder(b *testing.B) {
	dir, state := os.Getenv("TIEOUT_BENCH_DIR"), b.TempDir()
	if dir == "" {
		b.Skip("set TIEOUT_BENCH_DIR to a folder of exports")
	}
	fresh := func() *controls.Export {
		source, err := folder.New(dir, folder.Options{State: state})
		must(b, err)
		return open(b, source)
	}
	var export *controls.Export
	b.Run("scan", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			export = fresh()
			drainAll(b, export)
		}
	})
	if export == nil || export.Index == nil {
		return
	}
	must(b, export.Index.Save(func(io.Writer) error { return nil }))
	b.Run("restore", func(b *testing.B) {
		for b.Loop() {
			_, _, err := fresh().Index.Open()
			must(b, err)
		}
	})
}

func BenchmarkServing(b *testing.B) {
	source, _ := sourceOf(b, files{logName: manyChanges(benchRows, time.DateTime), "tieout.toml": seoul})
	changes := open(b, source).Changes
	drain(b, changes)
	b.Run("version", func(b *testing.B) {
		for b.Loop() {
			_, err := source.Version(b.Context())
			must(b, err)
		}
	})
	for name, step := range map[string]int{"at in sequence": 1, "at random": 77_777} {
		b.Run(name, func(b *testing.B) {
			reader, err := changes.Open()
			must(b, err)
			defer reader.Close()
			for position := 0; b.Loop(); position = (position + step) % benchRows {
				if _, err := reader.At(position); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("append and open", func(b *testing.B) {
		change := controls.Change{ID: "NEW", VendorID: "V1", ChangedAt: when(b, "2026-08-03 10:00:00"), NewAccount: "1"}
		for b.Loop() {
			must(b, source.Append(b.Context(), func(context.Context) (controls.Change, error) { return change, nil }))
			open(b, source)
		}
	})
}
