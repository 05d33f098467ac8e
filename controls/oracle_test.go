package controls_test

import (
	"cmp"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
)

// oracle restates the rules as slowly and plainly as it can: where times overlap, it tries every order.
type oracle struct{ data }

// truth is an answer that the data may leave open. Min is "and", max is "or".
type truth int

const (
	no truth = iota
	maybe
	yes
)

func is(b bool) truth {
	if b {
		return yes
	}
	return no
}

func not(t truth) truth { return yes - t }

func some[T any](list []T, test func(T) truth) (t truth) {
	for _, item := range list {
		t = max(t, test(item))
	}
	return t
}

func where[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// agreed is the one value in a list, or open if there are several.
func agreed[T comparable](list []T, open T) T {
	if slices.ContainsFunc(list, func(item T) bool { return item != list[0] }) {
		return open
	}
	return list[0]
}

// orders yields each order of n events in which no event follows one that it must precede.
func orders(n int, precedes func(a, b int) bool) iter.Seq[[]int] {
	return func(yield func([]int) bool) {
		var extend func(order, rest []int) bool
		extend = func(order, rest []int) bool {
			for i, next := range rest {
				blocked := slices.ContainsFunc(rest, func(other int) bool { return other != next && precedes(other, next) })
				if !blocked && !extend(append(order, next), slices.Delete(slices.Clone(rest), i, i+1)) {
					return false
				}
			}
			return len(rest) > 0 || yield(order)
		}
		events := make([]int, n)
		for i := range events {
			events[i] = i
		}
		extend(nil, events)
	}
}

func earlier(a, b controls.Time) truth { return min(is(!b.Before(a)), max(maybe, is(a.Before(b)))) }

func sameSecond(a, b controls.Time) bool {
	exact := func(t controls.Time) bool { return t.IsKnown() && t.Precision() <= controls.Second }
	return exact(a) && exact(b) && a.Start().Unix() == b.Start().Unix()
}

// within leaves out a gap of the full length between the intervals' open ends, which no two instants have.
func within(days int, a, b controls.Time) bool {
	return a.IsKnown() && b.IsKnown() && max(a.Start().Sub(b.End()), b.Start().Sub(a.End())) < time.Duration(days)*24*time.Hour
}

var scientific = regexp.MustCompile(`(?i)^\d(\.\d+)?E\+\d+$`)

func sameNumber(a, b string) truth {
	if a == "" || b == "" || scientific.MatchString(a) || scientific.MatchString(b) {
		return maybe
	}
	a, b = controls.NormalizeAccount(a), controls.NormalizeAccount(b)
	switch {
	case strings.Contains(a+b, "*"):
		for i := range a {
			if len(a) == len(b) && a[i] != b[i] && a[i] != '*' && b[i] != '*' {
				return no
			}
		}
		return maybe
	case a != b && strings.TrimLeft(a, "0") == strings.TrimLeft(b, "0"):
		return maybe
	}
	return is(a == b)
}

func sameAccount(a, bankA, b, bankB string) truth {
	if t := sameNumber(a, b); t != yes || bankA == "" || bankB == "" || strings.EqualFold(bankA, bankB) {
		return t
	}
	codeA, errA := strconv.Atoi(bankA)
	codeB, errB := strconv.Atoi(bankB)
	if errA != nil || errB != nil {
		return maybe
	}
	return is(codeA == codeB)
}

func (o oracle) person(id string) string {
	id = strings.ToLower(strings.TrimSpace(id))
	if alias, ok := o.Settings.Aliases[id]; ok {
		return alias
	}
	return id
}

func (o oracle) has(column string) bool { return !slices.Contains(o.Without, column) }

func (o oracle) synthetic(c controls.Change) bool {
	return o.Settings.Training && c.Origin == controls.Synthetic
}

func (o oracle) wellFormed(c controls.Change) bool {
	repeated := slices.ContainsFunc(o.Changes, func(k controls.Change) bool {
		return k.Source != c.Source && k.ID == c.ID && (!o.synthetic(k) || o.synthetic(c))
	})
	return c.ID != "" && !repeated && c.VendorID != "" && c.ChangedAt.IsKnown() && !c.RequestedAt.IsUnreadable() && c.OldAccount+c.NewAccount != ""
}

// log is the changes that have an effect on other rows.
func (o oracle) log() []controls.Change {
	return where(o.Changes, func(k controls.Change) bool { return o.wellFormed(k) && !o.synthetic(k) })
}

func (o oracle) siblings(c controls.Change) []controls.Change {
	return where(o.log(), func(k controls.Change) bool { return k.VendorID == c.VendorID && k.Source != c.Source })
}

func held(master []controls.VendorAccount, vendor string) []controls.VendorAccount {
	return where(master, func(v controls.VendorAccount) bool { return v.VendorID == vendor })
}

func (o oracle) decisions(c controls.Change) []controls.Approval {
	return where(o.Approvals, func(a controls.Approval) bool { return a.ChangeID == c.ID })
}

// A telling is one way in which the decisions could have fallen around a deadline.
type telling struct{ before, after []controls.Approval }

// supposed marks a row whose decision is unreadable, and for which a telling tries one.
const supposed = "supposed"

func tellings(rows []controls.Approval, deadline, change controls.Time) (list []telling) {
	for i, row := range rows {
		if !slices.Contains([]controls.Decision{controls.Approved, controls.Rejected, controls.Revoked, controls.Pending}, row.Decision) {
			for _, decision := range []controls.Decision{controls.Approved, controls.Rejected, controls.Pending} {
				rows = slices.Clone(rows)
				rows[i].Decision, rows[i].Note = decision, supposed
				list = append(list, tellings(rows, deadline, change)...)
			}
			return list
		}
	}
	n := len(rows)
	for order := range orders(n+1, func(a, b int) bool {
		switch n {
		case a:
			return deadline.Before(rows[b].DecidedAt) && !sameSecond(change, rows[b].DecidedAt)
		case b:
			return rows[a].DecidedAt.Before(deadline) || sameSecond(change, rows[a].DecidedAt)
		}
		return rows[a].DecidedAt.Before(rows[b].DecidedAt)
	}) {
		var t telling
		side := &t.before
		for _, i := range order {
			if i == n {
				side = &t.after
			} else {
				*side = append(*side, rows[i])
			}
		}
		list = append(list, t)
	}
	return list
}

func (t telling) stages() (names []string) {
	for _, a := range slices.Concat(t.before, t.after) {
		names = append(names, a.Stage)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// stage gives a stage's governing approval, if it has one, and whether the stage is granted.
func (t telling) stage(name string) (governing []controls.Approval, granted bool) {
	rows := where(t.before, func(a controls.Approval) bool { return a.Stage == name })
	if granted = len(rows) > 0 && rows[len(rows)-1].Decision == controls.Approved; !granted {
		rows = where(slices.Concat(t.before, t.after), func(a controls.Approval) bool { return a.Stage == name && a.Decision == controls.Approved })
	}
	return rows[max(len(rows)-1, 0):], granted
}

func (t telling) governing() (list []controls.Approval) {
	for _, name := range t.stages() {
		governing, _ := t.stage(name)
		list = append(list, governing...)
	}
	return list
}

// governors lists each set of approvals that could govern. An unreadable decision is never one.
func (o oracle) governors(c controls.Change) (sets [][]controls.Approval) {
	for _, t := range tellings(o.decisions(c), c.ChangedAt, c.ChangedAt) {
		if !slices.ContainsFunc(slices.Concat(t.before, t.after), func(a controls.Approval) bool { return a.Note == supposed && a.Decision == controls.Approved }) {
			sets = append(sets, t.governing())
		}
	}
	return sets
}

func withdraws(a controls.Approval) bool {
	return a.Decision == controls.Rejected || a.Decision == controls.Revoked
}

func (o oracle) revokesAnothers(r controls.Approval, t telling) bool {
	return r.Decision == controls.Revoked && !slices.ContainsFunc(t.before, func(a controls.Approval) bool {
		return a.Decision == controls.Approved && a.Stage == r.Stage && a.DecidedBy != "" &&
			o.person(a.DecidedBy) == o.person(r.DecidedBy) && a.DecidedAt.Before(r.DecidedAt)
	})
}

func (o oracle) approvedInTime(c controls.Change, t telling) controls.Result {
	certain, possible := map[string]bool{}, map[string]bool{}
	for i, a := range t.before {
		who := cmp.Or(o.person(a.DecidedBy), a.ID)
		later := where(t.before[i:], func(b controls.Approval) bool { return b.Stage == a.Stage && b.Decision != controls.Approved })
		if !slices.ContainsFunc(later, func(b controls.Approval) bool { return cmp.Or(o.person(b.DecidedBy), b.ID) == who }) {
			possible[who] = true
			if a.DecidedBy != "" && !slices.ContainsFunc(later, func(b controls.Approval) bool { return o.revokesAnothers(b, t) }) {
				certain[who] = true
			}
		}
	}
	required := max(o.Settings.RequiredApprovers, 1)
	refused := slices.ContainsFunc(t.stages(), func(name string) bool { _, granted := t.stage(name); return !granted })
	stale := slices.ContainsFunc(t.governing(), func(a controls.Approval) bool {
		return a.DecidedAt.Before(c.RequestedAt) || a.DecidedAt.IsKnown() && !within(90, a.DecidedAt, c.ChangedAt)
	})
	switch {
	case refused || len(possible) < required:
		return fail
	case stale || max(len(certain), 1) < required || slices.ContainsFunc(t.after, withdraws):
		return unsure
	}
	return pass
}

func worst(results ...controls.Result) controls.Result {
	for _, r := range []controls.Result{fail, unsure, untried} {
		if slices.Contains(results, r) {
			return r
		}
	}
	return pass
}

func verdict(t truth) controls.Result { return []controls.Result{fail, unsure, pass}[t] }

func (o oracle) independent(c controls.Change, governing []controls.Approval) controls.Result {
	var makers []string
	if o.has("vendor_changes.requested_by") {
		makers = append(makers, c.RequestedBy)
	}
	if o.has("vendor_changes.changed_by") && !o.Settings.SystemApplied {
		makers = append(makers, c.ChangedBy)
	}
	switch {
	case len(governing) == 0:
		return skipped
	case len(makers) == 0:
		return untried
	}
	return verdict(not(some(governing, func(a controls.Approval) truth {
		return some(makers, func(maker string) truth {
			if maker == "" || a.DecidedBy == "" {
				return maybe
			}
			return is(o.person(maker) == o.person(a.DecidedBy))
		})
	})))
}

func (o oracle) restores(k, c controls.Change) truth {
	return min(is(k.NewAccount != "" && c.OldAccount != ""), sameNumber(k.NewAccount, c.OldAccount))
}

func (o oracle) accountMatches(c controls.Change, governing []controls.Approval) controls.Result {
	master := held(o.Vendors, c.VendorID)
	lingers := min(is(c.OldAccount != "" && (c.NewAccount == "" || sameNumber(c.OldAccount, c.NewAccount) != yes)),
		some(master, func(v controls.VendorAccount) truth {
			isNew := sameNumber(v.Account, c.NewAccount) == yes
			return min(is(v.Account != "" && !isNew), sameNumber(v.Account, c.OldAccount))
		}),
		not(some(o.siblings(c), func(k controls.Change) truth { return min(earlier(c.ChangedAt, k.ChangedAt), o.restores(k, c)) })))
	switch {
	case o.Approvals != nil && len(governing) == 0, c.NewAccount == "" && lingers == no:
		return skipped
	case c.NewAccount == "":
		return unsure
	}
	checks := []controls.Result{verdict(max(maybe, not(lingers)))}
	if o.Approvals == nil || !o.has("approvals.account") {
		checks, governing = append(checks, untried), nil
	}
	for _, a := range governing {
		checks = append(checks, verdict(sameAccount(a.Account, a.Bank, c.NewAccount, c.NewBank)))
	}
	listed := some(master, func(v controls.VendorAccount) truth { return sameAccount(v.Account, v.Bank, c.NewAccount, c.NewBank) })
	replaced := some(o.siblings(c), func(k controls.Change) truth {
		if !o.has("vendor_changes.old_account") {
			return earlier(c.ChangedAt, k.ChangedAt)
		}
		return min(earlier(c.ChangedAt, k.ChangedAt), is(k.OldAccount != ""), sameNumber(k.OldAccount, c.NewAccount))
	})
	switch {
	case o.Vendors == nil:
		return worst(append(checks, untried)...)
	case len(master) == 0:
		return worst(append(checks, unsure)...)
	}
	return worst(append(checks, verdict(max(listed, replaced)))...)
}

// rules gives the results of.
func (o oracle) rules(c controls.Change) [4]controls.Result {
	switch {
	case !o.wellFormed(c):
		return [4]controls.Result{fail, skipped, skipped, skipped}
	case o.Approvals == nil:
		return [4]controls.Result{pass, untried, untried, o.accountMatches(c, nil)}
	}
	var second, third, fourth []controls.Result
	for _, t := range tellings(o.decisions(c), c.ChangedAt, c.ChangedAt) {
		second = append(second, o.approvedInTime(c, t))
	}
	for _, governing := range o.governors(c) {
		third, fourth = append(third, o.independent(c, governing)), append(fourth, o.accountMatches(c, governing))
	}
	return [4]controls.Result{pass, agreed(second, unsure), agreed(third, unsure), agreed(fourth, unsure)}
}
