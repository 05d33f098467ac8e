package schema

import (
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
)

// meaning is a word of ours, with the folded words that stand for it.
type meaning struct{ ours, theirs string }

// What a row of a field-level log is about.
const (
	AccountField = "account"
	IBANField    = "iban"
	BankField    = "bank"
	// BankNameField gives way to a bank's code in the same save.
	BankNameField = "bank_name"
	// DetailField is a bank detail that is cited, but not compared.
	DetailField = "detail"
	// Other is a field or a table that has nothing to do with a vendor's bank account.
	Other = "other"
)

// Under these headers, yes means a column's first word.
const (
	activeFlags   = "active isactive enabled 사용여부 재직여부"
	approvedFlags = "approved isapproved 승인여부"
	verifiedFlags = "verified isverified 확인여부 검증여부"
)

// Under these, yes means inactive.
const inactiveFlags = "inactive isinactive 퇴사여부 퇴직여부"

var (
	decisions = []meaning{
		{string(controls.Approved), "approve accepted confirmed 승인 승인완료 승인됨 최종승인 결재완료 결재승인 전결"},
		{string(controls.Rejected), "reject denied declined refused 반려 반려됨 거절 거부 부결 기각 승인거절 승인거부"},
		{string(controls.Revoked), "revoke withdrawn recalled cancelled canceled 승인취소 결재취소 상신취소 승인철회 취소 철회 회수"},
		{string(controls.Pending), "waiting open submitted inprogress inreview onhold pendingapproval awaitingapproval " +
			"대기 대기중 승인대기 결재대기 진행 진행중 결재중 상신 보류 미결 미결재 미승인 검토중"},
	}
	activity = []meaning{
		{controls.Active, "enabled 활성 사용 사용중 정상 재직 재직중 거래중"},
		{controls.Inactive, "disabled locked blocked suspended terminated deleted 비활성 미사용 사용중지 사용안함 중지 정지 잠금 퇴사 퇴직 휴직 거래중지 폐업"},
	}
	verification = []meaning{
		{controls.Verified, "confirmed 확인 확인완료 확인됨 검증 검증완료 검증됨"},
		{"pending", "waiting inprogress unverified 대기 대기중 확인중 확인대기 검증중 진행중 미확인"},
		{"missing", "누락 없음 미제출 미첨부"},
	}
	settlement = []meaning{
		{"paid", "completed cleared 정상 지급 지급완료 완료 이체완료 송금완료"},
		{controls.Cancelled, "canceled void voided 취소 취소됨 지급취소 이체취소"},
		{controls.Proposed, "proposal planned scheduled 예정 지급예정 제안 지급제안"},
	}
	fields = []meaning{
		{AccountField, accounts + " account# bankaccount# 지급계좌 지급계좌번호 입금계좌 입금계좌번호"},
		{IBANField, "ibanno ibannumber"},
		{BankField, "bankcode bankkey bankid bankl bankno banknumber bankbranchno routingnumber bankroutingnumber sortcode bsb 은행코드 금융기관코드"},
		{BankNameField, "은행 은행명 금융기관 거래은행"},
		{DetailField, "accountholder accountholdername bankaccountname bankaccounttype koinh swift swiftcode bic bankbranch branchcode " +
			"transitno bankclearingcode preferredbankaccountcode 예금주 예금주명 계좌주 계좌구분 계좌종류 지점 지점명"},
		{Other, "ouraccountno {g/l,gl,bal,balancing}account{no,number}"},
	}
	entities = []meaning{
		{"vendor", ""},
		{Other, "customer customerbankaccount employee bankaccount companyinformation lfa1 lfb1 lfb5 lfbw lfm1 adrc adr6 kna1 knb1 knbk"},
	}
)

// Ours lists the words that the column's values can stand for. It is empty if
// they are free text.
func (s Spec) Ours() (words []string) {
	for _, m := range s.values {
		words = append(words, m.ours)
	}
	return words
}

// Words maps each folded word that the column knows, under the given header, to ours.
func (s Spec) Words(header string) map[string]string {
	words := map[string]string{}
	add := func(ours, theirs string) {
		for _, word := range expand(theirs) {
			words[word] = ours
		}
	}
	for _, m := range s.values {
		add(m.ours, FoldWord(m.ours)+" "+m.theirs)
	}
	const yes, no = "y yes true 1 예 여", "n no false 0 아니오 아니요 부"
	if len(s.values) > 1 && slices.Contains(strings.Fields(activeFlags+" "+approvedFlags+" "+verifiedFlags), Fold(header)) {
		add(s.values[0].ours, yes)
		if s.Column == Status { // a decision that is not yes may be a refusal or a wait
			add(s.values[1].ours, no)
		}
	} else if s.Column == Status && slices.Contains(strings.Fields(inactiveFlags), Fold(header)) {
		add(controls.Inactive, yes)
		add(controls.Active, no)
	}
	return words
}

// SuggestsAccount reports whether a field's folded name could be that of a bank
// account. SAP logs a new account as the insertion of a "KEY".
func SuggestsAccount(field string) bool {
	contains := func(parts string) bool {
		return slices.ContainsFunc(strings.Fields(parts), func(part string) bool { return strings.Contains(field, part) })
	}
	return field == "key" || contains("계좌 은행정보 iban bban clabe bankdetail bankdata bankinfo kontonummer bankverbindung") ||
		contains("account acct a/c") && contains("bank no num # beneficiary payee remit wire ach eft")
}
