package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
)

// say picks the paper's language. Each phrase stands beside its translation, so
// that neither can be forgotten.
func (d *document) say(english, korean string) string {
	if d.Language == controls.Korean {
		return korean
	}
	return english
}

// sayf is say with values. Whole numbers arrive grouped, for %s.
func (d *document) sayf(english, korean string, values ...any) string {
	for i, value := range values {
		if n, ok := value.(int); ok {
			values[i] = grouped(strconv.Itoa(n))
		}
	}
	return fmt.Sprintf(d.say(english, korean), values...)
}

func (d *document) column(english, korean string, width int) column {
	return column{d.say(english, korean), width}
}

type wording struct {
	english, korean string
	tone            tone
}

// codes puts into words the values that JSON gives as codes.
var codes = map[string]wording{
	"normal": {"Normal", "정상", good}, "review": {"Review", "검토 필요", warning}, "error": {"Error", "입력 오류", bad},

	"pass": {"Pass", "충족", good}, "fail": {"Fail", "미충족", bad}, "undetermined": {"Undetermined", "판단 불가", warning},
	"not_applicable": {"n/a", "해당 없음", faint}, "not_tested": {"Not tested", "미실시", warning},

	"waived": {"Waived", "면제", warning}, "partial": {"Partly tested", "일부 실시", warning}, "note": {"Note", "참고", neutral},
	"completeness": {"Completeness", "완전성", neutral}, "accounts": {"Accounts", "계좌", neutral}, "period": {"Period", "기간", neutral},

	"no_exception": {"No exception", "예외 없음", good}, "follow_up": {"Follow-up", "후속 조치", warning}, "exception": {"Exception", "예외", bad},
	"evidence_changed": {"Stale: the evidence changed", "재검토 필요: 증빙 변경", bad},
	"draft_changed":    {"Stale: the draft changed", "재검토 필요: 초안 변경", bad},
	"case_removed":     {"No longer in the exports", "현재 자료에 없음", bad},

	"added": {"Added", "추가", bad}, "removed": {"Removed", "삭제", bad},

	"approved": {"Approved", "승인", neutral}, "rejected": {"Rejected", "반려", neutral}, "revoked": {"Revoked", "승인 취소", neutral},
	"pending": {"Pending", "대기", neutral}, "verified": {"Verified", "확인됨", neutral}, "missing": {"Missing", "누락", neutral},
	"active": {"Active", "사용 중", neutral}, "inactive": {"Inactive", "사용 중지", neutral},
	"paid": {"Paid", "지급 완료", neutral}, "cancelled": {"Cancelled", "취소", neutral}, "proposed": {"Proposed", "지급 예정", neutral},

	"random": {"Random", "무작위", neutral}, "systematic": {"Systematic", "계통", neutral},
	"stratified": {"Stratified", "층화", neutral}, "monetary-unit": {"Monetary-unit", "금액단위", neutral},
	"input_error": {"Input error", "입력 오류", neutral}, "zero_amount": {"Zero amount", "금액 0", neutral},
	"negative_amount": {"Negative amount", "음수 금액", neutral}, "unreadable_amount": {"Unreadable amount", "금액 판독 불가", neutral},
}

// coded words a code, and passes any other text through.
func coded[S ~string](d *document, code S) cell {
	if w, ok := codes[string(code)]; ok {
		c := cell{text: d.say(w.english, w.korean), tone: w.tone}
		if strings.Count(w.english, " ") < 2 {
			c.kind = token
		}
		return c
	}
	return text(string(code))
}

// moment gives a ledger's time in the zone of the evidence.
func (d *document) moment(t time.Time) string { return t.In(d.zone).Format("2006-01-02 15:04:05 MST") }

// grouped puts commas in a decimal's whole part.
func grouped(decimal string) string {
	end := strings.IndexByte(decimal+".", '.')
	for at := end - 3; at > 0 && decimal[at-1] != '-'; at -= 3 {
		decimal = decimal[:at] + "," + decimal[at:]
	}
	return decimal
}

// join leaves out the blank parts.
func join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// named is "name: value", or blank with no value.
func (d *document) named(english, korean, value string) string {
	if value == "" {
		return ""
	}
	return d.say(english, korean) + ": " + value
}
