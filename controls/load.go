package controls

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
)

const (
	// maxRows keeps every row number and dictionary number within 30 bits.
	maxRows      = 100_000_000
	faultsListed = 5
)

// loader turns an export's records into compact tables.
type loader struct {
	*tables
	settings Settings
	aliases  aliases

	changeIDs, vendorIDs, people, accounts, labels, stages *interner

	mutex    sync.Mutex // guards shares and report
	shares   []float64
	report   func(done, total int64)
	scanning []func(context.Context) error
}

// load scans the export into t. Tables that already hold rows get only the
// changes that follow them.
func load(ctx context.Context, t *tables, export *Export, settings Settings, report func(done, total int64)) error {
	resumed := t.changeIDs.size() > 0
	l := &loader{tables: t, settings: settings, aliases: newAliases(settings.Aliases), report: report,
		changeIDs: newInterner(&t.changeIDs), vendorIDs: newInterner(&t.vendorIDs), people: newInterner(&t.people),
		accounts: newInterner(&t.accounts), labels: newInterner(&t.labels), stages: newInterner(&t.stages)}
	// Large tables go first, so that the workers finish together. They also tend to be
	// in time order, so the ids that they number lie near each other in every table.
	plan(l, changesTable, export.Changes, t.changes.length, (*scanner).addChanges)
	if !resumed {
		plan(l, evidenceTable, export.Evidence, 0, (*scanner).addEvidence)
		plan(l, paymentsTable, export.Payments, 0, (*scanner).addPayments)
		plan(l, approvalsTable, export.Approvals, 0, (*scanner).addApprovals)
		plan(l, vendorsTable, export.Vendors, 0, func(s *scanner, batch []VendorAccount) error { return s.addMaster(&t.master, batch) })
		plan(l, openingTable, export.Opening, 0, func(s *scanner, batch []VendorAccount) error { return s.addMaster(&t.opening, batch) })
	}
	plan(l, usersTable, export.Users, 0, (*scanner).addUsers)
	if err := inTurn(ctx, l.scanning); err != nil {
		return err
	}
	t.describe(export)
	for _, user := range t.users {
		t.employees = append(t.employees, encodeAccount(user.Account, l.accounts))
	}
	for _, text := range settings.SharedAccountsAllowed {
		t.allowed = append(t.allowed, encodeAccount(text, l.accounts))
	}
	slices.Sort(t.allowed)
	return nil
}

func (t *tables) describe(export *Export) {
	t.info = [tableCount]TableInfo{
		changesTable: infoOf(ChangesTable, export.Changes), approvalsTable: infoOf(ApprovalsTable, export.Approvals),
		vendorsTable: infoOf(VendorsTable, export.Vendors), openingTable: infoOf(OpeningTable, export.Opening),
		evidenceTable: infoOf(EvidenceTable, export.Evidence), paymentsTable: infoOf(PaymentsTable, export.Payments),
		usersTable: infoOf(UsersTable, export.Users),
	}
}

func infoOf[R any](name string, source Table[R]) (info TableInfo) {
	if source != nil {
		info = source.Info()
		info.Table = name
	}
	return info
}

// plan schedules the scan of one table, if the export has it.
func plan[R any](l *loader, which table, source Table[R], from uint32, add func(*scanner, []R) error) {
	if source == nil {
		return
	}
	job := len(l.shares)
	l.shares = append(l.shares, 0)
	if from == 0 {
		l.faulty[which] = nil
	}
	s := &scanner{loader: l, table: which, row: from}
	l.scanning = append(l.scanning, func(ctx context.Context) error {
		defer l.progress(job, 1, 1)
		return source.Scan(ctx, int(from), func(batch []R) error {
			if int(s.row)+len(batch) > maxRows {
				return fmt.Errorf("%s has more than %d rows: split the period", source.Info().File, maxRows)
			}
			return add(s, batch)
		}, func(done, total int64) { l.progress(job, done, total) })
	})
}

// progress weighs every table alike, as a table's size is unknown until its turn.
func (l *loader) progress(job int, done, total int64) {
	if l.report == nil || total <= 0 {
		return
	}
	l.mutex.Lock()
	defer l.mutex.Unlock()
	l.shares[job] = max(l.shares[job], min(float64(done)/float64(total), 1))
	sum := 0.0
	for _, share := range l.shares {
		sum += share
	}
	l.report(int64(1000*sum)/int64(len(l.shares)), 1000)
}

// scanner is the state of one table's scan.
type scanner struct {
	*loader
	table table
	row   uint32

	knownPeople, knownBanks, knownStages spellings

	texts              []string
	idNumbers, vendors []uint32
	names              nameMatcher
}

// numbersOf looks up one id of each record in a batch.
func numbersOf[R any](s *scanner, in *interner, numbers *[]uint32, batch []R, id func(*R) string) []uint32 {
	s.texts = s.texts[:0]
	for i := range batch {
		s.texts = append(s.texts, id(&batch[i]))
	}
	*numbers = in.numbers(s.texts, (*numbers)[:0])
	return *numbers
}

func (s *scanner) person(id string) person {
	return person(s.knownPeople.number(id, func() uint32 { return s.people.number(s.aliases.person(id)) }))
}

func (s *scanner) bank(text string) bank {
	return bank(s.knownBanks.number(text, func() uint32 { return uint32(encodeBank(text, s.labels)) }))
}

