package web

import (
	"cmp"
	"context"
	"errors"
	"sort"
	"strconv"
	"strings"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/evidence"
)

func (c call) filter() controls.Filter {
	return controls.Filter{
		Status: controls.Status(c.query.Get("status")), Signal: c.query.Get("signal"),
		Rule: c.query.Get("rule"), Result: controls.Result(c.query.Get("result")), Search: strings.TrimSpace(c.query.Get("q")),
	}
}

// warmUp loads the data while the browser opens, and then the vendors' names,
// which the first search would wait for. The page reports any error when it asks.
func (s *server) warmUp(ctx context.Context) {
	_ = s.service.Read(ctx, evidence.Caller{}, func(run *evidence.Run) error {
		_, err := run.Select(ctx, controls.Filter{Search: "?"})
		return err
	})
}

// locate returns the index in rows at which a case stands or would stand.
func locate(run *evidence.Run, rows controls.Selection, name string) (int, error) {
	if name == evidence.BlankChangeID {
		name = ""
	}
	position, err := run.Find(name)
	return sort.Search(rows.Len(), func(i int) bool { return rows.At(i) >= position }), err
}

type listedCase struct {
	controls.Row
	Review evidence.ReviewState `json:"review"`
}

type casesReply struct {
	page[listedCase]
	Summary controls.Summary `json:"summary"`
}

// casesPage returns the page that is asked for or, given "select", the one that holds that case.
func casesPage(c call, run *evidence.Run) (reply casesReply, err error) {
	selection, err := run.Select(c.Context(), c.filter())
	if err != nil {
		return reply, err
	}
	number := c.query.Get("page")
	if name := c.query.Get("select"); name != "" {
		if index, err := locate(run, selection, name); err == nil {
			number = strconv.Itoa(index/listPageSize + 1)
		} else if !errors.Is(err, evidence.ErrNotFound) {
			return reply, err
		}
	}
	reply.paging, reply.Summary = pageOf(number, listPageSize, selection.Len()), run.Summary
	offset := reply.window().Offset
	rows := make([]controls.Row, min(listPageSize, selection.Len()-offset))
	for i := range rows {
		if rows[i], err = run.Row(selection.At(offset + i)); err != nil {
			return reply, err
		}
	}
	states, err := run.ReviewStates(c.Context(), rows)
	reply.Items = make([]listedCase, len(states))
	for i, state := range states {
		reply.Items[i] = listedCase{rows[i], state}
	}
	return reply, err
}

// neighbours place a case in a filtered list.
type neighbours struct {
	Previous string `json:"previous"`
	Next     string `json:"next"`
	// Number counts from 1, and is 0 if the filter leaves the case out.
	Number int `json:"number"`
	Total  int `json:"total"`
}

func findNeighbours(c call, run *evidence.Run) (n neighbours, err error) {
	selection, err := run.Select(c.Context(), c.filter())
	if err != nil {
		return n, err
	}
	name := strings.TrimSpace(c.query.Get("id"))
	index, err := locate(run, selection, name)
	if err != nil {
		return n, err
	}
	n.Total = selection.Len()
	nameAt := func(i int) string {
		if i < 0 || i >= n.Total {
			return ""
		}
		row, rowErr := run.Row(selection.At(i))
		err = cmp.Or(err, rowErr)
		return cmp.Or(row.ChangeID, evidence.BlankChangeID)
	}
	// Rows that repeat an id are one case.
	rows := sort.Search(n.Total-index, func(i int) bool { return nameAt(index+i) != name })
	if rows > 0 {
		n.Number = index + 1
	}
	n.Previous, n.Next = nameAt(index-1), nameAt(index+rows)
	return n, err
}

type caseReply struct {
	*evidence.CaseReview
	Timeline []step `json:"timeline"`
	Payments paging `json:"payments"`
}

// maxPaymentPages keeps a page number from overflowing.
const maxPaymentPages = 1 << 24

func (s *server) openCase(c call) (caseReply, error) {
	payments := pageOf(c.query.Get("payments"), listPageSize, maxPaymentPages*listPageSize)
	review, err := s.service.OpenReview(c.Context(), c.caller, evidence.CaseQuery{
		ChangeID: c.query.Get("id"), Payments: payments.window(), FullAccounts: c.fullAccounts(),
	})
	if err != nil {
		return caseReply{}, err
	}
	payments.Total = review.Case.PaymentCount
	return caseReply{review, timeline(&review.Case.Case), payments}, nil
}

type addendumRequest struct {
	ChangeID string `json:"change_id"`
	Text     string `json:"text"`
}

func (s *server) addAddendum(ctx context.Context, caller evidence.Caller, request addendumRequest) (evidence.Addendum, error) {
	return s.service.AddAddendum(ctx, caller, request.ChangeID, request.Text)
}
