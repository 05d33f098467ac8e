package folder_test

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/korean"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"
)

// spelling is a way to write every file of a folder, with the settings that it needs.
type spelling struct {
	name     string
	spell    func(grid) string
	settings string
}

func (s spelling) of(t testing.TB, contents files) files {
	return contents.respelled(t, s.spell).with(files{"tieout.toml": s.settings + contents["tieout.toml"]})
}

func translated(pairs ...string) func(string) string {
	return func(word string) string {
		if at := slices.Index(pairs, word); at >= 0 && at%2 == 0 {
			return pairs[at+1]
		}
		return word
	}
}

var (
	koreanHeader = translated("change_id", "변경번호", "vendor_id", "거래처코드", "requested_by", "요청자", "requested_at", "요청일시",
		"changed_by", "변경자", "changed_at", "변경일시", "old_account", "변경 전 계좌", "new_account", "변경 후 계좌", "new_bank", "변경후은행",
		"reason", "변경사유", "approval_id", "결재번호", "stage", "결재단계", "decision", "결재결과", "decided_by", "결재자", "decided_at", "결재일시",
		"account", "계좌번호", "bank", "은행코드", "vendor_name", "거래처명", "status", "상태", "account_holder", "예금주", "evidence_id", "증빙번호",
		"kind", "증빙종류", "verified_by", "확인자", "verified_at", "확인일시", "payment_id", "지급번호", "amount", "지급금액", "currency", "통화",
		"paid_at", "지급일", "user_id", "사번", "user_name", "성명", "permissions", "권한", "valid_from", "시작일", "valid_to", "종료일")
	koreanWord = translated("approved", "승인", "rejected", "반려", "revoked", "승인취소", "pending", "대기", "active", "사용", "inactive", "미사용",
		"verified", "확인완료", "paid", "지급완료", "cancelled", "취소", "KRW", "원")
	englishHeader = translated("change_id", "Change No.", "vendor_id", "Supplier Code", "requested_by", "Requester", "changed_by", "Modified By",
		"changed_at", "Change Date", "old_account", "Previous Account", "new_account", "New Bank Account", "decision", "Approval Status",
		"decided_by", "Approver", "decided_at", "Approval Date", "account", "Account Number", "paid_at", "Payment Date")
	otherHeader = translated("change_id", "변경 요청 ID", "vendor_id", "협력업체코드", "requested_by", "요청인", "requested_at", "Date Requested",
		"changed_by", "Last Modified By", "changed_at", "최종수정일시", "old_account", "Previous Bank Account", "new_account", "Account (New)",
		"decision", "진행상태", "decided_by", "결재자명", "decided_at", "Date Approved", "account", "Acct #", "paid_at", "송금일자", "valid_to", "Expiry Date")
)

func inKorean(g grid) grid {
	return g.cells(func(_, text string) string { return koreanWord(text) }).headers(koreanHeader)
}

