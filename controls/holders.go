package controls

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sort"
)

// holder is a row that ties an account to a vendor or, with vendor 0, to an employee.
type holder struct {
	account account
	bank    bank
	vendor  uint32
	place   place
}

// claims is a hash table that remembers, for each new account, one vendor and
// whether anyone else holds the account too. It keeps only fingerprints, so it
// may overstate that, and never misses it.
type claims struct {
	slots      []uint64 // a fingerprint, contestedBit, and a vendor
	multiplier uint64
	// waiting holders are looked up together, so that their cache misses overlap.
	waiting []holder
	visit   func(h *holder, slot *uint64, fingerprint uint64)
	touched uint64
}

const contestedBit = 1 << 31

func (c *claims) hash(a account) (slot, fingerprint uint64) {
	high, low := bits.Mul64(uint64(a.family()), c.multiplier)
	hash := (high ^ low) * 0x9E3779B97F4A7C15
	slot, _ = bits.Mul64(hash, uint64(len(c.slots)))
	return slot, (hash | 1) << 32
}

func (c *claims) add(h holder) {
	if h.account.exact() {
		if c.waiting = append(c.waiting, h); len(c.waiting) == lookups {
			c.flush()
		}
	}
}

func (c *claims) flush() {
	for i := range c.waiting {
		slot, _ := c.hash(c.waiting[i].account)
		c.touched += c.slots[slot]
	}
	for i := range c.waiting {
		slot, fingerprint := c.hash(c.waiting[i].account)
		for c.slots[slot] != 0 && c.slots[slot]>>32 != fingerprint>>32 {
			if slot++; slot == uint64(len(c.slots)) {
				slot = 0
			}
		}
		c.visit(&c.waiting[i], &c.slots[slot], fingerprint)
	}
	c.waiting = c.waiting[:0]
}

// newAccounts passes c the log's new accounts. A synthetic row holds nothing,
// but has to be told who does.
func (p *Population) newAccounts(c *claims, synthetic bool) {
	for row, change := range p.changes.all {
		if p.counts(row) || synthetic && change.synthetic {
			c.add(holder{change.new, change.bank, change.vendor, place{changesTable, row}})
		}
	}
	c.flush()
}

// otherAccounts passes c the log's old accounts, the master's and the employees'.
func (p *Population) otherAccounts(c *claims) {
	for row, change := range p.changes.all {
		if p.counts(row) {
			c.add(holder{change.old, 0, change.vendor, place{changesTable, row}})
		}
	}
	for row, m := range p.master.all {
		if m.vendor != 0 {
			c.add(holder{m.account, m.bank(), m.vendor, place{vendorsTable, row}})
		}
	}
	for row, a := range p.employees {
		c.add(holder{a, 0, 0, place{usersTable, uint32(row)}})
	}
	c.flush()
}

// findHolders lists the holders of each new account that more than one party
// seems to hold, sorted by account and bank.
func (p *Population) findHolders() (holders []holder) {
	c := &claims{slots: written[uint64](p.changes.length + p.changes.length/2 + 1), multiplier: rand.Uint64() | 1}
	contested, claiming := false, true
	c.visit = func(h *holder, slot *uint64, fingerprint uint64) {
		if *slot != 0 && uint32(*slot) != h.vendor {
			*slot, contested = *slot|contestedBit, true
		} else if claiming {
			*slot = fingerprint | uint64(h.vendor)
		}
	}
	p.newAccounts(c, true)
	claiming = false
	if p.otherAccounts(c); !contested {
		return nil
	}
	c.visit = func(h *holder, slot *uint64, _ uint64) {
		if *slot&contestedBit != 0 {
			holders = append(holders, *h)
		}
	}
	p.newAccounts(c, false)
	p.otherAccounts(c)
	slices.SortFunc(holders, func(a, b holder) int {
		if order := cmp.Or(cmp.Compare(a.account, b.account), p.compareBanks(a.bank, b.bank)); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(p.vendorIDs.text(a.vendor), p.vendorIDs.text(b.vendor)),
			cmp.Compare(b.place.table, a.place.table), cmp.Compare(a.place.row, b.place.row))
	})
	return slices.CompactFunc(holders, func(a, b holder) bool {
		return a.account == b.account && a.bank == b.bank && a.vendor == b.vendor
	})
}

// compareBanks orders by name, as the banks' numbers differ from load to load.
func (t *tables) compareBanks(a, b bank) int {
	if a == b {
		return 0
	}
	return cmp.Compare(t.labels.text(uint32(a>>1)), t.labels.text(uint32(b>>1)))
}

// otherHolder finds an employee, or else another vendor, with the same account.
// If there is none, doubted reports whether one has an account that may be the same.
func (p *Population) otherHolder(a account, b bank, vendor uint32) (other place, doubted bool) {
	seek := func(a account, b bank) uint32 {
		return uint32(sort.Search(int(p.holders.length), func(i int) bool {
			h := p.holders.at(uint32(i))
			return h.account > a || h.account == a && p.compareBanks(h.bank, b) >= 0
		}))
	}
	scan := func(from uint32, while func(*holder) bool, wanted likeness) *holder {
		for i := from; i < min(p.holders.length, from+maxBanksCompared) && while(p.holders.at(i)); i++ {
			if h := p.holders.at(i); h.vendor != vendor && p.compare(a, h.account).atBanks(b, h.bank) == wanted {
				return h
			}
		}
		return nil
	}
	for _, at := range [...]bank{0, b} {
		if h := scan(seek(a, at), func(h *holder) bool { return h.account == a }, same); h != nil {
			return h.place, false
		}
	}
	return place{}, scan(seek(a.family(), 0), func(h *holder) bool { return h.account.family() == a.family() }, unknown) != nil
}
