package controls

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// Invent makes up a synthetic change for training data: it has the next id, a
// time inside the period, an existing vendor, active users and no approval. now
// is used only when the data gives no time. Nothing is appended.
func (v *View) Invent(now Time) (c Change, err error) {
	defer recoverDamage(&err)
	c = Change{ID: v.nextID(), Origin: Synthetic,
		ChangedAt: cmp.Or(Time{v.totals.Last}, v.settings.PeriodStart, v.settings.PeriodEnd, now)}
	made := v.countOutcomes(isSynthetic)
	var old string
	if c.VendorID, old = v.someVendor(uint32(made)); c.VendorID == "" {
		return c, errors.New("the data has no vendor to make a change for: add one to vendors.csv")
	}
	sum := sha256.Sum256([]byte(c.ID))
	c.NewAccount = fmt.Sprintf("999-%06d-%05d", binary.BigEndian.Uint32(sum[:])%1e6, binary.BigEndian.Uint32(sum[4:])%1e5)
	requester, keyer := v.someUsers(c.ChangedAt)
	if v.has(changesTable, "requested_at") {
		c.RequestedAt = c.ChangedAt
	}
	for _, optional := range []struct {
		column, value string
		field         *string
	}{
		{"requested_by", requester, &c.RequestedBy}, {"changed_by", keyer, &c.ChangedBy},
		{"old_account", old, &c.OldAccount}, {"reason", "교육용 가상 변경 (training case)", &c.Reason},
	} {
		if v.has(changesTable, optional.column) {
			*optional.field = optional.value
		}
	}
	return c, nil
}

// splitNumber splits an id before the digits that end it.
func splitNumber(id string) (prefix string, number uint64, ok bool) {
	prefix = strings.TrimRight(id, "0123456789")
	number, err := strconv.ParseUint(id[len(prefix):], 10, 63)
	return prefix, number, err == nil
}

// nextID continues the series of the last numbered id, past every id that any
// file mentions, so that the new change inherits no stray approval.
func (v *View) nextID() string {
	series, width, highest := "CHG-", 3, uint64(0)
	for position := int(v.order.length) - 1; position >= 0; position-- {
		row := v.rowAt(position)
		id := v.idOf(row)
		// A malformed row's id may be any text, such as the end of an account.
		if prefix, _, ok := splitNumber(id); ok && *v.marks.at(row)&malformed == 0 {
			series, width = prefix, len(id)-len(prefix)
			break
		}
	}
	for i := range v.changeIDs.size() {
		if digits, ok := strings.CutPrefix(v.changeIDs.text(i), series); ok {
			if number, err := strconv.ParseUint(digits, 10, 63); err == nil {
				highest = max(highest, number)
			}
		}
	}
	return fmt.Sprintf("%s%0*d", series, width, highest+1)
}

// someVendor takes the master's vendors in turn or, with no master, one from the log.
func (v *View) someVendor(turn uint32) (id, account string) {
	for i := range v.master.length {
		if listed := v.masterText.at((turn + i) % v.master.length); listed.VendorID != "" && listed.Status != Inactive && len(listed.Faults) == 0 {
			return listed.VendorID, listed.Account
		}
	}
	for row, c := range v.changes.all {
		if v.counts(row) {
			return v.vendorIDs.text(c.vendor), ""
		}
	}
	return "", ""
}

// someUsers picks two active users, clerks with no permissions if there are any.
func (v *View) someUsers(at Time) (requester, keyer string) {
	var clerks, others []string
	for _, user := range v.users {
		switch {
		case user.ID == "" || user.Status != Active && user.Status != "" || !user.ValidAt(at):
		case len(user.Permissions) == 0:
			clerks = append(clerks, user.ID)
		default:
			others = append(others, user.ID)
		}
	}
	if ids := append(clerks, others...); len(ids) > 0 {
		return ids[0], ids[1%len(ids)]
	}
	return "", ""
}
