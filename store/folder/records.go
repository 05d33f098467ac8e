package folder

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/schema"
	"github.com/tieout/tieout/store/folder/internal/split"
)

// Each of these sets every field that it ever sets, since records are reused.

func (d *decoder) change(r *controls.Change) {
	d.save(r)
	r.OldAccount, r.NewAccount, r.NewBank = d.account(schema.OldAccount), d.account(schema.NewAccount), d.name(schema.NewBank)
	if r.Faults = d.faults; d.at[schema.ChangeID] < 0 {
		d.identify(r)
	}
}

// save reads what a change has in common with a row of a field-level log.
func (d *decoder) save(r *controls.Change) {
	r.Source = d.begin()
	r.ID, r.VendorID = d.name(schema.ChangeID), d.name(schema.VendorID)
	r.RequestedBy, r.RequestedAt = d.name(schema.RequestedBy), d.time(schema.RequestedAt)
	r.ChangedBy, r.ChangedAt = d.name(schema.ChangedBy), d.time(schema.ChangedAt)
	r.Reason, r.Origin = d.text(schema.Reason), d.text(schema.Origin)
}

func (d *decoder) identify(r *controls.Change) {
	r.ID = d.deriveID("CHG-", []controls.Time{r.ChangedAt, r.RequestedAt}, []string{r.OldAccount, r.NewAccount},
		r.VendorID, r.ChangedBy, r.RequestedBy, r.NewBank, r.Reason)
}

func (d *decoder) approval(r *controls.Approval) {
	r.Source = d.begin()
	r.ID, r.ChangeID, r.VendorID = d.text(schema.ApprovalID), d.name(schema.ChangeID), d.name(schema.VendorID)
	decision, known := d.translate(schema.Decision, d.text(schema.Decision))
	if !known {
		d.fault(schema.Decision, decision, "not a known decision; if it is one, "+d.file.setting("it", ".values.decision"))
	}
	r.Stage, r.Decision = d.name(schema.Stage), controls.Decision(decision)
	r.DecidedBy, r.DecidedAt = d.name(schema.DecidedBy), d.time(schema.DecidedAt)
	r.Account, r.Bank, r.Note = d.account(schema.Account), d.name(schema.Bank), d.text(schema.Note)
	if r.Faults = d.faults; d.at[schema.ApprovalID] < 0 {
		r.ID = d.deriveID("APR-", []controls.Time{r.DecidedAt}, []string{r.Account}, r.ChangeID, r.VendorID, r.Stage, decision, r.DecidedBy)
	}
}

func (d *decoder) vendor(r *controls.VendorAccount) {
	r.Source = d.begin()
	r.VendorID, r.Name, r.Status = d.name(schema.VendorID), d.text(schema.VendorName), d.word(schema.Status)
	r.Bank, r.Account, r.Holder = d.name(schema.Bank), d.account(schema.Account), d.name(schema.Holder)
	r.Faults = d.faults
}

func (d *decoder) evidence(r *controls.Evidence) {
	r.Source = d.begin()
	r.ID, r.ChangeID, r.VendorID = d.text(schema.EvidenceID), d.name(schema.ChangeID), d.name(schema.VendorID)
	r.Kind, r.Status = d.text(schema.Kind), d.word(schema.Status)
	r.VerifiedBy, r.VerifiedAt = d.name(schema.VerifiedBy), d.time(schema.VerifiedAt)
	r.Account, r.Location = d.account(schema.Account), d.text(schema.Location)
	if r.Faults = d.faults; d.at[schema.EvidenceID] < 0 {
		r.ID = d.deriveID("EVD-", []controls.Time{r.VerifiedAt}, []string{r.Account}, r.ChangeID, r.VendorID, r.Kind, r.Status, r.VerifiedBy)
	}
}

func (d *decoder) payment(r *controls.Payment) {
	r.Source = d.begin()
	r.ID, r.VendorID, r.Account = d.text(schema.PaymentID), d.name(schema.VendorID), d.account(schema.Account)
	r.Amount, r.Currency = d.money()
	r.PaidAt, r.Status = d.time(schema.PaidAt), d.word(schema.Status)
	if r.Faults = d.faults; d.at[schema.PaymentID] < 0 {
		r.ID = d.deriveID("PAY-", []controls.Time{r.PaidAt}, []string{r.Account}, r.VendorID, r.Amount, r.Currency)
	}
}

func (d *decoder) user(r *controls.User) {
	r.Source = d.begin()
	r.ID, r.Name, r.Department = d.name(schema.UserID), d.text(schema.UserName), d.text(schema.Department)
	r.Status, r.Permissions = d.word(schema.Status), nil
	for permission := range strings.FieldsFuncSeq(d.name(schema.Permissions), func(r rune) bool { return strings.ContainsRune(";,|\n", r) }) {
		if permission, _ = d.translate(schema.Permissions, split.Trim(permission)); permission != "" {
			r.Permissions = append(r.Permissions, strings.Split(permission, ";")...) // a role may stand for several
		}
	}
	r.ValidFrom, r.ValidTo, r.Account = d.time(schema.ValidFrom), d.time(schema.ValidTo), d.account(schema.Account)
	r.Faults = d.faults
}

// anyRecord reads the current row as whatever the table holds, for its faults and words.
func (d *decoder) anyRecord() {
	switch d.file.table.Name {
	case controls.ChangesTable:
		if d.fieldLog {
			d.field(&fieldRow{})
		} else {
			d.change(&controls.Change{})
		}
	case controls.ApprovalsTable:
		d.approval(&controls.Approval{})
	case controls.EvidenceTable:
		d.evidence(&controls.Evidence{})
	case controls.PaymentsTable:
		d.payment(&controls.Payment{})
	case controls.UsersTable:
		d.user(&controls.User{})
	default:
		d.vendor(&controls.VendorAccount{})
	}
}

// deriveID makes an id that depends neither on a row's place nor on its spelling.
// Ids are shown to people who may not see accounts, so too little of an account
// goes in for anyone to find it by trying numbers.
func (d *decoder) deriveID(prefix string, times []controls.Time, accounts []string, texts ...string) string {
	key := d.scratch[:0]
	for _, t := range times {
		start := t.Start()
		_, offset := start.Zone()
		key = binary.AppendVarint(key, start.UnixMilli()+int64(offset)*1000)
	}
	for _, account := range accounts {
		from := len(key)
		key = appendNormalized(key, account)
		number := key[from:]
		sum := checksum(0, number)
		key = append(append(key[:from], number[max(len(number)-4, 0):]...), byte(sum), byte(sum>>8), 0)
	}
	for _, text := range texts {
		key = append(append(key, text...), 0)
	}
	d.scratch = key
	sum, from := sha256.Sum256(key), len(d.made)
	d.made = base32.StdEncoding.AppendEncode(append(d.made, prefix...), sum[:10])[:from+len(prefix)+12]
	return d.keep(from)
}

// appendNormalized spares the usual account the allocation of normalizing it.
func appendNormalized(out []byte, account string) []byte {
	start := len(out)
	for i := range len(account) {
		if b := account[i]; b-'0' <= 9 {
			out = append(out, b)
		} else if b != '-' {
			return append(out[:start], controls.NormalizeAccount(account)...)
		}
	}
	return out
}
