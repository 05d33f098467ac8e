package folder_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder"
)

// logAt is a change log with a row for each time.
func logAt(times ...string) string {
	rows := grid{{"change_id", "vendor_id", "changed_at", "new_account"}}
	for i, at := range times {
		rows = append(rows, []string{"C" + string(rune('1'+i)), "V1", at, "220-222-2222"})
	}
	return rows.csv()
}

// paying is a folder with a payment for each amount.
func paying(currency string, amounts ...string) files {
	rows := grid{{"payment_id", "vendor_id", "amount", "currency", "paid_at"}}
	for _, amount := range amounts {
		rows = append(rows, []string{"P", "V1", amount, currency, "2026-08-31"})
	}
	return files{logName: logHeader, "payments.csv": rows.csv()}
}

func TestNeverGuess(t *testing.T) {
	const (
		decimalFix = `is ambiguous, and the other amounts do not settle which is the decimal mark: ` +
			`add decimal_mark = "." or decimal_mark = "," under [payments] in tieout.toml`
		cp949Fix = `the text is not valid UTF-8: Korean Excel saves CP949, so add encoding = "cp949" to tieout.toml (at the top, or under ` +
			`[vendor_changes] for this file alone) or pass --encoding cp949; Western Excel saves "windows-1252"`
		quoteFix = "; a cell that starts with a quote must end with one, and a quote inside it is written twice"
	)
	for _, c := range []struct {
		name     string
		files    files
		want     string
		mendedBy string
	}{
		{
			"day or month", files{logName: logAt("2026-08-01", "03/08/2026 10:00", "04/08/2026")},
			`vendor_changes.csv:3: in column changed_at, "03/08/2026 10:00" is ambiguous, and no other date tells the day from the month: ` +
				`add time_layout = "DD/MM/YYYY" or time_layout = "MM/DD/YYYY" under [vendor_changes] in tieout.toml`,
			"[vendor_changes]\ntime_layout = \"MM/DD/YYYY\"",
		}, {
			"year or day", files{logName: strings.Replace(logAt("26.08.23"), "changed_at", "변경일", 1)},
			`vendor_changes.csv:2: in column changed_at ("변경일"), "26.08.23" is ambiguous, and no other date tells the day from the month: ` +
				`add time_layout = "YY/MM/DD" or time_layout = "DD/MM/YYYY" under [vendor_changes] in tieout.toml`,
			"[vendor_changes]\ntime_layout = \"YY/MM/DD\"",
		}, {
			"both orders", files{logName: logAt("23/08/2026", "03/08/2026", "08/24/2026")},
			`vendor_changes.csv:4: in column changed_at, "08/24/2026" has its day and month in another order than dates above it: add time_layout = ` +
				`"DD/MM/YYYY" under [vendor_changes] in tieout.toml, or "MM/DD/YYYY", and the dates that do not fit are reported as unreadable`,
			"[vendor_changes]\ntime_layout = \"DD/MM/YYYY\"",
		}, {
			"day numbers", files{logName: logAt("46237.5")},
			`vendor_changes.csv:2: in column changed_at, "46237.5" looks like a spreadsheet's count of days: ` +
				`add time_layout = "serial" under [vendor_changes] in tieout.toml, or export it with a date format`,
			"[vendor_changes]\ntime_layout = \"serial\"",
		},
		{"comma", paying("USD", "50", "1,234"), `payments.csv:3: in column amount, "1,234" ` + decimalFix, "[payments]\ndecimal_mark = \".\""},
		{"point", paying("KRW", "1.234"), `payments.csv:2: in column amount, "1.234" ` + decimalFix, "[payments]\ndecimal_mark = \",\""},
		{"both marks", paying("EUR", "1.5", "2,5", "1.234"), `payments.csv:4: in column amount, "1.234" ` + decimalFix, "[payments]\ndecimal_mark = \",\""},
		{
			"a unit in the title", files{logName: logHeader, "payments.csv": "지급내역\n(단위 : 천원)\n" + paying("KRW", "5")["payments.csv"]},
			`payments.csv:3: "(단위 : 천원)" suggests that the amounts are scaled: add a line such as amount_scale = 1000 under [payments] in tieout.toml, ` +
				`with the number that multiplies them, or 1 if they are not`, "payments.amount_scale = 1",
		},
		{"CP949", files{logName: encoded(t, korean.EUCKR, logHeader+logRow+logRow2)}, "vendor_changes.csv:3: " + cp949Fix, `encoding = "cp949"`},
		{
			"CP949 far down", files{logName: logHeader + strings.Repeat(logRow, 5000) + encoded(t, korean.EUCKR, logRow2)},
			"vendor_changes.csv:5002: " + cp949Fix, `encoding = "euc-kr"`,
		}, {
			"UTF-8 read as CP949", files{logName: logHeader + logRow + strings.Replace(logRow2, "이전", "거래처", 1), "tieout.toml": `encoding = "cp949"`},
			`vendor_changes.csv:3: the text is not valid cp949: give this file's real encoding, as in encoding = "utf-8" or encoding = "cp949", ` +
				`under [vendor_changes] in tieout.toml`,
			"encoding = \"cp949\"\n[vendor_changes]\nencoding = \"utf-8\"",
		}, {
			"UTF-16 with no mark", files{logName: encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), logHeader)},
			`vendor_changes.csv:1: the text holds a NUL byte: if it is UTF-16, add encoding = "utf-16le" to tieout.toml or pass --encoding utf-16le; ` +
				`otherwise export it again`,
			`encoding = "utf-16le"`,
		}, {
			"some times in a zone", files{logName: logAt("2026-08-03 10:00:00", "2026-08-03T10:00:00Z")},
			`changed_at at vendor_changes.csv:3 has a time zone or offset, but changed_at at vendor_changes.csv:2 has none: ` +
				`add a line such as timezone = "Asia/Seoul" at the top of tieout.toml`, seoul,
		}, {
			"another file in no zone", paying("KRW", "1").with(files{logName: logAt("2026-08-03T10:00:00+09:00")}),
			`changed_at at vendor_changes.csv:2 has a time zone or offset, but paid_at at payments.csv:2 has none: ` +
				`add a line such as timezone = "Asia/Seoul" at the top of tieout.toml`, seoul,
		}, {
			"two files for a table", files{logName: logHeader, "변경내역.csv": logHeader},
			`vendor_changes.csv and 변경내역.csv could each be the vendor_changes export: remove all but one, ` +
				`or add file = "vendor_changes.csv" under [vendor_changes] in tieout.toml`, "[vendor_changes]\nfile = \"변경내역.csv\"",
		}, {
			"two headers for a column", files{logName: "vendor_id,변경일시,수정일시,new_account\n"},
			`vendor_changes.csv:1: columns 2 ("변경일시") and 3 ("수정일시") could each be changed_at: ` +
				`add changed_at = "수정일시" under [vendor_changes.columns] in tieout.toml, or rename one`,
			"[vendor_changes.columns]\nchanged_at = \"수정일시\"",
		}, {
			"a zone in the header", files{logName: "Report\nvendor_id,changed_at (UTC),new_account\n"},
			`vendor_changes.csv:2: no column for changed_at among ["vendor_id" "changed_at (UTC)" "new_account"]: export it, ` +
				`or add changed_at = "HEADER" under [vendor_changes.columns] in tieout.toml`,
			"[vendor_changes]\ntimezone = \"UTC\"\ncolumns.changed_at = \"changed_at (UTC)\"",
		}, {
			"approvals that name nothing", files{logName: logHeader, "approvals.csv": "ref,decision,decided_by,decided_at\n"},
			`approvals.csv:1: no column for change_id (or else vendor_id and account) among ["ref" "decision" "decided_by" "decided_at"]: ` +
				`export it, or add change_id = "HEADER" under [approvals.columns] in tieout.toml`, "[approvals.columns]\nchange_id = \"ref\"",
		}, {
			"no log", files{"log.csv": logHeader},
			`DIR has no vendor_changes.csv: export the change log under that name, or add file = "NAME" under [vendor_changes] in tieout.toml, ` +
				`which tieout init can write`, "[vendor_changes]\nfile = \"LOG.csv\"",
		}, {
			"a named file that is missing", files{logName: logHeader, "tieout.toml": "[users]\nfile = \"people.csv\""},
			"DIR/people.csv is missing: put it back, or correct file under [users] in tieout.toml", "[users]\nfile = \"\"",
		},
		{"empty", files{logName: "\ufeff\n"}, "vendor_changes.csv is empty: export it again, with its header row even if it has no other", ""},
		{"old workbook", files{"vendor_changes.xls": "x"}, "vendor_changes.xls is in a format that cannot be read: save it as .xlsx or .csv", ""},
		{
			"workbook with a password", files{"vendor_changes.xlsx": "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"},
			"vendor_changes.xlsx has a password or is in the old .xls format: save it as .xlsx with no password, or as .csv", "",
		}, {
			"sorted with its header", files{logName: logRow + logHeader + logRow2},
			"vendor_changes.csv:1: this row looks like a record, but stands above the header on line 2: move the header to the top", "",
		}, {
			"open quote", files{logName: logHeader + logRow + `C2,"V2` + "\n" + logRow},
			"vendor_changes.csv:3: broken quoting: a quoted cell is never closed" + quoteFix, "",
		}, {
			"text after a quote", files{logName: logHeader + `C1,"V"1` + "\n"},
			"vendor_changes.csv:2: broken quoting: text follows the closing quote of a cell" + quoteFix, "",
		}, {
			"open quote in a large file", files{logName: logHeader + `C2,"V2` + "\n" + strings.Repeat(logRow, 20_000)},
			"vendor_changes.csv:2: broken quoting: a quoted cell is never closed within the limit of 1 MiB for a row" + quoteFix, "",
		}, {
			"long cell", files{logName: logHeader + logRow + strings.Repeat("x", 1<<20+2) + "\n" + logRow},
			"vendor_changes.csv:3: the row is longer than the limit of 1 MiB for a row or a cell: export it without its long text", "",
		}, {
			"one endless line", files{logName: strings.Repeat("x", 3<<20)},
			"vendor_changes.csv:1: the row is longer than the limit of 1 MiB for a row or a cell: export it without its long text", "",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			same(t, c.want, refusal(t, c.files))
			if c.mendedBy == "" {
				return
			}
			// The source that refused must recover by itself.
			source, dir := sourceOf(t, c.files)
			_, _ = controls.Test(t.Context(), source, controls.Options{})
			write(t, dir, files{"tieout.toml": c.mendedBy})
			verdicts(t, source)
		})
	}
}

