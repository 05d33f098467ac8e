package main

import (
	"context"
	"fmt"
	"strings"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type basketInput struct {
	Items []string `json:"items" min:"1" max:"50" pattern:"\\S" jsonschema:"A keyword or SKU for each thing to buy, such as [\"우유\", \"계란\"]. Repeat one to buy two."`
	toolkit.Paging
}

type choiceRow struct {
	Item  string `json:"item"`
	SKU   string `json:"sku"`
	Name  string `json:"name"`
	Price money  `json:"price"`
}

type sellerRow struct {
	SellerID         string      `json:"seller_id"`
	Name             string      `json:"name"`
	Complete         bool        `json:"complete" jsonschema:"Whether the whole basket is in stock."`
	Products         []choiceRow `json:"products" jsonschema:"One unit for each item. Check that each is what was meant."`
	Missing          []string    `json:"missing" jsonschema:"The items that the seller does not have in stock."`
	Subtotal         money       `json:"subtotal"`
	DeliveryFee      money       `json:"delivery_fee"`
	Total            money       `json:"total" jsonschema:"The price of products, with delivery."`
	FreeDeliveryFrom *money      `json:"free_delivery_from"`
	Note             string      `json:"note,omitempty"`
}

type basketOutput struct {
	Sellers []sellerRow `json:"sellers"`
	toolkit.Next
}

func (s shop) findCheapestSeller(_ context.Context, in basketInput) (out basketOutput, message string, err error) {
	for _, item := range in.Items {
		if len(item) > 200 {
			return out, "", toolkit.Errorf(toolkit.InvalidRequest, "The item %.40q… is longer than 200 bytes. Give a few words for each.", item)
		}
	}
	c, version, err := s.catalog.current()
	if err != nil {
		return out, "", err
	}
	baskets, unknown := c.baskets(in.Items)
	out.Sellers, out.Next, err = toolkit.Page(in.Paging, toolkit.List[sellerRow]{
		Scope: append([]string{"basket", version}, in.Items...), Len: len(baskets),
		At: func(i int) (sellerRow, error) { return baskets[i].row(in.Items), nil },
	})
	message = "No seller has the whole basket in stock."
	if len(baskets) > 0 && baskets[0].missing == 0 {
		best := baskets[0]
		message = fmt.Sprintf("The cheapest seller with the whole basket is %.60s (%.40s): %s with delivery.", best.seller.name, best.seller.id, best.total())
	}
	if len(unknown) > 0 {
		message += fmt.Sprintf(" No product matches: %.200s. Try other words.", strings.Join(unknown, ", "))
	}
	return out, message, err
}

func (b basket) row(items []string) sellerRow {
	row := sellerRow{
		SellerID: b.seller.id, Name: b.seller.name, Complete: b.missing == 0,
		Subtotal: b.subtotal, DeliveryFee: b.delivery(), Total: b.total(), FreeDeliveryFrom: b.seller.freeFrom,
	}
	for i, p := range b.chosen {
		if p == nil {
			row.Missing = append(row.Missing, items[i])
		} else {
			row.Products = append(row.Products, choiceRow{items[i], p.sku, p.name, p.price})
		}
	}
	if b.upgraded {
		row.Note = "A dearer product is chosen because it reaches free delivery, which lowers the total."
	}
	if b.unproven {
		row.Note = "There are too many choices to try them all, so a lower total may exist. Use SKUs or narrower keywords."
	}
	return row
}
