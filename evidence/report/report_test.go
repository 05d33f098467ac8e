package report

import (
	"bytes"
	"context"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"io"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/store/memory"
)

const hostile = `=HYPERLINK("x")</td><script>alert(1)</script>;@SUM(1)`

var formats = []Format{XLSX, HTML, CSV, JSON}

func account(n int) string { return fmt.Sprintf("00550077%06d", n) }

// changes makes n changes. The first lacks its approval, and has a hostile vendor name.
func changes(n int) controls.Data {
	clean := controlstest.Clean()
	data := controls.Data{Users: clean.Users, Approvals: []controls.Approval{}, Settings: controls.Settings{Reviewers: []string{"manager"}}}
	for i := 1; i <= n; i++ {
		c, a, v, p := clean.Changes[0], clean.Approvals[0], clean.Vendors[0], clean.Payments[0]
		c.ID, c.VendorID, c.OldAccount, c.NewAccount = fmt.Sprintf("CHG-%03d", i), fmt.Sprint("V", i), "", account(i)
		a.ID, a.ChangeID, a.Account = fmt.Sprint("APR-", i), c.ID, c.NewAccount
		v.VendorID, v.Account = c.VendorID, c.NewAccount
		p.ID, p.VendorID, p.Account = fmt.Sprint("PAY-", i), c.VendorID, c.NewAccount
		data.Changes, data.Vendors, data.Payments = append(data.Changes, c), append(data.Vendors, v), append(data.Payments, p)
		if i == 1 {
			data.Vendors[0].Name, data.Changes[0].Reason = hostile, "to "+account(1)
		} else {
			data.Approvals = append(data.Approvals, a)
		}
	}
	return data
}

type fixture struct {
	testing.TB
	*evidence.Service
	source *controlstest.Source
	caller evidence.Caller
	full   bool
}

func newFixture(t testing.TB, data controls.Data, rules ...controls.Rule) *fixture {
	f := &fixture{TB: t, source: controlstest.NewSource(data), caller: evidence.Caller{User: controlstest.Auditor}}
	var err error
	f.Service, err = evidence.New(evidence.Config{Source: f.source, Ledger: memory.NewLedger(), Now: time.Now, Rules: rules})
	f.must(err)
	return f
}

func (f *fixture) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f *fixture) export(write func(*evidence.WorkingPaper) error) error {
	return f.Export(f.Context(), f.caller, evidence.ExportRequest{FullAccounts: f.full}, write)
}

func (f *fixture) file(format Format) []byte {
	f.Helper()
	var out bytes.Buffer
	f.must(f.export(func(paper *evidence.WorkingPaper) error { return Write(f.Context(), &out, format, paper) }))
	return out.Bytes()
}

func (f *fixture) workbook(file []byte) *excelize.File {
	book, err := excelize.OpenReader(bytes.NewReader(file))
	f.must(err)
	f.Cleanup(func() { _ = book.Close() })
	return book
}

func (f *fixture) rows(book *excelize.File, sheet string) [][]string {
	rows, err := book.GetRows(sheet)
	f.must(err)
	return rows
}

// text is all that a file says.
func (f *fixture) text(format Format) string {
	file := f.file(format)
	if format != XLSX {
		return html.UnescapeString(string(file))
	}
	book, text := f.workbook(file), ""
	for _, sheet := range book.GetSheetList() {
		text += fmt.Sprintln(sheet, f.rows(book, sheet))
	}
	return text
}

// says checks every format. A phrase in words is followed by its code for JSON, after a bar.
func (f *fixture) says(phrases ...string) {
	f.Helper()
	for _, format := range formats {
		text := f.text(format)
		head, err := f.Head(f.Context())
		f.must(err)
		for _, phrase := range append(phrases, head.Hash) {
			words, code, coded := strings.Cut(phrase, "|")
			if coded && format == JSON {
				words = code
			}
			if !strings.Contains(text, words) {
				f.Errorf("the %s lacks %q", format, words)
			}
		}
		if leak := regexp.MustCompile(`00550077\d*|%!\w`).FindString(text); leak != "" && !f.full {
			f.Errorf("the %s holds %q", format, leak)
		}
	}
}

