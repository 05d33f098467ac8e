package mcpadapter

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

const (
	mostPayments   = 200 // more than a reply can hold
	mostCurrencies = 50  // more than a vendor is paid in, unless the column holds something else
)

type caseInput struct {
	ChangeID  string `json:"change_id" pattern:"\\S" jsonschema:"The change to open, as a row of the population names it."`
	Requester string `json:"requester_user_id" pattern:"\\S" jsonschema:"The user id of the person you act for. Ask for it if you do not know it, and never try another after a refusal."`
	toolkit.Paging
}

type caseOutput struct {
	evidence.CaseFile
	toolkit.Next
}

func (a *adapter) caseEvidence(ctx context.Context, in caseInput) (caseOutput, string, error) {
	if strings.TrimSpace(in.Requester) == "" {
		return caseOutput{}, "", toolkit.Errorf(toolkit.InvalidRequest, "requester_user_id is blank: name the person you act for.")
	}
	out, err := a.casePage(ctx, in)
	message := fmt.Sprintf("%s has the status %s. This page holds %s, %s and %d of its %s.", out.Row.ChangeID, out.Row.Status,
		count(len(out.Approvals), "approval record"), count(len(out.Evidence), "evidence record"), len(out.Payments), count(out.PaymentCount, "payment"))
	if out.NextCursor != "" {
		message += " Pass next_cursor as cursor for the remaining records."
	}
	return out, message, err
}

// casePage pages a case's records as one list that ends with the payments. The
// limit counts only those, so the others span pages only when they are too many
// for one reply.
func (a *adapter) casePage(ctx context.Context, in caseInput) (out caseOutput, err error) {
	caller, id := a.caller(ctx, in.Requester), strings.TrimSpace(in.ChangeID)
	window := controls.Window{Limit: min(cmp.Or(in.Limit, toolkit.DefaultLimit), mostPayments)}
	start := 0
	if tag := untag(&in.Paging); in.Cursor != "" {
		// Page reports a bad cursor, once the requester is known to be allowed.
		if err := a.service.Read(ctx, caller, func(run *evidence.Run) error {
			start, _ = in.Offset("case", run.ID, id, tag)
			return nil
		}); err != nil {
			return out, err
		}
		others, _ := strconv.Atoi(tag)
		window.Offset = max(start-others, 0)
	}
	file, err := a.service.Case(ctx, caller, evidence.CaseQuery{ChangeID: id, Payments: window})
	if err != nil {
		return out, err
	}
	if in.Cursor == "" && len(file.Payments) == file.PaymentCount && surelyFits(file) {
		return caseOutput{CaseFile: *file}, nil
	}
	c := file.Case
	records := takeRecords(&c)
	others := len(records) - len(file.Payments)
	for i, signal := range c.Signals {
		c.Signals[i].Paid = signal.Paid[:min(len(signal.Paid), mostCurrencies)]
	}
	shorten(&c)
	in.Limit = max(others-start, 0) + window.Limit
	page, next, err := toolkit.Page(in.Paging, toolkit.List[caseRecord]{
		Scope: []string{"case", file.RunID, id, strconv.Itoa(others)}, Len: others + c.PaymentCount, Beside: evidence.NewCaseFile(file.RunID, c),
		At: func(i int) (caseRecord, error) { return records[i-window.Offset], nil },
	})
	for _, record := range page {
		record.putBack()
	}
	return caseOutput{*evidence.NewCaseFile(file.RunID, c), tagged(strconv.Itoa(others), next)}, err
}

// caseRecord marshals to no less than the room that a record takes in a reply,
// where its ids are listed a second time.
type caseRecord struct {
	Record  any
	IDs     []string
	putBack func()
}

// takeRecords empties the lists of c.
func takeRecords(c *controls.Case) []caseRecord {
	return slices.Concat(
		take(&c.Approvals, func(r *controls.Approval) []string { return []string{r.ID, r.Source.String()} }),
		take(&c.Evidence, func(r *controls.Evidence) []string { return []string{r.ID, r.Source.String()} }),
		take(&c.Related, func(r *controls.Change) []string {
			return slices.Repeat([]string{r.Source.String()}, 1+len(r.MoreSources))
		}),
		take(&c.Vendor.OtherAccounts, func(r *controls.VendorAccount) []string { return []string{r.Source.String()} }),
		take(&c.Payments, func(r *controls.Payment) []string { return []string{r.ID, r.Source.String()} }),
	)
}

func take[R any](list *[]R, ids func(*R) []string) []caseRecord {
	taken, records := *list, make([]caseRecord, len(*list))
	*list = []R{}
	for i := range taken {
		record := &taken[i]
		shorten(record)
		records[i] = caseRecord{record, ids(record), func() { *list = append(*list, *record) }}
	}
	return records
}
