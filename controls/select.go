package controls

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// ErrFilter is wrapped when a [Filter] names an unknown status, signal, rule or result.
var ErrFilter = errors.New("unknown filter")

// Selection is a list of row positions.
type Selection struct {
	length int
	// positions is nil when every row is selected.
	positions []uint32
}

// Len returns the number of rows.
func (s Selection) Len() int { return s.length }

// At returns the position of the i-th row, or -1 if there is none.
func (s Selection) At(i int) int {
	switch {
	case i < 0 || i >= s.length:
		return -1
	case s.positions == nil:
		return i
	}
	return int(s.positions[i])
}

// maxSelections bounds the selections kept for paging.
const maxSelections = 8

// Select returns the rows that a filter picks, in change id order.
func (v *View) Select(ctx context.Context, filter Filter) (s Selection, err error) {
	defer recoverDamage(&err)
	filter.Search = strings.TrimSpace(filter.Search)
	if filter.Real = filter.Real && v.countOutcomes(isSynthetic) > 0; filter == (Filter{}) {
		return Selection{length: int(v.order.length)}, nil
	}
	v.mutex.Lock()
	s, known := v.selections[filter]
	v.mutex.Unlock()
	if known {
		return s, nil
	}
	picks, err := v.compile(ctx, filter)
	if err != nil {
		return s, err
	}
	for position, row := range v.order.all {
		if picks(*row) {
			s.positions = append(s.positions, position)
		}
	}
	s.length = len(s.positions)
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.selections) == maxSelections {
		clear(v.selections)
	}
	v.selections[filter] = s
	return s, nil
}

func (v *View) compile(ctx context.Context, f Filter) (func(row uint32) bool, error) {
	signal, rule := slices.Index(SignalNames(), f.Signal), slices.Index(v.ruleIDs(), f.Rule)
	wanted, isResult := resultOf(f.Result)
	switch {
	case !slices.Contains([]Status{"", Normal, Review, Error}, f.Status):
		return nil, fmt.Errorf("%w: status must be normal, review or error", ErrFilter)
	case f.Signal != "" && signal < 0:
		return nil, fmt.Errorf("%w: signal must be one of %s", ErrFilter, strings.Join(SignalNames(), ", "))
	case (f.Rule != "" || f.Result != "") && rule < 0:
		return nil, fmt.Errorf("%w: rule must be one of %s", ErrFilter, strings.Join(v.ruleIDs(), ", "))
	case f.Result != "" && !isResult:
		return nil, fmt.Errorf("%w: result must be pass, fail, undetermined, not_applicable or not_tested", ErrFilter)
	}
	matches, err := v.search(ctx, f.Search)
	return func(row uint32) bool {
		o := *v.outcomes.at(row)
		if f.Status != "" && o.status() != f.Status || signal >= 0 && o&signalBit(signal) == 0 || f.Real && o&isSynthetic != 0 {
			return false
		}
		if rule >= 0 {
			r := o.result(rule % builtInRules)
			if rule >= builtInRules {
				r = *v.hostResults[rule-builtInRules].at(row)
			}
			if isResult && r != wanted || !isResult && r < notTested {
				return false
			}
		}
		return matches == nil || matches[row]
	}, err
}

// search marks the rows with text in the change's id, or its vendor's id or name.
func (v *View) search(ctx context.Context, text string) ([]bool, error) {
	if text == "" {
		return nil, nil
	}
	names, err := v.vendorNames(ctx)
	if err != nil {
		return nil, err
	}
	needle, buffer := searchable(nil, text), []byte{}
	holds := func(text string) bool {
		buffer = searchable(buffer[:0], text)
		return bytes.Contains(buffer, needle)
	}
	vendors := make([]bool, v.vendorIDs.size())
	for vendor := range vendors {
		vendors[vendor] = holds(v.vendorIDs.text(uint32(vendor)))
	}
	wanted := string(needle)
	for row, m := range v.master.all {
		if strings.Contains(names.text(row), wanted) {
			vendors[m.vendor] = true
		}
	}
	ids, found := make([]bool, v.changeIDs.size()), make([]bool, v.changes.length)
	for id := range ids {
		ids[id] = holds(v.changeIDs.text(uint32(id)))
	}
	for row, c := range v.changes.all {
		found[row] = vendors[c.vendor] || ids[c.id]
	}
	return found, nil
}