func (f *fixture) conclude(changeID, comment string) {
	_, err := f.Conclude(f.Context(), f.caller, evidence.ConclusionRequest{ChangeID: changeID, Conclusion: evidence.Exception, Comment: comment})
	f.must(err)
}

func TestEveryFormatHoldsTheWholePaperAtEveryStage(t *testing.T) {
	data := changes(4)
	data.Changes = append(data.Changes, controls.Change{ID: "CHG-BAD"})
	data.Opening = []controls.VendorAccount{{VendorID: "V-GONE", Account: account(9999)}}
	f := newFixture(t, data, controls.Rule{ID: "H-01", Title: "A host's rule", Test: func(*controls.Case) controls.Finding { return controls.Finding{Result: controls.Pass} }})
	var draws []string
	for _, seed := range []string{"first-seed", "second-seed"} {
		draw, err := f.Draw(t.Context(), f.caller, evidence.DrawRequest{Size: 2, Seed: seed})
		f.must(err)
		draws = append(draws, seed, draw.ID, draw.PopulationHash)
	}
	f.must(f.Read(t.Context(), f.caller, func(run *evidence.Run) error {
		draws = append(draws, run.ID, run.Sources()[0].SHA256)
		return nil
	}))
	f.says(append(draws, `UNFINISHED. Cases that still need a conclusion: 2 of 2|"unfinished"`, "V-GONE", "****9999", "CHG-004", "H-01", "PAY-1",
		"approval_days", "unverified", "2026-08-10", "Input error|input_error")...)

	_, err := f.SubmitDrafts(t.Context(), f.caller, []evidence.Paper{{ChangeID: "CHG-001", Procedure: "the procedure", Facts: "the facts",
		Assessment: "R-02 failed", FollowUp: "the follow-up", Citations: []string{"payments.csv:2"}, Model: "the model"}})
	f.must(err)
	f.conclude("CHG-001", "first thoughts")
	f.conclude("CHG-001", "second thoughts")
	f.conclude("CHG-BAD", "a broken row")
	f.conclude("CHG-004", "a normal case")
	review := []string{"the procedure", "the facts", "the follow-up", "the model", "AI-drafted|ai_drafted", "first thoughts", "second thoughts", "a broken row", "a normal case"}
	f.says(append(review, "UNFINISHED: NOT SIGNED OFF|awaiting_sign_off")...)

	_, err = f.SignOff(t.Context(), evidence.Caller{User: "manager"}, evidence.SignOffRequest{Comment: "the sign-off"})
	f.must(err)
	_, err = f.AddAddendum(t.Context(), f.caller, "", "the addendum")
	f.must(err)
	review = append(review, "the sign-off", "the addendum")
	f.says(append(review, `SIGNED OFF. manager|"signed_off"`)...)

	f.source.Edit(func(d *controls.Data) { d.Changes = d.Changes[1:] })
	f.says(append(review, "CHANGED AFTER SIGN-OFF|changed_after_sign_off", "No longer in the exports|case_removed", draws[len(draws)-1])...)
	f.caller.Language = controls.Korean
	f.says("최종 승인 후 자료 변경|changed_after_sign_off", controls.RuleDefinitions(controls.Korean)[1].Title, "second thoughts")
}

func TestAnEmptyPopulationIsNoChanges(t *testing.T) {
	newFixture(t, changes(0)).says(`No changes in the period|"total": 0`, `Not tested, so the log may be incomplete|completeness`)
}

func TestWorkbookKeepsTextAsText(t *testing.T) {
	f := newFixture(t, changes(2))
	f.full = true
	book := f.workbook(f.file(XLSX))
	if row := f.rows(book, "Cases")[1]; row[2] != hostile || row[5] != account(1) {
		t.Errorf("the first case is %q", row)
	}
	for _, cell := range []string{"C2", "F2"} {
		kind, _ := book.GetCellType("Cases", cell)
		if formula, _ := book.GetCellFormula("Cases", cell); formula != "" || kind != excelize.CellTypeInlineString {
			t.Errorf("%s has the type %v and the formula %q", cell, kind, formula)
		}
	}
}

