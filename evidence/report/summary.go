package report

import (
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

func (d *document) title() string {
	return d.say("Working paper: changes to vendors' bank accounts", "감사조서: 거래처 지급계좌 변경 통제")
}

func (d *document) period() string {
	if d.PeriodStart.IsZero() && d.PeriodEnd.IsZero() {
		return d.say("Not set", "미지정")
	}
	return d.sayf("%s to %s", "%s ~ %s", d.PeriodStart.Day(), d.PeriodEnd.Day())
}

// state is the mark on every page, and the sentence that explains it.
func (d *document) state() (mark cell, sentence string) {
	r := d.Review
	switch d.State {
	case evidence.SignedOff:
		return text(d.say("SIGNED OFF", "최종 승인 완료")).when(true, good),
			d.sayf("%s signed off the period at %s. It is locked.", "최종 승인으로 기간이 마감되었습니다(승인자 %s, %s).", d.person(r.SignOff.By), d.moment(r.SignOff.At))
	case evidence.ChangedAfterSignOff:
		return text(d.say("CHANGED AFTER SIGN-OFF", "최종 승인 후 자료 변경")).when(true, bad),
			d.sayf("This paper shows today's data, which the sign-off of %s does not cover. Changed since: %s. Stale conclusions: %s. Cases with none that stands: %s.",
				"이 조서는 현재 자료를 보여 주며, %s의 최종 승인은 이 자료에 적용되지 않습니다. 변경된 항목: %s. 재검토가 필요한 결론 %s건, 유효한 결론이 없는 건 %s건.",
				d.moment(r.SignOff.At), strings.Join(r.SignOff.Changed, ", "), r.Stale, r.Open)
	case evidence.AwaitingSignOff:
		return text(d.say("UNFINISHED: NOT SIGNED OFF", "미완료: 최종 승인 전")).when(true, warning),
			d.say("No case is waiting for a conclusion, but a second person has not signed off.", "결론을 기다리는 건은 없으나 제2검토자의 최종 승인이 없습니다.")
	}
	return text(d.say("UNFINISHED", "미완료")).when(true, warning),
		d.sayf("Cases that still need a conclusion: %s of %s. Stale conclusions: %s. The period is not signed off.",
			"결론이 필요한 %[2]s건 중 %[1]s건이 남아 있고, 재검토가 필요한 결론은 %[3]s건입니다. 최종 승인 전입니다.", r.Open, r.Required, r.Stale)
}

// completeness says what the replay of the log on the opening master found.
func (d *document) completeness() cell {
	switch {
	case d.UnloggedCount > 0:
		return text(d.sayf("%s found: the vendor master changed in ways that the log does not record.",
			"%s건: 변경 이력에 기록되지 않은 거래처 마스터 변경이 있습니다.", d.UnloggedCount)).when(true, bad)
	case slices.ContainsFunc(d.Coverage, func(gap controls.Gap) bool { return gap.Subject == "completeness" && gap.State == "not_tested" }):
		return text(d.say("Not tested, so the log may be incomplete. See Coverage.", "테스트하지 않아 변경 이력의 완전성을 확인할 수 없습니다. '테스트 범위'를 참조하십시오.")).when(true, warning)
	case slices.ContainsFunc(d.Coverage, func(gap controls.Gap) bool { return gap.Subject == "completeness" }):
		return text(d.say("None found, within the limits given under Coverage.", "'테스트 범위'에 적은 한계 내에서 발견되지 않았습니다.")).when(true, warning)
	}
	return text(d.say("None: the log explains every difference between the opening and the closing master.", "없음: 기초와 기말 마스터의 차이가 모두 변경 이력으로 설명됩니다."))
}

func (d *document) summary() table {
	var rows [][]cell
	add := func(english, korean string, value cell) {
		if value.text != "" {
			rows = append(rows, []cell{{text: d.say(english, korean), kind: label}, value})
		}
	}
	mark, sentence := d.state()
	mark.text += ". " + sentence
	add("State", "조서 상태", mark)
	add("Unlogged changes", "미기록 변경", d.completeness())
	if d.Settings.Training {
		add("Data", "자료 구분", text(d.say("Training data. This is not evidence about any company.", "교육용 자료입니다. 실제 회사에 대한 감사증거가 아닙니다.")).when(true, warning))
	}
	add("Control", "통제", text(d.say(
		"Every change to a vendor's bank account is approved in time, by an independent person, for the account that ends up in the ERP.",
		"거래처 지급계좌의 모든 변경은 독립적인 승인자가 기한 내에 승인하며, 승인된 계좌가 ERP에 등록된 계좌와 일치한다.")))
	add("Period", "대상 기간", text(d.period()))
	add("Procedure", "수행 절차", text(d.say(
		"Code tested every change against the rules and signals. Drafts are by an AI model and decide nothing. Conclusions and the sign-off are by the people named.",
		"모든 변경 건을 프로그램으로 규칙과 위험 신호에 따라 전수 테스트했습니다. 초안은 AI가 작성한 참고 자료이며, 결론과 최종 승인은 기재된 검토자가 수행합니다.")))
	add("Population", "모집단", text(d.population()))
	if r := d.Review; d.Summary.Total > 0 {
		add("Conclusions", "검토 결론", text(d.sayf("Concluded on %s of the %s cases that need it. No exception: %s. Follow-up: %s. Exception: %s.",
			"결론이 필요한 %[2]s건 중 %[1]s건 완료. 예외 없음 %[3]s건, 후속 조치 %[4]s건, 예외 %[5]s건.", r.Concluded, r.Required, r.NoException, r.FollowUp, r.Exception)))
	}
	if removed := d.Review.Removed; removed > 0 {
		add("Removed cases", "사라진 건", text(d.sayf("Cases that have a conclusion and are no longer in the exports: %s.", "결론이 기록된 뒤 자료에서 사라진 건: %s건.", removed)).when(true, bad))
	}
	if len(d.Coverage) > 0 {
		add("Coverage", "테스트 범위", text(d.sayf("Limits to the testing, listed under Coverage: %s.", "테스트의 한계 %s건이 '테스트 범위'에 기재되어 있습니다.", len(d.Coverage))))
	}
	add("Concluded by", "검토자", text(d.reviewers()))
	if signed := d.Review.SignOff; signed == nil {
		add("Signed off by", "최종 승인자", text(d.say("Nobody yet", "없음")))
	} else {
		add("Signed off by", "최종 승인자", text(d.stamp(signed.Stamp)))
		add("Sign-off comment", "최종 승인 의견", text(signed.Comment))
		if len(signed.Changed) > 0 {
			add("Test run signed for", "승인 당시 테스트 실행 ID", hash(signed.RunID))
		}
	}
	add("Exported by", "조서 출력자", text(d.stamp(d.Exported)))
	if d.FullAccounts {
		add("Account numbers", "계좌번호", text(d.say("Shown in full. Handle this file as confidential.", "전체 번호가 표시되어 있습니다. 대외비로 취급하십시오.")).when(true, warning))
	} else {
		add("Account numbers", "계좌번호", text(d.say("Last four characters only. A letter tells apart two in a case that end alike.", "끝 네 자리만 표시합니다. 한 건에서 끝자리가 같은 계좌는 영문자로 구분합니다.")))
	}
	add("Test run", "테스트 실행 ID", hash(d.RunID))
	add("Ledger head", "원장 최종 해시", hash(d.Head.Hash))
	add("To check the ledger", "원장 검증 방법", text(d.say("Run tieout verify DIR --head HASH, with the ledger head above.", "위 해시로 tieout verify DIR --head HASH 명령을 실행하십시오.")))
	return table{id: summaryTable, title: d.say("Summary", "요약"), columns: []column{{width: 24}, {width: 112}},
		rows: each(rows, func(row []cell) []cell { return row })}
}

func (d *document) population() string {
	s := d.Summary
	if s.Total == 0 {
		return d.say("No changes in the period, so the control did not operate and could not be tested.", "기간 중 변경 건이 없어 통제가 운영되지 않았으며 테스트할 수 없습니다.")
	}
	return d.sayf("Changes: %s. Valid: %s (normal %s, review %s). Input errors: %s.", "변경 %s건. 유효 %s건(정상 %s건, 검토 필요 %s건), 입력 오류 %s건.",
		s.Total, s.Valid, s.Normal, s.Review, s.Error)
}

func (d *document) reviewers() string {
	var names []string
	for _, conclusion := range d.Conclusions {
		if !conclusion.Superseded {
			names = append(names, conclusion.By)
		}
	}
	slices.Sort(names)
	names = slices.Compact(names)
	for i := range names {
		names[i] = d.person(names[i])
	}
	return strings.Join(names, ", ")
}

// person adds a user's name to their id.
func (d *document) person(userID string) string { return join(" ", userID, d.Person(userID)) }

func (d *document) stamp(s evidence.Stamp) string {
	return d.sayf("%s, %s (ledger entry %d)", "%s, %s (원장 %d번)", d.person(s.By), d.moment(s.At), s.Entry)
}
