package controls_test

import (
	"slices"
	"strings"

	"github.com/tieout/tieout/controls"
)

// payments are those that, in some order, lie between a change and the vendor's next.
func (o oracle) payments(c controls.Change) []controls.Payment {
	siblings := o.siblings(c)
	return where(o.Payments, func(p controls.Payment) bool {
		return !o.synthetic(c) && p.VendorID == c.VendorID && !p.PaidAt.Before(c.ChangedAt) &&
			!slices.ContainsFunc(siblings, func(k controls.Change) bool { return c.ChangedAt.Before(k.ChangedAt) && k.ChangedAt.Before(p.PaidAt) })
	})
}

func madePayment(p controls.Payment) bool {
	return p.Status != controls.Cancelled && p.Status != controls.Proposed
}

// signals says which signals must be raised, and which may be where the order of events decides.
func (o oracle) signals(c controls.Change) map[string]truth {
	if !o.wellFormed(c) {
		return nil
	}
	siblings, own := o.siblings(c), where(o.payments(c), madePayment)
	toNew := where(own, func(p controls.Payment) bool { return sameNumber(p.Account, c.NewAccount) == yes })
	recent := func(order truth) bool {
		return len(where(siblings, func(k controls.Change) bool {
			return earlier(k.ChangedAt, c.ChangedAt) >= order && within(90, k.ChangedAt, c.ChangedAt)
		})) >= 2
	}
	history := where(o.Payments, func(p controls.Payment) bool { return p.VendorID == c.VendorID && madePayment(p) })
	return map[string]truth{
		controls.Reverted: some(siblings, func(k controls.Change) truth {
			return min(earlier(c.ChangedAt, k.ChangedAt), is(o.restores(k, c) == yes && sameNumber(c.OldAccount, c.NewAccount) != yes && within(30, c.ChangedAt, k.ChangedAt)))
		}),
		controls.PaidSoon: some(toNew, func(p controls.Payment) truth { return is(within(7, c.ChangedAt, p.PaidAt)) }),
		controls.PaidUnapproved: some(toNew, func(p controls.Payment) truth {
			return is(o.Approvals != nil && o.unapproved(c, p))
		}),
		controls.PaidOtherAccount: some(own, func(p controls.Payment) truth {
			return min(is(c.ChangedAt.Day().Before(p.PaidAt)), o.strayed(c, p))
		}),
		controls.SharedAccount:        is(o.shared(c)),
		controls.ApproverUnauthorized: some(slices.Concat(o.governors(c)...), o.unauthorized),
		controls.Unverified:           is(o.Evidence != nil && c.NewAccount != "" && !o.verified(c, own)),
		controls.HolderMismatch: some(held(o.Vendors, c.VendorID), func(v controls.VendorAccount) truth {
			return is(sameAccount(v.Account, v.Bank, c.NewAccount, c.NewBank) == yes && v.Holder != "" && plainName(v.Holder) != plainName(v.Name))
		}),
		controls.DormantVendor: min(some(history, func(p controls.Payment) truth { return is(p.PaidAt.Before(c.ChangedAt)) }),
			not(some(history, func(p controls.Payment) truth {
				return min(earlier(p.PaidAt, c.ChangedAt), is(!p.PaidAt.IsKnown() || within(365, p.PaidAt, c.ChangedAt)))
			}))),
		controls.FrequentChanges: max(is(recent(yes)), min(maybe, is(recent(maybe)))),
	}
}

func plainName(name string) string {
	return strings.NewReplacer("(주)", "", "주식회사", "", "ltd", "", " ", "").Replace(strings.ToLower(name))
}

func (o oracle) unapproved(c controls.Change, p controls.Payment) bool {
	ways := tellings(o.decisions(c), p.PaidAt, controls.Time{})
	stages := ways[0].stages()
	return len(stages) == 0 || slices.ContainsFunc(stages, func(name string) bool {
		return !slices.ContainsFunc(ways, func(t telling) bool { _, granted := t.stage(name); return granted })
	})
}

// strayed says whether a payment went to an account that the vendor did not hold then.
func (o oracle) strayed(c controls.Change, p controls.Payment) truth {
	log, master := append(o.siblings(c), c), held(o.Vendors, c.VendorID)
	match := func(account string) truth { return min(is(account != ""), sameNumber(account, p.Account)) }
	mentioned := some(log, func(k controls.Change) truth { return max(match(k.OldAccount), match(k.NewAccount)) })
	if mentioned != yes {
		listed := some(master, func(v controls.VendorAccount) truth { return sameNumber(v.Account, p.Account) })
		return is(len(master) > 0 && mentioned == no && listed == no)
	}
	when := func(i int) controls.Time {
		if i == len(log) {
			return p.PaidAt
		}
		return log[i].ChangedAt
	}
	var answers []truth
	for order := range orders(len(log)+1, func(a, b int) bool { return when(a).Before(when(b)) }) {
		holds, decided, passed := no, false, false
		for _, i := range order {
			if i == len(log) {
				passed = true
				continue
			}
			gives, takes := match(log[i].NewAccount), match(log[i].OldAccount)
			switch {
			case passed && decided:
			case passed:
				holds, decided = max(holds, takes), max(gives, takes) == yes
			case o.has("vendor_changes.old_account"):
				holds, decided = max(gives, min(holds, not(takes))), decided || max(gives, takes) == yes
			default:
				holds, decided = gives, true
			}
		}
		answers = append(answers, is(holds == no))
	}
	return agreed(answers, maybe)
}

