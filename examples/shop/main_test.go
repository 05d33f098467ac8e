package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	ct "github.com/tieout/tieout/examples/internal/companion/companiontest"
	"github.com/tieout/tieout/mcpadapter/toolkit"
)

type offer struct {
	SKU   string
	Price float64
	Stock int
}

func skus(c ct.Client, tool string, args ct.Args) string {
	var found []string
	for _, page := range ct.Pages[struct{ Products []offer }](c, tool, args) {
		for _, p := range page.Products {
			found = append(found, p.SKU)
		}
	}
	return strings.Join(found, " ")
}

// quotes sums each seller up as "id total sku,sku -missing".
func quotes(c ct.Client, items ...string) string {
	var lines []string
	type seller struct {
		ID       string `json:"seller_id"`
		Total    float64
		Products []offer
		Missing  []string
	}
	for _, page := range ct.Pages[struct{ Sellers []seller }](c, "find_cheapest_seller", ct.Args{"items": items, "limit": 3}) {
		for _, s := range page.Sellers {
			line := fmt.Sprint(s.ID, " ", s.Total)
			for _, p := range s.Products {
				line += " " + p.SKU
			}
			lines = append(lines, strings.Join(append([]string{line}, s.Missing...), " -"))
		}
	}
	return strings.Join(lines, "; ")
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func TestInventedCatalogue(t *testing.T) {
	c := ct.Start(t, server())
	equal(t, strings.Join(c.Tools, " "), "check_product_stock find_cheapest_seller get_product_recommendations get_products search_products track_shipment")
	equal(t, skus(c, "search_products", ct.Args{"query": "우유", "max_price": 3000, "limit": 2}), "P101 P301 P201")
	equal(t, skus(c, "search_products", ct.Args{"query": "APPLE"}), "P404")
	equal(t, skus(c, "search_products", ct.Args{"query": "과일 바나나", "in_stock": true}), "P207")
	equal(t, skus(c, "search_products", ct.Args{"query": "자동차"}), "")
	equal(t, skus(c, "get_products", ct.Args{"skus": []string{"p202", "P101", "P999", "P202"}}), "P202 P101")
	equal(t, skus(c, "get_products", ct.Args{"category": "곡물"}), "P109 P308")
	equal(t, skus(c, "check_product_stock", ct.Args{"name": "바나나"}), "P108 P207")
	equal(t, skus(c, "check_product_stock", ct.Args{"sku": " p108"}), "P108")
	equal(t, skus(c, "get_product_recommendations", ct.Args{"category": "과일", "min_price": 3900, "max_price": 11500}), "P207 P404 P206")
	equal(t, quotes(c, "우유", "계란", "식빵"), "S2 16300 P201 P203 P205; S1 18300 P101 P104 P106; S3 5900 P301 P303 -계란; S4 14300 P401 P402 -식빵")
	equal(t, quotes(c, "쌀"), "S3 15900 P308; S1 32000 P109; S2 0 -쌀; S4 0 -쌀")

	tracked, _ := ct.Call[trackOutput](c, "track_shipment", ct.Args{"order_id": "ord502"})
	equal(t, fmt.Sprint(tracked.Shipments[0].event, len(tracked.Shipments[0].History), len(tracked.Shipments)), "{in_transit 옥천 2026-08-13 02:15} 2 2")

	c.Fails("track_shipment", ct.Args{"tracking_number": "ORD-502"}, toolkit.NotFound, "order_id")
	c.Fails("track_shipment", nil, toolkit.InvalidRequest, "tracking_number")
	c.Fails("check_product_stock", nil, toolkit.InvalidRequest, "sku or its name")
	c.Fails("check_product_stock", ct.Args{"sku": "P1"}, toolkit.NotFound, "search_products")
	c.Fails("get_products", ct.Args{"skus": []string{"P1"}}, toolkit.NotFound, "P1")
	c.Fails("get_products", ct.Args{"seller_id": "S9"}, toolkit.NotFound, "S9")
	c.Fails("get_product_recommendations", ct.Args{"category": "toys"}, toolkit.NotFound, "유제품")
	c.Fails("get_product_recommendations", ct.Args{"min_price": 2, "max_price": 1}, toolkit.InvalidRequest, "Swap")
	c.Fails("find_cheapest_seller", ct.Args{"items": []string{}}, toolkit.InvalidRequest, "items")
	c.Fails("find_cheapest_seller", ct.Args{"items": []string{" "}}, toolkit.InvalidRequest, "items")
}

const (
	sellersHeader  = "seller_id,name,delivery_fee,free_delivery_from\n"
	productsHeader = "sku,seller_id,name,category,price,stock\n"
)

func folderWith(t testing.TB, products string) string {
	return ct.Write(t, t.TempDir(), map[string]string{"sellers.csv": sellersHeader + "S,Shop,3,10\n", "products.csv": products})
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	for _, text := range []string{
		"\uFEFFPrice list\r\n\r\nSKU;Seller ID;Name;Category;Price;Stock;Note\r\nA;s;우유;;1.200,50;1000;\r\n;;;;;;\r\nTotal;;;;1.200,50;1000;\r\n",
		"stock\tprice\tcategory\tname\tseller_id\tsku\n1,000개\t₩1,200.5\t\t우유\tS\tA",
		"sku, seller_id, name, category, price, stock\nA, S, \"우유,\n1L\", box, 1 200.50원, 1000.0\n",
		productsHeader + "A,S,우유,,1.2005E+03,1.000E+03",
		productsHeader + "# checked\n" + productsHeader + "A,S,27\" 우유,,1200.5000000000002,1000,,\n",
	} {
		c := ct.Start(t, server(), "--data", folderWith(t, text))
		reply, _ := ct.Call[struct{ Products []offer }](c, "search_products", ct.Args{"query": "우유"})
		equal(t, fmt.Sprint(reply.Products), "[{A 1200.5 1000}]")
	}
	soldOut := ct.Start(t, server(), "--data", folderWith(t, productsHeader+"A,S,x,,1,품절\nB,S,x,,1,Sold out\nC,S,x,,1,2"))
	equal(t, skus(soldOut, "get_products", ct.Args{"in_stock": true}), "C")
	korean := folderWith(t, productsHeader+"A,S,\xbf\xec\xc0\xaf,,1,1")
	equal(t, skus(ct.Start(t, server(), "--data", korean, "--encoding", "cp949"), "search_products", ct.Args{"query": "우유"}), "A")
	ct.Refuses(t, server(), "--encoding", "--data", korean)
}

func TestBadFilesNameTheLine(t *testing.T) {
	for rows, want := range map[string]string{
		"A,S,x,,1.200,1":               ":2: price \"1.200\" could have",
		"A,S,x,,1,200,1":               ":2: the row has 7 cells",
		"\nA,S,x,,,1":                  ":3: price \"\" is not a number",
		"A,S,x,,1.2E+03,1":             "not a number",
		"A,S,x,,-1,1":                  "negative",
		"A,S,x,,9999999999999999999,1": "above the limit",
		"A,S,x,,1,1.5":                 "not a whole number",
		"8.80123E+12,S,x,,1,1":         "rounded by a spreadsheet",
		"A,T,x,,1,1":                   "not in sellers.csv",
		"A,S,x,,1,1\na,s,y,,2,1":       ":3: seller S already lists a on line 2",
		"A,S,\"x,,1,1\nB,S,\"y\",,2,1": ":2: a quote is not closed",
	} {
		ct.Refuses(t, server(), want, "--data", folderWith(t, productsHeader+rows))
	}
	ct.Refuses(t, server(), "lacks these columns: price", "--data", folderWith(t, "sku,seller_id,name,category,stock"))
	ct.Refuses(t, server(), "two columns named price", "--data", folderWith(t, "Price,"+productsHeader))
	ct.Refuses(t, server(), "sellers.csv:2: delivery_fee is blank", "--data", ct.Write(t, folderWith(t, productsHeader), map[string]string{"sellers.csv": sellersHeader + "S,Shop"}))
	ct.Refuses(t, server(), "has no sellers.csv", "--data", t.TempDir())
}

func TestCallsSeeTheFilesAsTheyAreNow(t *testing.T) {
	dir := ct.Age(t, folderWith(t, productsHeader+"A,S,tea,,1,1"))
	c := ct.Start(t, server(), "--data", dir)
	for _, sku := range []string{"B", "C"} {
		ct.Write(t, dir, map[string]string{"products.csv": productsHeader + sku + ",S,tea,,1,1"})
		equal(t, skus(c, "get_products", nil), sku)
	}
	track := ct.Args{"tracking_number": "12-3"}
	c.Fails("track_shipment", track, toolkit.Unavailable, "has no shipments.csv")
	ct.Write(t, dir, map[string]string{"shipments.csv": "tracking_no,status,updated_at\n123,done,2026. 8. 10. 오후 1:05\n123,sent,2026/8/9\n123,near,2026-08-10T09:00:00"})
	tracked, _ := ct.Call[trackOutput](c, "track_shipment", track)
	equal(t, tracked.Shipments[0].History[0].Status+" "+tracked.Shipments[0].Status, "sent done")
	ct.Write(t, dir, map[string]string{"shipments.csv": "tracking_no,status,updated_at\n123,a,01/02/2026\n123,b,02/01/2026"})
	c.Fails("track_shipment", track, toolkit.Unavailable, "year first")
	equal(t, skus(c, "get_products", nil), "C")
	ct.Write(t, dir, map[string]string{"products.csv": productsHeader + "D,S,tea,,x,1"})
	c.Fails("get_products", nil, toolkit.Unavailable, "products.csv:2")
}

func TestShipmentsAsSpreadsheetsSaveThem(t *testing.T) {
	for rows, want := range map[string]string{
		"1,a,01/02/2026\n1,b,02/01/2026\n2,c,13/01/2026": "a 01/02/2026",
		"1,a,01/02/2026\n1,b,02/01/2026\n2,c,1/13/2026":  "b 02/01/2026",
		"1,a,8/11/2026 9:00\n1,b,8/10/2026 17:00":        "a 8/11/2026 9:00",
		"1,a,46244.75\n1,b,46244":                        "a 2026-08-10 18:00:00",
		"1,a,13/01/2026\n1,b,01/14/2026":                 `shipments.csv:3: updated_at "01/14/2026" cannot`,
		"6.12346E+11,a,":                                 `shipments.csv:2: tracking_number "6.12346E+11" was rounded`,
	} {
		all, err := buildShipments([]string{"tracking_number,status,updated_at\n" + rows})
		got := fmt.Sprint(err)
		if err == nil {
			got = all.byNumber["1"][0].Status + " " + all.byNumber["1"][0].UpdatedAt
		}
		if !strings.HasPrefix(got, want) {
			t.Errorf("%q: got %s, want %s", rows, got, want)
		}
	}
}

func TestTimeSpellings(t *testing.T) {
	for _, text := range []string{"2026-08-10 18:00", "2026년 8월 10일 오후 6:00", "2026-08-11T03:00:00.000+09:00", "10.08.2026 18:00", "10 Aug 2026 6:00 pm", "46244.75"} {
		got, _ := parseTime(spellSerial(text), slashLayouts[0])
		equal(t, got.UTC().Format("2006-01-02 15:04"), "2026-08-10 18:00")
	}
}

func BenchmarkShop(b *testing.B) {
	words := strings.Fields("우유 계란 식빵 사과 바나나 두부 라면 생수 치즈 양파 coffee olive bread 김치 햅쌀 대파")
	for _, size := range []int{1000, 1_000_000} {
		var sellers, products strings.Builder
		random := rand.New(rand.NewPCG(1, 2))
		for i := range size / 500 {
			fmt.Fprintf(&sellers, "S%d,Seller,3000,%d\n", i, 5000+random.IntN(30000))
		}
		for i := range size {
			fmt.Fprintf(&products, "P%d,S%d,%c들%s %dg,C%d,%d,%d\n", i, i/500, '가'+random.IntN(300), words[random.IntN(len(words))], random.IntN(900), i%40, 1000+10*random.IntN(2000), random.IntN(9))
		}
		texts := []string{sellersHeader + sellers.String(), productsHeader + products.String()}
		b.Run(fmt.Sprint(size, "/load"), func(b *testing.B) {
			for b.Loop() {
				if _, err := buildCatalog(texts); err != nil {
					b.Fatal(err)
				}
			}
		})
		c := ct.Start(b, server(), "--data", ct.Age(b, ct.Write(b, b.TempDir(), map[string]string{"sellers.csv": texts[0], "products.csv": texts[1]})))
		for tool, args := range map[string]ct.Args{
			"search_products": {"query": "우유"}, "check_product_stock": {"sku": "P7"}, "get_products": nil,
			"get_product_recommendations": {"category": "C7"}, "find_cheapest_seller": {"items": words[:5]},
		} {
			b.Run(fmt.Sprint(size, "/", tool), func(b *testing.B) {
				for b.Loop() {
					ct.Call[struct{}](c, tool, args)
				}
			})
		}
	}
}
