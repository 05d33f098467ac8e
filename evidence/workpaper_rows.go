package evidence

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tieout/tieout/controls"
)

// GridRow is one change in the working paper's grid.
type GridRow struct {
	controls.Row
	OldAccount string      `json:"old_account"`
	NewAccount string      `json:"new_account"`
	Review     ReviewState `json:"review"`
}

// EachRow yields every change, in order of id.
func (p *WorkingPaper) EachRow(ctx context.Context, yield func(GridRow) error) error {
	return inOrder(ctx, p.run, p.Summary.Total, p.gridRow, yield)
}

// EachException yields the changes that are not normal, in order of id.
func (p *WorkingPaper) EachException(ctx context.Context, yield func(GridRow) error) error {
	positions, err := p.exceptions(ctx)
	if err != nil {
		return err
	}
	return inOrder(ctx, p.run, len(positions), func(run *Run, i int) (GridRow, error) { return p.gridRow(run, positions[i]) }, yield)
}

func (p *WorkingPaper) gridRow(run *Run, position int) (GridRow, error) {
	c, err := run.gridCase(position)
	if err != nil {
		return GridRow{}, unavailable(err)
	}
	row := GridRow{c.Row, c.Change.OldAccount, c.Change.NewAccount, p.ReviewOf(c.Row.ChangeID)}
	row.Review.Required = needsConclusion(row.Outcome)
	if !p.FullAccounts {
		m := caseMasker(run.ID, c)
		m.row(&row.Row)
		row.OldAccount, row.NewAccount = m.account(row.OldAccount), m.account(row.NewAccount)
	}
	return row, nil
}

// exceptions returns the positions of the review and error rows, sorted.
func (p *WorkingPaper) exceptions(ctx context.Context) (positions []int, err error) {
	for _, status := range []controls.Status{controls.Review, controls.Error} {
		rows, err := p.run.Select(ctx, controls.Filter{Status: status})
		if err != nil {
			return nil, err
		}
		for i := range rows.Len() {
			positions = append(positions, rows.At(i))
		}
	}
	slices.Sort(positions)
	return positions, nil
}

// EachCase yields the evidence for every change that is not normal or that has
// a draft or a conclusion, in order of id.
func (p *WorkingPaper) EachCase(ctx context.Context, yield func(*CaseFile) error) error {
	positions, err := p.exceptions(ctx)
	if err != nil {
		return err
	}
	for name := range p.states {
		if position, err := p.run.locate(name); err == nil {
			positions = append(positions, position)
		} else if !errors.Is(err, ErrNotFound) {
			return err
		}
	}
	slices.Sort(positions)
	positions = slices.Compact(positions)
	return inOrder(ctx, p.run, len(positions), func(run *Run, i int) (*CaseFile, error) {
		c, err := run.view.Case(positions[i], controls.Window{})
		if err != nil {
			return nil, unavailable(err)
		}
		return run.caseFile(c, p.FullAccounts), nil
	}, yield)
}

// EachUnlogged yields every change to the vendor master that nobody logged.
func (p *WorkingPaper) EachUnlogged(ctx context.Context, yield func(controls.Unlogged) error) error {
	if p.FullAccounts {
		return eachInPages(ctx, p.UnloggedCount, p.run.view.Unlogged, yield)
	}
	return p.run.EachUnlogged(ctx, yield)
}

// EachDrawn yields the rows of one of the paper's draws, as they were when drawn.
func (p *WorkingPaper) EachDrawn(ctx context.Context, draw Draw, yield func(DrawnRow) error) error {
	return eachInPages(ctx, draw.RowCount, func(w controls.Window) ([]DrawnRow, error) { return p.run.DrawRows(ctx, draw, w) }, yield)
}

// EachExcluded yields what one of the paper's draws left out.
func (p *WorkingPaper) EachExcluded(ctx context.Context, draw Draw, yield func(DrawExclusion) error) error {
	return eachInPages(ctx, draw.ExcludedCount, func(w controls.Window) ([]DrawExclusion, error) { return p.run.DrawExclusions(ctx, draw, w) }, yield)
}

// ReviewOf returns the state of a case's review. It leaves Required unset.
func (p *WorkingPaper) ReviewOf(changeID string) ReviewState { return p.states[caseName(changeID)] }

func eachInPages[T any](ctx context.Context, count int, read func(controls.Window) ([]T, error), yield func(T) error) error {
	const pageSize = 10_000
	for offset := 0; offset < count; offset += pageSize {
		page, err := read(controls.Window{Offset: offset, Limit: pageSize})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return unavailable(err)
		}
		for _, item := range page {
			if err := yield(item); err != nil {
				return err
			}
		}
	}
	return nil
}

// gridCase reads no more of a normal case than the grid shows.
func (r *Run) gridCase(position int) (*controls.Case, error) {
	row, err := r.view.Row(position)
	if err == nil && row.Status != controls.Normal {
		return r.view.Case(position, controls.Window{Limit: 1})
	}
	change, changeErr := r.view.Change(position)
	accounts, accountsErr := r.view.Accounts(position)
	return &controls.Case{Row: row, Change: change, Accounts: accounts}, cmp.Or(err, changeErr, accountsErr)
}
