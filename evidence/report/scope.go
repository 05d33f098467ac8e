package report

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
)

// The tables that say what was tested, on what, and what was not.

func (d *document) unlogged() table {
	return table{id: "unlogged_change", title: d.say("Unlogged changes", "미기록 변경"),
		note: d.say("The log, replayed on the opening vendor master, does not explain these accounts.", "기초 거래처 마스터에 변경 이력을 반영해도 설명되지 않는 계좌입니다."),
		columns: []column{d.column("Vendor", "거래처 ID", 16), d.column("Name", "거래처명", 40), d.column("Account was", "구분", 14),
			d.column("Account", "계좌", 24), d.sourceColumn()},
		rows: func(emit emitter) error {
			return d.EachUnlogged(d.ctx, func(u controls.Unlogged) error {
				return emit(id(u.VendorID), text(u.VendorName), coded(d, u.Kind), id(u.Account), id(u.SourceID))
			})
		}}
}

func (d *document) sourceColumn() column { return d.column("Source", "출처", 27) }

func (d *document) rules() table {
	results := []controls.Result{controls.Pass, controls.Fail, controls.Undetermined, controls.NotTested, controls.NotApplicable}
	widths := map[controls.Result]int{controls.Pass: 13, controls.Fail: 13, controls.Undetermined: 18, controls.NotTested: 15, controls.NotApplicable: 13}
	columns := []column{d.column("Rule", "규칙", 8), d.column("Title", "명칭", 28), d.column("What is tested", "테스트 내용", 52)}
	for _, result := range results {
		columns = append(columns, column{coded(d, result).text, widths[result]})
	}
	return table{id: "rule", title: d.say("Rules", "규칙별 결과"), columns: columns,
		rows: each(d.Rules, func(rule controls.Definition) []cell {
			row := []cell{id(rule.ID), text(rule.Title), text(rule.Description)}
			for _, result := range results {
				row = append(row, alarm(d.Tally.Rules[rule.ID][result], coded(d, result).tone))
			}
			return row
		})}
}

func (d *document) signals() table {
	return table{id: "signal", title: d.say("Signals", "위험 신호"),
		columns: []column{d.column("Signal", "신호", 24), d.column("Title", "명칭", 30), d.column("Raised when", "발생 조건", 70),
			d.column("Sends to review", "검토 대상 지정", 18), d.column("Cases", "건수", 12)},
		rows: each(d.Signals, func(signal controls.Definition) []cell {
			raised := alarm(d.Tally.Signals[signal.ID], warning)
			if slices.ContainsFunc(d.Coverage, func(gap controls.Gap) bool { return gap.Subject == signal.ID && gap.State == "not_tested" }) {
				raised = coded(d, controls.NotTested)
			}
			return []cell{id(signal.ID), text(signal.Title), text(signal.Description), text(d.yesNo(slices.Contains(d.Settings.Escalate, signal.ID))), raised}
		})}
}

func (d *document) yesNo(yes bool) string {
	if yes {
		return d.say("Yes", "예")
	}
	return d.say("No", "아니요")
}

func (d *document) coverage() table {
	return table{id: "coverage", title: d.say("Coverage", "테스트 범위"),
		empty: d.say("Every rule and signal was tested, and none was waived.", "모든 규칙과 위험 신호를 테스트했으며 면제한 항목이 없습니다."),
		columns: []column{d.column("Subject", "대상", 24), d.column("State", "상태", 14), d.column("Count", "건수", 10),
			d.column("Why", "사유", 52), d.column("How to supply it", "보완 방법", 46), d.sourceColumn()},
		rows: each(d.Coverage, func(gap controls.Gap) []cell {
			number := cell{kind: counted}
			if gap.Count > 0 {
				number = count(gap.Count)
			}
			return []cell{coded(d, gap.Subject), coded(d, gap.State), number, text(gap.Reason), text(gap.Fix), text(strings.Join(gap.SourceIDs, ", "))}
		})}
}

