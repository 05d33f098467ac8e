package report

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

func (d *document) changeColumn() column { return d.column("Change", "변경 ID", 16) }

func changeID(s string) cell { return id(cmp.Or(s, evidence.BlankChangeID)) }

// flagged puts what the reader came for near the front.
func (d *document) flagged() table {
	return table{id: flaggedTable, title: d.say("Flagged cases", "검토 대상"),
		columns: []column{d.changeColumn(), d.column("Vendor", "거래처", 26), d.column("Status", "판정", 11), d.column("Why", "사유", 84), d.column("Conclusion", "결론", 16)},
		rows: func(emit emitter) error {
			return d.EachException(d.ctx, func(row evidence.GridRow) error {
				why := " " + row.Reason
				for _, rule := range d.Rules {
					why = strings.Replace(why, " "+rule.ID+": ", "\n"+rule.ID+": ", 1)
				}
				for _, name := range row.Signals {
					why = strings.Replace(why, " "+name+": ", "\n"+d.titles[name]+": ", 1)
				}
				return emit(changeID(row.ChangeID), text(join(" ", row.VendorID, row.VendorName)), coded(d, row.Status), text(why[1:]), d.rowVerdict(row))
			})
		}}
}

func (d *document) grid() table {
	columns := []column{d.changeColumn(), d.column("Vendor", "거래처 ID", 11), d.column("Name", "거래처명", 22), d.column("Changed at", "변경 일시", 27),
		d.column("Old account", "변경 전 계좌", d.accountWidth()), d.column("New account", "변경 후 계좌", d.accountWidth()), d.column("Status", "판정", 11)}
	for _, rule := range d.Rules {
		columns = append(columns, column{rule.ID, d.resultWidth(rule.ID)})
	}
	columns = append(columns, d.column("Signals", "위험 신호", 28), d.column("Conclusion", "결론", 16), d.sourceColumn())
	return table{id: gridTable, title: d.say("Cases", "전수 테스트 결과"), empty: d.population(), columns: columns,
		rows: func(emit emitter) error {
			var cells []cell
			return d.EachRow(d.ctx, func(row evidence.GridRow) error {
				cells = append(cells[:0], changeID(row.ChangeID), id(row.VendorID), text(row.VendorName), id(row.ChangedAt.String()),
					id(row.OldAccount), id(row.NewAccount), coded(d, row.Status))
				for _, rule := range d.Rules {
					cells = append(cells, coded(d, row.Rules[rule.ID]))
				}
				signals := make([]string, len(row.Signals))
				for i, name := range row.Signals {
					signals[i] = d.titles[name]
				}
				cells = append(cells, text(strings.Join(signals, "; ")), d.rowVerdict(row), id(row.SourceID))
				return emit(cells...)
			})
		}}
}

func (d *document) accountWidth() int {
	if d.FullAccounts {
		return 22
	}
	return 14
}

// resultWidth gives a rule's column room for the long results only if it has any.
func (d *document) resultWidth(ruleID string) int {
	if results := d.Tally.Rules[ruleID]; results[controls.Undetermined]+results[controls.NotTested] > 0 {
		return 14
	}
	return 10
}

func (d *document) rowVerdict(row evidence.GridRow) cell {
	verdict := d.verdict(row.Review)
	if row.Synthetic {
		return text(join(", ", d.say("Made-up training row", "교육용 가상 건"), verdict.text)).when(true, faint)
	}
	return verdict
}

// verdict is the state of a case's review in a few words.
func (d *document) verdict(state evidence.ReviewState) cell {
	switch {
	case state.Stale != "":
		return coded(d, state.Stale)
	case state.Conclusion == "" && state.Required:
		return text(d.say("Not concluded", "결론 미작성")).when(true, warning)
	}
	return coded(d, state.Conclusion)
}

// perCase makes a table of the rows that each exception or reviewed case gives.
func (d *document) perCase(t table, rowsOf func(*evidence.CaseFile) [][]cell) table {
	t.columns = slices.Insert(t.columns, 0, d.changeColumn())
	t.rows = func(emit emitter) error {
		return d.EachCase(d.ctx, func(file *evidence.CaseFile) error {
			return each(rowsOf(file), func(row []cell) []cell { return slices.Insert(row, 0, changeID(file.Row.ChangeID)) })(emit)
		})
	}
	return t
}

func (d *document) findings() table {
	return d.perCase(table{id: "finding", title: d.say("Findings", "발견 사항"), columns: d.findingColumns()}, d.findingRows)
}

