package evidence_test

import (
	"encoding/json"
	"errors"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/controls/controlstest"
	"github.com/tieout/tieout/evidence"
)

func TestAccountsAreMaskedEverywhere(t *testing.T) {
	const spellings = "to 220/000/222222, ２２００００２２２２２２ or 1002-456-789012"
	leaky := controls.Rule{ID: "X", Test: func(c *controls.Case) controls.Finding {
		return controls.Finding{Result: controls.Fail, Detail: "see " + c.Change.NewAccount}
	}}
	d := newDoor(t, func(d *controls.Data) {
		d.Changes[0].Reason, d.Vendors[0].Name, d.Vendors[0].Holder, d.Evidence[0].Location = spellings, spellings, spellings+" Kim", spellings
		d.Approvals[0].Note, d.Approvals[0].Stage, d.Approvals[0].Decision = spellings, spellings, spellings
		d.Payments[0].Account, d.Payments[0].Faults = "990-000-992222", []controls.Fault{{Column: "amount", Value: spellings}}
		d.Settings.SharedAccountsAllowed, d.Opening = []string{"1002-456-789012"}, []controls.VendorAccount{{VendorID: "V2", Account: "1002-456-789012"}}
	}, leaky)
	caller := evidence.Caller{User: controlstest.Auditor}
	file, err := d.Case(t.Context(), caller, evidence.CaseQuery{ChangeID: controlstest.ChangeID})
	if err != nil {
		t.Fatal(err)
	}
	_, missing := d.Case(t.Context(), caller, evidence.CaseQuery{ChangeID: "1002-456-789012"})
	shown := []any{file, missing.Error(), d.entries(t)}
	if err := d.Read(t.Context(), caller, func(run *evidence.Run) error {
		row, rowErr := run.Row(0)
		gaps, gapsErr := run.Coverage()
		unlogged, unloggedErr := run.Unlogged(controls.Window{})
		shown = append(shown, row, gaps, unlogged, run.Settings)
		return errors.Join(rowErr, gapsErr, unloggedErr)
	}); err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(shown)
	for _, secret := range []string{"222222", "111111", "２２２２２２", "789012", "992222"} {
		if at := strings.Index(string(encoded), secret); at >= 0 {
			t.Errorf("%s is shown: %s", secret, encoded[max(at-150, 0):at+20])
		}
	}
	if got, want := file.Change.Reason+" "+file.Payments[0].Account, "to ****2222 (A), ****2222 (A) or ****9012 ****2222 (B)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFullAccountsNeedReviewAndAreLogged(t *testing.T) {
	d, query := newDoor(t, func(d *controls.Data) { d.Settings.Readers = []string{"guest"} }), evidence.CaseQuery{ChangeID: controlstest.ChangeID, FullAccounts: true}
	if _, err := d.Case(t.Context(), evidence.Caller{User: "guest"}, query); !errors.Is(err, evidence.ErrDenied) {
		t.Errorf("for a reader: %v", err)
	}
	file, err := d.Case(t.Context(), evidence.Caller{User: controlstest.Auditor}, query)
	if err != nil || file.Change.NewAccount != controlstest.NewAccount || !strings.Contains(string(d.entries(t)[2].Body), `"full_accounts":true`) {
		t.Errorf("for a reviewer: %+v, %v", file, err)
	}
}

