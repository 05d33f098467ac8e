package evidence

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/tieout/tieout/controls"
)

// CaseQuery asks for one case.
type CaseQuery struct {
	ChangeID string
	// Payments picks a page of the payments. The zero value is all of them.
	Payments controls.Window
	// FullAccounts leaves account numbers unmasked. It needs audit:review, is
	// logged, and is for people, never for an agent.
	FullAccounts bool
}

// CaseFile is the evidence for one change. The id lists cover the records that
// it holds, and SourceIDs also what its rules and signals cite.
type CaseFile struct {
	RunID       string   `json:"test_run_id"`
	ApprovalIDs []string `json:"approval_ids"`
	EvidenceIDs []string `json:"evidence_ids"`
	PaymentIDs  []string `json:"payment_ids"`
	SourceIDs   []string `json:"source_ids"`
	controls.Case
}

// Case opens the evidence for a change. Permission is checked before existence,
// and the read or the refusal is durable in the ledger before Case returns.
func (s *Service) Case(ctx context.Context, caller Caller, query CaseQuery) (file *CaseFile, err error) {
	if strings.TrimSpace(query.ChangeID) == "" {
		return nil, refuse(ErrInvalid, "change_id is blank: name a change of the population")
	}
	err = s.withRun(ctx, caller, func(run *Run) (err error) {
		file, err = openCase(ctx, run, query, func(c *controls.Case) *CaseFile { return run.caseFile(c, query.FullAccounts) })
		return err
	})
	return file, err
}

// openCase authorizes and logs a read. It returns what show makes of the unmasked
// case, which is read and shown while the entry is on its way to the disk.
func openCase[T any](ctx context.Context, r *Run, query CaseQuery, show func(*controls.Case) *T) (shown *T, err error) {
	g, err := r.authorize(ctx, CanRead, "case", query.ChangeID)
	if err == nil && query.FullAccounts {
		g, err = r.authorize(ctx, CanReview, "case", query.ChangeID)
	}
	if err != nil {
		return nil, err
	}
	g.FullAccounts = query.FullAccounts
	find := sync.OnceValues(func() (int, error) { return r.Find(query.ChangeID) })
	read := func() (err error) {
		defer recoverHost(&err)
		position, err := find()
		if err != nil {
			return err
		}
		c, err := r.view.Case(position, query.Payments)
		if err == nil {
			shown = show(c)
		}
		return unavailable(err)
	}
	var reading sync.WaitGroup
	reading.Go(func() { err = read() })
	logged := r.service.ledger.Update(ctx, func(tx Tx) error {
		_, err := find()
		if err == nil {
			_, err = put(tx, r.service.now(), readKind, "", g.actor, g.attempt)
		}
		return err
	})
	switch reading.Wait(); {
	case errors.Is(logged, ErrNotFound):
		return nil, r.logRefusal(ctx, g, logged)
	case logged != nil || err != nil:
		return nil, cmp.Or(unavailable(logged), err)
	}
	return shown, nil
}

// caseFile lists a case's ids and, unless told not to, masks it in place.
func (r *Run) caseFile(c *controls.Case, fullAccounts bool) *CaseFile {
	if !fullAccounts {
		caseMasker(r.ID, c).whole(c)
		c.Accounts = nil
	}
	return NewCaseFile(r.ID, *c)
}

// NewCaseFile lists the ids of a case, or of the part of one that fits a page.
func NewCaseFile(runID string, c controls.Case) *CaseFile {
	file := &CaseFile{RunID: runID, ApprovalIDs: []string{}, EvidenceIDs: []string{}, PaymentIDs: []string{}, Case: c}
	seen := map[string]bool{"": true}
	cite := func(ids ...string) {
		for _, id := range ids {
			if !seen[id] {
				seen[id] = true
				file.SourceIDs = append(file.SourceIDs, id)
			}
		}
	}
	for _, change := range append([]controls.Change{c.Change}, c.Related...) {
		cite(change.Source.String())
		for _, source := range change.MoreSources {
			cite(source.String())
		}
	}
	cite(c.Vendor.Source.String())
	for _, other := range c.Vendor.OtherAccounts {
		cite(other.Source.String())
	}
	for _, approval := range c.Approvals {
		file.ApprovalIDs = append(file.ApprovalIDs, approval.ID)
		cite(approval.Source.String())
	}
	for _, evidence := range c.Evidence {
		file.EvidenceIDs = append(file.EvidenceIDs, evidence.ID)
		cite(evidence.Source.String())
	}
	for _, payment := range c.Payments {
		file.PaymentIDs = append(file.PaymentIDs, payment.ID)
		cite(payment.Source.String())
	}
	for _, finding := range c.Rules {
		cite(finding.SourceIDs...)
	}
	for _, signal := range c.Signals {
		cite(signal.SourceIDs...)
	}
	return file
}
