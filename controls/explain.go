package controls

import (
	"cmp"
	"strconv"
	"strings"
	"unicode"
)

// phrase is a sentence in English, a newline, and the same in Korean. Its
// {fields} come from the row that a verdict is about, or from the change.
type phrase string

func (p phrase) in(language Language) string {
	english, korean, _ := strings.Cut(string(p), "\n")
	if language == Korean {
		return korean
	}
	return english
}

// cited is what a sentence may say of a row. It holds no account.
type cited struct {
	source           SourceID
	id, who, vendor  string
	stage, word, sum string
	at               Time
	faults           []Fault
}

func (v *View) cite(at place) cited {
	switch at.table {
	case changesTable:
		r := v.changeText.at(at.row)
		return cited{source: r.Source, id: r.ID, vendor: r.VendorID, at: r.ChangedAt, faults: r.Faults}
	case approvalsTable:
		r := v.approvalText.at(at.row)
		return cited{source: r.Source, id: r.ID, who: r.DecidedBy, stage: r.Stage, word: string(r.Decision), at: r.DecidedAt, faults: r.Faults}
	case vendorsTable:
		r := v.masterText.at(at.row)
		return cited{source: r.Source, vendor: r.VendorID, word: r.Holder, faults: r.Faults}
	case openingTable:
		r := v.openingText.at(at.row)
		return cited{source: r.Source, vendor: r.VendorID, faults: r.Faults}
	case evidenceTable:
		r := v.evidenceText.at(at.row)
		return cited{source: r.Source, id: r.ID, who: r.VerifiedBy, at: r.VerifiedAt, faults: r.Faults}
	case paymentsTable:
		r := v.paymentText.at(at.row)
		return cited{source: r.Source, id: r.ID, at: r.PaidAt, sum: formatMoney([]Money{{r.Amount, r.Currency}}), faults: r.Faults}
	case usersTable:
		r := v.userText.at(at.row)
		return cited{source: r.Source, who: r.ID, faults: r.Faults}
	}
	return cited{}
}

// sentence explains a verdict on the row that was tried. Free text from a cell
// stands in quotes, which is where package evidence looks for account numbers.
func (v *View) sentence(decided verdict) string {
	about := v.cite(decided.about)
	var out strings.Builder
	for rest := decided.why.in(v.language); ; {
		before, after, found := strings.Cut(rest, "{")
		if out.WriteString(before); !found {
			return out.String()
		}
		var name string
		name, rest, _ = strings.Cut(after, "}")
		out.WriteString(v.field(name, &about))
	}
}

func (v *View) field(name string, about *cited) string {
	switch name {
	case "id":
		if about.id == "" || garbled(about.faults) {
			return about.source.String()
		}
		return about.id
	case "source":
		return about.source.String()
	case "who":
		return cmp.Or(about.who, phrase("an unnamed person\n이름 없는 사용자").in(v.language))
	case "vendor":
		return about.vendor
	case "word":
		if korean, known := map[Decision]string{Rejected: "반려", Revoked: "승인취소", Pending: "대기"}[Decision(about.word)]; known && v.language == Korean {
			return quote(korean)
		}
		return quote(about.word)
	case "sum":
		return about.sum
	case "at":
		return v.when(about.at)
	case "stage":
		if about.stage == "" {
			return ""
		}
		return phrase(" (stage \n(단계 ").in(v.language) + quote(about.stage) + ")"
	case "changed_at":
		return v.when(v.change.changedAt)
	case "requested_at":
		return v.when(v.change.requestedAt)
	case "deadline":
		if v.settings.ApprovalDeadline == BeforePayment {
			return phrase("the first payment to the new account\n새 계좌 첫 지급").in(v.language)
		}
		return strings.ReplaceAll(phrase("the change on {}\n변경({})").in(v.language), "{}", v.when(v.change.changedAt))
	case "required":
		return strconv.Itoa(v.settings.RequiredApprovers)
	case "approval_days":
		return strconv.Itoa(v.settings.ApprovalDays)
	case "paid_soon_days":
		return strconv.Itoa(v.settings.PaidSoonDays)
	case "dormant_days":
		return strconv.Itoa(v.settings.DormantDays)
	case "frequent_days":
		return strconv.Itoa(v.settings.FrequentDays)
	}
	// Any other field is the change's fault in the column of that name, after "fault:".
	column := strings.TrimPrefix(name, "fault:")
	for _, fault := range v.changeText.at(v.row).Faults {
		if fault.Column == column {
			return ": " + quote(cmp.Or(fault.Value, fault.Problem))
		}
	}
	return ""
}

// when leaves out an offset that is the zone's own or, with no zone, the change's.
func (v *View) when(at Time) string {
	if !at.IsKnown() {
		return phrase("an unknown date\n날짜 미상").in(v.language)
	}
	usual := v.change.changedAt.offset()
	if v.zone != nil {
		_, seconds := at.Start().In(v.zone).Zone()
		usual = int64(seconds) * secondMillis
	}
	if at.offset() == usual {
		at.bits &^= zonedBit
	}
	return at.String()
}

const maxQuoted = 80

// quote cuts a long cell after a word, so that no account number is cut in two
// and so slips past masking.
func quote(cell string) string {
	if characters := []rune(cell); len(characters) > maxQuoted {
		cell = strings.TrimRightFunc(string(characters[:maxQuoted]), func(c rune) bool { return !unicode.IsLetter(c) }) + "…"
	}
	return strconv.Quote(cell)
}

// formatMoney writes sums with grouped digits, such as "1,200,000 KRW, 35.5 USD".
func formatMoney(sums []Money) string {
	var parts []string
	for _, money := range sums {
		whole, fraction, _ := strings.Cut(cmp.Or(money.Amount, "?"), ".")
		for i := len(whole) - 3; i > 0 && whole[i-1] != '-'; i -= 3 {
			whole = whole[:i] + "," + whole[i:]
		}
		if fraction != "" {
			whole += "." + fraction
		}
		if strings.ContainsFunc(money.Currency, unicode.IsNumber) {
			money.Currency = quote(money.Currency)
		}
		parts = append(parts, strings.TrimSpace(whole+" "+money.Currency))
	}
	return cmp.Or(strings.Join(parts, ", "), "?")
}