func (d *document) inputs() table {
	t := table{id: "input", title: d.say("Inputs", "입력 자료"),
		note: d.say("Rows read = used + skipped (blank, title and total rows) + unreadable.", "읽은 행 = 사용 + 제외(빈 행, 제목 행, 합계 행) + 판독 불가."),
		columns: []column{d.column("File", "파일", 26), d.column("Rows read", "읽은 행", 15), d.column("Used", "사용", 13),
			d.column("Skipped", "제외", 13), d.column("Unreadable", "판독 불가", 16), {"SHA-256", 74}}}
	var rows [][]cell
	add := func(name string, s controls.TableInfo, t tone) {
		rows = append(rows, []cell{text(name).when(true, t), count(s.Read), count(s.Used), count(s.Skipped), alarm(s.Unreadable, warning), hash(s.SHA256)})
	}
	for _, source := range d.Sources {
		add(source.File, source, neutral)
	}
	if signed := d.Review.SignOff; signed != nil {
		for _, source := range signed.Sources {
			if slices.Contains(signed.Changed, source.File) {
				add(d.sayf("%s, as signed for", "%s (최종 승인 당시)", source.File), source, bad)
			}
		}
	}
	t.rows = each(rows, func(row []cell) []cell { return row })
	return t
}

func (d *document) settings() table {
	s := d.Settings
	var aliases []string
	for _, alias := range slices.Sorted(maps.Keys(s.Aliases)) {
		aliases = append(aliases, alias+" = "+s.Aliases[alias])
	}
	list := func(values []string) string { return strings.Join(values, ", ") }
	return table{id: "setting", title: d.say("Settings", "설정"),
		columns: []column{d.column("Setting", "설정 항목", 28), d.column("Meaning", "의미", 56), d.column("Value", "값", 60)},
		rows: each([][4]string{
			{"period_start", "First day of the population", "모집단 시작일", s.PeriodStart.String()},
			{"period_end", "Last day of the population", "모집단 종료일", s.PeriodEnd.String()},
			{"timezone", "Zone of times that give no offset", "시간대 표시가 없는 시각의 시간대", s.Timezone},
			{"required_approvers", "Different people who must approve", "필요한 승인자 수", strconv.Itoa(s.RequiredApprovers)},
			{"approval_deadline", "By when a change must be approved", "승인 기한", string(s.ApprovalDeadline)},
			{"approval_days", "Days for which an approval is good", "승인의 유효 일수", strconv.Itoa(s.ApprovalDays)},
			{"system_applied", "The system applies changes, so R-03 ignores changed_by", "시스템이 변경을 반영(R-03에서 입력자 제외)", d.yesNo(s.SystemApplied)},
			{"waive", "Rules that may go untested", "미실시를 허용한 규칙", list(s.Waive)},
			{"aliases", "Ids that are the same person", "동일인으로 보는 ID", list(aliases)},
			{"escalate", "Signals that send a case to review", "검토 대상으로 지정하는 신호", list(s.Escalate)},
			{"shared_accounts_allowed", "Accounts that vendors may share", "거래처 간 공동 사용을 허용한 계좌", list(s.SharedAccountsAllowed)},
			{"reverted_days", "Days within which a change back is a signal", "원복으로 보는 일수", strconv.Itoa(s.RevertedDays)},
			{"paid_soon_days", "Days within which a payment is soon", "변경 직후 지급으로 보는 일수", strconv.Itoa(s.PaidSoonDays)},
			{"dormant_days", "Days unpaid that make a vendor dormant", "휴면 거래처로 보는 미지급 일수", strconv.Itoa(s.DormantDays)},
			{"frequent_days", "Days within which three changes are frequent", "잦은 변경(3회)으로 보는 일수", strconv.Itoa(s.FrequentDays)},
			{"readers", "Granted audit:read beside the user list", "사용자 목록 외 조회 권한자", list(s.Readers)},
			{"reviewers", "Granted audit:review beside the user list", "사용자 목록 외 검토 권한자", list(s.Reviewers)},
			{"training", "The data is for training", "교육용 자료 여부", d.yesNo(s.Training)},
		}, func(setting [4]string) []cell {
			return []cell{id(setting[0]), text(d.say(setting[1], setting[2])), text(cmp.Or(setting[3], d.say("Not set", "미지정"))).when(setting[3] == "", faint)}
		})}
}