func (d *document) findingColumns() []column {
	return []column{d.column("Rule or signal", "규칙·신호", 34), d.column("Result", "결과", 14), d.column("Detail", "내용", 68), d.column("Sources", "출처", 44)}
}

// findingRows leaves out the rules that have nothing to say.
func (d *document) findingRows(file *evidence.CaseFile) (rows [][]cell) {
	for _, finding := range file.Rules {
		if finding.Result != controls.NotApplicable {
			rows = append(rows, []cell{text(finding.RuleID + " " + d.titles[finding.RuleID]), coded(d, finding.Result), text(finding.Detail), text(strings.Join(finding.SourceIDs, ", "))})
		}
	}
	for _, signal := range file.Signals {
		rows = append(rows, []cell{text(d.titles[signal.Name]), text(d.say("Signal", "위험 신호")).when(signal.Escalates, warning), text(signal.Detail), text(strings.Join(signal.SourceIDs, ", "))})
	}
	return rows
}

func (d *document) records() table {
	return d.perCase(table{id: "evidence", title: d.say("Evidence", "증빙 내역"), columns: d.recordColumns()}, d.recordRows)
}

func (d *document) recordColumns() []column {
	return []column{d.column("Record", "구분", 16), {"ID", 16}, d.column("When", "일시", 27), d.column("Who", "수행자", 11),
		d.column("Account", "계좌", d.accountWidth()), d.column("Detail", "내용", 58), d.sourceColumn()}
}

// recordRows gives a case's records in time order, those with no time last.
func (d *document) recordRows(file *evidence.CaseFile) [][]cell {
	type event struct {
		at  controls.Time
		row []cell
	}
	var events []event
	add := func(kind, recordID string, at controls.Time, who, account string, source controls.SourceID, faults []controls.Fault, details ...string) {
		for _, fault := range faults {
			details = append(details, join(": ", fault.Column, fault.Value, fault.Problem))
		}
		events = append(events, event{at, []cell{text(kind), id(recordID), id(at.String()), id(who), id(account),
			text(join("; ", details...)).when(len(faults) > 0, warning), id(source.String())}})
	}
	addChange := func(kind string, c controls.Change) {
		add(kind, c.ID, c.ChangedAt, c.ChangedBy, c.NewAccount, c.Source, c.Faults, d.named("Old account", "변경 전 계좌", c.OldAccount), d.named("Bank", "은행", c.NewBank), c.Reason)
	}
	if c := file.Change; c.RequestedBy != "" || !c.RequestedAt.IsZero() {
		add(d.say("Request", "변경 요청"), c.ID, c.RequestedAt, c.RequestedBy, c.NewAccount, c.Source, nil)
	}
	for _, a := range file.Approvals {
		add(d.say("Approval", "결재"), a.ID, a.DecidedAt, a.DecidedBy, a.Account, a.Source, a.Faults,
			coded(d, a.Decision).text, d.named("Stage", "단계", a.Stage), d.named("Bank", "은행", a.Bank), a.Note)
	}
	for _, e := range file.Evidence {
		add(d.say("Verification", "계좌 확인"), e.ID, e.VerifiedAt, e.VerifiedBy, e.Account, e.Source, e.Faults, coded(d, e.Status).text, e.Kind, e.Location)
	}
	addChange(d.say("Change", "계좌 변경"), file.Change)
	for _, p := range file.Payments {
		add(d.say("Payment", "지급"), p.ID, p.PaidAt, "", p.Account, p.Source, p.Faults, join(" ", grouped(p.Amount), p.Currency), coded(d, p.Status).text)
	}
	for _, c := range file.Related {
		addChange(d.say("Related change", "관련 변경"), c)
	}
	for _, v := range append([]controls.VendorAccount{file.Vendor.VendorAccount}, file.Vendor.OtherAccounts...) {
		if v.Source.File != "" {
			add(d.say("Vendor master", "거래처 마스터"), v.VendorID, controls.Time{}, "", v.Account, v.Source, v.Faults,
				coded(d, v.Status).text, d.named("Holder", "예금주", v.Holder), d.named("Bank", "은행", v.Bank))
		}
	}
	slices.SortStableFunc(events, func(a, b event) int {
		switch {
		case a.at.IsKnown() == b.at.IsKnown():
			return a.at.End().Compare(b.at.End())
		case a.at.IsKnown():
			return -1
		}
		return 1
	})
	rows := make([][]cell, len(events))
	for i, e := range events {
		rows[i] = e.row
	}
	return rows
}
