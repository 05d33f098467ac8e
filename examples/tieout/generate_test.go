package main

import (
	"bufio"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/transform"
)

func generatedID(i int) string { return fmt.Sprintf("BC-%08d", i) }

// generate writes a year of exports that are awkward to load: a tenth of the
// changes are one vendor's, a fifth follow a power law, and every file is in an
// order of its own. One change in 25 has no approval. form is "plain", "quoted",
// "cp949" or "xlsx".
func generate(tb testing.TB, dir string, changes int, form string) {
	random, vendors := rand.New(rand.NewPCG(7, 11)), changes/2+1
	popular := rand.NewZipf(random, 1.2, 1, uint64(vendors-1))
	type change struct{ vendor, old int }
	log, held := make([]change, changes), make([]int, vendors)
	for vendor := range held {
		held[vendor] = changes + vendor
	}
	for i := range log {
		vendor := []int{0, int(popular.Uint64()), random.IntN(vendors)}[min((i%10+1)/2, 2)]
		log[i], held[vendor] = change{vendor, held[vendor]}, i
	}
	account := func(n int) string { return fmt.Sprintf("%03d-%06d-%05d", 100+n%900, n/900, n*7919%100000) }
	at := func(i int, shift time.Duration) string {
		return time.Date(2026, 1, 5, 0, 0, 0, 0, time.UTC).Add(time.Duration(i*(31_000_000/changes))*time.Second + shift).Format(time.DateTime)
	}
	user := func(i int) string { return fmt.Sprint("U", 1000+i%500) }
	master := func(accountOf func(int) int) func(int) []string {
		return func(v int) []string {
			return []string{fmt.Sprint("V", v), fmt.Sprintf("(주)가온 %d", v), "004", account(accountOf(v)), fmt.Sprintf("가온 %d", v)}
		}
	}
	for _, table := range []struct {
		name, header string
		count        int
		row          func(i int) []string
	}{
		{"vendor_changes", "change_id,vendor_id,requested_by,requested_at,changed_by,changed_at,old_account,new_account,reason,origin", changes, func(i int) []string {
			return []string{generatedID(i), fmt.Sprint("V", log[i].vendor), user(i), at(i, -48*time.Hour), user(i + 1), at(i, 0), account(log[i].old), account(i), "주거래 은행 변경", ""}
		}},
		{"approvals", "approval_id,change_id,decision,decided_by,decided_at,account", changes - changes/25, func(n int) []string {
			i := n + n/24
			return []string{fmt.Sprint("APR-", i), generatedID(i), "approved", user(i + 2), at(i, -time.Hour), account(i)}
		}},
		{"evidence", "evidence_id,change_id,status,verified_by,verified_at,account", changes, func(i int) []string {
			return []string{fmt.Sprint("EVD-", i), generatedID(i), "verified", user(i + 3), at(i, -2*time.Hour), account(i)}
		}},
		{"payments", "payment_id,vendor_id,account,amount,currency,paid_at", changes, func(i int) []string {
			return []string{fmt.Sprint("PAY-", i), fmt.Sprint("V", log[i].vendor), account(i), fmt.Sprint(1000 + i*7919%9_000_000), "KRW", at(i, 2*time.Second)}
		}},
		{"vendors", "vendor_id,vendor_name,bank,account,account_holder", vendors, master(func(v int) int { return held[v] })},
		{"vendors_opening", "vendor_id,vendor_name,bank,account,account_holder", vendors, master(func(v int) int { return changes + v })},
		{"users", "user_id,status,permissions", 500, func(i int) []string { return []string{user(i), "active", "vendor:approve"} }},
	} {
		write, finish := newTable(tb, filepath.Join(dir, table.name), form)
		write(strings.Split(table.header, ","))
		for _, i := range random.Perm(table.count) {
			write(table.row(i))
		}
		finish()
	}
	settings := "training = true\n[access]\nreviewers = [\"U701\"]\n"
	if form == "cp949" {
		settings = "encoding = \"cp949\"\n" + settings
	}
	must(tb, os.WriteFile(filepath.Join(dir, "tieout.toml"), []byte(settings), 0o600))
}

func newTable(tb testing.TB, path, form string) (write func([]string), finish func()) {
	if form == "xlsx" {
		book, line := excelize.NewFile(), 0
		sheet, err := book.NewStreamWriter("Sheet1")
		must(tb, err)
		return func(cells []string) {
				values := make([]any, len(cells))
				for i := range cells {
					values[i] = cells[i]
				}
				line++
				must(tb, sheet.SetRow(fmt.Sprint("A", line), values))
			}, func() {
				must(tb, sheet.Flush())
				must(tb, book.SaveAs(path+".xlsx"))
				must(tb, book.Close())
			}
	}
	file, err := os.Create(path + ".csv")
	must(tb, err)
	var text io.WriteCloser = file
	if form == "cp949" {
		text = transform.NewWriter(file, korean.EUCKR.NewEncoder())
	}
	out := bufio.NewWriter(text)
	return func(cells []string) {
			if form == "quoted" {
				out.WriteString(`"` + strings.Join(cells, `","`) + "\"\r\n")
			} else {
				out.WriteString(strings.Join(cells, ",") + "\n")
			}
		}, func() {
			must(tb, out.Flush())
			must(tb, text.Close())
			_ = file.Close() // it may be closed already
		}
}