func TestMaskText(t *testing.T) {
	for text, want := range map[string]string{
		"국민 123456-04-567890으로 변경":               "국민 ****7890으로 변경",
		"110 223 333444 (신한)":                    "****3444 (신한)",
		"acct110223333444":                       "acct****3444",
		"IBAN DE89 3704 0044 0532 0130 00 now":   "IBAN ****3000 now",
		"GB29NWBK60161331926819":                 "****6819",
		"2026-08-10 110-223-333444":              "2026-08-10 ****3444",
		"U102 2026-08-12 14:00, R-02 2026.8.3":   "",
		"110-223-333444 2026-08-10":              "****3444 2026-08-10",
		"to 110/223/333444":                      "to ****3444",
		"26.08.10 14:00:00, 2026-08-32 14:00:00": "",
		"2026-08-1012345":                        "****2345",
		"2026-08-10 12345678":                    "2026-08-10 ****5678",
		"on 2026-08-10 14:00:00, 1,200,000,000":  "",
		"2026. 8. 3. and 20260803, 03.08.2026":   "",
		"CHG-2608-023, PAY-00000123, ****1234":   "",

		"7391  582  640417, 7391\t582\n640417":       "****0417, ****0417",
		"7391\u200b582\u00ad640417, 7391·582ㅡ640417": "****0417, ****0417",
		"7391--582--640417, 7391. 582 / 640417":      "****0417, ****0417",
		"20120304 567890, 301-2012-03-11":            "****7890, ****0311",
		"FR14 2004 1010 0505 0001 3M02 606":          "****2606",
		"MT84MALT011000012345MTLCAST001S":            "****001S",
		"GB29-NWBK-6016-1331-9268-19":                "****6819",
		"BE68 5390 0754 7034 from EUR":               "****7034 from EUR",
		"계좌번호는 4817263, account no. KB73915826":      "계좌번호는 ****7263, account no. KB****5826",
		"계좌 110223333000 원화":                         "계좌 ****3000 원화",

		"1. 110-223-333444\n2. 1002-456-789012 3건": "1. ****3444\n2. ****9012 3건",
		"110 223 333444 2026년 8월":                  "****3444 2026년 8월",

		"증빙/2026-08/001.pdf, docs/2026/08/10/0001.pdf":      "",
		"품의-2026-0001, 12 500 000 EUR":                      "",
		"46200000원, KRW 184800000, $1234567.89":             "",
		"CHG-2608-023 146,200,000 KRW, order 4817263":       "",
		"2026.08.01-2026.08.31, 2025 / 2026, U102 20260812": "",
		"scan_20260810.pdf, IMG_20260810_143000.jpg":        "",
		"2026-08-10T14:00:00+09:00, 2026. 8. 13. 14:00":     "",
	} {
		if want == "" {
			want = text
		}
		if got := evidence.MaskText(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func shownCase(t *testing.T, d door, id string) string {
	t.Helper()
	file, err := d.Case(t.Context(), evidence.Caller{User: controlstest.Auditor}, evidence.CaseQuery{ChangeID: id})
	shown := []any{file}
	if err := errors.Join(err, d.Read(t.Context(), evidence.Caller{}, func(run *evidence.Run) error {
		rows, _ := run.Select(t.Context(), controls.Filter{})
		return run.EachRow(t.Context(), rows, func(row controls.Row) error { shown = append(shown, row); return nil })
	})); err != nil {
		t.Fatal(err)
	}
	encoded, _ := json.Marshal(append(shown, d.entries(t)))
	return string(encoded)
}

func TestAccountsInTheWrongCellAreMasked(t *testing.T) {
	const account = "7391582640417"
	faults := []controls.Fault{{Column: "decided_at", Value: "011"}}
	d := newDoor(t, func(d *controls.Data) {
		d.Approvals[0].DecidedBy, d.Approvals[0].Faults = account, faults
		d.Payments[0].Amount, d.Payments[0].Currency, d.Payments[0].Faults = account, "500", faults
		d.Evidence[0].Account, d.Evidence[0].VerifiedBy = account, account
		d.Changes = append(d.Changes, controls.Change{ID: "to " + account})
	})
	for _, id := range []string{controlstest.ChangeID, "to ****0417"} {
		if shown := shownCase(t, d, id); strings.Contains(shown, account) {
			t.Errorf("%s shows the account: %s", id, shown)
		}
	}
}

func TestACasesOwnIDsAndAmountsAreNotMasked(t *testing.T) {
	const note = "PAY-2026-0000123 paid 46213579 on 2026-08-10, see docs/PAY-2026-0000123.pdf: 1,260,810 unknown"
	d := newDoor(t, func(d *controls.Data) {
		d.Payments[0].ID, d.Payments[0].Amount, d.Approvals[0].Note = "PAY-2026-0000123", "46213579", note
		d.Approvals[0].Account, d.Evidence[0].Account = "260810", "unknown"
	})
	if shown := shownCase(t, d, controlstest.ChangeID); !strings.Contains(shown, note) {
		t.Errorf("the note is garbled: %s", shown)
	}
}

func TestNoSpellingOfALongAccountShows(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 5000 {
		digits := strconv.Itoa(1e11 + random.IntN(9e11))
		first, second := 3+random.IntN(2), 6+random.IntN(3)
		separator := pick("", "-", " ", ".", "/", "_", " - ", "  ", "\u00a0", "–", "\u200b", "\n")
		text := pick("", "국민 ", "신한", "U102 ", "2026-08-10 ", "14:00 ", "1,200 ", "(", "KB", "CHG-2608-023: ", "docs/") +
			digits[:first] + separator + digits[first:second] + separator + digits[second:] + pick("", "으로", ".", ".pdf", " 2026-08-10", ", 1,200", ")")
		masked := evidence.MaskText(text)
		if !strings.Contains(masked, "****"+digits[8:]) || strings.Contains(masked, digits[:first]+separator+digits[first:second]) {
			t.Fatalf("%q became %q", text, masked)
		}
		if again := evidence.MaskText(masked); again != masked {
			t.Fatalf("%q became %q, and then %q", text, masked, again)
		}
	}
}
