package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tieout/tieout/examples/internal/textmatch"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type productRow struct {
	SKU        string `json:"sku"`
	Name       string `json:"name"`
	Category   string `json:"category"`
	Price      money  `json:"price"`
	Stock      int64  `json:"stock"`
	InStock    bool   `json:"in_stock"`
	SellerID   string `json:"seller_id"`
	SellerName string `json:"seller_name"`
}

type productsOutput struct {
	Total    int          `json:"total" jsonschema:"The number of matches, on all pages."`
	Products []productRow `json:"products"`
	toolkit.Next
}

// page returns a page of products. request is the tool's input without its paging.
func page(products []*product, paging toolkit.Paging, version string, request ...any) (out productsOutput, err error) {
	scope, err := json.Marshal(request)
	if err != nil {
		return out, err
	}
	out.Total = len(products)
	out.Products, out.Next, err = toolkit.Page(paging, toolkit.List[productRow]{
		Scope: []string{version, string(scope)}, Len: len(products),
		At: func(i int) (productRow, error) {
			p := products[i]
			return productRow{p.sku, p.name, p.category.name, p.price, p.stock, p.stock > 0, p.seller.id, p.seller.name}, nil
		},
	})
	return out, err
}

func (out productsOutput) summary(c *catalog) string {
	if out.Total == 0 {
		return "No product matches. Try fewer words or a wider range. The categories are: " + c.categoryNames() + "."
	}
	return fmt.Sprintf("Products shown: %d of %d.", len(out.Products), out.Total)
}

type filter struct {
	Category string   `json:"category,omitempty" jsonschema:"Only this category."`
	SellerID string   `json:"seller_id,omitempty" jsonschema:"Only this seller."`
	MinPrice float64  `json:"min_price,omitempty" min:"0" jsonschema:"The lowest price, included."`
	MaxPrice *float64 `json:"max_price,omitempty" min:"0" jsonschema:"The highest price, included."`
}

// apply returns a new list of the products that pass.
func (f filter) apply(c *catalog, products []*product, inStockOnly bool) (kept []*product, err error) {
	categoryKey, sellerKey := textmatch.Fold(f.Category), textmatch.Fold(f.SellerID)
	category, seller := c.categories[categoryKey], c.sellers[sellerKey]
	switch {
	case categoryKey != "" && category == nil:
		return nil, toolkit.Errorf(toolkit.NotFound, "There is no category %.80q. The categories are: %s.", f.Category, c.categoryNames())
	case sellerKey != "" && seller == nil:
		return nil, toolkit.Errorf(toolkit.NotFound, "There is no seller %.80q. Each product gives its seller_id.", f.SellerID)
	case f.MaxPrice != nil && *f.MaxPrice < f.MinPrice:
		return nil, toolkit.Errorf(toolkit.InvalidRequest, "min_price is above max_price. Swap them.")
	}
	for _, p := range products {
		inRange := p.price.float() >= f.MinPrice && (f.MaxPrice == nil || p.price.float() <= *f.MaxPrice)
		if inRange && (categoryKey == "" || p.category == category) && (seller == nil || p.seller == seller) && (!inStockOnly || p.stock > 0) {
			kept = append(kept, p)
		}
	}
	return kept, nil
}

// A listing is the part of a request that the tools which list products share.
type listing struct {
	filter
	InStock bool `json:"in_stock,omitempty" jsonschema:"Only what is in stock."`
	toolkit.Paging
}

// list filters and pages the products that pick chooses. key identifies that choice.
func (s shop) list(in listing, pick func(*catalog) []*product, key ...string) (productsOutput, string, error) {
	c, version, err := s.catalog.current()
	if err != nil {
		return productsOutput{}, "", err
	}
	products, err := in.apply(c, pick(c), in.InStock)
	if err != nil {
		return productsOutput{}, "", err
	}
	out, err := page(products, in.Paging, version, key, in.filter, in.InStock)
	return out, out.summary(c), err
}

type searchInput struct {
	Query string `json:"query" pattern:"\\S" max:"200" jsonschema:"Words that must all match, such as 우유 or olive oil; or a SKU."`
	listing
}

func (s shop) searchProducts(_ context.Context, in searchInput) (productsOutput, string, error) {
	return s.list(in.listing, func(c *catalog) []*product { return c.search(in.Query) }, "search", in.Query)
}

type getInput struct {
	SKUs []string `json:"skus,omitempty" max:"1000" jsonschema:"Only these SKUs, in this order."`
	listing
}

func (s shop) getProducts(_ context.Context, in getInput) (productsOutput, string, error) {
	var unknown []string
	out, message, err := s.list(in.listing, func(c *catalog) (products []*product) {
		if len(in.SKUs) == 0 {
			return c.products
		}
		seen := map[string]bool{}
		for _, sku := range in.SKUs {
			key := textmatch.Fold(sku)
			if c.bySKU[key] == nil {
				unknown = append(unknown, sku)
			} else if !seen[key] {
				seen[key], products = true, append(products, c.bySKU[key]...)
			}
		}
		return products
	}, append([]string{"get"}, in.SKUs...)...)
	if len(unknown) == 0 || err != nil {
		return out, message, err
	}
	note := fmt.Sprintf("Unknown SKUs (%d): %.150s. Use search_products to find a SKU.", len(unknown), strings.Join(unknown, ", "))
	if len(unknown) == len(in.SKUs) {
		return out, "", toolkit.Errorf(toolkit.NotFound, "%s", note)
	}
	return out, message + " " + note, nil
}

type recommendInput struct {
	filter
	toolkit.Paging
}

func (s shop) recommend(_ context.Context, in recommendInput) (productsOutput, string, error) {
	return s.list(listing{in.filter, true, in.Paging}, func(c *catalog) []*product { return c.byPrice() }, "recommend")
}

type stockInput struct {
	SKU  string `json:"sku,omitempty" max:"200" jsonschema:"The product's exact SKU."`
	Name string `json:"name,omitempty" max:"200" jsonschema:"Words of the product's name."`
	toolkit.Paging
}

func (s shop) checkStock(_ context.Context, in stockInput) (out productsOutput, message string, err error) {
	sku, name := textmatch.Fold(in.SKU), strings.TrimSpace(in.Name)
	if sku == "" && name == "" {
		return out, "", toolkit.Errorf(toolkit.InvalidRequest, "Give the product's sku or its name.")
	}
	c, version, err := s.catalog.current()
	if err != nil {
		return out, "", err
	}
	products := c.bySKU[sku]
	if sku == "" {
		products = c.named(name)
	}
	if len(products) == 0 {
		return out, "", toolkit.Errorf(toolkit.NotFound, "No product matches %q. Try search_products with fewer words.", cmp.Or(in.SKU, name))
	}
	available, units := 0, int64(0)
	for _, p := range products {
		if p.stock > 0 {
			available, units = available+1, units+p.stock
		}
	}
	out, err = page(products, in.Paging, version, "stock", sku, name)
	return out, fmt.Sprintf("Matching products in stock: %d of %d. Units in all: %d.", available, len(products), units), err
}