func TestEncodingOption(t *testing.T) {
	_, dir := sourceOf(t, files{logName: encoded(t, korean.EUCKR, logHeader+logRow2)})
	source, err := folder.New(dir, folder.Options{Encoding: "CP949"})
	must(t, err)
	same(t, "이전", loaded(t, source).Changes[0].Reason)
}

func TestARowJustUnderTheLimitIsRead(t *testing.T) {
	long := strings.Repeat("a line\n", 140_000) + "end"
	data := read(t, files{logName: logHeader + logRow + strings.Replace(logRow, "moved", `"`+long+`"`, 1) + logRow2})
	if len(data.Changes) != 3 || data.Changes[1].Reason != long || data.Changes[2].Source.Line != 140_004 {
		t.Errorf("the long row was misread: %d changes", len(data.Changes))
	}
}

func TestAFilePastTheLimitIsNotRead(t *testing.T) {
	source, dir := sourceOf(t, files{logName: logHeader})
	must(t, os.Truncate(filepath.Join(dir, logName), 4<<30)) // sparse
	_, err := source.Version(t.Context())
	mentions(t, err, "vendor_changes.csv is larger than the limit of 4 GiB")
}

func TestSettingsFaults(t *testing.T) {
	for settings, want := range map[string]string{
		"\ntimzone = \"UTC\"":                                 `tieout.toml:2: unknown key "timzone": the keys here are training, system_applied, timezone,`,
		"[aliases]\n[users]\nwaive = [\"R-04\"]":              `tieout.toml:3: unknown key "users.waive": the keys here are sheet, encoding, file, timezone, columns, values, time_layout; a top-level setting must stand above the first [table]`,
		"[aliases]\nU1 = \"kim\"\nescalate = [\"paid_soon\"]": `tieout.toml:3: aliases.escalate is no person: a top-level setting must stand above`,
		`timezone = "Seoul"`:                                  `tieout.toml:1: timezone is "Seoul": give an IANA zone`,
		`timezone = "Local"`:                                  `tieout.toml:1: timezone is "Local": give an IANA zone`,
		`encoding = "korean-ish"`:                             `tieout.toml:1: encoding is wrong: "korean-ish" is no known encoding`,
		`training = "true"`:                                   `tieout.toml:1: training must be true or false`,
		`approval_days = 0`:                                   `tieout.toml:1: approval_days is 0: give a whole number from 1`,
		`approval_deadline = "later"`:                         `tieout.toml:1: approval_deadline is "later"`,
		`period_start = "03/08/2026"`:                         `tieout.toml:1: period_start is "03/08/2026": give a date such as 2026-08-01`,
		"period_start=2026-09-01\nperiod_end=2026-08-01":      `tieout.toml:2: the period from 2026-09-01 to 2026-08-01 is empty`,
		"[payments]\namount_scale = 25":                       `tieout.toml:2: payments.amount_scale is 25: give the power of ten`,
		"[payments]\ntime_layout = \"%d/%m\"":                 `tieout.toml:2: payments.time_layout is wrong`,
		"[approvals.values.decision]\n\"후결\" = \"ok\"":        `tieout.toml:2: approvals.values.decision.후결 is "ok": give one of ["approved" "rejected" "revoked" "pending"]`,
		"[approvals.values.decision]\n후결 = \"pending\"":       `tieout.toml:2: `,
		"[vendors.columns]\nacount = \"x\"":                   `tieout.toml:2: unknown key "vendors.columns.acount"`,
		"# \xb0\xa1":                                          `tieout.toml:1: the text is not UTF-8`,
	} {
		if got := refusal(t, files{logName: logHeader, "tieout.toml": settings}); !strings.HasPrefix(got, want) {
			t.Errorf("%q:\n got %s\nwant %s…", settings, got, want)
		}
	}
}

