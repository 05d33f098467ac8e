package report

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/evidence"
)

func (d *document) entryColumn() column { return d.column("Ledger entry", "원장 번호", 12) }

func entry(s evidence.Stamp) cell { return id(strconv.FormatUint(s.Entry, 10)) }

// standing says whether a draft or a conclusion still counts.
func (d *document) standing(superseded bool, stale evidence.Staleness) cell {
	switch {
	case superseded:
		return text(d.say("Superseded", "대체됨")).when(true, faint)
	case stale != "":
		return coded(d, stale)
	}
	return text(d.say("Current", "유효"))
}

func (d *document) conclusions() table {
	return table{id: conclusionTable, title: d.say("Conclusions", "검토 결론"), empty: d.say("Nobody has concluded on any case.", "기록된 결론이 없습니다."),
		columns: slices.Insert(d.conclusionColumns(), 0, d.changeColumn()),
		rows:    each(d.Conclusions, func(c evidence.Conclusion) []cell { return slices.Insert(d.conclusionRow(c), 0, id(c.ChangeID)) })}
}

func (d *document) conclusionColumns() []column {
	return []column{d.column("Conclusion", "결론", 14), d.column("Comment", "검토 의견", 70), d.column("By", "검토자", 11), d.column("When", "일시", 25),
		d.column("State", "상태", 16), d.entryColumn(), d.column("On draft", "근거 초안", 11)}
}

func (d *document) conclusionRow(c evidence.Conclusion) []cell {
	draft := text(d.say("None", "없음")).when(true, faint)
	if c.Draft != 0 {
		draft = entry(evidence.Stamp{Entry: c.Draft})
	}
	return []cell{coded(d, c.Conclusion).when(c.Superseded || c.Stale != "", faint), text(c.Comment).when(c.Superseded, faint), id(c.By), id(d.moment(c.At)),
		d.standing(c.Superseded, c.Stale), entry(c.Stamp), draft}
}

func (d *document) drafts() table {
	return table{id: "draft", title: d.say("AI drafts", "AI 초안"), empty: d.say("No draft was submitted.", "제출된 초안이 없습니다."),
		columns: []column{d.changeColumn(), d.entryColumn(), d.column("State", "상태", 16), d.column("Part", "항목", 14), d.column("Text", "내용", 104)},
		rows: func(emit emitter) error {
			for _, draft := range d.Drafts {
				if err := each(d.draftParts(draft), func(part []cell) []cell {
					return append([]cell{id(draft.ChangeID), entry(draft.Stamp), d.draftStanding(draft)}, part...)
				})(emit); err != nil {
					return err
				}
			}
			return nil
		}}
}

func (d *document) draftStanding(draft evidence.Draft) cell {
	if draft.Stale {
		return d.standing(draft.Superseded, evidence.EvidenceChanged)
	}
	return d.standing(draft.Superseded, "")
}

// draftParts gives a draft as rows of a label and a text.
func (d *document) draftParts(draft evidence.Draft) (rows [][]cell) {
	citations := make([]string, len(draft.Citations))
	for i, citation := range draft.Citations {
		citations[i] = d.citation(citation)
	}
	for _, part := range [][3]string{
		{"Origin", "작성", d.sayf("AI-drafted. Model, as the client reported it: %s. Submitted by %s.", "AI 작성. 클라이언트가 보고한 모델: %s. 제출: %s.",
			cmp.Or(draft.Model, d.say("not reported", "미보고")), d.stamp(draft.Stamp))},
		{"Procedure", "수행 절차", draft.Procedure}, {"Facts", "확인된 사실", draft.Facts}, {"Assessment", "평가", draft.Assessment},
		{"Follow-up", "후속 조치", draft.FollowUp}, {"Citations", "인용 출처", strings.Join(citations, ", ")},
	} {
		if part[2] != "" {
			rows = append(rows, []cell{{text: d.say(part[0], part[1]), kind: label}, text(part[2]).when(draft.Superseded, faint)})
		}
	}
	return rows
}

func (d *document) citation(c evidence.Citation) string {
	notes := []string{c.RecordID}
	if c.SourceID != c.CitedAs {
		notes = append(notes, d.sayf("cited as %s", "인용 당시 %s", c.CitedAs))
	}
	if c.Changed && c.SourceID != "" {
		notes = append(notes, d.say("edited since", "이후 수정됨"))
	}
	return cmp.Or(c.SourceID, d.say("No longer in the evidence", "현재 증빙에 없음")) + " (" + join("; ", notes...) + ")"
}

func (d *document) addenda() table {
	var addenda []evidence.Addendum
	if d.Review.SignOff != nil {
		addenda = d.Review.SignOff.Addenda
	}
	return table{id: "addendum", title: d.say("Addenda", "추가 기재"),
		note:    d.say("These notes were added after the sign-off, and are not covered by it.", "최종 승인 후에 추가한 내용이며 최종 승인의 대상이 아닙니다."),
		columns: []column{d.column("When", "일시", 25), d.column("By", "작성자", 12), d.changeColumn(), d.column("Addendum", "내용", 90), d.entryColumn()},
		rows: each(addenda, func(a evidence.Addendum) []cell {
			return []cell{id(d.moment(a.At)), id(a.By), id(a.ChangeID), text(a.Text), entry(a.Stamp)}
		})}
}
