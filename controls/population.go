package controls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// rulesVersion is part of every test run id and of the index's key. Raise it
// whenever a rule or signal could give another answer on the same data.
const rulesVersion = 1

// Options adjust [Test].
type Options struct {
	// Rules are the host's own.
	Rules []Rule
	// Previous is an earlier population of the same source and rules. If the
	// source has only gained changes since, nothing else is read again.
	Previous *Population
	// Progress is called, never concurrently, with the share of the input read so far.
	Progress func(done, total int64)
}

// Population is a tested export. It is immutable and safe for concurrent use.
// It holds verdicts and no text: a [View] builds rows and cases on demand.
type Population struct {
	*tables
	links
	outcomes column[outcome]
	// hostResults has a column for each of the host's rules.
	hostResults []column[result]
	differences column[difference]
	totals      totals

	export    *Export
	settings  Settings
	zone      *time.Location
	aliases   aliases
	hostRules []Rule
	// waived is by rule: the built-in ones, then the host's.
	waived     []bool
	escalating outcome
	can        abilities
	usersByID  map[string][]User
	approvers  [][]approver // by person
	runID      string
	restored   bool
	saved      atomic.Bool

	mutex      sync.Mutex // guards what follows, which is worked out on demand
	histories  map[uint32]*history
	selections map[Filter]Selection
	names      *dictionary
	oddByText  map[string]account
}

// totals are counted once, and kept in the index.
type totals struct {
	// Outcomes counts the population's rows by outcome.
	Outcomes map[outcome]int
	// HostResults counts, for each of the host's rules, the rows by result.
	HostResults [][resultCount]int
	// Orphans counts rows that belong to no change or to no known vendor.
	Orphans  [tableCount]int
	Unlogged int
	// HasOddAccounts spares most data the search for them.
	HasOddAccounts bool
	First, Last    uint64 // the bits of the earliest and latest real change's Time
	// LogNaming and ApprovalsNaming are how those files name people.
	LogNaming, ApprovalsNaming naming
}

// Test reads a source and tests every change in it.
func Test(ctx context.Context, source Source, options Options) (p *Population, err error) {
	defer recoverDamage(&err)
	export, err := source.Open(ctx)
	if err != nil {
		return nil, err
	}
	if p, err = newPopulation(export, options.Rules); err != nil {
		return nil, err
	}
	previous := options.Previous
	if previous != nil && slices.Contains(export.Extends, previous.Version()) {
		p.tables = previous.fork()
	} else {
		previous = nil
		p.restored = p.restore(ctx)
	}
	if err := load(ctx, p.tables, export, p.settings, options.Progress); err != nil {
		return nil, err
	}
	p.prepare()
	if p.restored {
		return p, nil
	}
	if err := p.link(previous); err != nil {
		return nil, err
	}
	if err := p.evaluate(ctx, previous); err != nil {
		return nil, err
	}
	return p, nil
}

func newPopulation(export *Export, rules []Rule) (p *Population, err error) {
	if export == nil || export.Changes == nil {
		return nil, errors.New("the source has no vendor_changes table")
	}
	p = &Population{tables: new(tables), export: export, hostRules: slices.Clone(rules),
		histories: map[uint32]*history{}, selections: map[Filter]Selection{}}
	if p.settings, err = export.Settings.WithDefaults(); err != nil {
		return nil, err
	}
	if p.settings.Timezone != "" {
		if p.zone, err = time.LoadLocation(p.settings.Timezone); err != nil {
			return nil, fmt.Errorf("timezone: %w; give a name such as Asia/Seoul", err)
		}
	}
	ids := p.ruleIDs()
	for i, rule := range rules {
		if rule.ID == "" || rule.Test == nil || slices.Index(ids, rule.ID) != builtInRules+i {
			return nil, fmt.Errorf("rule %q needs a Test and an ID that no other rule has", rule.ID)
		}
	}
	p.waived = make([]bool, len(ids))
	for _, id := range p.settings.Waive {
		i := slices.IndexFunc(ids, func(known string) bool { return strings.EqualFold(known, id) })
		if i < 0 {
			return nil, fmt.Errorf("waive names %q, which is no rule: choose from %s", id, strings.Join(ids, ", "))
		}
		p.waived[i] = true
	}
	for _, name := range p.settings.Escalate {
		p.escalating |= signalBit(slices.Index(SignalNames(), name))
	}
	p.aliases = newAliases(p.settings.Aliases)
	return p, nil
}

func (p *Population) ruleIDs() []string {
	builtIn := builtInRuleIDs()
	ids := builtIn[:]
	for _, rule := range p.hostRules {
		ids = append(ids, rule.ID)
	}
	return ids
}