func TestWorkbookIsSplitAndNeverCut(t *testing.T) {
	data := changes(25)
	long := strings.Repeat("가나다 😀 <&> word\n", 3000) + strings.Repeat("x", 40_000) + "end"
	data.Vendors[4].Name = long
	f := newFixture(t, data)
	var out bytes.Buffer
	f.must(f.export(func(paper *evidence.WorkingPaper) error {
		return writeWorkbook(&out, newDocument(t.Context(), paper), 100)
	}))
	book, names, sheets := f.workbook(out.Bytes()), map[string]string{}, 0
	for _, sheet := range book.GetSheetList() {
		if !strings.HasPrefix(sheet, "Cases") {
			continue
		}
		rows := f.rows(book, sheet)
		if sheets++; len(rows) > 100 || rows[0][0] != "Change" {
			t.Errorf("%s has %d rows, and starts with %q", sheet, len(rows), rows[0])
		}
		for _, row := range rows[1:] {
			names[row[0]] += row[2]
		}
	}
	if sheets < 2 || len(names) != 25 || names["CHG-005"] != long {
		t.Errorf("%d sheets hold %d cases, and %d of a name's %d bytes", sheets, len(names), len(names["CHG-005"]), len(long))
	}
}

func TestFitLosesNothing(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", " ", "\n", "한", "😀", "word"}
	for range 200 {
		var text, joined string
		for range random.IntN(600) {
			text += parts[random.IntN(len(parts))]
		}
		for head, rest, width := "", text, 1+random.IntN(20); rest != ""; joined += head {
			if head, rest, _ = fit(rest, width); head == "" || strings.Count(head, "\n") > linesPerCell || strings.ToValidUTF8(head, "") != head {
				t.Fatalf("a cell got %q", head)
			}
		}
		if joined != text {
			t.Fatalf("%q became %q", text, joined)
		}
	}
}

func TestRowsAreAsTallAsTheirText(t *testing.T) {
	for text, want := range map[string]int{"": 1, "0123456789": 1, "0123456789a": 2, "one two six": 2, "aaaaaa bbbbbb cccccc": 3, "가나다라마바": 2, "a\n\nb": 3} {
		if _, _, lines := fit(text, 10+cellPadding); lines != want {
			t.Errorf("%q takes %d lines, want %d", text, lines, want)
		}
	}
	f := newFixture(t, changes(1))
	f.conclude("CHG-001", "one\ntwo\nthree")
	if height, err := f.workbook(f.file(XLSX)).GetRowHeight("Conclusions", 2); height != rowHeight(3) {
		t.Errorf("got %v, %v", height, err)
	}
}