// csvSpellings must all be read as the clean files are, and take an append.
func csvSpellings(t testing.TB) []spelling {
	endings := func(ending string) func(grid) string {
		return func(g grid) string { return strings.ReplaceAll(g.csv(), "\n", ending) }
	}
	times := func(date, clock string) spelling {
		return spelling{name: "times " + date + clock, spell: func(g grid) string { return g.times(date, clock).csv() }}
	}
	amounts := func(pairs ...string) spelling {
		return spelling{name: "amounts " + pairs[1], spell: func(g grid) string {
			return g.cells(func(_, text string) string { return translated(pairs...)(text) }).csv()
		}}
	}
	padded := func(g grid, cells ...string) string {
		return grid{append(cells, make([]string, len(g[0])-len(cells))...)}.csv()
	}
	return []spelling{
		{name: "clean", spell: grid.csv},
		{name: "semicolons", spell: func(g grid) string { return g.joined(';') }},
		{name: "tabs", spell: func(g grid) string { return g.joined('\t') }},
		{name: "bars", spell: func(g grid) string { return g.joined('|') }},
		{name: "sep line", spell: func(g grid) string { return "sep=;\n" + g.joined(';') }},
		{name: "BOM", spell: func(g grid) string { return "\ufeff" + g.csv() }},
		{name: "BOM before a quote", spell: func(g grid) string { return "\ufeff\"" + strings.Replace(g.csv(), ",", `",`, 1) }},
		{name: "UTF-16LE with tabs", spell: func(g grid) string {
			return encoded(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), strings.ReplaceAll(g.joined('\t'), "\n", "\r\n"))
		}},
		{name: "UTF-16BE with no last line ending", spell: func(g grid) string {
			return encoded(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM), strings.TrimSpace(g.csv()))
		}},
		{name: "CP949", settings: "encoding = \"cp949\"\n", spell: func(g grid) string { return encoded(t, korean.EUCKR, inKorean(g).csv()) }},
		{name: "BOM outranks CP949", settings: "encoding = \"cp949\"\n", spell: func(g grid) string { return "\ufeff" + g.csv() }},
		{name: "decomposed Hangul", spell: func(g grid) string { return norm.NFD.String(inKorean(g).csv()) }},
		{name: "CRLF", spell: endings("\r\n")},
		{name: "CR", spell: endings("\r")},
		{name: "CRCRLF", spell: endings("\r\r\n")},
		{name: "no last line ending", spell: func(g grid) string { return strings.TrimSpace(g.csv()) }},
		{name: "DOS end mark", spell: func(g grid) string { return g.csv() + "\x1a" }},
		{name: "titles", spell: func(g grid) string {
			return "거래처 계좌 변경 내역\n\n조회기간: 2026-08-01 ~ 2026-08-31, 출력자: U1\nCompany,Hanul,Printed,2026-09-01\n" + g.csv()
		}},
		{name: "padded titles", spell: func(g grid) string { return padded(g, "Report") + padded(g) + g.csv() }},
		{name: "empty rows", spell: func(g grid) string { return "\n" + strings.ReplaceAll(g.csv(), "\n", "\n\n  \n"+padded(g)) }},
		{name: "pages", spell: func(g grid) string {
			return "Report,Page 1\n" + g[:3].csv() + "\fReport,Page 2\n" + g[:1].csv() + g[3:].csv() + "Page 2 of 2\n"
		}},
		{name: "total", spell: func(g grid) string { return g.csv() + padded(g, "Total", "", "", "1,200,980") }},
		{name: "합계", spell: func(g grid) string {
			return g[:2].csv() + padded(g, "", "소계", "1건") + g[2:].csv() + "합 계,8\n총 8건\n"
		}},
		{name: "counted totals", spell: func(g grid) string {
			return g.csv() + padded(g, "Total", "8 rows") + padded(g, "합계", "총 8건") + padded(g, "합계", "", "8명") + padded(g, "총 8건", "", "", "1,200,980")
		}},
		{name: "text formulas around separators", spell: func(g grid) string {
			rows := strings.Split(strings.TrimSpace(g.csv()), "\n")
			return `="a,b",` + strings.Join(rows, "\n"+`="1,200",`) + "\n"
		}},
		{name: "a total that was never calculated", spell: func(g grid) string { return g.csv() + padded(g, "합계", "#VALUE!", "", "#VALUE!") }},
		{name: "search conditions", spell: func(g grid) string { return "계좌번호,전체,거래처,전체\n\n" + g.csv() }},
		{name: "joined files with marks", spell: func(g grid) string {
			marked := func(g grid) string { return "\ufeff\"" + strings.Replace(g.csv(), ",", `",`, 1) }
			return marked(g[:2]) + marked(slices.Concat(g[:1], g[2:]))
		}},
		{name: "other usual headers", spell: func(g grid) string { return g.headers(otherHeader).csv() }},
		{name: "ruled", spell: func(g grid) string { return "------\n" + g[:1].csv() + "------\n" + g[1:].csv() + "======\n" }},
		{name: "padded cells", spell: func(g grid) string { return g.wrapped("  ", " \t") }},
		{name: "no-break spaces", spell: func(g grid) string {
			return g.cells(func(_, text string) string { return "\u00a0" + text + "\u3000" }).csv()
		}},
		{name: "text formulas", spell: func(g grid) string {
			return strings.NewReplacer("<", `="`, ">", `"`).Replace(g.cells(func(column, text string) string {
				if strings.HasSuffix(column, "account") || strings.HasSuffix(column, "bank") {
					return "<" + text + ">"
				}
				return text
			}).csv())
		}},
		{name: "quoted text formulas", spell: func(g grid) string {
			return g.cells(func(_, text string) string { return `="` + strings.ReplaceAll(text, `"`, `""`) + `"` }).csv()
		}},
		{name: "apostrophes", spell: func(g grid) string { return strings.ReplaceAll(g.csv(), ",0", ",'0") }},
		{name: "NULL", spell: func(g grid) string { return strings.ReplaceAll(g.csv(), "-13,\n", "-13,NULL\n") }},
		{name: "reordered and extra columns", spell: func(g grid) string {
			return g.rows(func(i int, row []string) []string {
				slices.Reverse(row)
				return slices.Insert(row, 2, []string{"cost centre", "1000"}[min(i, 1)])
			}).csv()
		}},
		{name: "empty first column", spell: func(g grid) string {
			return g.rows(func(_ int, row []string) []string { return append([]string{""}, row...) }).csv()
		}},
		{name: "separator after each record", spell: func(g grid) string { return g[:1].csv() + strings.ReplaceAll(g[1:].csv(), "\n", ",\n") }},
		{name: "short rows", spell: func(g grid) string { return strings.ReplaceAll(g.csv(), ",\n", "\n") }},
		{name: "headers in capitals, with spaces", spell: func(g grid) string {
			return g.headers(func(header string) string { return " " + strings.ToUpper(strings.ReplaceAll(header, "_", " ")) }).csv()
		}},
		{name: "headers on two lines", spell: func(g grid) string {
			return g.headers(func(header string) string { return strings.ReplaceAll(header, "_", "\n") }).csv()
		}},
		{name: "headers in two languages", spell: func(g grid) string {
			return g.headers(func(header string) string { return koreanHeader(header) + " (" + header + ")" }).csv()
		}},
		{name: "Korean words", spell: func(g grid) string { return inKorean(g).csv() }},
		{name: "English words", spell: func(g grid) string {
			word := translated("approved", "APPROVED", "rejected", "Declined", "revoked", "Withdrawn", "pending", "In Progress", "cancelled", "Void")
			return g.cells(func(_, text string) string { return word(text) }).headers(englishHeader).csv()
		}},
		{name: "date and time apart", spell: func(g grid) string {
			at := slices.Index(g[0], "changed_at")
			return g.rows(func(i int, row []string) []string {
				if at < 0 {
					return row
				}
				date, clock, _ := strings.Cut(row[at], " ")
				if i == 0 {
					date, clock = "변경일자", "변경시간"
				}
				return slices.Replace(row, at, at+1, strings.ReplaceAll(date, "-", ""), strings.ReplaceAll(clock, ":", ""))
			}).csv()
		}},
		times("2006-01-02", "T15:04:05"), times("2006/01/02", " 15:04:05"), times("2006.01.02", " 15:04:05"), times("2006. 1. 2.", " 15:04:05"),
		times("2006-01-02", " 오후 3:04:05"), times("2006. 1. 2.", " PM 3:04:05"), times("2006년 1월 2일", " 오후 3시 4분 5초"),
		times("20060102", "150405"), times("20060102", " 15:04:05"), times("02.01.2006", " 15:04:05"), times("2-Jan-2006", " 15:04:05"),
		times("1/2/2006", " 3:04:05 pm"), times("02/01/2006", " 15:04:05"), times("Jan 2, 2006", " 3:04:05 PM"),
		amounts("1200000", "1,200,000원", "-1200", "-1,200원"), amounts("1200000", "₩1,200,000", "-1200", "(1,200)", "1234.56", "€1,234.56"),
		amounts("1234.56", "1.234,56", "1200000", "1.200.000", "-1200", "1.200-"), amounts("-1200", "1,200-"),
		amounts("1200000", "1 200 000", "1234.56", "1'234.56", "-1200", "△1,200"),
	}
}

