package folder_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/controls"
)

func each[R, V any](records []R, value func(R) V) (values []V) {
	for _, record := range records {
		values = append(values, value(record))
	}
	return values
}

func changeTimes(data controls.Data) []string {
	return each(data.Changes, func(c controls.Change) string {
		if c.ChangedAt.IsUnreadable() {
			return "?"
		}
		return c.ChangedAt.String()
	})
}

func TestTimesKeepTheirPrecision(t *testing.T) {
	for want, texts := range map[string][]string{
		"2026-08-03": {"2026-08-03", "2026/08/03", "2026.08.03", "2026. 8. 3.", "2026년 8월 3일", "2026년 08월 03일 (월)", "20260803", "03.08.2026",
			"3-Aug-2026", "03-AUG-26", "August 3rd, 2026", "Mon, 3 Aug 2026", "２０２６－０８－０３"},
		"2026-08-03 14:05":        {"2026-08-03 14:05", "2026-08-03 오후 2:05", "2026년 8월 3일 14시 5분", "202608031405", "2026-08-03 2:05PM"},
		"2026-08-03 14:05:00":     {"2026. 8. 3. 14:05:00", "2026. 8. 3. PM 2:05:00", "2026-08-03T14:05:00", "20260803140500", "2026-08-03  14:05:00"},
		"2026-08-03 00:05":        {"2026-08-03 오전 12:05", "2026-08-03 12:05 am", "2026-08-03 0:05"},
		"2026-08-03 12:05":        {"2026-08-03 오후 12:05"},
		"2026-08-23 14:05":        {"8/23/2026 2:05 pm", "23/8/2026 14:05", "08.23.2026 14:05"},
		"2026-08-03 14:05:00.120": {"2026-08-03 14:05:00.12", "2026-08-03 14:05:00.1204567"},
		"2026-08-08":              {"08/08/2026"},
		"?": {"2026-02-30", "2026-08-10 25:61:00", "2026-08-03 오후 14:05x", "2026-08", "13/13/2026", "어제", "2026-08-03 14:05 EST", "########",
			"2026-08-03 ~ 2026-08-04", "20261303"},
		"": {"", "NULL", "00000000", "0000-00-00"},
	} {
		for _, text := range texts {
			if got := changeTimes(read(t, files{logName: logAt(text)})); !slices.Equal(got, []string{want}) {
				t.Errorf("%q was read as %q, want %q", text, got, want)
			}
		}
	}
}

func TestOneDateSettlesItsColumnWhereverItStands(t *testing.T) {
	same(t, []string{"2026-08-03", "2026-08-23"}, changeTimes(read(t, files{logName: logAt("8/3/2026", "8/23/2026")})))
	same(t, []string{"2026-08-23", "2026-03-08"}, changeTimes(read(t, files{logName: logAt("23/8/2026", "8/3/2026")})))
	far := logAt("8/3/2026") + strings.Repeat("C,V1,8/3/2026,220-222-2222\n", 6000) + "C,V1,8/23/2026,1\n"
	same(t, "2026-08-03", changeTimes(read(t, files{logName: far}))[0])
}

