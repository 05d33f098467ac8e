package controls

import (
	"slices"
	"strings"
	"unicode"
)

// naming is a way to name a person. Where the log and the approvals use different
// ones, a self-approval looks like two people.
type naming uint8

const (
	nobodyNamed naming = iota
	byID
	byName
	byEmail
	namingCount
)

// findNamings finds how each of the two files names most of its people.
func (p *Population) findNamings() {
	makers, approvers := make([]bool, p.people.size()), make([]bool, p.people.size())
	for row, c := range p.changes.all {
		if p.counts(row) {
			makers[c.requestedBy] = true
			makers[c.changedBy] = makers[c.changedBy] || !p.settings.SystemApplied
		}
	}
	for _, a := range p.approvals.all {
		approvers[a.by] = true
	}
	names, aliased := map[string]bool{}, map[string]bool{}
	for _, user := range p.users {
		names[fold(user.Name)] = true
	}
	for _, id := range p.aliases {
		aliased[id] = true
	}
	count := func(people []bool) (counts [namingCount]int) {
		for number := uint32(1); number < p.people.size(); number++ {
			if id := p.people.text(number); people[number] && !aliased[id] {
				counts[namingOf(id, names[id] && p.usersByID[id] == nil)]++
			}
		}
		return counts
	}
	log, approvals := count(makers), count(approvers)
	commonest := func(counts [namingCount]int) naming { return naming(slices.Index(counts[:], slices.Max(counts[:]))) }
	p.totals.LogNaming, p.totals.ApprovalsNaming = commonest(log), commonest(approvals)
	// In a small log, a system's id may tie with the people.
	if log[p.totals.ApprovalsNaming] == log[p.totals.LogNaming] {
		p.totals.LogNaming = p.totals.ApprovalsNaming
	}
}

func namingOf(person string, listedAsName bool) naming {
	likeName := func(character rune) bool { return character == ' ' || character > unicode.MaxASCII }
	switch {
	case strings.Contains(person, "@"):
		return byEmail
	case listedAsName, strings.ContainsFunc(person, likeName) && !strings.ContainsFunc(person, unicode.IsDigit):
		return byName
	}
	return byID
}

func (v *View) namingGap(gaps []Gap) []Gap {
	log, approvals := v.totals.LogNaming, v.totals.ApprovalsNaming
	if log == approvals || log == nobodyNamed || approvals == nobodyNamed {
		return gaps
	}
	words := [namingCount]phrase{byID: "id\nID", byName: "name\n이름", byEmail: "e-mail address\n이메일 주소"}
	return append(gaps, Gap{Subject: IndependentApprover, State: gapPartial,
		Reason: v.say("%s seems to name people by %s, and %s by %s, so a self-approval may pass.\n%s에는 사람이 %s 형식으로, %s에는 %s 형식으로 적힌 것으로 보여 자기 승인을 놓칠 수 있습니다.",
			v.info[changesTable].File, v.say(words[log]), v.info[approvalsTable].File, v.say(words[approvals])),
		Fix: v.say("Export the same kind of id in both, or join each approver's two spellings under [aliases] in the settings.\n두 파일에 같은 종류의 ID를 내보내거나, 설정의 [aliases]에서 승인자마다 두 표기를 연결하십시오.")})
}
