package controls

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// abilities says what the export's files and columns allow.
type abilities struct {
	seeApprovals, seeApprovedAccount, seeRequester, seeKeyer bool
	seeOldAccount, seeMaster, seePaidAccount, replay         bool
	raise                                                    [signalCount]bool
}

func (p *Population) abilities() abilities {
	can := abilities{
		seeApprovals: p.has(approvalsTable), seeApprovedAccount: p.has(approvalsTable, "account"),
		seeRequester: p.has(changesTable, "requested_by"), seeKeyer: p.has(changesTable, "changed_by"),
		seeOldAccount: p.has(changesTable, "old_account"), seeMaster: p.has(vendorsTable),
		seePaidAccount: p.has(paymentsTable, "account"), replay: p.has(vendorsTable) && p.has(openingTable),
	}
	for i, name := range SignalNames() {
		required, _ := signalInputs(name)
		can.raise[i] = len(p.lacking(required)) == 0
	}
	return can
}

// input is a file or, with a column, one of its columns.
type input struct {
	table  table
	column string
}

// signalInputs lists what a signal needs, and what it is only partly run without.
func signalInputs(name string) (required, helpful []input) {
	paidAccount := input{paymentsTable, "account"}
	switch name {
	case Reverted:
		return []input{{changesTable, "old_account"}}, nil
	case PaidSoon:
		return []input{paidAccount}, nil
	case PaidUnapproved:
		return []input{paidAccount, {approvalsTable, ""}}, nil
	case PaidOtherAccount:
		return []input{paidAccount}, []input{{vendorsTable, ""}}
	case SharedAccount:
		return nil, []input{{vendorsTable, ""}, {usersTable, "account"}}
	case ApproverUnauthorized:
		return []input{{approvalsTable, ""}, {usersTable, ""}}, []input{{usersTable, "permissions"}}
	case Unverified:
		return []input{{evidenceTable, "status"}, {evidenceTable, "account"}, {evidenceTable, "verified_by"}, {evidenceTable, "verified_at"}}, nil
	case HolderMismatch:
		return []input{{vendorsTable, "vendor_name"}, {vendorsTable, "account_holder"}}, nil
	case DormantVendor:
		return []input{{paymentsTable, ""}}, nil
	}
	return nil, nil
}

func (p *Population) ruleInputs(id string) []input {
	approvals := input{approvalsTable, ""}
	switch {
	case id == ApprovedInTime && p.settings.ApprovalDeadline == BeforePayment:
		return []input{approvals, {paymentsTable, "account"}}
	case id == ApprovedInTime:
		return []input{approvals}
	case id == IndependentApprover && p.settings.SystemApplied:
		return []input{approvals, {changesTable, "requested_by"}}
	case id == IndependentApprover:
		return []input{approvals, {changesTable, "requested_by"}, {changesTable, "changed_by"}}
	case id == AccountMatches:
		return []input{{approvalsTable, "account"}, {vendorsTable, ""}}
	}
	return nil
}

func (t table) name() string {
	return [...]string{"", ChangesTable, ApprovalsTable, VendorsTable, OpeningTable, EvidenceTable, PaymentsTable, UsersTable}[t]
}

// lacking names the absent inputs, such as "payments.csv" or "payments.csv (account)".
func (p *Population) lacking(inputs []input) (names []string) {
	for _, in := range inputs {
		if !p.has(in.table) {
			names = append(names, in.table.name()+".csv")
		} else if in.column != "" && !p.has(in.table, in.column) {
			names = append(names, fmt.Sprintf("%s (%s)", p.info[in.table].File, in.column))
		}
	}
	return slices.Compact(names)
}

// The states of a Gap.
const (
	gapNotTested = "not_tested"
	gapWaived    = "waived"
	gapPartial   = "partial"
	gapNote      = "note"
)

