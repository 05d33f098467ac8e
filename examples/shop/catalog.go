package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

var (
	sellersTable  = table{"sellers.csv", []string{"seller_id", "name|seller_name", "delivery_fee", "free_delivery_from"}, 4}
	productsTable = table{"products.csv", []string{"sku", "seller_id", "name|product_name", "category", "price", "stock"}, 6}
)

type seller struct {
	id, name string
	fee      money
	freeFrom *money // nil if delivery is never free
}

// delivery returns the fee for an order.
func (s *seller) delivery(subtotal money) money {
	if s.freeFrom != nil && subtotal >= *s.freeFrom {
		return 0
	}
	return s.fee
}

// A product is one seller's offer. Several sellers may use one SKU.
type product struct {
	sku, name string
	key       string // the folded SKU
	category  *category
	seller    *seller
	price     money
	stock     int64
	line      int
}

type category struct {
	name string
}

// A catalog never changes once built. Its maps have folded keys.
type catalog struct {
	products   []*product // by SKU, then seller
	sellers    map[string]*seller
	categories map[string]*category
	bySKU      map[string][]*product
	byPrice    func() []*product
	// names and labels index the products by name, and by name and category.
	names, labels *textmatch.Index
}

func buildCatalog(texts []string) (*catalog, error) {
	c := &catalog{sellers: map[string]*seller{}, categories: map[string]*category{}}
	if err := sellersTable.read(texts[0], c.addSeller); err != nil {
		return nil, err
	}
	if err := productsTable.read(texts[1], c.addProduct); err != nil {
		return nil, err
	}
	slices.SortFunc(c.products, func(a, b *product) int { return cmp.Or(compareOffers(a, b), a.line-b.line) })
	c.bySKU = make(map[string][]*product, len(c.products))
	for _, p := range c.products {
		offers := c.bySKU[p.key]
		if last := len(offers) - 1; last >= 0 && compareOffers(offers[last], p) == 0 {
			return nil, fmt.Errorf("%s:%d: seller %s already lists %s on line %d: keep one of the rows", productsTable.name, p.line, p.seller.id, p.sku, offers[last].line)
		}
		c.bySKU[p.key] = append(offers, p)
	}
	c.byPrice = sync.OnceValue(func() []*product { return slices.SortedFunc(slices.Values(c.products), comparePrices) })
	var indexers sync.WaitGroup
	indexers.Go(func() { c.names = c.index(func(p *product) string { return p.name }) })
	c.labels = c.index(func(p *product) string { return p.name + "\n" + p.category.name })
	indexers.Wait()
	return c, nil
}

func (c *catalog) index(text func(*product) string) *textmatch.Index {
	return textmatch.NewIndex(func(yield func(string) bool) {
		for _, p := range c.products {
			if !yield(text(p)) {
				return
			}
		}
	})
}

func compareOffers(a, b *product) int {
	return cmp.Or(strings.Compare(a.key, b.key), strings.Compare(a.seller.id, b.seller.id))
}

func comparePrices(a, b *product) int {
	if a.price != b.price {
		return cmp.Compare(a.price, b.price)
	}
	return compareOffers(a, b)
}

// isBlank reports whether an optional cell says that there is no such amount.
func isBlank(cell string) bool {
	return slices.Contains([]string{"", "-", "n/a", "na", "none", "null", "없음"}, textmatch.Fold(cell))
}

func (c *catalog) addSeller(r row) (err error) {
	s := &seller{id: r.cells[0], name: r.cells[1]}
	key := textmatch.Fold(s.id)
	if key == "" {
		return errors.New("seller_id is blank")
	}
	if c.sellers[key] != nil {
		return fmt.Errorf("seller %s is listed twice: keep one of the rows", s.id)
	}
	if fee := textmatch.Fold(r.cells[2]); fee == "" {
		return errors.New("delivery_fee is blank: write 0 if delivery is free")
	} else if !slices.Contains([]string{"free", "none", "-", "무료", "없음"}, fee) {
		if s.fee, err = r.amount(2, "delivery_fee"); err != nil {
			return err
		}
	}
	if !isBlank(r.cells[3]) {
		s.freeFrom = new(money)
		*s.freeFrom, err = r.amount(3, "free_delivery_from")
	}
	c.sellers[key] = s
	return err
}

func (c *catalog) addProduct(r row) (err error) {
	p := &product{sku: r.cells[0], key: textmatch.Fold(r.cells[0]), seller: c.sellers[textmatch.Fold(r.cells[1])], name: r.cells[2], line: r.line}
	switch {
	case p.sku == "" || p.name == "":
		return errors.New("a product needs a sku and a name")
	case p.seller == nil:
		return fmt.Errorf("seller_id %.40q is not in %s: add the seller or correct the id", r.cells[1], sellersTable.name)
	}
	if err := r.checkID(0, "sku"); err != nil {
		return err
	}
	if p.price, err = r.amount(4, "price"); err != nil {
		return err
	}
	if p.stock, err = r.stock(5); err != nil {
		return err
	}
	key := textmatch.Fold(r.cells[3])
	if c.categories[key] == nil {
		c.categories[key] = &category{name: r.cells[3]}
	}
	p.category = c.categories[key]
	c.products = append(c.products, p)
	return nil
}

// search returns the offers of a SKU, or else the products whose name and
// category have every word of a query; those that match by name alone come first.
func (c *catalog) search(query string) []*product {
	if offers := c.bySKU[textmatch.Fold(query)]; offers != nil {
		return slices.Clone(offers)
	}
	var found []*product
	seen := make([]bool, len(c.products))
	for _, hit := range append(c.names.All(query), c.labels.All(query)...) {
		if !seen[hit.Text] {
			seen[hit.Text], found = true, append(found, c.products[hit.Text])
		}
	}
	return found
}

// named is search, but looks at categories only when no name matches: a request
// for milk is not met by cheese from "Milk products".
func (c *catalog) named(query string) (found []*product) {
	hits := c.names.All(query)
	if len(hits) == 0 || c.bySKU[textmatch.Fold(query)] != nil {
		return c.search(query)
	}
	for _, hit := range hits {
		found = append(found, c.products[hit.Text])
	}
	return found
}

func (c *catalog) categoryNames() string {
	var names []string
	for _, key := range slices.Sorted(maps.Keys(c.categories)) {
		names = append(names, c.categories[key].name)
	}
	if all := strings.Join(names, ", "); len(all) <= 600 {
		return all
	}
	return fmt.Sprintf("%.200s… (%d in all)", strings.Join(names, ", "), len(names))
}
