package controls

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
)

// Data is a [Source] held in memory and written as a plain literal. A nil slice
// is a file that was not supplied; an empty one is a file with no rows. A record
// with no Source is numbered as a line of a file with a header: the first
// approval is "approvals.csv:2". Do not modify a Data while it is in use.
type Data struct {
	Settings  Settings
	Changes   []Change
	Approvals []Approval
	Vendors   []VendorAccount
	Opening   []VendorAccount
	Evidence  []Evidence
	Payments  []Payment
	Users     []User
	// Without names columns that the export lacks, as "vendor_changes.old_account".
	Without []string
}

// Version hashes all of the data.
func (d Data) Version(context.Context) (string, error) { return hashJSON(d), nil }

// Open implements [Source].
func (d Data) Open(context.Context) (*Export, error) {
	version := hashJSON(d)
	if d.Changes == nil {
		d.Changes = []Change{}
	}
	master := func(r *VendorAccount) (*SourceID, []Fault) { return &r.Source, r.Faults }
	return &Export{
		Version:   version,
		Settings:  d.Settings,
		Changes:   inMemory(ChangesTable, d.Changes, d.Without, func(r *Change) (*SourceID, []Fault) { return &r.Source, r.Faults }),
		Approvals: inMemory(ApprovalsTable, d.Approvals, d.Without, func(r *Approval) (*SourceID, []Fault) { return &r.Source, r.Faults }),
		Vendors:   inMemory(VendorsTable, d.Vendors, d.Without, master),
		Opening:   inMemory(OpeningTable, d.Opening, d.Without, master),
		Evidence:  inMemory(EvidenceTable, d.Evidence, d.Without, func(r *Evidence) (*SourceID, []Fault) { return &r.Source, r.Faults }),
		Payments:  inMemory(PaymentsTable, d.Payments, d.Without, func(r *Payment) (*SourceID, []Fault) { return &r.Source, r.Faults }),
		Users:     inMemory(UsersTable, d.Users, d.Without, func(r *User) (*SourceID, []Fault) { return &r.Source, r.Faults }),
	}, nil
}

func inMemory[R any](name string, records []R, without []string, origin func(*R) (*SourceID, []Fault)) Table[R] {
	if records == nil {
		return nil
	}
	info := TableInfo{Table: name, File: name + ".csv", Read: len(records)}
	info.Columns = slices.DeleteFunc(Columns(name), func(column string) bool { return slices.Contains(without, name+"."+column) })
	records = slices.Clone(records)
	for i := range records {
		source, faults := origin(&records[i])
		if source.File == "" {
			*source = SourceID{File: info.File, Line: i + 2}
		}
		info.File = source.File
		if len(faults) > 0 {
			info.Unreadable++
		}
	}
	info.Used, info.SHA256 = info.Read-info.Unreadable, hashJSON(records)
	return NewTable(info, records)
}

// NewTable returns a table of records that are already in memory.
func NewTable[R any](info TableInfo, records []R) Table[R] { return &memoryTable[R]{info, records} }

type memoryTable[R any] struct {
	info    TableInfo
	records []R
}

func (t *memoryTable[R]) Scan(ctx context.Context, from int, yield func([]R) error, _ func(done, total int64)) error {
	for batch := range slices.Chunk(t.records[min(from, len(t.records)):], 512) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := yield(batch); err != nil {
			return err
		}
	}
	return nil
}

func (t *memoryTable[R]) Open() (Reader[R], error) { return t, nil }
func (t *memoryTable[R]) Info() TableInfo          { return t.info }
func (t *memoryTable[R]) Close() error             { return nil }

func (t *memoryTable[R]) At(position int) (record R, err error) {
	if position < 0 || position >= len(t.records) {
		return record, fmt.Errorf("%s has no record %d", t.info.File, position)
	}
	return t.records[position], nil
}

// hashJSON is for this package's own types, which always marshal.
func hashJSON[T any](value T) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(value)
	return hex.EncodeToString(hash.Sum(nil))
}
