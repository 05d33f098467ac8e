package evidence

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
)

// BlankChangeID names, in drafts and conclusions, the rows that have no change id.
const BlankChangeID = "(blank)"

// caseName is what a change id is stored under.
func caseName(changeID string) string {
	if changeID == "" {
		return BlankChangeID
	}
	return changeID
}

// locate returns the position of the first row of a named case.
func (r *Run) locate(name string) (int, error) {
	if strings.TrimSpace(name) == BlankChangeID {
		if position, err := r.Find(""); err == nil {
			return position, nil
		}
	}
	return r.Find(name)
}

// extent returns the name of the case that starts at a position, and its number
// of rows. Rows that repeat an id cannot be told apart, so they are one case.
func (r *Run) extent(position int) (name string, rows int, err error) {
	id, err := r.view.ChangeID(position)
	for rows = 1; err == nil && position+rows < r.Summary.Total; rows++ {
		var next string
		if next, err = r.view.ChangeID(position + rows); next != id {
			break
		}
	}
	return caseName(id), rows, unavailable(err)
}

// dossier is what a draft or a conclusion is about: a case, unmasked and whole.
type dossier struct {
	name  string
	runID string
	cases []*controls.Case // more than one only if an id is repeated
	rows  []boundRow
	// fingerprint changes with the records and the verdicts, and with nothing
	// else. Account numbers could be guessed from it, so only reviewers see it.
	fingerprint string
}

// boundRow identifies a row of the evidence wherever it moves.
type boundRow struct {
	Table    string `json:"table"`
	RecordID string `json:"record_id"`
	Hash     string `json:"hash"`
	SourceID string `json:"source_id"`
}

func (r *Run) dossier(name string) (*dossier, error) {
	position, err := r.locate(name)
	if err != nil {
		return nil, err
	}
	name, rows, err := r.extent(position)
	if err != nil {
		return nil, err
	}
	d := &dossier{name: name, runID: r.ID}
	var parts []string
	for i := range rows {
		c, err := r.view.Case(position+i, controls.Window{})
		if err != nil {
			return nil, unavailable(err)
		}
		bound := r.bindRows(c)
		d.cases, d.rows = append(d.cases, c), append(d.rows, bound...)
		for _, row := range bound {
			parts = append(parts, row.Hash)
		}
		parts = append(parts, string(c.Row.Status))
		for _, finding := range c.Rules {
			parts = append(parts, finding.RuleID+"="+string(finding.Result))
		}
		for _, signal := range c.Signals {
			parts = append(parts, fmt.Sprint(signal.Name, signal.Escalates, signal.Paid))
		}
	}
	slices.Sort(parts)
	d.fingerprint = contentHash(parts...)
	return d, nil
}

// contentHash is part of the stored format: to change it, or the cells that
// bindRows gives it, makes every conclusion stale.
func contentHash(cells ...string) string {
	encoded, _ := json.Marshal(cells) // strings always marshal
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

// bindRows lists every row that a case holds or cites.
func (r *Run) bindRows(c *controls.Case) (rows []boundRow) {
	held := map[string]bool{"": true}
	add := func(table, id string, source controls.SourceID, faults []controls.Fault, cells ...string) {
		if held[source.String()] {
			return
		}
		held[source.String()] = true
		for _, fault := range faults {
			cells = append(cells, fault.Column, fault.Value)
		}
		rows = append(rows, boundRow{table, id, contentHash(append(cells, table, id)...), source.String()})
	}
	for _, v := range append([]controls.Change{c.Change}, c.Related...) {
		for i, source := range append([]controls.SourceID{v.Source}, v.MoreSources...) {
			add(controls.ChangesTable, v.ID, source, v.Faults, fmt.Sprint(i), v.VendorID, v.RequestedBy, v.RequestedAt.String(),
				v.ChangedBy, v.ChangedAt.String(), v.OldAccount, v.NewAccount, v.NewBank, v.Reason)
		}
	}
	for _, v := range append([]controls.VendorAccount{c.Vendor.VendorAccount}, c.Vendor.OtherAccounts...) {
		add(controls.VendorsTable, v.VendorID, v.Source, v.Faults, v.Name, v.Status, v.Bank, v.Account, v.Holder)
	}
	for _, v := range c.Approvals {
		add(controls.ApprovalsTable, v.ID, v.Source, v.Faults, v.Stage, string(v.Decision), v.DecidedBy, v.DecidedAt.String(), v.Account, v.Bank, v.Note)
	}
	for _, v := range c.Evidence {
		add(controls.EvidenceTable, v.ID, v.Source, v.Faults, v.Kind, v.Status, v.VerifiedBy, v.VerifiedAt.String(), v.Account, v.Location)
	}
	for _, v := range c.Payments {
		add(controls.PaymentsTable, v.ID, v.Source, v.Faults, v.Account, v.Amount, v.Currency, v.PaidAt.String(), v.Status)
	}

	findings := slices.Clone(c.Rules)
	for _, signal := range c.Signals {
		findings = append(findings, controls.Finding{RuleID: signal.Name, Detail: signal.Detail, SourceIDs: signal.SourceIDs})
	}
	for _, finding := range findings {
		first := len(rows)
		for _, id := range finding.SourceIDs {
			if held[id] {
				continue
			}
			var source controls.SourceID
			_ = source.UnmarshalText([]byte(id)) // it never fails
			if v, ok := r.approverAt(c, source); ok {
				add(controls.UsersTable, v.ID, source, v.Faults, v.Status, strings.Join(v.Permissions, ";"), v.ValidFrom.String(), v.ValidTo.String())
			} else if c.Row.Status != controls.Error {
				// The case does not hold this row, such as another vendor's, so it is
				// known by the finding that cites it and what that says of it.
				add("", finding.RuleID, source, nil, append(figures(finding.Detail), fmt.Sprint(len(rows)-first))...)
			}
		}
	}
	return rows
}

// figures returns the ids and dates in a sentence: what is the same in every
// language. It leaves out the line of a source id.
func figures(sentence string) (found []string) {
	for _, span := range wordPattern.FindAllStringIndex(sentence, -1) {
		if figure := sentence[span[0]:span[1]]; digitRun.MatchString(figure) && !strings.HasSuffix(sentence[:span[0]], ":") &&
			(len(figure) > 3 || letterRun.MatchString(figure)) {
			found = append(found, figure)
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// approverAt returns the user list's row at source, if it is an approver's.
func (r *Run) approverAt(c *controls.Case, source controls.SourceID) (controls.User, bool) {
	for _, approval := range c.Approvals {
		for _, user := range r.population.Users(approval.DecidedBy) {
			if user.Source == source {
				return user, true
			}
		}
	}
	return controls.User{}, false
}

// role says what part a user took in the change, or is blank.
func (r *Run) role(d *dossier, user string) string {
	is := func(other string) bool { return other != "" && r.population.SamePerson(user, other) }
	for _, c := range d.cases {
		switch {
		case is(c.Change.RequestedBy):
			return "requested"
		case is(c.Change.ChangedBy):
			return "keyed"
		case slices.ContainsFunc(c.Approvals, func(a controls.Approval) bool { return is(a.DecidedBy) }):
			return "approved or decided on"
		}
	}
	return ""
}

// masker is for what someone writes about the case, which is masked before it is stored.
func (d *dossier) masker() masker { return caseMasker(d.runID, d.cases...) }

func (d *dossier) synthetic() bool { return d.cases[0].Row.Synthetic }
