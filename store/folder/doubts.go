package folder

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// idColumns holds the ids by which the tables are joined.
type idColumns []*idColumn

type idColumn struct {
	file   *file
	column schema.Column
	first  string
	ids    map[string]struct{}
}

func (c *idColumn) String() string {
	return fmt.Sprintf("%s in %s (such as %q)", c.column, c.file.name, excerpt(c.first))
}

func (all *idColumns) add(d *decoder) {
	for _, column := range []schema.Column{schema.ChangeID, schema.VendorID, schema.RequestedBy, schema.ChangedBy, schema.DecidedBy} {
		id := d.name(column)
		if id == "" {
			continue
		}
		c := all.find(d.file.table.Name, column)
		if c == nil {
			c = &idColumn{d.file, column, strings.Clone(id), map[string]struct{}{}}
			*all = append(*all, c)
		}
		if _, seen := c.ids[id]; !seen {
			c.ids[strings.Clone(id)] = struct{}{}
		}
	}
}

func (all idColumns) find(table string, column schema.Column) *idColumn {
	if at := slices.IndexFunc(all, func(c *idColumn) bool { return c.column == column && c.file.table.Name == table }); at >= 0 {
		return all[at]
	}
	return nil
}

// doubts compares each table's ids with the change log's, and the log's people with the approvers.
func (all idColumns) doubts() (doubts []string) {
	approvers := all.find(controls.ApprovalsTable, schema.DecidedBy)
	for _, c := range all {
		other := all.find(controls.ChangesTable, c.column)
		if c.column.IsPerson() {
			other = approvers
		}
		switch {
		case other == nil || c == other:
		case c.paddedOtherwise(other):
			doubts = append(doubts, fmt.Sprintf("Some ids of %s and %s differ only in leading zeros, and count as different. "+
				"If they are the same, add strip_leading_zeros = true at the top of the settings.", c, other))
		case !c.column.IsPerson() && !c.shares(other, strings.Clone):
			doubts = append(doubts, fmt.Sprintf("No %s matches a %s. If they mean the same, export both in one form.", c, other))
		case c.column.IsPerson() && !c.shares(other, idStyle):
			doubts = append(doubts, fmt.Sprintf("%s and %s name people differently, so R-03 may miss somebody who approves their own change. "+
				"Map both to the same kind of id, or list each person's ids under [aliases].", c, other))
		}
	}
	return doubts
}

// shares reports whether an id of each column has the same key.
func (c *idColumn) shares(other *idColumn, key func(string) string) bool {
	keys := map[string]bool{}
	for id := range other.ids {
		keys[key(id)] = true
	}
	for id := range c.ids {
		if keys[key(id)] {
			return true
		}
	}
	return false
}

// paddedOtherwise reports whether an id that the other column lacks is there with other zeros.
func (c *idColumn) paddedOtherwise(other *idColumn) bool {
	unmatched := &idColumn{ids: maps.Clone(c.ids)}
	maps.DeleteFunc(unmatched.ids, func(id string, _ struct{}) bool {
		_, matched := other.ids[id]
		return matched
	})
	return len(unmatched.ids) > 0 && unmatched.shares(other, cell.Unpadded)
}

func idStyle(id string) string {
	switch {
	case strings.Contains(id, "@"):
		return "address"
	case strings.Contains(id, `\`):
		return "domain login"
	case utf8.RuneCountInString(id) < len(id) || strings.Contains(id, " "):
		return "name"
	case strings.ContainsAny(id, "0123456789"):
		return "code"
	}
	return "login"
}
