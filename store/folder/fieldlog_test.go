package folder_test

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
)

const businessCentral = `Entry No.,Date and Time,User ID,Table Caption,Primary Key Field 1 Value,Primary Key Field 2 Value,Field Caption,Type of Change,Old Value,New Value
1,8/23/2026 2:05:00.100 PM,KIM,Vendor Bank Account,V1,MAIN,Bank Branch No.,Modification,004,088
2,8/23/2026 2:05:00.103 PM,KIM,Vendor Bank Account,V1,MAIN,Bank Account No.,Modification,110-111-1111,220-222-2222
3,8/23/2026 2:05:00.103 PM,KIM,Vendor Bank Account,V1,MAIN,Phone No.,Modification,1,2
4,8/23/2026 2:05:00.104 PM,KIM,Vendor Bank Account,V1,MAIN,SWIFT Code,Modification,AAAAKRSE,BBBBKRSE
5,8/23/2026 2:05:00.105 PM,KIM,Vendor Bank Account,V1,USD,Bank Account No.,Insertion,,330-333-3333
6,8/23/2026 3:00:00.000 PM,KIM,Customer Bank Account,C1,MAIN,Bank Account No.,Modification,1,2
7,8/24/2026 9:00:00.000 AM,LEE,Vendor,V2,,Our Account No.,Modification,1,2
8,8/24/2026 9:00:00.000 AM,LEE,Vendor Bank Account,V2,MAIN,IBAN,Modification,DE89370400440532013000,DE02120300000000202051
9,8/25/2026 9:00:00.000 AM,LEE,Vendor Bank Account,V3,MAIN,Bank Branch No.,Modification,004,020
`

func describe(c controls.Change) string {
	return strings.Join(append([]string{c.VendorID, c.ChangedBy, c.OldAccount, c.NewAccount, c.NewBank, c.Source.String()},
		each(c.MoreSources, controls.SourceID.String)...), "|")
}

func TestTheRowsOfOneSaveAreOneChange(t *testing.T) {
	source, _ := sourceOf(t, files{"changelog.csv": businessCentral})
	same(t, []string{
		"V1|KIM|110-111-1111|220-222-2222|088|changelog.csv:3|changelog.csv:2|changelog.csv:5",
		"V1|KIM||330-333-3333||changelog.csv:6",
		"V2|LEE|DE89370400440532013000|DE02120300000000202051||changelog.csv:9",
		"V3|LEE|||020|changelog.csv:10", // it names no account, so it is an error for a person to follow up
	}, each(loaded(t, source).Changes, describe))
	info := open(t, source).Changes.Info()
	same(t, []int{9, 6, 3}, []int{info.Read, info.Used, info.Skipped})
}

func TestNetSuiteSystemNotes(t *testing.T) {
	same(t, []string{"Acme Ltd|J Kim|1111111|2222222|021000021|changes.csv:3|changes.csv:4"}, each(read(t, files{"changes.csv": `Date,Record,Set by,Context,Type,Field,Old Value,New Value
8/23/2026 2:05 pm,Acme Ltd,J Kim,UI,Change,Email,a@example.com,b@example.com
8/23/2026 2:05 pm,Acme Ltd,J Kim,UI,Change,Bank Account Number,1111111,2222222
8/23/2026 2:05 pm,Acme Ltd,J Kim,UI,Change,Bank Number,,021000021
`}).Changes, describe))
}

func TestSystemNotesJoinedToAVendorSearch(t *testing.T) {
	same(t, []string{"V1|J Kim|1111111|2222222||changes.csv:2"}, each(read(t, files{"changes.csv": `Vendor,System Notes : Date,System Notes : Set by,System Notes : Field,System Notes : Old Value,System Notes : New Value
V1,8/23/2026 2:05 pm,J Kim,Bank Account Number,1111111,2222222
`}).Changes, describe))
}

func TestLedgerAccountsAreNoBankAccounts(t *testing.T) {
	same(t, 4, len(read(t, files{"changelog.csv": businessCentral +
		"10,8/26/2026 9:00 AM,LEE,Payment Method,BANK,,Bal. Account No.,Modification,1,2\n" +
		"11,8/26/2026 9:00 AM,LEE,Bank Account Posting Group,OPS,,G/L Account No.,Modification,1,2\n"}).Changes))
}