// searchable appends text in NFKC and lower case, without spaces.
func searchable(out []byte, text string) []byte {
	start := len(out)
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c >= utf8.RuneSelf:
			if character, _ := utf8.DecodeRuneInString(text[i:]); character < '가' || character > '힣' {
				return append(out[:start], strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), "")...)
			}
			out, i = append(out, text[i:i+3]...), i+2
		case 'A' <= c && c <= 'Z':
			out = append(out, c+'a'-'A')
		case c > ' ':
			out = append(out, c)
		}
	}
	return out
}

// vendorNames reads the master's names, by row, the first time that someone searches.
func (p *Population) vendorNames(ctx context.Context) (*dictionary, error) {
	p.mutex.Lock()
	names := p.names
	p.mutex.Unlock()
	if names != nil || p.export.Vendors == nil {
		return names, nil
	}
	names = new(dictionary)
	var buffer []byte
	err := p.export.Vendors.Scan(ctx, 0, func(batch []VendorAccount) error {
		for i := range batch {
			buffer = searchable(buffer[:0], batch[i].Name)
			names.add(string(buffer))
		}
		return nil
	}, nil)
	if err == nil && names.size() != p.master.length {
		err = ErrChanged
	}
	if err != nil {
		return nil, err
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.names = names
	return names, nil
}

// targetedNormal is how many normal cases a targeted selection starts with.
const targetedNormal = 4

// Targeted returns the first 4 normal cases, then every review case, and how
// many of them are normal. It leaves out synthetic rows. Results from such a
// selection cannot be projected to the population.
func (v *View) Targeted(ctx context.Context) (rows Selection, normal int, err error) {
	defer recoverDamage(&err)
	review, err := v.Select(ctx, Filter{Status: Review, Real: true})
	if err != nil {
		return rows, 0, err
	}
	rows.positions = make([]uint32, 0, targetedNormal+review.length)
	for position, row := range v.order.all {
		if len(rows.positions) == targetedNormal {
			break
		}
		if o := *v.outcomes.at(*row); o.status() == Normal && o&isSynthetic == 0 {
			rows.positions = append(rows.positions, position)
		}
	}
	normal = len(rows.positions)
	rows.positions = append(rows.positions, review.positions...)
	rows.length = len(rows.positions)
	return rows, normal, nil
}

// LinkedPayments yields once each payment that belongs to a valid, real change of
// the population, with the position of the latest such change. Cancelled and
// proposed payments are left out. A payment's strings are valid only during the call.
func (v *View) LinkedPayments(ctx context.Context, yield func(position int, payment *Payment) error) (err error) {
	defer recoverDamage(&err)
	if v.export.Payments == nil {
		return nil
	}
	owners, row := v.paymentOwners(), 0
	return v.export.Payments.Scan(ctx, 0, func(batch []Payment) error {
		if row+len(batch) > len(owners) {
			return ErrChanged
		}
		for i, owner := range owners[row : row+len(batch)] {
			if owner != 0 {
				if err := yield(int(owner-1), &batch[i]); err != nil {
					return err
				}
			}
		}
		row += len(batch)
		return nil
	}, nil)
}

// paymentOwners gives for each payment its change's position plus one, or 0.
func (v *View) paymentOwners() []uint32 {
	positions, owners := make([]uint32, v.changes.length), make([]uint32, v.payments.length)
	for position, row := range v.order.all {
		positions[*row] = position + 1
	}
	var tested events
	for vendor := range v.vendorIDs.size() {
		if v.changesOf.count(vendor) == 0 || v.paymentsOf.count(vendor) == 0 {
			continue
		}
		h := v.historyOf(vendor, &v.scratch)
		// Filing ties by position keeps the choice free of the file's row order.
		tested = tested[:0]
		for _, change := range h.changes {
			if position := positions[change.row]; position != 0 {
				tested = append(tested, event{anyAccount, change.interval, position})
			}
		}
		tested.sort()
		for _, payment := range h.paid {
			if last := tested.last(anyAccount, always().maybeBefore(payment.interval)); last != nil &&
				payment.start < h.own(v.changes.at(v.rowAt(int(last.row-1)))).startBefore {
				owners[payment.row] = last.row
			}
		}
	}
	return owners
}
