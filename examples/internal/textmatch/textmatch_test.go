package textmatch_test

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/examples/internal/textmatch"
)

func index(texts ...string) *textmatch.Index {
	return textmatch.NewIndex(slices.Values(texts))
}

func TestMatching(t *testing.T) {
	const none, some, all = 0, 1, 2
	for _, c := range []struct {
		query, text string
		want        int
	}{
		{"우유", "서울우유 1L", all},
		{"환불", "환불은 7일 이내", all},
		{"쌀", "햅쌀10kg", all},
		{"서울우유", "서울 우유", all},
		{"서울 우유", "서울우유", all},
		{"우유", norm.NFD.String("서울우유"), all},
		{"우유", "새우 유부초밥", none},
		{"우유", "두유와 우동", none},
		{"환불은", "환불 규정", some},
		{"존재하지않는말", "승인하지 않는다", none},
		{"牛乳", "北海道牛乳パン", all},
		{"ＭＩＬＫ", "Milk", all},
		{"cafe", "Café", all},
		{"500 ml", "콜라500ML", all},
		{"1000", "1,000원", all},
		{"1l", "1.5L", some},
		{"egg", "Eggs", all},
		{"egg", "eggplant", none},
		{"wine", "win", none},
		{"policy box cookie tomato glass shoe", "policies boxes cookies tomatoes glasses shoes", all},
		{"approve refund verify", "approved refunding verified", all},
		{"milk tea", "milk", some},
		{"?!", "?!", none},
	} {
		x := index("", c.text)
		if got := len(x.Any(c.query)) + len(x.All(c.query)); got != c.want {
			t.Errorf("%q in %q: got %d, want %d", c.query, c.text, got, c.want)
		}
	}
}

func TestScoreIsBM25(t *testing.T) {
	hits := index("cat dog", "cat cat fox fox", "fox fox fox").Any("cat")
	rarity := math.Log(1 + 1.5/2.5)
	want := []textmatch.Hit{{Text: 1, Score: rarity * 2 * 2.2 / (2 + 1.2*(0.25+0.75*4/3))}, {Text: 0, Score: rarity * 2.2 / (1 + 1.2*(0.25+0.75*2/3))}}
	if fmt.Sprintf("%.9v", hits) != fmt.Sprintf("%.9v", want) {
		t.Errorf("got %v, want %v", hits, want)
	}
	if sharded := (textmatch.Shards{index("cat dog"), index(), index("cat cat fox fox", "fox fox fox")}).Any("cat"); !slices.Equal(sharded, []textmatch.Hit{hits[1], hits[0]}) {
		t.Errorf("in shards: got %v, want %v", sharded, hits)
	}
}

func TestEveryPartOfAKoreanWordFindsIt(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		word := make([]rune, 1+random.IntN(8))
		for i := range word {
			word[i] = '가' + random.Int32N(5)
		}
		from := random.IntN(len(word))
		part := string(word[from : from+1+random.IntN(len(word)-from)])
		if len(index("x"+string(word)+"9").All(part)) != 1 {
			t.Fatalf("%q does not find %q", part, string(word))
		}
	}
}

func TestDecode(t *testing.T) {
	for _, c := range []struct{ encoding, data, want string }{
		{"utf-8", "\xef\xbb\xbf우유\r\n\uFFFD\r", "우유\n\uFFFD\n"},
		{"utf-8", "\xff\xfe\xb0\xc6\x20\xc7", "우유"},
		{"CP949", "\xbf\xec\xc0\xaf", "우유"},
		{"utf-8", "\xbf\xec\xc0\xaf", ""},
		{"utf-8", "a\x00b\x00", ""},
	} {
		from, err := textmatch.Encoding(c.encoding)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := textmatch.Decode([]byte(c.data), from); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%q: got %q, %v", c.data, got, err)
		}
	}
}

func FuzzATextFindsItself(f *testing.F) {
	f.Add("서울우유 1,000.5ml Café\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if found := len(index(text).All(text)) == 1; found != textmatch.HasWords(text) {
			t.Errorf("%q: found is %t", text, found)
		}
	})
}

func TestEveryCountAndGapSurvivesTheIndex(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts, counts := make([]string, 20_000), map[int]int{}
	for range 200 {
		at, count := random.IntN(len(texts)), []int{1, 2, 3, 200}[random.IntN(4)]
		texts[at], counts[at] = strings.Repeat("cat ", count)+strings.Repeat("dog ", 200-count), count
	}
	hits := index(texts...).All("cat")
	if len(hits) != len(counts) || !slices.IsSortedFunc(hits, func(a, b textmatch.Hit) int { return cmp.Or(counts[b.Text]-counts[a.Text], a.Text-b.Text) }) || counts[hits[len(hits)-1].Text] != 1 {
		t.Errorf("got %v, want %v", hits, counts)
	}
}

func BenchmarkNewIndex(b *testing.B) {
	text := strings.Repeat("환불은 구매일로부터 7일 이내에 가능합니다. Refunds need approval. ", 10)
	texts := slices.Repeat([]string{text}, 1000)
	b.SetBytes(int64(len(text) * len(texts)))
	for b.Loop() {
		index(texts...)
	}
}