func TestTheSettingsInTheDocsAreValid(t *testing.T) {
	for _, page := range []string{"data-format.md", "own-exports.md", "quickstart.ko.md"} {
		_, rest, _ := strings.Cut(contentOf(t, filepath.Join("..", "..", "docs"), page), "```toml")
		example, _, _ := strings.Cut(rest, "```")
		_, dir := sourceOf(t, files{"tieout.toml": example})
		if settings, err := folder.ReadSettings(dir, folder.Options{}); err != nil || !settings.PeriodEnd.IsKnown() {
			t.Errorf("%s: the example gives no period, or the error %v", page, err)
		}
	}
}

func TestAHeaderInAnotherOrderStopsTheRun(t *testing.T) {
	swapped := strings.Replace(logHeader, "old_account,new_account", "new_account,old_account", 1)
	same(t, "vendor_changes.csv:3: this row is a header with other columns than that on line 1: export all the rows with the same columns",
		refusal(t, files{logName: logHeader + logRow + swapped + logRow2}))
}

func TestAHeaderBelowTheLimitIsNoEmptyFile(t *testing.T) {
	same(t, "vendor_changes.csv has no header within the limit of 100 lines above it: remove the empty lines at its top",
		refusal(t, files{logName: strings.Repeat("\n", 101) + logHeader}))
}