func TestSAPChangeDocuments(t *testing.T) {
	const log = "OBJECTID;CHANGENR;USERNAME;UDATE;UTIME;TABNAME;FNAME;VALUE_OLD;VALUE_NEW\n" +
		"0000100234;41;KIM;20260803;140500;LFBK;BANKN;1111111;2222222\n" +
		"0000100234;41;KIM;20260803;140500;LFBK;KOINH;A;B\n" +
		"0000100234;42;KIM;20260804;140500;LFB1;KEY;;\n"
	changes := read(t, files{logName: log}).Changes
	same(t, []string{"0000100234|KIM|1111111|2222222||vendor_changes.csv:2|vendor_changes.csv:3"}, each(changes, describe))
	same(t, "41 2026-08-03 14:05:00", changes[0].ID+" "+changes[0].ChangedAt.String())
	// SAP logs a new bank account as the insertion of a key.
	same(t, `vendor_changes.csv:5: the field "KEY" may be a bank account: add "KEY" = "account" under [vendor_changes.values.field] `+
		`in tieout.toml, or give "bank", "detail" or "other"`, refusal(t, files{logName: log + "0000100235;43;KIM;20260805;140500;LFBK;KEY;;\n"}))
}

func TestNoBankFieldIsPassedOverInSilence(t *testing.T) {
	const header = "거래처코드,변경일시,변경항목,변경전,변경후\n"
	for _, field := range []string{"외화계좌", "Bank Details", "Acct #", "Beneficiary Account", "A/C No"} {
		// The second row needs the order of its column, which must not hide the first row's fault.
		log := header + "V1,2026-08-03," + field + ",1,2\nV1,8/23/2026,계좌번호,1,2\n"
		mentions(t, errors.New(refusal(t, files{logName: log})), "vendor_changes.csv:2: the field \""+field+"\" may be a bank account")
		for meaning, count := range map[string]int{"account": 2, "other": 1} {
			same(t, count, len(read(t, files{logName: log, "tieout.toml": `vendor_changes.values.field."` + field + `" = "` + meaning + `"`}).Changes))
		}
	}
	same(t, `vendor_changes.csv: no row names a bank field in column "변경항목": add "NAME OF THE FIELD" = "account" under `+
		`[vendor_changes.values.field] in tieout.toml, even if no account changed`, refusal(t, files{logName: header + "V1,2026-08-03,ZZ01,1,2\n"}))
}

func TestVerdictsAndDerivedIDsDependOnNeitherOrderNorSpelling(t *testing.T) {
	withoutIDs := clean(t).respelled(t, func(g grid) string {
		at := slices.Index(g[0], "change_id")
		return g.rows(func(i int, row []string) []string {
			switch {
			case at == 0:
				return row[1:]
			case at > 0 && i == 0:
				row[at] = "vendor_id"
			case at > 0:
				row[at] = strings.Replace(row[at], "C", "V", 1)
			}
			return row
		}).csv()
	})
	random := rand.New(rand.NewPCG(1, 2))
	for _, contents := range []files{withoutIDs, {logName: businessCentral}} {
		source, _ := sourceOf(t, contents)
		want := verdicts(t, source)
		for range 5 {
			source, _ = sourceOf(t, contents.respelled(t, func(g grid) string {
				random.Shuffle(len(g)-1, func(i, j int) { g[i+1], g[j+1] = g[j+1], g[i+1] })
				return inKorean(g).times("2006. 1. 2.", " 오후 3:04:05").cells(func(column, text string) string {
					if strings.Contains(column, "계좌") {
						return strings.ReplaceAll(text, "-", " ")
					}
					return text
				}).joined(';')
			}))
			same(t, want, verdicts(t, source))
		}
	}
}

func TestApprovalsWithNoChangeIDAreLinkedOneToOne(t *testing.T) {
	source, _ := sourceOf(t, files{
		logName:    "거래처코드,변경자,변경일시,변경후계좌\nV1,U2,2026-08-03 10:00,1111111\nV1,U2,2026-08-10 10:00,2222222\nV1,U2,2026-08-20 10:00,1111111\n",
		"결재내역.csv": "거래처코드,계좌번호,결재자,결재일시,결재결과\nV1,111-1111,U3,2026-08-02,승인\nV1,2222222,U3,2026-08-09,승인\n",
	})
	results := each(verdicts(t, source), func(line string) string { return strings.Fields(line)[3] })
	slices.Sort(results)
	same(t, []string{"fail", "pass", "pass"}, results)
}

func TestConfirmationBeforePayment(t *testing.T) {
	source, _ := sourceOf(t, files{
		"tieout.toml":   `approval_deadline = "before_payment"`,
		logName:         "change_id,vendor_id,changed_at,new_account\nC1,V1,2026-08-03,1111\nC2,V2,2026-08-03,2222\nC3,V3,2026-08-03,3333\n",
		"approvals.csv": "change_id,decision,decided_by,decided_at\nC1,approved,U3,2026-08-04\nC2,approved,U3,2026-08-06\n",
		"payments.csv":  "vendor_id,account,amount,paid_at\nV1,1111,5,2026-08-05\nV2,2222,5,2026-08-05\n",
	})
	same(t, []string{"pass", "fail", "undetermined"}, each(verdicts(t, source), func(line string) string { return strings.Fields(line)[3] }))
}