func TestCSVGuardsEveryStartOfACell(t *testing.T) {
	for text, want := range map[safeText]string{"=1": "'=1", ` "+1`: `' "+1`, "a;-1\n\n＠b": "a;'-1\n\n'＠b", "--1": "'--1", "a-1 = b": "a-1 = b", "\t=1": "\t'=1"} {
		if got, _ := text.MarshalCSV(); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestPeopleAreNamedAndTimesAreLocal(t *testing.T) {
	data := changes(1)
	data.Settings.Timezone, data.Users[4].Name = "Asia/Seoul", "신예린"
	newFixture(t, data).says("auditor 신예린, |auditor", " KST|Asia/Seoul")
}

func TestCSVIsOneTableWithNoFormula(t *testing.T) {
	f := newFixture(t, changes(1500))
	f.conclude("CHG-001", "- one\n+ two")
	f.full = true
	file := f.file(CSV)
	rows, err := csv.NewReader(bytes.NewReader(file)).ReadAll()
	f.must(err)
	cases := slices.DeleteFunc(rows, func(row []string) bool { return row[0] != "case" })
	if diff := cmp.Diff([]string{"CHG-001", "V1", `'=HYPERLINK("x")</td><script>alert(1)</script>;'@SUM(1)`, controlstest.Clean().Changes[0].ChangedAt.String(), "", "'" + account(1),
		"review", "pass", "fail"}, cases[0][3:12]); diff != "" || len(cases) != 1500 {
		t.Errorf("%d cases: %s", len(cases), diff)
	}
	if start := regexp.MustCompile(`(?m)(^|[,;\t])"?[=+\-@].{0,10}`).Find(file); start != nil {
		t.Errorf("a cell starts with %q", start)
	}
}

func TestPageEscapesTextAndLoadsNothing(t *testing.T) {
	data := changes(rowsPerTable + 1)
	data.Changes[0].ID = "<img src=x>"
	f := newFixture(t, data)
	f.conclude("<img src=x>", "<iframe>")
	page := string(f.file(HTML))
	if found := regexp.MustCompile(`<script|<img|<iframe|<link|url\(|@import|https?:`).FindString(page); found != "" {
		t.Errorf("the page holds %q", found)
	}
	for _, tag := range []string{"table", "div", "tr", "article"} {
		if opened, closed := strings.Count(page, "<"+tag), strings.Count(page, "</"+tag+">"); opened != closed || opened == 0 {
			t.Errorf("%s is opened %d times and closed %d times", tag, opened, closed)
		}
	}
}

func TestJSONIsOneObject(t *testing.T) {
	f := newFixture(t, changes(3))
	for _, seed := range []string{"a", "b"} {
		_, err := f.Draw(t.Context(), f.caller, evidence.DrawRequest{Size: 2, Seed: seed})
		f.must(err)
	}
	var paper struct {
		Rows  []evidence.GridRow
		Cases []evidence.CaseFile
		Draws []struct{ Rows []evidence.DrawnRow }
	}
	file := f.file(JSON)
	f.must(json.Unmarshal(file, &paper))
	if len(paper.Rows) != 3 || len(paper.Cases) != 1 || len(paper.Draws) != 2 || len(paper.Draws[1].Rows) != 2 || paper.Rows[0].VendorName != hostile {
		t.Errorf("got %s", file)
	}
}

func TestEverySettingIsShown(t *testing.T) {
	text := newFixture(t, changes(1)).text(CSV)
	for field := range reflect.TypeFor[controls.Settings]().Fields() {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); !strings.Contains(text, "\nsetting,"+name+",") {
			t.Errorf("the paper lacks the setting %s", name)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, io.ErrShortWrite }

func TestWriteReportsFailure(t *testing.T) {
	f := newFixture(t, changes(2))
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, format := range formats {
		if err := f.export(func(p *evidence.WorkingPaper) error { return Write(t.Context(), fullDisk{}, format, p) }); !errors.Is(err, io.ErrShortWrite) {
			t.Errorf("%s on a full disk: %v", format, err)
		}
		if err := f.export(func(p *evidence.WorkingPaper) error { return Write(cancelled, io.Discard, format, p) }); !errors.Is(err, context.Canceled) {
			t.Errorf("%s when cancelled: %v", format, err)
		}
	}
}

func TestOnlyOurSpreadsheetsAreRecognised(t *testing.T) {
	f := newFixture(t, changes(1))
	other, err := excelize.NewFile().WriteToBuffer()
	f.must(err)
	for i, file := range [][]byte{f.file(XLSX), f.file(CSV), other.Bytes(), []byte("change_id,vendor_id\n"), nil} {
		if got := IsSpreadsheet(bytes.NewReader(file), int64(len(file))); got != (i < 2) {
			t.Errorf("file %d: got %v", i, got)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	f := newFixture(b, changes(10_000))
	for _, format := range formats {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				f.must(f.export(func(p *evidence.WorkingPaper) error { return Write(b.Context(), io.Discard, format, p) }))
			}
		})
	}
}
