package main

import "github.com/tieout/tieout/mcpadapter/toolkit"

// A shop loads its shipments apart, so that a fault in them leaves the catalogue working.
type shop struct {
	catalog   *live[*catalog]
	shipments *live[shipments]
}

func newShop(from folder) shop {
	return shop{
		&live[*catalog]{folder: from, names: []string{sellersTable.name, productsTable.name}, build: buildCatalog},
		&live[shipments]{folder: from, names: []string{shipmentsTable.name}, build: buildShipments},
	}
}

func (s shop) register(kit *toolkit.Kit) {
	tool := func(name, description string) toolkit.Tool {
		return toolkit.Tool{Name: name, Description: description, ReadOnly: true}
	}
	toolkit.Add(kit, tool("search_products", "Finds products by words in their name or category, or by SKU, best match first."), s.searchProducts)
	toolkit.Add(kit, tool("get_products", "Lists products by SKU: all of them, or those with given SKUs, category, seller or price."), s.getProducts)
	toolkit.Add(kit, tool("check_product_stock", "Says how many of a product each seller has. Give either sku or name."), s.checkStock)
	toolkit.Add(kit, tool("get_product_recommendations", "Suggests products that are in stock, in a category and price range, cheapest first."), s.recommend)
	toolkit.Add(kit, tool("find_cheapest_seller", "Prices a basket at each seller, with delivery. Sellers with the whole basket in stock come first, cheapest first; the others follow with what they lack."), s.findCheapestSeller)
	toolkit.Add(kit, tool("track_shipment", "Gives a shipment's status and history. Give either tracking_number or order_id."), s.trackShipment)
}