// Coverage says what was not tested or was waived, why, and how to supply it,
// and counts what could not be read, linked or compared.
func (v *View) Coverage() (gaps []Gap, err error) {
	defer recoverDamage(&err)
	gaps = v.namingGap(v.ruleGaps([]Gap{}))
	for _, name := range SignalNames() {
		required, helpful := signalInputs(name)
		if lacking := v.lacking(required); len(lacking) > 0 {
			gaps = append(gaps, v.absent(name, gapNotTested, lacking))
		} else if lacking := v.lacking(helpful); len(lacking) > 0 {
			gaps = append(gaps, v.absent(name, gapPartial, lacking))
		}
	}
	if !v.can.replay {
		gaps = append(gaps, v.absent("completeness", gapNotTested, v.lacking([]input{{vendorsTable, ""}, {openingTable, ""}})))
	}
	note := func(subject, state string, count int, reason, fix phrase) {
		if count > 0 {
			gaps = append(gaps, Gap{Subject: subject, State: state, Count: count, Reason: v.say(reason, count), Fix: v.say(fix)})
		}
	}
	const exportAsText phrase = "Export account numbers in full, as text.\n계좌번호를 가리지 말고 텍스트 형식으로 내보내십시오."
	note("completeness", gapPartial, int(v.differences.length)-v.totals.Unlogged,
		"Accounts that cannot be compared with the replayed log: %d.\n변경 이력을 반영한 결과와 비교할 수 없는 계좌: %d개.", exportAsText)
	note("accounts", gapPartial, v.countOutcomes(inDoubt),
		"Changes whose signals met an account that is blank or masked, or has lost digits: %d.\n비었거나 가려졌거나 자릿수가 손실된 계좌 때문에 신호를 모두 판단하지 못한 변경: %d건.", exportAsText)
	note("period", gapNote, int(v.changes.length-v.order.length),
		"Changes outside the period, used only as context: %d.\n기간 밖이어서 참고로만 쓰인 변경: %d건.",
		"To test them, widen the period in the settings.\n이들도 테스트하려면 설정에서 기간을 넓히십시오.")
	for _, which := range []table{approvalsTable, evidenceTable} {
		note(which.name(), gapNote, v.totals.Orphans[which],
			"Rows that belong to no change in the log: %d.\n변경 이력의 어느 변경에도 연결되지 않는 행: %d개.",
			"Check that the log is complete, and that both files spell ids alike.\n변경 이력이 완전한지, 두 파일의 번호 표기가 같은지 확인하십시오.")
	}
	note(PaymentsTable, gapNote, v.totals.Orphans[paymentsTable],
		"Payments to a vendor that neither the master nor the log shows: %d.\n마스터와 변경 이력 어디에도 없는 거래처에 대한 지급: %d건.",
		"Check that the master is complete, and that the files spell vendor ids alike.\n마스터가 완전한지, 파일마다 거래처 ID 표기가 같은지 확인하십시오.")
	for which := changesTable; which < tableCount; which++ {
		if len(v.faulty[which]) > 0 {
			gaps = append(gaps, v.unreadableRows(which))
		}
	}
	return gaps, nil
}

func (v *View) say(p phrase, args ...any) string { return fmt.Sprintf(p.in(v.language), args...) }

func (v *View) absent(subject, state string, lacking []string) Gap {
	list := strings.Join(lacking, ", ")
	return Gap{Subject: subject, State: state,
		Reason: v.say("The export lacks %s.\n다음 자료가 없습니다: %s.", list),
		Fix:    v.say("Supply %s, or map yours in the settings.\n%s 자료를 추가하거나 설정에서 연결하십시오.", list)}
}

func (v *View) ruleGaps(gaps []Gap) []Gap {
	for i, id := range v.ruleIDs() {
		count, lacking := v.countResults(i, notTested), v.lacking(v.ruleInputs(id))
		gap := v.absent(id, gapNotTested, lacking)
		if gap.Count = count; len(lacking) == 0 {
			gap.Reason, gap.Fix = v.say("Changes on which the rule was not tested: %d.\n이 규칙을 테스트하지 못한 변경: %d건.", count), ""
		}
		switch {
		case v.waived[i]:
			gap.State = gapWaived
			gap.Reason += v.say(" The settings waive this; failures still count.\n 설정에서 면제되었으며, 미충족은 그대로 집계됩니다.")
			gap.Fix = cmp.Or(gap.Fix, v.say("Remove it from waive if it is no longer needed.\n더 필요하지 않으면 waive에서 지우십시오."))
		case count == 0 && len(lacking) == 0:
			continue
		case count == 0 && id == IndependentApprover && v.can.seeApprovals:
			gap.State = gapPartial
		default:
			gap.Fix = strings.TrimSpace(gap.Fix + v.say(" If you cannot, set waive = [%q].\n 어렵다면 waive = [%q]로 면제하십시오.", id))
		}
		gaps = append(gaps, gap)
	}
	return gaps
}

func (v *View) unreadableRows(which table) Gap {
	gap := Gap{Subject: which.name(), State: gapPartial, Count: max(v.info[which].Unreadable, len(v.faulty[which])),
		Fix: v.say("Correct them in the ERP, and export again.\nERP에서 바로잡은 뒤 다시 내보내십시오.")}
	for _, row := range v.faulty[which] {
		gap.SourceIDs = append(gap.SourceIDs, v.cite(place{which, row}).source.String())
	}
	gap.Reason = v.say("Rows that cannot be read in full: %d.\n온전히 읽을 수 없는 행: %d개.", gap.Count)
	if faults := v.cite(place{which, v.faulty[which][0]}).faults; len(faults) > 0 {
		what := strings.TrimSpace(faults[0].Column + " " + quote(cmp.Or(faults[0].Value, faults[0].Problem)))
		if faults[0].Column == "decision" {
			gap.Fix = v.say("Say what each word means under [approvals.values.decision] in the settings, or correct the rows.\n설정의 [approvals.values.decision]에 각 단어의 뜻을 적거나 행을 바로잡으십시오.")
		}
		gap.Reason += v.say(" The first is %s: %s.\n 첫 번째는 %s입니다: %s.", gap.SourceIDs[0], what)
	}
	return gap
}
