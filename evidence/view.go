package evidence

import (
	"context"
	"strings"

	"github.com/tieout/tieout/controls"
)

// view gives rows the ids under which they are shown and found. A line break in
// an unquoted cell starts a row whose "id" is the rest of that cell, so the id of
// a row with neither a time nor an account is masked as free text.
type view struct{ *controls.View }

func (v view) shownID(position int, id string) (string, error) {
	masked := MaskText(id)
	if masked == id {
		return id, nil
	}
	change, err := v.Change(position)
	if change.ChangedAt.IsKnown() || change.OldAccount != "" || change.NewAccount != "" {
		return id, err
	}
	return masked, err
}

func (v view) ChangeID(position int) (string, error) {
	id, err := v.View.ChangeID(position)
	if err != nil {
		return "", err
	}
	return v.shownID(position, id)
}

func (v view) Row(position int) (controls.Row, error) {
	row, err := v.View.Row(position)
	if err == nil && row.Status == controls.Error {
		row.ChangeID, err = v.shownID(position, row.ChangeID)
	}
	return row, err
}

func (v view) Case(position int, payments controls.Window) (*controls.Case, error) {
	c, err := v.View.Case(position, payments)
	if err == nil && c.Row.Status == controls.Error {
		c.Row.ChangeID, err = v.shownID(position, c.Row.ChangeID)
		c.Change.ID = c.Row.ChangeID
	}
	return c, err
}

// find is Seek for an id as it is shown.
func (v view) find(id string) (position int, found bool, err error) {
	if position, found, err = v.Seek(id); found || err != nil || !strings.Contains(id, hidden) {
		return position, found, err
	}
	rows, err := v.Select(context.Background(), controls.Filter{Status: controls.Error})
	for i := 0; err == nil && i < rows.Len(); i++ {
		var shown string
		if shown, err = v.ChangeID(rows.At(i)); shown == id {
			return rows.At(i), true, err
		}
	}
	return 0, false, err
}

// showExceptions puts the shown ids in what the ledger keeps of a run.
func (v view) showExceptions(parts [][]*controls.ExceptionGroup) error {
	for _, part := range parts {
		for _, group := range part {
			for i := 0; group.Status == controls.Error && i < len(group.ChangeIDs); i++ {
				position, _, err := v.Seek(group.ChangeIDs[i])
				if err == nil {
					group.ChangeIDs[i], err = v.ChangeID(position)
				}
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}
