package evidence

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/tieout/tieout/controls"
)

// draftChecker holds what the drafts of one batch are checked with.
type draftChecker struct {
	run    *Run
	grant  grant
	styles idStyles
	// sourceID finds source ids in text.
	sourceID *regexp.Regexp
	// numbers maps each case to the first draft of the batch that is about it.
	numbers map[string]int
}

func (r *Run) checkDrafts(ctx context.Context, g grant, papers []Paper) ([]draftRecord, error) {
	styles, err := r.learnIDStyles(ctx)
	if err != nil {
		return nil, unavailable(err)
	}
	files := `[\w-]+\.(?:csv|tsv|txt|xlsx):\d+`
	for _, source := range r.Sources() {
		files = regexp.QuoteMeta(source.File) + `:` + word + `|` + files
	}
	sourceID, err := regexp.Compile(strings.ToValidUTF8(files, "."))
	if err != nil {
		return nil, unavailable(err)
	}
	checker := draftChecker{r, g, styles, sourceID, map[string]int{}}
	var records []draftRecord
	var refused []RefusedDraft
	for i, paper := range papers {
		record, reasons, err := checker.check(i+1, paper)
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		if records = append(records, record); len(reasons) > 0 {
			refused = append(refused, RefusedDraft{i + 1, cmp.Or(record.ChangeID, MaskText(printable(paper.ChangeID))), reasons})
		}
	}
	if len(refused) > 0 {
		return nil, &DraftsError{refused}
	}
	return records, nil
}

// check returns the record to store, or the reasons not to.
func (c draftChecker) check(number int, paper Paper) (record draftRecord, reasons []string, err error) {
	reasons, tooLarge := checkForm(&paper)
	if paper.ChangeID == "" || tooLarge {
		return record, reasons, nil
	}
	d, err := c.run.dossier(paper.ChangeID)
	if errors.Is(err, ErrNotFound) {
		return record, append(reasons, err.Error()), nil
	} else if err != nil {
		return record, nil, err
	}
	if first, repeated := c.numbers[d.name]; repeated {
		reasons = append(reasons, fmt.Sprintf("draft %d is about the same change: submit one draft for each", first))
	} else {
		c.numbers[d.name] = number
	}
	if d.synthetic() {
		reasons = append(reasons, "the change is a made-up training row, which no procedure includes")
	}

	m := d.masker()
	findings := plainText(paper.Facts + "\n" + paper.Assessment + "\n" + paper.FollowUp)
	text := plainText(paper.Procedure) + "\n" + findings
	cited, outside := d.cite(slices.Concat(paper.Citations, c.sourceIDsIn(text)))
	for _, id := range outside {
		reasons = append(reasons, fmt.Sprintf("it cites %q, which is not in this case's evidence: cite only the case's source_ids as they are now", m.text(printable(id))))
	}
	foreign, err := c.run.foreignIDs(c.styles, d, c.grant.actor, c.sourceID.ReplaceAllString(text, ";"))
	if err != nil {
		return record, nil, err
	}
	for _, id := range foreign {
		reasons = append(reasons, fmt.Sprintf("it names the record %q, which is not in this case's evidence: correct the id, or say it without one", m.text(printable(id))))
	}
	for _, finding := range d.cases[0].Rules {
		if finding.Result == controls.Fail && !namesRule(findings, finding.RuleID) {
			reasons = append(reasons, fmt.Sprintf("it leaves out %s, which failed: name that rule in facts or assessment", finding.RuleID))
		}
	}

	record = draftRecord{attempt: c.grant.attempt, ChangeID: d.name, Evidence: d.fingerprint, Cited: cited, Author: "ai",
		Text: draftText{m.text(paper.Procedure), m.text(paper.Facts), m.text(paper.Assessment), m.text(paper.FollowUp), m.hideKnown(paper.Model)}}
	record.Subject = printable(d.name)
	return record, reasons, nil
}

// lineRange is a source id that stands for two lines and those between.
var lineRange = regexp.MustCompile(`^(.+\.\pL+:)(\d{1,9})-(\d{1,9})$`)