func TestTheCleanFolder(t *testing.T) {
	source, _ := sourceOf(t, clean(t))
	same(t, []string{
		"C1 normal pass pass pass pass paid_soon",
		"C2 normal pass pass pass pass unverified",
		"C3 review pass fail pass pass unverified",
		"C4 review pass pass fail pass approver_unauthorized holder_mismatch",
		"C5 review pass pass pass fail unverified",
		"C6 review pass fail pass pass unverified",
		"C7 review pass fail not_applicable not_applicable paid_soon paid_unapproved unverified",
		"C8 error fail not_applicable not_applicable not_applicable",
	}, verdicts(t, source))
}

func TestSpellingsReadAsTheCleanFolder(t *testing.T) {
	for _, s := range csvSpellings(t) {
		t.Run(s.name, func(t *testing.T) { readsAs(t, clean(t), s.of(t, clean(t))) })
	}
}

func TestFileNames(t *testing.T) {
	for _, names := range [][]string{
		{logName, "Vendor Changes.CSV", "approvals.csv", "APPROVALS.txt", "vendors.csv", "vendors.csv.csv", "payments.csv", "Payments.tsv"},
		{logName, "vendor_changes (1).csv", "approvals.csv", "approvals_2026-08-31.csv", "payments.csv", "2026년 8월 지급내역.csv"},
		{logName, norm.NFD.String("거래처 계좌변경 내역.csv"), "approvals.csv", "결재내역.csv", "vendors.csv", "거래처마스터.csv", "users.csv", "사용자.csv"},
	} {
		renamed := files{"~$vendor_changes.xlsx": "", "._approvals.csv": "\x00", "notes.txt": "\xff", "approvals.xls": "", "evidence (2).csv": ""}
		for name, text := range clean(t) {
			renamed[translated(names...)(name)] = text
		}
		readsAs(t, clean(t), renamed)
	}
}

func TestSharedCases(t *testing.T) {
	dir := filepath.Join("..", "..", "..", "shared", "cases")
	if _, err := os.Stat(dir); err != nil && os.Getenv("TIEOUT_TEST_ALL") != "1" {
		t.Skip("there is no ../shared beside the checkout")
	}
	expected, err := csv.NewReader(strings.NewReader(contentOf(t, dir, "expected.csv"))).ReadAll()
	must(t, err)
	var want []string
	for _, row := range expected[1:] {
		want = append(want, strings.Join(row[:6], " "))
	}
	slices.Sort(want)
	for _, s := range csvSpellings(t) {
		// One of these times has an offset, and no request is after the 12th of its month.
		if s.name == "date and time apart" || strings.Contains(s.name, "/2006") {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			source, _ := sourceOf(t, s.of(t, filesIn(t, filepath.Join(dir, "exports"))))
			var got []string
			for _, line := range verdicts(t, source) {
				got = append(got, strings.Join(strings.Fields(line)[:6], " "))
			}
			slices.Sort(got)
			same(t, want, slices.Compact(got)) // a repeated id is listed once
		})
	}
}
