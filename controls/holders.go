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

// eachHolder yields every exact account of the log, the master and the users.
func (p *Population) eachHolder(yield func(holder)) {
	for row, c := range p.changes.all {
		if p.counts(row) {
			yield(holder{c.new, c.bank, c.vendor, place{changesTable, row}})
			yield(holder{c.old, 0, c.vendor, place{changesTable, row}})
		}
	}
	for row, m := range p.master.all {
		if m.vendor != 0 {
			yield(holder{m.account, m.bank(), m.vendor, place{vendorsTable, row}})
		}
	}
	for row, a := range p.employees {
		yield(holder{a, 0, 0, place{usersTable, uint32(row)}})
	}
}

// findHolders lists the holders of each new account that more than one party
// seems to hold, sorted by account and bank. Few accounts are shared, so a first
// pass over a small table of fingerprints picks the candidates.
func (p *Population) findHolders() []holder {
	const contestedBit = 1 << 31
	slots := make([]uint64, p.changes.length+p.changes.length/2+1) // fingerprint, contestedBit, vendor
	multiplier := rand.Uint64() | 1
	slotOf := func(a account) (*uint64, uint64) {
		high, low := bits.Mul64(uint64(a.family()), multiplier)
		hash := (high ^ low) * 0x9E3779B97F4A7C15
		fingerprint := (hash | 1) << 32
		i, _ := bits.Mul64(hash, uint64(len(slots)))
		for slots[i] != 0 && slots[i]&^(1<<32-1) != fingerprint {
			if i++; i == uint64(len(slots)) {
				i = 0
			}
		}
		return &slots[i], fingerprint
	}
	for _, c := range p.changes.all {
		if c.new.exact() {
			slot, fingerprint := slotOf(c.new)
			if *slot == 0 {
				*slot = fingerprint | uint64(c.vendor)
			} else if uint32(*slot) != c.vendor {
				*slot |= contestedBit
			}
		}
	}
	contested := false
	p.eachHolder(func(h holder) {
		if h.account.exact() {
			if slot, _ := slotOf(h.account); *slot != 0 && uint32(*slot) != h.vendor {
				*slot, contested = *slot|contestedBit, true
			}
		}
	})
	if !contested {
		return nil
	}
	var holders []holder
	p.eachHolder(func(h holder) {
		if h.account.exact() {
			if slot, _ := slotOf(h.account); *slot&contestedBit != 0 {
				holders = append(holders, h)
			}
		}
	})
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