func (o oracle) shared(c controls.Change) bool {
	same := func(account, bank string) bool { return sameAccount(account, bank, c.NewAccount, c.NewBank) == yes }
	employee := slices.ContainsFunc(o.Users, func(u controls.User) bool { return same(u.Account, "") })
	inMaster := slices.ContainsFunc(o.Vendors, func(v controls.VendorAccount) bool { return v.VendorID != c.VendorID && same(v.Account, v.Bank) })
	inLog := slices.ContainsFunc(o.log(), func(k controls.Change) bool {
		return k.VendorID != c.VendorID && (same(k.NewAccount, k.NewBank) || same(k.OldAccount, ""))
	})
	allowed := slices.ContainsFunc(o.Settings.SharedAccountsAllowed, func(account string) bool { return same(account, "") })
	return employee || (inMaster || inLog) && !allowed
}

func (o oracle) unauthorized(a controls.Approval) truth {
	return is(o.Users != nil && !slices.ContainsFunc(o.Users, func(u controls.User) bool {
		return o.person(u.ID) == o.person(a.DecidedBy) && slices.Contains(u.Permissions, "vendor:approve") &&
			(u.Status != controls.Inactive || !u.ValidTo.IsZero()) && !a.DecidedAt.Before(u.ValidFrom.Day()) && !u.ValidTo.Day().Before(a.DecidedAt)
	}))
}

func (o oracle) verified(c controls.Change, own []controls.Payment) bool {
	return slices.ContainsFunc(o.Evidence, func(e controls.Evidence) bool {
		by := o.person(e.VerifiedBy)
		return e.ChangeID == c.ID && e.Status == controls.Verified && sameNumber(e.Account, c.NewAccount) == yes &&
			by != "" && by != o.person(c.RequestedBy) && by != o.person(c.ChangedBy) && e.VerifiedAt.IsKnown() &&
			!slices.ContainsFunc(own, func(p controls.Payment) bool { return !e.VerifiedAt.Before(p.PaidAt) })
	})
}

// replayable leaves out vendors for which the replay gives the benefit of a doubt: accounts that cannot be
// compared, or several that a change may have replaced.
func (o oracle) replayable(vendor string) bool {
	var accounts []string
	for _, v := range held(slices.Concat(o.Opening, o.Vendors), vendor) {
		accounts = append(accounts, v.Account)
	}
	for _, k := range where(o.Changes, func(k controls.Change) bool { return k.VendorID == vendor }) {
		accounts = append(accounts, k.OldAccount, k.NewAccount)
	}
	return o.Vendors != nil && (o.has("vendor_changes.old_account") || len(held(o.Opening, vendor)) < 2) &&
		!slices.ContainsFunc(accounts, func(a string) bool { return strings.ContainsAny(a, "*E") || strings.HasPrefix(a, "0") })
}

// replays gives, for each order of a vendor's changes, how the master differs from the replayed log.
func (o oracle) replays(vendor string) (lists [][]string) {
	log := where(o.log(), func(k controls.Change) bool {
		return k.VendorID == vendor && !k.ChangedAt.Before(o.Settings.PeriodStart)
	})
	type account struct{ number, bank string }
	accounts := func(master []controls.VendorAccount) (list []account) {
		for _, v := range held(master, vendor) {
			list = append(list, account{v.Account, v.Bank})
		}
		return list
	}
	for order := range orders(len(log), func(a, b int) bool { return log[a].ChangedAt.Before(log[b].ChangedAt) }) {
		replayed, closing := accounts(o.Opening), accounts(o.Vendors)
		for _, i := range order {
			replayed = where(replayed, func(a account) bool {
				return o.has("vendor_changes.old_account") && max(sameNumber(a.number, log[i].OldAccount), sameNumber(a.number, log[i].NewAccount)) != yes
			})
			replayed = append(replayed, account{log[i].NewAccount, log[i].NewBank})
		}
		var list []string
		differ := func(kind string, these, those []account) {
			for _, a := range these {
				if a.number != "" && some(those, func(b account) truth { return min(is(b.number != ""), sameAccount(a.number, a.bank, b.number, b.bank)) }) == no {
					list = append(list, kind+" "+controls.NormalizeAccount(a.number))
				}
			}
		}
		differ("added", closing, replayed)
		differ("removed", replayed, closing)
		slices.Sort(list)
		lists = append(lists, slices.Compact(list))
	}
	return lists
}
