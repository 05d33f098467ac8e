package folder

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// changeLog is the change log, which has a row for each change or, in a
// field-level log, for each field of each save.
type changeLog struct{ *file }

func (e *export) changes() controls.Table[controls.Change] { return changeLog{e.log()} }

func (c changeLog) plain() table[controls.Change] {
	return table[controls.Change]{c.file, (*decoder).change}
}
func (c changeLog) fields() table[fieldRow] { return table[fieldRow]{c.file, (*decoder).field} }

// Scan implements [controls.Table].
func (c changeLog) Scan(ctx context.Context, from int, yield func([]controls.Change) error, progress func(done, total int64)) error {
	l, err := c.prepare(ctx)
	if err != nil {
		return err
	}
	if !l.isFieldLog() {
		return c.plain().Scan(ctx, from, yield, progress)
	}
	if c.saves.Load() == nil {
		if err := c.findSaves(ctx, progress); err != nil {
			return err
		}
	}
	reader, err := c.openSaves(ctx)
	if err != nil {
		return err
	}
	defer reader.Close()
	batch := make([]controls.Change, 0, batchRecords)
	for from = max(from, 0); from < reader.count(); {
		for batch = batch[:0]; len(batch) < cap(batch) && from < reader.count(); from++ {
			change, err := reader.At(from)
			if err != nil {
				return err
			}
			batch = append(batch, change)
		}
		if err := cmp.Or(ctx.Err(), yield(batch)); err != nil {
			return err
		}
	}
	return c.export.checkZones()
}

// Open implements [controls.Table].
func (c changeLog) Open() (controls.Reader[controls.Change], error) {
	if s := c.scanned.Load(); s == nil || !s.Layout.isFieldLog() {
		return c.plain().Open()
	}
	reader, err := c.openSaves(context.Background())
	if err != nil {
		return nil, err
	}
	return reader, nil
}

// fieldRow is a row of a field-level log that is about a bank account. Its
// accounts hold the old and the new value of whatever its field is.
type fieldRow struct {
	controls.Change
	field, subrecord string
}

func (d *decoder) field(r *fieldRow) {
	d.save(&r.Change)
	r.field, r.subrecord = d.word(schema.Field), d.text(schema.Subrecord)
	r.OldAccount, r.NewAccount = d.account(schema.OldValue), d.account(schema.NewValue)
	r.Faults = d.faults
}

// isBankField tells the rows to keep. One that may be about an account, under a
// name that is not known, stops the scan.
func (d *decoder) isBankField() bool {
	if d.begin(); d.faults != nil {
		return true
	}
	text := d.text(schema.Field)
	field, known := d.translate(schema.Field, text)
	d.sawField = true
	switch {
	case d.word(schema.Entity) == schema.Other:
		return false
	case known:
		return field != schema.Other
	case text == "":
		return d.text(schema.OldValue) != "" || d.text(schema.NewValue) != ""
	}
	if d.err == nil && d.words[schema.Field].lookUp(text).suspect {
		d.err = fmt.Errorf(`%s:%d: the field %q may be a bank account: %s, or give "bank", "detail" or "other"`,
			d.file.name, d.rows.Line, excerpt(text), d.file.setting(fmt.Sprintf(`%q = "account"`, excerpt(text)), ".values.field"))
	}
	return false
}

// saves lists the rows of each change, the one that gives its account first.
type saves struct {
	rows, ends []uint32
}

func (s *saves) count() int { return len(s.ends) }

func (s *saves) of(change int) []uint32 {
	if change == 0 {
		return s.rows[:s.ends[0]]
	}
	return s.rows[s.ends[change-1]:s.ends[change]]
}

// savedField is what grouping needs to know of a row.
type savedField struct {
	key      xxh3.Uint128
	at       int64 // Unix milliseconds
	position uint32
	// rank is 0 for an account, 1 for an IBAN and 2 for the rest.
	rank  uint8
	alone bool
}

// findSaves groups rows by vendor, person and time, wherever they stand.
func (c changeLog) findSaves(ctx context.Context, progress func(done, total int64)) error {
	var rows []savedField
	var key []byte
	err := c.fields().Scan(ctx, 0, func(batch []fieldRow) error {
		for i := range batch {
			r := &batch[i]
			row := savedField{position: uint32(len(rows)), rank: 2, alone: r.Faults != nil || r.VendorID == "" || !r.ChangedAt.IsKnown()}
			if rank := slices.Index([]string{schema.AccountField, schema.IBANField}, r.field); rank >= 0 {
				row.rank = uint8(rank)
			}
			key = key[:0]
			for _, part := range []string{r.ID, r.VendorID, r.ChangedBy, r.subrecord} {
				key = append(append(key, part...), 0)
			}
			row.key, row.at = xxh3.Hash128(key), r.ChangedAt.Start().UnixMilli()
			rows = append(rows, row)
		}
		return nil
	}, progress)
	if err != nil {
		return err
	}
	if err := c.checkFields(); err != nil {
		return err
	}
	c.saves.Store(group(rows))
	return nil
}

