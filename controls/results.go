package controls

// Result is one rule's verdict on one change.
type Result string

// The results.
const (
	Pass          Result = "pass"
	Fail          Result = "fail"
	Undetermined  Result = "undetermined" // the data cannot tell
	NotApplicable Result = "not_applicable"
	NotTested     Result = "not_tested" // a file or column that the rule needs is absent
)

// Status is the verdict on a whole case.
type Status string

// The statuses.
const (
	Normal Status = "normal"
	Review Status = "review" // a rule did not pass, or a signal escalates
	Error  Status = "error"  // R-01 failed
)

// The built-in rules.
const (
	WellFormed          = "R-01"
	ApprovedInTime      = "R-02"
	IndependentApprover = "R-03"
	AccountMatches      = "R-04"
)

// The signals.
const (
	Reverted             = "reverted"
	PaidSoon             = "paid_soon"
	PaidUnapproved       = "paid_unapproved"
	PaidOtherAccount     = "paid_other_account"
	SharedAccount        = "shared_account"
	ApproverUnauthorized = "approver_unauthorized"
	Unverified           = "unverified"
	HolderMismatch       = "holder_mismatch"
	DormantVendor        = "dormant_vendor"
	FrequentChanges      = "frequent_changes"
)

// SignalNames lists every signal, in the order in which a row gives them.
func SignalNames() []string {
	return []string{Reverted, PaidSoon, PaidUnapproved, PaidOtherAccount, SharedAccount,
		ApproverUnauthorized, Unverified, HolderMismatch, DormantVendor, FrequentChanges}
}

// Language is the language of explanations. The zero value is English.
type Language string

// The languages.
const (
	English Language = "en"
	Korean  Language = "ko"
)

// Rule is a host's own check, tested on every valid change after the built-in
// rules and counted in the status as they are.
type Rule struct {
	ID          string
	Title       string
	Description string
	// Version is part of the test run id. Change it when Test changes.
	Version string
	// Test must be pure and safe for concurrent use. The case has all of its
	// payments, and its row holds the built-in results. Test need not set RuleID.
	Test func(*Case) Finding
}

// Definition explains a rule or a signal.
type Definition struct {
	ID          string `json:"id"`
	Title       string `json:"title"`
	Description string `json:"description"`
}

// Finding is a rule's result, with the reason and the rows that show it.
type Finding struct {
	RuleID    string   `json:"rule_id"`
	Result    Result   `json:"result"`
	Detail    string   `json:"detail"`
	SourceIDs []string `json:"source_ids"`
}

// Signal is a raised fraud signal.
type Signal struct {
	Name      string   `json:"name"`
	Escalates bool     `json:"escalates"`
	Detail    string   `json:"detail"`
	SourceIDs []string `json:"source_ids"`
	// Paid is, for reverted, the sum paid before the account was restored.
	Paid []Money `json:"paid,omitempty"`
}

// Money is an exact sum in one currency.
type Money struct {
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
}

// Outcome is the part of a row that costs no read of the source.
type Outcome struct {
	ChangeID string            `json:"change_id"`
	Status   Status            `json:"status"`
	Rules    map[string]Result `json:"rules"`
	Signals  []string          `json:"signals"`
	// Synthetic marks a made-up training row, which no sample may include.
	Synthetic bool `json:"synthetic,omitempty"`
}

// Row is the verdict on one change. Its reason holds no account number.
type Row struct {
	Outcome
	VendorID   string `json:"vendor_id"`
	VendorName string `json:"vendor_name"`
	ChangedAt  Time   `json:"changed_at"`
	Reason     string `json:"reason"`
	SourceID   string `json:"source_id"`
}

// Vendor is a case's vendor: the master's row that bears most on the change,
// or the id alone if the master does not list it.
type Vendor struct {
	VendorAccount
	// OtherAccounts are up to 20 more of the vendor's rows.
	OtherAccounts []VendorAccount `json:"other_accounts"`
}

// Case is one change with the records that bear on it, each list in time order.
type Case struct {
	Row       Row        `json:"row"`
	Change    Change     `json:"change"`
	Vendor    Vendor     `json:"vendor"`
	Approvals []Approval `json:"approvals"`
	Evidence  []Evidence `json:"evidence"`
	// Payments are those in the requested [Window], out of PaymentCount.
	Payments     []Payment `json:"payments"`
	PaymentCount int       `json:"payment_count"`
	// Related are the other changes that a rule or signal cites, such as the
	// one that restored the old account, and any that this one takes back.
	Related []Change  `json:"related_changes"`
	Rules   []Finding `json:"rules"`
	Signals []Signal  `json:"signals"`
	// Accounts are the case's different account numbers, normalized and sorted,
	// whatever the window. They include any short or lettered one that its text names.
	Accounts []string `json:"-"`
}

// Window picks a page of a list. The zero Window is all of it.
type Window struct{ Offset, Limit int }

func (w Window) bounds(length int) (from, to int) {
	from = min(max(w.Offset, 0), length)
	if w.Limit <= 0 {
		return from, length
	}
	return from, from + min(w.Limit, length-from)
}

// Summary counts a population. Valid is Normal plus Review.
type Summary struct {
	Total  int `json:"total"`
	Valid  int `json:"valid"`
	Normal int `json:"normal"`
	Review int `json:"review"`
	Error  int `json:"error"`
}

// Tally counts results by rule id, and raised signals by name.
type Tally struct {
	Rules   map[string]map[Result]int `json:"rules"`
	Signals map[string]int            `json:"signals"`
}

// Gap is one entry of coverage: something that was not tested, was waived, or
// could not be read or compared.
type Gap struct {
	// Subject is a rule id, a signal name, "completeness", "accounts", "period" or a table.
	Subject string `json:"subject"`
	// State is "not_tested", "waived", "partial" or "note".
	State  string `json:"state"`
	Count  int    `json:"count,omitempty"`
	Reason string `json:"reason"`
	// Fix says how to supply what is lacking.
	Fix       string   `json:"fix"`
	SourceIDs []string `json:"source_ids,omitempty"`
}

// Unlogged is a difference between the vendor master and the log replayed on
// the opening master: a change that nobody logged.
type Unlogged struct {
	VendorID   string `json:"vendor_id"`
	VendorName string `json:"vendor_name"`
	// Kind is "added" or "removed".
	Kind     string `json:"kind"`
	Account  string `json:"account"`
	SourceID string `json:"source_id"`
}

// Filter picks rows. Blank fields pick everything.
type Filter struct {
	Status Status
	Signal string
	// Rule picks the rows where that rule has Result or, with no Result, where it
	// failed, is undetermined or was not tested.
	Rule   string
	Result Result
	// Search is text to find in the change id, vendor id or vendor name, in any case.
	Search string
	// Real leaves out synthetic rows.
	Real bool
}
