package controls

// The compact forms of the records: what the rules need, with no text. A row's
// place in its column is its position in its Table, where the text stays.

type (
	person uint32 // a number in tables.people
	stage  uint16 // a number in tables.stages
)

type changeRow struct {
	requestedAt, changedAt Time
	old, new               account
	id, vendor             uint32
	requestedBy, changedBy person
	bank                   bank
	garbled, synthetic     bool
}

type decision uint8

const (
	unreadable decision = iota
	approved
	rejected
	revoked
	pending
)

// reference is how an approval or a piece of evidence names its change.
type reference uint32

// byVendor marks a reference that is a vendor's number, and not a change id's.
const byVendor reference = 1 << 31

type approvalRow struct {
	at       Time
	account  account
	change   reference
	by       person
	bank     bank
	stage    stage
	decision decision
}

type evidenceRow struct {
	at      Time
	account account
	change  reference
	// by is blank unless the row is verified.
	by person
}

type paymentRow struct {
	at      Time
	account account
	vendor  uint32
	void    bool // cancelled or proposed
}

type masterRow struct {
	account account
	vendor  uint32
	// details is the bank, doubled, plus one if the holder is not the vendor.
	details uint32
}

func (m *masterRow) bank() bank        { return bank(m.details >> 1) }
func (m *masterRow) otherHolder() bool { return m.details&1 == 1 }

// table is an index into arrays that have an item for each table.
type table uint8

const (
	changesTable table = iota + 1
	approvalsTable
	vendorsTable
	openingTable
	evidenceTable
	paymentsTable
	usersTable
	tableCount
)

// place names one row. The zero place is none.
type place struct {
	table table
	row   uint32
}

// tables is an export in compact form.
type tables struct {
	changes   column[changeRow]
	approvals column[approvalRow]
	evidence  column[evidenceRow]
	payments  column[paymentRow]
	master    column[masterRow]
	opening   column[masterRow]

	changeIDs, vendorIDs, people, accounts, labels, stages dictionary

	users []User
	// employees are the users' accounts, in the users' order.
	employees []account
	// allowed are the accounts that vendors may share.
	allowed []account
	// faulty lists the first rows with a Fault in each table.
	faulty [tableCount][]uint32
	// info has a blank Table for a table that is absent.
	info [tableCount]TableInfo
}

func (t *tables) has(which table, columns ...string) bool {
	for _, name := range columns {
		if !t.info[which].Has(name) {
			return false
		}
	}
	return t.info[which].Table != ""
}

// fork returns tables to which changes can be added while t is being read.
func (t *tables) fork() *tables {
	return &tables{
		changes: t.changes.fork(), approvals: t.approvals.fork(), evidence: t.evidence.fork(),
		payments: t.payments.fork(), master: t.master.fork(), opening: t.opening.fork(),
		changeIDs: t.changeIDs.fork(), vendorIDs: t.vendorIDs.fork(), people: t.people.fork(),
		accounts: t.accounts.fork(), labels: t.labels.fork(), stages: t.stages.fork(), faulty: t.faulty,
	}
}