// checkFields refuses a scanned log in which no field was recognized, which
// would otherwise pass for a period with no changes.
func (f *file) checkFields() error {
	s := f.scanned.Load()
	if s.Records > 0 || !s.SawField || f.options.Values[schema.Field.String()] != nil {
		return nil
	}
	return fmt.Errorf(`%s: no row names a bank field in column %q: %s, even if no account changed`,
		f.name, s.Layout.Header[s.Layout.At[schema.Field]], f.setting(`"NAME OF THE FIELD" = "account"`, ".values.field"))
}

// maxSharedRows bounds the rows that several changes of one moment all cite.
const maxSharedRows = 16

func group(rows []savedField) *saves {
	slices.SortFunc(rows, func(a, b savedField) int {
		return cmp.Or(cmp.Compare(a.key.Hi, b.key.Hi), cmp.Compare(a.key.Lo, b.key.Lo), compareFlags(a.alone, b.alone), cmp.Compare(a.at, b.at))
	})
	type change struct {
		lead   uint32
		others []savedField
	}
	var changes []change
	for len(rows) > 0 {
		// A log that counts milliseconds stamps each field of one save anew.
		n := 1
		for n < len(rows) && !rows[n].alone && rows[n].key == rows[0].key && rows[n].at-rows[0].at < 1000 {
			n++
		}
		save := rows[:n]
		slices.SortFunc(save, func(a, b savedField) int {
			return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.at, b.at), cmp.Compare(a.position, b.position))
		})
		// Each account is a change of its own, even if their times cannot be told apart.
		leads := 1
		for leads < n && save[leads].rank == save[0].rank && save[0].rank < 2 {
			leads++
		}
		if leads > 1 && n-leads > maxSharedRows {
			leads = n
		}
		for _, lead := range save[:leads] {
			changes = append(changes, change{lead.position, save[leads:]})
		}
		rows = rows[n:]
	}
	slices.SortFunc(changes, func(a, b change) int { return cmp.Compare(a.lead, b.lead) })
	s := &saves{}
	for _, change := range changes {
		s.rows = append(s.rows, change.lead)
		for _, other := range change.others {
			s.rows = append(s.rows, other.position)
		}
		s.ends = append(s.ends, uint32(len(s.rows)))
	}
	return s
}

func compareFlags(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return 1
	}
	return -1
}

// saveReader joins the rows of a save into one change.
type saveReader struct {
	*saves
	rows *reader[fieldRow]
}

func (c changeLog) openSaves(ctx context.Context) (saveReader, error) {
	rows, err := c.fields().open(ctx)
	if err == nil && c.saves.Load() == nil {
		err = fmt.Errorf("%s has not been scanned yet", c.name)
	}
	return saveReader{c.saves.Load(), rows}, err
}

// At implements [controls.Reader].
func (r saveReader) At(position int) (change controls.Change, err error) {
	if position < 0 || position >= r.count() {
		return change, fmt.Errorf("%s has no record %d", r.rows.name, position)
	}
	var codes, names []string
	for i, at := range r.of(position) {
		row, err := r.rows.At(int(at))
		if err != nil {
			return controls.Change{}, err
		}
		switch row.field {
		case schema.BankField:
			codes = append(codes, row.NewAccount)
		case schema.BankNameField:
			names = append(names, row.NewAccount)
		}
		if i > 0 {
			change.MoreSources = append(change.MoreSources, row.Source)
			change.RequestedBy, change.Reason = cmp.Or(change.RequestedBy, row.RequestedBy), cmp.Or(change.Reason, row.Reason)
		} else if change = row.Change; row.field != schema.AccountField && row.field != schema.IBANField {
			// The log does not say which account this is about, so the change fails R-01.
			change.OldAccount, change.NewAccount = "", ""
		}
	}
	if len(codes) == 0 {
		codes = names
	}
	// Two banks at one moment equal no approved bank, so the comparison is unknown.
	slices.Sort(codes)
	change.NewBank = strings.Join(slices.Compact(codes), " / ")
	if d := r.rows.decoder; !d.layout.has(schema.ChangeID) {
		d.identify(&change)
	}
	return change, nil
}

// Close implements [controls.Reader].
func (r saveReader) Close() error { return r.rows.Close() }