const maxLinesInRange = 20

// sourceIDsIn finds the source ids in prose, where "approvals.csv:none" is none.
func (c draftChecker) sourceIDsIn(text string) (ids []string) {
	for _, id := range c.sourceID.FindAllString(text, -1) {
		if parts := lineRange.FindStringSubmatch(id); parts != nil {
			first, _ := strconv.Atoi(parts[2]) // the pattern admits only numbers
			if last, _ := strconv.Atoi(parts[3]); first < last && last-first < maxLinesInRange {
				for line := first; line <= last; line++ {
					ids = append(ids, parts[1]+strconv.Itoa(line))
				}
				continue
			}
		}
		if digitRun.MatchString(id[strings.LastIndexByte(id, ':'):]) {
			ids = append(ids, id)
		}
	}
	return ids
}

const maxModelLength = 200

// checkForm tidies a paper, and finds what is wrong with it whatever its case.
func checkForm(paper *Paper) (reasons []string, tooLarge bool) {
	for _, field := range []struct {
		name     string
		text     *string
		limit    int
		optional bool
	}{
		{"change_id", &paper.ChangeID, MaxTextLength, false}, {"procedure", &paper.Procedure, MaxTextLength, false},
		{"facts", &paper.Facts, MaxTextLength, false}, {"assessment", &paper.Assessment, MaxTextLength, false},
		{"follow_up", &paper.FollowUp, MaxTextLength, true}, {"model", &paper.Model, maxModelLength, true},
	} {
		if err := checkLength(field.name, *field.text, field.limit); err != nil {
			reasons, tooLarge = append(reasons, err.Error()), true
		} else if *field.text = tidyText(*field.text); *field.text == "" && !field.optional {
			reasons = append(reasons, field.name+" is blank")
		}
	}
	switch count := len(paper.Citations); {
	case count == 0:
		reasons = append(reasons, "it has no citations: cite the source ids that it relies on")
	case count > MaxCitations:
		reasons, tooLarge = append(reasons, fmt.Sprintf("it has %d citations, and the limit is %d", count, MaxCitations)), true
	}
	return reasons, tooLarge
}

func checkLength(name, text string, limit int) error {
	if length := utf8.RuneCountInString(text); length > limit {
		return refuse(ErrInvalid, "%s has %d characters, and the limit is %d", name, length, limit)
	}
	return nil
}

// tidyText drops the characters that show nothing, or that would steer a
// terminal or reorder the text around them.
func tidyText(text string) string {
	return strings.TrimSpace(strings.Map(func(character rune) rune {
		if character != '\n' && character != '\t' && unicode.In(character, unicode.Cc, unicode.Cf) {
			return -1
		}
		return character
	}, text))
}

// cite binds source ids to their rows, and returns those that are not the case's.
func (d *dossier) cite(sourceIDs []string) (cited []boundRow, outside []string) {
	rows := make(map[string]boundRow, len(d.rows))
	for _, row := range d.rows {
		rows[row.SourceID], rows[foldID(row.SourceID)] = row, row
	}
	seen := map[string]bool{}
	for _, id := range sourceIDs {
		row, ok := rows[id]
		if !ok {
			row, ok = rows[foldID(strings.TrimSpace(id))]
		}
		if ok {
			id = row.SourceID
		}
		switch {
		case seen[id]:
		case ok:
			cited = append(cited, row)
		default:
			outside = append(outside, id)
		}
		seen[id] = true
	}
	return cited, outside
}

// namesRule reports whether text holds a rule's id, with or without its hyphen.
func namesRule(text, ruleID string) bool {
	text, ruleID = strings.ToUpper(text), foldID(ruleID)
	for _, spelling := range []string{ruleID, strings.ReplaceAll(ruleID, "-", "")} {
		for from := 0; spelling != ""; from++ {
			at := strings.Index(text[from:], spelling)
			if at < 0 {
				break
			}
			from += at
			if end := from + len(spelling); !alphanumericAt(text, from-1) && !alphanumericAt(text, end) {
				return true
			}
		}
	}
	return false
}
