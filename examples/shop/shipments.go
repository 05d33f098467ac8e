package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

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
	rows, layouts := map[string][]row{}, slashLayouts
	err := shipmentsTable.read(texts[0], func(r row) error {
		if err := cmp.Or(r.checkID(0, "tracking_number"), r.checkID(2, "order_id")); err != nil {
			return err
		}
		r.cells[5], r.cells[6] = spellSerial(r.cells[5]), spellSerial(r.cells[6])
		layouts = narrow(narrow(layouts, r.cells[5]), r.cells[6])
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
		if err := sortByTime(rows[key], layouts); err != nil {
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