func TestADateAndATimeInTwoColumns(t *testing.T) {
	const header = "vendor_id,new_account,Day,Clock\n"
	for cells, want := range map[string]string{
		"20260803,140500":                         "2026-08-03 14:05:00",
		"20260803,93000":                          "2026-08-03 09:30:00",
		"20260803,930":                            "?",
		"2026-08-03,오후 2:05":                      "2026-08-03 14:05",
		"2026-08-03,":                             "2026-08-03",
		",14:05":                                  "",
		"2026-08-03 00:00:00,14:05":               "2026-08-03 14:05",
		"2026-08-03 00:00:00,":                    "2026-08-03",
		"2026-08-03,NULL":                         "2026-08-03",
		"2026-08-03 14:05,14:05:33":               "2026-08-03 14:05:33",
		"2026-08-03 14:05,":                       "2026-08-03 14:05",
		"2026-08-03 14:05,05:05:33":               "?",
		"2026-08-03,2026-08-03 14:05":             "2026-08-03 14:05",
		"2026-08-03,1899-12-30 14:05:00":          "2026-08-03 14:05:00",
		"2026-08-03 00:00:00,1900-01-01 14:05:00": "2026-08-03 14:05:00",
		"2026-08-03,2026-08-04 14:05":             "?",
	} {
		data := read(t, files{logName: header + "V1,1," + cells, "tieout.toml": `vendor_changes.columns.changed_at = ["Day", "Clock"]`})
		if got := changeTimes(data); !slices.Equal(got, []string{want}) {
			t.Errorf("%q was read as %q, want %q", cells, got, want)
		}
	}
	// Business Central has both, and its Time may be in another zone.
	same(t, []string{"2026-08-03 14:05"}, changeTimes(read(t, files{logName: "vendor_id,new_account,Date and Time,Time\nV1,1,2026-08-03 14:05,05:05:33"})))
}

func TestTimeSettings(t *testing.T) {
	for _, c := range []struct{ settings, text, want string }{
		{seoul, "2026-08-03T16:00:00Z", "2026-08-04 01:00:00+09:00"},
		{seoul + `vendor_changes.timezone = "UTC"`, "2026-08-03 16:00:00", "2026-08-04 01:00:00+09:00"},
		{`timezone = "America/New_York"`, "2026-03-08 02:30:00", "?"},
		{`vendor_changes.time_layout = "DD/MM/YYYY"`, "3/8/2026 2:05 pm", "2026-08-03 14:05"},
		{`vendor_changes.time_layout = "DD/MM/YYYY"`, "8/23/2026", "?"},
		{`vendor_changes.time_layout = "MM/DD/YYYY"`, "03.08.2026", "2026-03-08"},
		{`vendor_changes.time_layout.changed_at = "YYMMDD hhmmss"`, "260803 140500", "2026-08-03 14:05:00"},
		{`vendor_changes.time_layout = "DDMMYYYY"`, "03082026", "2026-08-03"},
		{`vendor_changes.time_layout = "serial"`, "46237.5", "2026-08-03 12:00"},
		{`vendor_changes.time_layout = "serial"`, "46237", "2026-08-03"},
	} {
		if got := changeTimes(read(t, files{logName: logAt(c.text), "tieout.toml": c.settings})); !slices.Equal(got, []string{c.want}) {
			t.Errorf("%q under %s was read as %q, want %q", c.text, c.settings, got, c.want)
		}
	}
}

func TestThePeriod(t *testing.T) {
	source, _ := sourceOf(t, files{
		logName:       logAt("2026-07-31 23:59:59", "2026-08-01", "2026-08-31 23:59:59", "2026-09-01"),
		"tieout.toml": seoul + "period_start = 2026-08-01\nperiod_end = \"2026.08.31\"",
	})
	same(t, []string{"C2", "C3"}, each(verdicts(t, source), func(line string) string { return line[:2] }))
}

