package controls

// accountMatches is R-04.
func (t *trial) accountMatches() verdict {
	approval := verdict{result: notTested, why: noApprovalsFile}
	if t.can.seeApprovals {
		if approval = t.testGoverning((*trial).approvedAccount); approval.result == notApplicable {
			return approval
		}
	}
	if t.change.new == 0 {
		return worse(verdict{result: notApplicable, why: accountRemoved}, t.oldAccountGone())
	}
	return worse(worse(t.accountInMaster(), approval), t.oldAccountGone())
}

func (t *trial) approvedAccount(b *ballot) verdict {
	if !t.can.seeApprovedAccount {
		return verdict{result: notTested, why: noApprovedAccountColumn}
	}
	switch t.compare(b.account, t.change.new).atBanks(b.bank, t.change.bank) {
	case different:
		if b.account == t.change.new {
			return verdict{fail, b.place(), otherBankApproved}
		}
		return verdict{fail, b.place(), otherAccountApproved}
	case unknown:
		return verdict{undetermined, b.place(), approvedAccountUnknown}
	}
	return verdict{pass, b.place(), accountListed}
}

func (t *trial) accountInMaster() verdict {
	h, c := t.history, t.change
	if !t.can.seeMaster {
		return verdict{result: notTested, why: noMasterFile}
	}
	if len(h.master) == 0 {
		return verdict{result: undetermined, why: vendorNotInMaster}
	}
	listed, row := t.listedAs(h.master, &t.master, c.new, c.bank)
	if listed == same {
		return verdict{pass, place{vendorsTable, row}, accountListed}
	}
	replacing, key := t.replacing(h, c.new)
	if key == anyAccount || key.exact() {
		if later := replacing.first(key, always().after(t.at), t.row); later != nil {
			return verdict{pass, place{changesTable, later.row}, accountReplacedLater}
		}
		if other := replacing.first(key, always().maybeAfter(t.at), t.row); other != nil {
			return verdict{undetermined, place{changesTable, other.row}, replacementOrderUnknown}
		}
	}
	if listed == unknown {
		return verdict{undetermined, place{vendorsTable, row}, masterAccountUnknown}
	}
	if other := t.doubtful(h.replaced, c.new, always().maybeAfter(t.at), t.row, 0); other != nil {
		return verdict{undetermined, place{changesTable, other.row}, replacementUnknown}
	}
	if row == noRow {
		row = t.someMasterRow(h.master, c.vendor)
	}
	return verdict{fail, place{vendorsTable, row}, accountNotListed}
}

// someMasterRow is the row of the vendor's lowest account number or, as other
// accounts sort in the order that they were loaded in, its first row.
func (p *Population) someMasterRow(master events, vendor uint32) uint32 {
	if master[0].account < textKind {
		return master[0].row
	}
	first, _ := p.masterOf.bounds(vendor)
	return *p.masterOf.rows.at(first)
}

// maxBanksCompared bounds the rows looked at for one account number.
const maxBanksCompared = 64

// listedAs finds the row of a vendor's master that is most like an account. Of
// repeated rows, it prefers one whose holder is not the vendor.
func (t *tables) listedAs(listed events, master *column[masterRow], a account, b bank) (best likeness, row uint32) {
	row = noRow
	if a.exact() {
		for i, e := range listed.from(a, 0, 0) {
			if e.account != a {
				break
			} else if i == maxBanksCompared {
				return max(best, unknown), row
			}
			m := master.at(e.row)
			if like := same.atBanks(b, m.bank()); like > best || like == best && (i == 0 || m.otherHolder()) {
				best, row = like, e.row
			}
		}
	}
	if best == different {
		if maybe := t.doubtful(listed, a, always(), noRow, 0); maybe != nil {
			return unknown, maybe.row
		}
	}
	return best, row
}

// oldAccountGone gives no verdict unless the master may still list the replaced account.
func (t *trial) oldAccountGone() verdict {
	h, c := t.history, t.change
	if c.old == 0 || c.old == c.new {
		return verdict{}
	}
	why, listed := oldAccountListed, h.master.exactly(c.old, always(), noRow)
	if listed == nil {
		// A blank row lists nothing, and the new account's row is not the old one's.
		why, listed = oldAccountMayBeListed, t.doubtful(h.master.from(1, 0, 0), c.old, always(), noRow, c.new)
	}
	if listed == nil || h.added.exactly(c.old, always().after(t.at), t.row) != nil {
		return verdict{}
	}
	return verdict{undetermined, place{vendorsTable, listed.row}, why}
}
