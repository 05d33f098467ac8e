package evidence

import (
	"context"
	"errors"
	"strings"

	"github.com/tieout/tieout/controls"
)

// Run is one tested population as one caller may see it: verdicts, masked, and
// no evidence. Rows have positions from 0 to Summary.Total, in change id order.
// It is for one goroutine, inside [Service.Read].
type Run struct {
	// ID is the test run id.
	ID       string
	Summary  controls.Summary
	Settings controls.Settings
	// UnloggedCount is the number of changes to the master that nobody logged.
	UnloggedCount int

	service    *Service
	caller     Caller
	population *controls.Population
	view       view
}

func (s *Service) newRun(p *controls.Population, caller Caller) *Run {
	return &Run{ID: p.RunID(), Summary: p.Summary(), Settings: maskSettings(p.Settings()), UnloggedCount: p.UnloggedCount(),
		service: s, caller: caller, population: p, view: view{p.View(caller.Language)}}
}

// Sources gives each input's hash and row counts.
func (r *Run) Sources() []controls.TableInfo { return r.population.Sources() }

// Tally counts the results of each rule, and each signal.
func (r *Run) Tally() controls.Tally { return r.population.Tally() }

// Rules explains the rules that were tested, the host's included.
func (r *Run) Rules() []controls.Definition { return r.population.Rules(r.caller.Language) }

// Span is the period of the settings or, where that is open, of the changes.
func (r *Run) Span() (from, to controls.Time) { return r.population.Span() }

// Coverage says what was not tested or was waived, why, and how to supply it.
func (r *Run) Coverage() ([]controls.Gap, error) {
	gaps, err := r.view.Coverage()
	for i := range gaps {
		gaps[i].Reason = maskQuoted(gaps[i].Reason)
	}
	return gaps, unavailable(err)
}

// Unlogged returns a page of the changes to the master that nobody logged.
func (r *Run) Unlogged(window controls.Window) ([]controls.Unlogged, error) {
	list, err := r.view.Unlogged(window)
	for i := range list {
		m := newMasker([]string{controls.NormalizeAccount(list[i].Account)})
		list[i].Account, list[i].VendorName = m.account(list[i].Account), m.text(list[i].VendorName)
	}
	return list, unavailable(err)
}

// EachUnlogged yields every change to the master that nobody logged.
func (r *Run) EachUnlogged(ctx context.Context, yield func(controls.Unlogged) error) error {
	return eachInPages(ctx, r.UnloggedCount, r.Unlogged, yield)
}

// Select returns the positions of the rows that a filter picks.
func (r *Run) Select(ctx context.Context, filter controls.Filter) (controls.Selection, error) {
	rows, err := r.view.Select(ctx, filter)
	if errors.Is(err, controls.ErrFilter) {
		return rows, refuse(ErrInvalid, "%v", err)
	}
	return rows, unavailable(err)
}

// Targeted returns the first 4 normal cases, then every review case, and how
// many are normal. Its results cannot be projected to the population.
func (r *Run) Targeted(ctx context.Context) (rows controls.Selection, normal int, err error) {
	rows, normal, err = r.view.Targeted(ctx)
	return rows, normal, unavailable(err)
}

// Row returns the verdict at a position.
func (r *Run) Row(position int) (controls.Row, error) {
	row, err := r.view.Row(position)
	if err != nil {
		return row, unavailable(err)
	}
	if row.Status == controls.Review && hasLongNumber(row.Reason) {
		// Only the records show whether it is an id, or an account in an id's place.
		c, err := r.view.Case(position, controls.Window{Limit: 1})
		if err != nil {
			return controls.Row{}, unavailable(err)
		}
		caseMasker(r.ID, c).row(&row)
		return row, nil
	}
	// Only text with digits can hold an account, and then the case's own are needed.
	var m masker
	if mayHoldAccount(row.VendorName) || strings.Contains(row.Reason, `"`) || len(r.service.rules) > 0 && row.Status == controls.Review {
		accounts, err := r.view.Accounts(position)
		if err != nil {
			return controls.Row{}, unavailable(err)
		}
		m = newMasker(accounts)
	}
	m.row(&row)
	return row, nil
}

// Find returns the position of a change, or [ErrNotFound].
func (r *Run) Find(changeID string) (int, error) {
	position, found, err := r.view.find(strings.TrimSpace(changeID))
	if err == nil && !found {
		return 0, refuse(ErrNotFound, "the population has no change %q", MaskText(printable(changeID)))
	}
	return position, unavailable(err)
}

// Complete returns up to limit change ids that start with prefix.
func (r *Run) Complete(prefix string, limit int) ([]string, error) {
	ids := []string{}
	position, _, err := r.view.Seek(prefix)
	for ; err == nil && position < r.Summary.Total && len(ids) < limit; position++ {
		var id string
		if id, err = r.view.ChangeID(position); err != nil || !strings.HasPrefix(id, prefix) {
			break
		}
		if id != "" && (len(ids) == 0 || ids[len(ids)-1] != id) {
			ids = append(ids, id)
		}
	}
	return ids, unavailable(err)
}