func TestAmounts(t *testing.T) {
	for _, c := range []struct {
		currency, settings string
		texts, want        []string
	}{
		{"", "", []string{"1,200,000원", "₩1,200,000", `\1,200`, "(1,200)", "1,200-", "KRW -5"}, []string{"1200000 KRW", "1200000 KRW", "1200 KRW", "-1200 ", "-1200 ", "-5 KRW"}},
		{"KRW", "", []string{"(1,200)", "1,200-"}, []string{"-1200 KRW", "-1200 KRW"}},
		{"eur", "", []string{"1.234", "1.234,56"}, []string{"1234 EUR", "1234.56 EUR"}},
		{"KWD", "", []string{"1.234", "0.500"}, []string{"1.234 KWD", "0.500 KWD"}},
		{"USD", "", []string{"$12,345,678,901,234,567,890.01", "€5", "1.23457E+11", "12,34,5", "five", ""},
			[]string{"12345678901234567890.01 USD", " USD", " USD", " USD", " USD", " USD"}},
		{"KRW", "payments.amount_scale = 1000", []string{"1,200", "0.5"}, []string{"1200000 KRW", "500 KRW"}},
		{"USD", "payments.amount_scale = 0.01", []string{"5"}, []string{"0.05 USD"}},
		{"EUR", `payments.decimal_mark = ","`, []string{"1,234", "1.234"}, []string{"1.234 EUR", "1234 EUR"}},
	} {
		payments := read(t, paying(c.currency, c.texts...).with(files{"tieout.toml": c.settings})).Payments
		same(t, c.want, each(payments, func(p controls.Payment) string { return p.Amount + " " + p.Currency }))
		for _, p := range payments {
			if (p.Amount == "") != (p.Faults != nil) {
				t.Errorf("an amount must be read or reported: %+v", p)
			}
		}
	}
}

func TestOnlyAKnownWordApproves(t *testing.T) {
	const settings = "[approvals.values.decision]\n\"합의\" = \"approved\"\n\"Accepted\" = \"pending\""
	for word, want := range map[string]string{
		"승인": "pass", " Approved ": "pass", "승인 완료": "pass", "합의": "pass", "반려": "fail", "승인취소": "fail", "대기": "fail", "미승인": "fail", "accepted": "fail",
		"후결": "undetermined", "조건부 승인": "undetermined", "not approved": "undetermined", "approved?": "undetermined", "Y": "undetermined", "": "undetermined",
	} {
		source, _ := sourceOf(t, files{
			logName: logHeader + logRow, "tieout.toml": settings,
			"approvals.csv": "approval_id,change_id,decision,decided_by,decided_at\nA1,C1," + word + ",U3,2026-08-02\n",
		})
		if got := strings.Fields(verdicts(t, source)[0])[3]; got != want {
			t.Errorf("R-02 with the decision %q is %s, want %s", word, got, want)
		}
	}
}

func TestAccountsThatPassedThroughANumber(t *testing.T) {
	for _, c := range []struct{ logged, approved, want string }{
		{"1234567890.0", "123-456-7890", "pass"},
		{"1,234,567,890", "1234567890", "pass"},
		{"1,234,567,890,123,450", "1234567890123456", "undetermined"},
		{"1,234,567,890,123,450", "1234567890123450", "undetermined"},
		{"1234567890123450.0", "1234567890123450", "undetermined"},
		{"1.23457E+11", "1.23457E+11", "undetermined"},
		{"1,23457E+11", "1,23457E+11", "undetermined"},
		{"#N/A", "#N/A", "undetermined"},
		{"########", "########", "undetermined"},
	} {
		source, _ := sourceOf(t, files{
			logName:         grid{{"change_id", "vendor_id", "changed_at", "new_account"}, {"C1", "V1", "2026-08-03", c.logged}}.csv(),
			"approvals.csv": grid{{"change_id", "decision", "decided_by", "decided_at", "account"}, {"C1", "approved", "U3", "2026-08-02", c.approved}}.csv(),
			"vendors.csv":   grid{{"vendor_id", "account"}, {"V1", c.approved}}.csv(),
		})
		if got := strings.Fields(verdicts(t, source)[0])[5]; got != c.want {
			t.Errorf("R-04 for %q against %q is %s, want %s", c.logged, c.approved, got, c.want)
		}
	}
}

func TestAPersonWhoseIDPassedThroughANumberIsStillThatPerson(t *testing.T) {
	source, _ := sourceOf(t, files{
		logName:         "change_id,vendor_id,requested_by,changed_at,new_account\n41,V1,1001.0,2026-08-03,1111\n",
		"approvals.csv": "change_id,decision,decided_by,decided_at\n41.0,approved,1001,2026-08-02\n",
	})
	same(t, []string{"41 review pass pass fail not_tested"}, verdicts(t, source))
}

