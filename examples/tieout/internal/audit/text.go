package audit

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/examples/internal/cli"
)

// printLine prints one line, whatever users' text is in it.
func printLine(out *bufio.Writer, format string, values ...any) error {
	out.WriteString(strings.TrimRight(strings.ReplaceAll(cli.Plain(fmt.Sprintf(format, values...)), "\n", " "), " "))
	return out.WriteByte('\n')
}

// line leaves a failed write to the next list or to Flush, which repeat its error.
func (r report) line(format string, values ...any) { _ = printLine(r.out, format, values...) }

func (r report) say(english, korean string) string {
	if r.language == controls.Korean {
		return korean
	}
	return english
}

func (r report) heading(english, korean string, count int) {
	r.line("")
	if count > 0 {
		r.line("%s (%d)", r.say(english, korean), count)
	} else {
		r.line("%s", r.say(english, korean))
	}
}

func (r report) writeText(ctx context.Context) error {
	title := r.say("Changes to vendors' bank accounts", "거래처 계좌 변경 통제 테스트")
	if from, to := r.Span(); from.IsKnown() && to.IsKnown() {
		title += fmt.Sprintf(r.say(", %s to %s", " (%s ~ %s)"), from.Day(), to.Day())
	}
	if r.Settings.Training {
		title += r.say(" (training data)", " (교육용 데이터)")
	}
	r.line("%s", title)
	r.line(r.say("Test run %s", "테스트 번호 %s"), r.ID)
	coverage, err := r.Coverage()
	if err == nil {
		err = r.unloggedText(ctx, coverage)
	}
	if err != nil {
		return err
	}
	r.summaryText()
	r.coverageText(coverage)
	if err := r.rowsText(ctx, controls.Review, r.Summary.Review, "For review", "검토 필요"); err != nil {
		return err
	}
	if err := r.rowsText(ctx, controls.Error, r.Summary.Error, "Input errors", "입력 오류"); err != nil {
		return err
	}
	r.sourcesText()
	return r.drawsText(ctx)
}

func (r report) unloggedText(ctx context.Context, coverage []controls.Gap) error {
	r.heading("Unlogged changes", "기록되지 않은 변경", r.UnloggedCount)
	if r.UnloggedCount == 0 {
		text := r.say("None: the log, replayed on the opening master, gives the master.", "없음: 기초 마스터에 변경 로그를 반영한 결과가 현재 마스터와 같습니다.")
		for _, gap := range coverage {
			if gap.Subject == "completeness" && gap.State == "not_tested" {
				text = r.say("Not tested: see coverage.", "테스트하지 않음: 테스트 범위를 보세요.")
			} else if gap.Subject == "completeness" {
				text = r.say("None is certain: see coverage.", "확실한 건은 없음: 테스트 범위를 보세요.")
			}
		}
		r.line("  %s", text)
	}
	return r.EachUnlogged(ctx, func(u controls.Unlogged) error {
		kind := r.say(u.Kind, map[string]string{"added": "추가됨", "removed": "삭제됨"}[u.Kind])
		return printLine(r.out, "  %s  %s %s  %s", strings.TrimSpace(u.VendorID+" "+u.VendorName), u.Account, kind, u.SourceID)
	})
}

func (r report) summaryText() {
	s, tally := r.Summary, r.Tally()
	r.heading("Summary", "요약", 0)
	if s.Total == 0 {
		r.line("  %s", r.say("There are no changes in the period, so nothing was tested.", "기간 중 변경이 없어 테스트한 것이 없습니다."))
		return
	}
	r.line(r.say("  Total %d, valid %d: normal %d, review %d, error %d", "  전체 %d건, 유효 %d건: 정상 %d건, 검토 필요 %d건, 입력 오류 %d건"), s.Total, s.Valid, s.Normal, s.Review, s.Error)
	for _, rule := range r.Rules() {
		var counts []string
		for _, result := range []controls.Result{controls.Pass, controls.Fail, controls.Undetermined, controls.NotTested, controls.NotApplicable} {
			if n := tally.Rules[rule.ID][result]; n > 0 {
				counts = append(counts, fmt.Sprint(r.resultName(result), " ", n))
			}
		}
		r.line("  %s %s: %s", rule.ID, rule.Title, strings.Join(counts, ", "))
	}
	var raised []string
	for _, name := range controls.SignalNames() {
		if n := tally.Signals[name]; n > 0 {
			raised = append(raised, fmt.Sprint(name, " ", n))
		}
	}
	if len(raised) > 0 {
		r.line("  %s: %s", r.say("Signals", "위험 신호"), strings.Join(raised, ", "))
	}
}

func (r report) resultName(result controls.Result) string {
	korean := map[controls.Result]string{controls.Pass: "충족", controls.Fail: "미충족", controls.Undetermined: "판단 불가",
		controls.NotTested: "미실시", controls.NotApplicable: "해당 없음"}
	return r.say(strings.ReplaceAll(string(result), "_", " "), korean[result])
}

// coverageText joins the subjects that lack the same thing.
func (r report) coverageText(coverage []controls.Gap) {
	r.heading("Coverage", "테스트 범위", 0)
	if len(coverage) == 0 {
		r.line("  %s", r.say("Every rule and signal was tested on every valid change.", "모든 유효한 변경에 모든 규칙과 신호를 적용했습니다."))
	}
	type cause struct{ state, reason, fix string }
	var causes []cause
	subjects := map[cause][]string{}
	for _, gap := range coverage {
		c := cause{strings.ReplaceAll(gap.State, "_", " "), gap.Reason, gap.Fix}
		if subjects[c] = append(subjects[c], gap.Subject); len(subjects[c]) == 1 {
			causes = append(causes, c)
		}
	}
	for _, c := range causes {
		r.line("  %s (%s)", strings.Join(subjects[c], ", "), c.state)
		r.line("      %s %s", c.reason, c.fix)
	}
}

func (r report) rowsText(ctx context.Context, status controls.Status, count int, english, korean string) error {
	if count == 0 {
		return nil
	}
	r.heading(english, korean, count)
	return r.eachRow(ctx, controls.Filter{Status: status}, func(row controls.Row) error {
		id := cmp.Or(row.ChangeID, r.say("(no id)", "(번호 없음)"))
		if row.Synthetic {
			id += r.say(" (made up)", " (가상)")
		}
		r.line("  %s  %s  %s", id, row.SourceID, strings.TrimSpace(row.VendorID+" "+row.VendorName))
		return printLine(r.out, "      %s", row.Reason)
	})
}

func (r report) sourcesText() {
	r.heading("Inputs", "입력 파일", 0)
	for _, source := range r.Sources() {
		r.line(r.say("  %-20s sha256 %.12s  read %d = used %d + skipped %d + unreadable %d", "  %-20s sha256 %.12s  읽음 %d = 사용 %d + 건너뜀 %d + 판독 불가 %d"),
			source.File, source.SHA256, source.Read, source.Used, source.Skipped, source.Unreadable)
	}
}

func (r report) drawsText(ctx context.Context) error {
	draws, err := r.Draws(ctx)
	if len(draws) > 0 {
		r.heading("Samples drawn", "추출한 표본", len(draws))
	}
	for _, d := range draws {
		r.line(r.say("  %s  %s  %s, %d of %d, seed %q, review %d", "  %s  %s  %s, %d건 (모집단 %d건), 시드 %q, 검토 필요 %d건"),
			d.ID, d.DrawnAt.Format(time.RFC3339), d.Method, d.RowCount, d.PopulationSize, d.Seed, d.ReviewCount)
	}
	return err
}
