package report

import (
	"cmp"

	"github.com/tieout/tieout/evidence"
)

func (d *document) drawColumn() column { return d.column("Draw", "추출 ID", 23) }

func (d *document) draws() table {
	return table{id: "draw", title: d.say("Draws", "표본 추출"),
		note:  d.say("Every draw that was ever made on this period is listed.", "이 기간에 수행한 표본 추출을 빠짐없이 기재했습니다."),
		empty: d.say("No sample was drawn.", "추출한 표본이 없습니다."),
		columns: []column{d.drawColumn(), d.column("Drawn", "추출 일시·추출자", 25), d.column("Method", "방법", 15), d.column("Seed", "시드", 16),
			d.column("Size", "표본 크기", 13), d.column("Population", "모집단", 15), d.column("Review", "검토 필요", 13), d.column("Left out", "제외", 12),
			d.column("Population hash", "모집단 해시", 36), d.column("Notes", "비고", 28)},
		rows: each(d.Draws, func(draw evidence.Draw) []cell {
			return []cell{id(draw.ID), text(join("\n", d.moment(draw.DrawnAt), draw.DrawnBy)), coded(d, draw.Method), text(draw.Seed),
				count(draw.Size), count(draw.PopulationSize), alarm(draw.ReviewCount, warning), count(draw.ExcludedCount),
				hash(draw.PopulationHash), text(d.drawNotes(draw))}
		})}
}

func (d *document) drawNotes(draw evidence.Draw) string {
	var notes []string
	if draw.RunID != d.RunID {
		notes = append(notes, d.sayf("Drawn from earlier data (test run %s).", "이전 자료에서 추출(테스트 실행 %s).", draw.RunID))
	}
	for _, stratum := range draw.Strata {
		notes = append(notes, d.sayf("%s: %s of %s.", "%[1]s: %[3]s건 중 %[2]s건.", coded(d, stratum.Name).text, stratum.Size, stratum.Population))
	}
	if a := draw.Amounts; a != nil {
		notes = append(notes, d.sayf("Total %s %s, interval %s. Not covered: unpaid changes %s, payments in other currencies %s.",
			"총액 %s %s, 추출 간격 %s. 대상 외: 지급이 없는 변경 %s건, 다른 통화의 지급 %s건.", grouped(a.Total), draw.Currency, grouped(a.Interval), a.Unpaid, a.OtherCurrency))
	}
	return join("\n", notes...)
}

func (d *document) drawn() table {
	return table{id: "drawn_change", title: d.say("Drawn changes", "추출된 표본"),
		columns: []column{d.drawColumn(), d.column("No.", "순번", 10), d.changeColumn(), d.column("Vendor", "거래처", 36),
			d.column("Status when drawn", "추출 당시 판정", 20), d.column("Amount (hits)", "금액(적중 수)", 22), d.column("Conclusion today", "현재 결론", 26)},
		rows: func(emit emitter) error {
			for _, draw := range d.Draws {
				number := 0
				if err := d.EachDrawn(d.ctx, draw, func(row evidence.DrawnRow) error {
					number++
					amount := ""
					if row.Amount != "" {
						amount = d.sayf("%s (%s)", "%s (%s)", grouped(row.Amount), row.Hits)
					}
					return emit(id(draw.ID), count(number), changeID(row.ChangeID), text(join(" ", row.VendorID, row.VendorName)),
						coded(d, row.Status), id(amount), d.verdict(d.ReviewOf(row.ChangeID)))
				}); err != nil {
					return err
				}
			}
			return nil
		}}
}

func (d *document) excluded() table {
	return table{id: "draw_exclusion", title: d.say("Left out of draws", "추출 제외 항목"),
		columns: []column{d.drawColumn(), d.column("Why", "사유", 20), d.changeColumn(), d.column("Payment", "지급 ID", 18), d.column("Amount", "금액", 18), d.sourceColumn()},
		rows: func(emit emitter) (err error) {
			for _, draw := range d.Draws {
				err = cmp.Or(err, d.EachExcluded(d.ctx, draw, func(x evidence.DrawExclusion) error {
					return emit(id(draw.ID), coded(d, x.Why), changeID(x.ChangeID), id(x.PaymentID), id(grouped(x.Amount)), id(x.SourceID))
				}))
			}
			return err
		}}
}