func TestStripLeadingZeros(t *testing.T) {
	contents := files{
		logName:         "change_id,vendor_id,changed_by,changed_at,new_account\n041,0000100234,01001,2026-08-03,01111\n",
		"approvals.csv": "change_id,decision,decided_by,decided_at,account\n41,approved,1001,2026-08-02,01111\n",
		"vendors.csv":   "vendor_id,account\n100234,01111\n",
	}
	source, dir := sourceOf(t, contents)
	same(t, []string{"041 review pass fail not_applicable not_applicable shared_account"}, verdicts(t, source))
	write(t, dir, files{"tieout.toml": "strip_leading_zeros = true"})
	same(t, []string{"41 review pass pass fail pass"}, verdicts(t, source))
	same(t, "01111", loaded(t, source).Changes[0].NewAccount)
}

func TestEveryRowIsAccountedFor(t *testing.T) {
	source, _ := sourceOf(t, files{logName: "Vendor changes\n\n" + logHeader + logRow + ",,,\n" + logHeader +
		"C2,V2,U1,U2,2026-08-23,1,2,\"two\r\nlines\",\n" + // lines 7 and 8
		"C3,V3,U1,U2,soon,1,2,,\n" +
		"C4,V4,U1,U2,2026-08-23,1,2,moved, by letter,now\n" +
		"C5,V5\n" +
		"Total,V6,U1,U2,2026-08-23,1,2,,\n" +
		"a remark that nobody can place\n" +
		"Total,6\n"})
	changes := loaded(t, source).Changes
	same(t, []int{4, 7, 9, 10, 11, 12, 13}, each(changes, func(c controls.Change) int { return c.Source.Line }))
	same(t, []int{0, 0, 1, 1, 1, 0, 1}, each(changes, func(c controls.Change) int { return len(c.Faults) }))
	info := open(t, source).Changes.Info()
	same(t, []int{12, 3, 5, 4}, []int{info.Read, info.Used, info.Skipped, info.Unreadable})
}

func TestARecordNamedLikeATotalIsKept(t *testing.T) {
	for name, contents := range map[string]string{
		"by its account":       "vendor_name,vendor_id,account\nTotal,100234,110-111-1111\n",
		"by a short account":   "vendor_name,vendor_id,account\nAcme Total,V1,1234\n",
		"with no account":      "vendor_name,vendor_id,account\nKorea Total,V1,\n",
		"with a numeric id":    "vendor_name,vendor_id,account\n한화 Total,100234,\n",
		"with a Korean ending": "vendor_name,vendor_id,account\n한빛 계,100234,123456\n",
	} {
		if got := len(read(t, files{"vendors.csv": contents}).Vendors); got != 1 {
			t.Errorf("%s: %d vendors, want 1", name, got)
		}
	}
}

func TestRolesStandForPermissions(t *testing.T) {
	users := read(t, files{
		"users.csv":   "사번,권한,사용여부\nU1,\"감사, 구매\",여\nU2,재무팀장|audit:read,N\n",
		"tieout.toml": "[users.values.permissions]\n\"재무팀장\" = \"vendor:approve\"\n\"감사\" = \"audit:read;audit:review\"",
	}).Users
	same(t, []string{"active audit:read audit:review 구매", "inactive vendor:approve audit:read"},
		each(users, func(u controls.User) string { return u.Status + " " + strings.Join(u.Permissions, " ") }))
}

func TestYesUnderInactiveMeansInactive(t *testing.T) {
	for _, header := range []string{"Inactive", "퇴사여부"} {
		users := read(t, files{logName: logHeader, "users.csv": "user_id," + header + "\nU1,Yes\nU2,N\n"}).Users
		same(t, []string{controls.Inactive, controls.Active}, []string{users[0].Status, users[1].Status})
	}
}
