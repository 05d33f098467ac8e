package controls

import (
	"context"
	"errors"
	"io"
	"slices"
)

// ErrChanged is wrapped by errors that mean the data changed while it was being
// read. Reading again, from a new [Source.Open], is the fix.
var ErrChanged = errors.New("the data changed while it was being read")

// Source supplies one period's exports. It must be safe for concurrent use.
// Most hosts fill a [Data] and call its Open; a source of millions of rows
// implements [Table] to stream them.
type Source interface {
	// Version is cheap, and differs whenever the data or the settings do.
	Version(ctx context.Context) (string, error)
	// Open returns the data as it is now.
	Open(ctx context.Context) (*Export, error)
}

// Appender is a source that can add a change to its log.
type Appender interface {
	// Append excludes every other appender, calls next, and durably adds the
	// change that next returns. So next can read the source and pick an unused
	// id. If next fails, nothing is added and its error is returned.
	Append(ctx context.Context, next func(context.Context) (Change, error)) error
}

// Export is one consistent state of a source. Only Changes must be present: a
// nil table is a file that was not supplied.
type Export struct {
	// Version is what [Source.Version] returns while the data stays as it is here.
	Version  string
	Settings Settings
	// Reading describes any settings of the source's own that decide how bytes
	// become records. It is part of the test run id.
	Reading string

	Changes   Table[Change]
	Approvals Table[Approval]
	Vendors   Table[VendorAccount]
	Opening   Table[VendorAccount]
	Evidence  Table[Evidence]
	Payments  Table[Payment]
	Users     Table[User]

	// Extends lists earlier Versions from which this one differs only by changes
	// added at the end. From one of those, Test scans only the new changes and the
	// users, so every other table must be ready to Open and give its Info.
	Extends []string
	// Index, if not nil, keeps the tested population between processes.
	Index Index
}

// Table is one export file, or its like. Its methods may be called concurrently.
type Table[R any] interface {
	// Scan yields the records from position from to the end, in order, a batch at
	// a time, and may be called many times. Text is trimmed. A batch and its
	// strings are valid only until yield returns, so buffers can be reused. Scan
	// calls progress, if it is not nil, with the bytes or rows read and expected.
	Scan(ctx context.Context, from int, yield func([]R) error, progress func(done, total int64)) error
	// Open gives access to single records, once a Scan has reached the end.
	Open() (Reader[R], error)
	// Info is complete once a Scan has reached the end.
	Info() TableInfo
}

// Reader fetches records that Scan yielded. One goroutine uses it, briefly.
type Reader[R any] interface {
	// At returns the record at a position, counted from 0. Its strings stay
	// valid. If the stored row is no longer the one scanned, At fails with
	// [ErrChanged].
	At(position int) (R, error)
	Close() error
}

// Index is a disposable place for a tested population, so that a restart on
// unchanged data need not scan it again.
type Index interface {
	// Open returns what Save wrote, with its size, but only if that was for this
	// very Version. The export's tables are then ready to Open and give their
	// Info without a Scan. After any error, Test scans. The reader stays in use
	// until it is garbage.
	Open() (io.ReaderAt, int64, error)
	// Save replaces the index, whole or not at all.
	Save(write func(io.Writer) error) error
}

// The names of the tables.
const (
	ChangesTable   = "vendor_changes"
	ApprovalsTable = "approvals"
	VendorsTable   = "vendors"
	OpeningTable   = "vendors_opening"
	EvidenceTable  = "evidence"
	PaymentsTable  = "payments"
	UsersTable     = "users"
)

// TableInfo accounts for every row of a table: Read = Used + Skipped + Unreadable.
type TableInfo struct {
	Table  string `json:"table"`
	File   string `json:"file"`
	SHA256 string `json:"sha256"`
	// Columns are the documented columns that the table has, by their own names.
	Columns []string `json:"columns"`

	Read int `json:"rows_read"`
	Used int `json:"rows_used"`
	// Skipped counts rows that are no records: blank, title, total and repeated
	// header rows, and a field-level log's rows for other fields.
	Skipped int `json:"rows_skipped"`
	// Unreadable counts rows with a [Fault].
	Unreadable int `json:"rows_unreadable"`
}

// Has reports whether the table has the column.
func (t TableInfo) Has(column string) bool { return slices.Contains(t.Columns, column) }

// Columns returns the documented columns of a table, in their usual order.
func Columns(table string) []string {
	switch table {
	case ChangesTable:
		return []string{"change_id", "vendor_id", "requested_by", "requested_at", "changed_by", "changed_at",
			"old_account", "new_account", "new_bank", "reason", "origin"}
	case ApprovalsTable:
		return []string{"approval_id", "change_id", "vendor_id", "stage", "decision", "decided_by", "decided_at", "account", "bank", "note"}
	case VendorsTable, OpeningTable:
		return []string{"vendor_id", "vendor_name", "status", "bank", "account", "account_holder"}
	case EvidenceTable:
		return []string{"evidence_id", "change_id", "vendor_id", "kind", "status", "verified_by", "verified_at", "account", "location"}
	case PaymentsTable:
		return []string{"payment_id", "vendor_id", "account", "amount", "currency", "paid_at", "status"}
	case UsersTable:
		return []string{"user_id", "user_name", "department", "status", "permissions", "valid_from", "valid_to", "account"}
	}
	return nil
}
