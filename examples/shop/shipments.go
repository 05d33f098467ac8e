package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

var shipmentsTable = table{"shipments.csv", []string{
	"tracking_number|tracking_no|tracking_id|shipment_id|order_id", "status",
	"order_id", "carrier", "location", "updated_at", "estimated_delivery|eta",
}, 2}

type event struct {
	Status    string `json:"status"`
	Location  string `json:"location,omitempty"`
	UpdatedAt string `json:"updated_at,omitempty"`
}

type shipment struct {
	TrackingNumber string `json:"tracking_number"`
	OrderID        string `json:"order_id,omitempty"`
	Carrier        string `json:"carrier,omitempty"`
	event
	EstimatedDelivery string  `json:"estimated_delivery,omitempty"`
	History           []event `json:"history" jsonschema:"Oldest first."`
	EarlierEvents     int     `json:"earlier_events,omitempty" jsonschema:"How many older events did not fit."`
}

// shipments are looked up by squashed keys, since people type numbers with and
// without hyphens.
type shipments struct{ byNumber, byOrder map[string][]shipment }

func buildShipments(texts []string) (shipments, error) {
	all := shipments{map[string][]shipment{}, map[string][]shipment{}}
	rows := map[string][]row{}
	err := shipmentsTable.read(texts[0], func(r row) error {
		key := squash(r.cells[0])
		if key == "" {
			if key = "order " + squash(r.cells[2]); key == "order " {
				return errors.New("a shipment needs a tracking_number or an order_id")
			}
		}
		rows[key] = append(rows[key], r)
		return nil
	})
	if err != nil {
		return all, err
	}
	for _, key := range slices.Sorted(maps.Keys(rows)) {
		if err := sortByTime(rows[key]); err != nil {
			return all, err
		}
		s := newShipment(rows[key])
		all.byNumber[key] = []shipment{s}
		orders := map[string]bool{"": true}
		for _, r := range rows[key] {
			if order := squash(r.cells[2]); !orders[order] {
				orders[order], all.byOrder[order] = true, append(all.byOrder[order], s)
			}
		}
	}
	return all, nil
}

func newShipment(rows []row) (s shipment) {
	for _, r := range rows {
		s.TrackingNumber, s.event = r.cells[0], event{r.cells[1], r.cells[4], r.cells[5]}
		s.OrderID, s.Carrier, s.EstimatedDelivery = cmp.Or(r.cells[2], s.OrderID), cmp.Or(r.cells[3], s.Carrier), cmp.Or(r.cells[6], s.EstimatedDelivery)
		s.History = append(s.History, s.event)
	}
	room := toolkit.MaxReply / 2
	for i, e := range slices.Backward(s.History) {
		if room -= len(e.Status) + len(e.Location) + len(e.UpdatedAt) + 50; room < 0 {
			s.History, s.EarlierEvents = s.History[i+1:], i+1
			break
		}
	}
	return s
}

// sortByTime orders one shipment's rows. Without any time, the file's order stands.
func sortByTime(rows []row) error {
	if len(rows) == 1 || !slices.ContainsFunc(rows, func(r row) bool { return r.cells[5] != "" }) {
		return nil
	}
	times := map[int]time.Time{}
	for _, r := range rows {
		var ok bool
		if times[r.line], ok = parseTime(r.cells[5]); !ok {
			return fmt.Errorf("%s:%d: updated_at %.40q cannot be put in order: write it year first, like 2026-08-10 14:05", shipmentsTable.name, r.line, r.cells[5])
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return times[a.line].Compare(times[b.line]) })
	return nil
}

var (
	yearFirst  = regexp.MustCompile(`^(\d{4})[-./년] ?(\d\d?)[-./월] ?(\d\d?)[.일]?[ T]*`)
	koreanHalf = regexp.MustCompile(`(오전|오후) ?(\S+)`)
)

// parseTime refuses 01/02/2026, which may be in January or February.
func parseTime(text string) (time.Time, bool) {
	if serial, err := strconv.ParseFloat(text, 64); err == nil && 1 <= serial && serial < 100_000 {
		// A spreadsheet's count of days.
		return time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC).Add(time.Duration(serial * 24 * float64(time.Hour))), true
	}
	text = yearFirst.ReplaceAllString(strings.ToUpper(textmatch.Fold(text)), "$1-$2-$3 ")
	text = strings.NewReplacer("오전", "AM", "오후", "PM").Replace(koreanHalf.ReplaceAllString(text, "$2 $1"))
	for _, clock := range []string{" 15:04", " 15:04:05", "", " 15:04Z07:00", " 15:04:05Z07:00", " 15:04:05 Z07:00", " 3:04 PM", " 3:04:05 PM"} {
		for _, date := range []string{"2006-1-2", "2.1.2006", "2 Jan 2006", "2-Jan-2006", "Jan 2, 2006"} {
			if t, err := time.Parse(date+clock, strings.TrimSpace(text)); err == nil {
				return t, true
			}
		}
	}
	return time.Time{}, false
}

type trackInput struct {
	TrackingNumber string `json:"tracking_number,omitempty" max:"200" jsonschema:"The carrier's number for one parcel."`
	OrderID        string `json:"order_id,omitempty" max:"200" jsonschema:"An order, which may have several parcels."`
	toolkit.Paging
}

type trackOutput struct {
	Shipments []shipment `json:"shipments"`
	toolkit.Next
}

func (s shop) trackShipment(_ context.Context, in trackInput) (out trackOutput, message string, err error) {
	number, order := squash(in.TrackingNumber), squash(in.OrderID)
	if number == "" && order == "" {
		return out, "", toolkit.Errorf(toolkit.InvalidRequest, "Give a tracking_number or an order_id.")
	}
	all, version, err := s.shipments.current()
	if err != nil {
		return out, "", err
	}
	found := all.byNumber[number]
	if number == "" {
		found = all.byOrder[order]
	}
	if len(found) == 0 {
		return out, "", toolkit.Errorf(toolkit.NotFound, "No shipment has %q. Check it, and whether it is a tracking_number or an order_id.", cmp.Or(in.TrackingNumber, in.OrderID))
	}
	out.Shipments, out.Next, err = toolkit.Page(in.Paging, toolkit.Slice(found, "track", version, number, order))
	if len(found) == 1 {
		return out, fmt.Sprintf("The shipment's status is %.100s.", found[0].Status), err
	}
	return out, fmt.Sprintf("The order has %d shipments.", len(found)), err
}