func (s *scanner) account(text string) account { return encodeAccount(text, s.accounts) }

func (s *scanner) reference(changeID uint32, vendorID string) reference {
	if changeID != 0 {
		return reference(changeID)
	}
	return byVendor | reference(s.vendorIDs.number(vendorID))
}

// next counts a row, and reports whether its cells can be trusted.
func (s *scanner) next(faults []Fault) bool {
	s.row++
	if len(faults) == 0 {
		return true
	}
	if listed := &s.faulty[s.table]; len(*listed) < faultsListed {
		*listed = append(slices.Clip(*listed), s.row-1)
	}
	return !garbled(faults)
}

func (s *scanner) addChanges(batch []Change) error {
	ids := numbersOf(s, s.changeIDs, &s.idNumbers, batch, func(c *Change) string { return c.ID })
	vendors := numbersOf(s, s.vendorIDs, &s.vendors, batch, func(c *Change) string { return c.VendorID })
	for i := range batch {
		c := &batch[i]
		s.changes.add(changeRow{
			id: ids[i], vendor: vendors[i], requestedAt: c.RequestedAt, changedAt: c.ChangedAt,
			requestedBy: s.person(c.RequestedBy), changedBy: s.person(c.ChangedBy),
			old: s.account(c.OldAccount), new: s.account(c.NewAccount), bank: s.bank(c.NewBank),
			garbled: !s.next(c.Faults), synthetic: s.settings.Training && strings.EqualFold(c.Origin, Synthetic),
		})
	}
	return nil
}

func (s *scanner) addApprovals(batch []Approval) error {
	ids := numbersOf(s, s.changeIDs, &s.idNumbers, batch, func(a *Approval) string { return a.ChangeID })
	for i := range batch {
		a := &batch[i]
		number := s.knownStages.number(a.Stage, func() uint32 { return s.stages.number(fold(a.Stage)) })
		if number > math.MaxUint16 {
			return fmt.Errorf("%s: more than %d different stages: check that the stage column is the right one", a.Source, math.MaxUint16)
		}
		row := approvalRow{change: s.reference(ids[i], a.VendorID), stage: stage(number), account: s.account(a.Account)}
		if s.next(a.Faults) {
			row.at, row.by, row.bank, row.decision = a.DecidedAt, s.person(a.DecidedBy), s.bank(a.Bank), encodeDecision(a.Decision)
		}
		s.approvals.add(row)
	}
	return nil
}

func encodeDecision(word Decision) decision {
	switch word {
	case Approved:
		return approved
	case Rejected:
		return rejected
	case Revoked:
		return revoked
	case Pending:
		return pending
	}
	return unreadable
}

func (s *scanner) addEvidence(batch []Evidence) error {
	ids := numbersOf(s, s.changeIDs, &s.idNumbers, batch, func(e *Evidence) string { return e.ChangeID })
	for i := range batch {
		e := &batch[i]
		row := evidenceRow{change: s.reference(ids[i], e.VendorID), at: e.VerifiedAt, account: s.account(e.Account)}
		if s.next(e.Faults) && e.Status == Verified {
			row.by = s.person(e.VerifiedBy)
		}
		s.evidence.add(row)
	}
	return nil
}

func (s *scanner) addPayments(batch []Payment) error {
	vendors := numbersOf(s, s.vendorIDs, &s.vendors, batch, func(p *Payment) string { return p.VendorID })
	for i := range batch {
		p := &batch[i]
		row := paymentRow{vendor: vendors[i]}
		if s.next(p.Faults) {
			row.at, row.account, row.void = p.PaidAt, s.account(p.Account), p.Status == Cancelled || p.Status == Proposed
		}
		s.payments.add(row)
	}
	return nil
}

func (s *scanner) addMaster(master *column[masterRow], batch []VendorAccount) error {
	vendors := numbersOf(s, s.vendorIDs, &s.vendors, batch, func(v *VendorAccount) string { return v.VendorID })
	for i := range batch {
		v := &batch[i]
		row := masterRow{vendor: vendors[i]}
		if s.next(v.Faults) {
			row.account, row.details = s.account(v.Account), uint32(s.bank(v.Bank))<<1
			if s.table == vendorsTable && s.names.differ(v.Name, v.Holder) {
				row.details |= 1
			}
		}
		master.add(row)
	}
	return nil
}

func (s *scanner) addUsers(batch []User) error {
	for _, user := range batch {
		s.next(user.Faults)
		s.users = append(s.users, keepUser(user))
	}
	return nil
}

// keepUser copies what the rules and the access policy need out of a batch.
func keepUser(u User) User {
	kept := User{ValidFrom: u.ValidFrom, ValidTo: u.ValidTo, Source: SourceID{strings.Clone(u.Source.File), u.Source.Line, strings.Clone(u.Source.Key)},
		ID: strings.Clone(u.ID), Name: strings.Clone(u.Name), Department: strings.Clone(u.Department),
		Status: strings.Clone(u.Status), Account: strings.Clone(u.Account)}
	for _, permission := range u.Permissions {
		kept.Permissions = append(kept.Permissions, strings.Clone(permission))
	}
	if garbled(u.Faults) {
		kept.ValidFrom = UnreadableTime()
	}
	return kept
}