// approver is a row of the user list, as approver_unauthorized sees it.
type approver struct {
	row                            int
	unpermitted, inactive, limited bool
}

// prepare works out what follows from the tables' columns and the user list.
func (p *Population) prepare() {
	p.can = p.abilities()
	p.usersByID, p.approvers = map[string][]User{}, make([][]approver, p.people.size())
	rows := map[string][]approver{}
	for row, user := range p.users {
		id := p.aliases.person(user.ID)
		p.usersByID[id] = append(p.usersByID[id], user)
		rows[id] = append(rows[id], approver{row,
			p.has(usersTable, "permissions") && !user.Holds(approvePermission),
			user.Status != Active && user.Status != "" && user.ValidTo.IsZero(),
			!user.ValidFrom.IsZero() || !user.ValidTo.IsZero()})
	}
	delete(p.usersByID, "")
	for number := uint32(1); number < p.people.size(); number++ {
		p.approvers[number] = rows[p.people.text(number)]
	}
	p.runID = "RUN-" + p.inputsHash()[:20]
}

// inputsHash covers everything that decides the verdicts.
func (p *Population) inputsHash() string {
	inputs := struct {
		Version  int
		Settings Settings
		Reading  string
		Parts    [][]string
	}{Version: rulesVersion, Settings: p.settings, Reading: p.export.Reading}
	for _, info := range p.Sources() {
		inputs.Parts = append(inputs.Parts, append([]string{info.Table, info.SHA256}, info.Columns...))
	}
	for _, rule := range p.hostRules {
		inputs.Parts = append(inputs.Parts, []string{rule.ID, rule.Version})
	}
	return hashJSON(inputs)
}

// RunID derives from the input bytes, the settings and the rule versions.
func (p *Population) RunID() string { return p.runID }

// Version is the source's version that was tested.
func (p *Population) Version() string { return p.export.Version }

// Settings returns the settings with their defaults. Do not modify their lists.
func (p *Population) Settings() Settings { return p.settings }

// UnloggedCount is the number of changes to the master that nobody logged.
func (p *Population) UnloggedCount() int { return p.totals.Unlogged }

// SamePerson reports whether two ids match after trimming and case folding, or
// through the aliases. A blank id is nobody.
func (p *Population) SamePerson(a, b string) bool {
	first := p.aliases.person(a)
	return first != "" && first == p.aliases.person(b)
}

// Users returns a person's rows in the user list.
func (p *Population) Users(id string) []User { return slices.Clone(p.usersByID[p.aliases.person(id)]) }

// Sources gives each table's hash and row counts.
func (p *Population) Sources() []TableInfo {
	return slices.DeleteFunc(slices.Clone(p.info[:]), func(info TableInfo) bool { return info.Table == "" })
}

// Span is the period of the settings or, where that is open, from the first to
// the last real change.
func (p *Population) Span() (from, to Time) {
	return cmp.Or(p.settings.PeriodStart, Time{p.totals.First}), cmp.Or(p.settings.PeriodEnd, Time{p.totals.Last})
}

// Summary counts the population by status.
func (p *Population) Summary() (s Summary) {
	for o, count := range p.totals.Outcomes {
		switch s.Total += count; o.status() {
		case Normal:
			s.Normal += count
		case Review:
			s.Review += count
		default:
			s.Error += count
		}
	}
	s.Valid = s.Normal + s.Review
	return s
}

// Tally counts the results of each rule, and each signal, zeros included.
func (p *Population) Tally() Tally {
	tally := Tally{map[string]map[Result]int{}, map[string]int{}}
	for i, id := range p.ruleIDs() {
		tally.Rules[id] = map[Result]int{}
		for r := range resultCount {
			tally.Rules[id][r.named()] = p.countResults(i, r)
		}
	}
	for i, name := range SignalNames() {
		tally.Signals[name] = p.countOutcomes(signalBit(i))
	}
	return tally
}

func (p *Population) countResults(rule int, r result) (total int) {
	if rule >= builtInRules {
		return p.totals.HostResults[rule-builtInRules][r]
	}
	for o, count := range p.totals.Outcomes {
		if o.result(rule) == r {
			total += count
		}
	}
	return total
}

func (p *Population) countOutcomes(bit outcome) (total int) {
	for o, count := range p.totals.Outcomes {
		if o&bit != 0 {
			total += count
		}
	}
	return total
}

// Rules explains the built-in rules, then the host's.
func (p *Population) Rules(language Language) []Definition {
	definitions := RuleDefinitions(language)
	for _, rule := range p.hostRules {
		definitions = append(definitions, Definition{rule.ID, cmp.Or(rule.Title, rule.ID), rule.Description})
	}
	return definitions
}
