package toolkit_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// Pages of any items, at any limit, fit in a reply and join up to the list.
func TestPagingProperty(t *testing.T) {
	type out struct {
		Head  string   `json:"head"`
		Items []string `json:"items"`
		toolkit.Next
	}
	random := rand.New(rand.NewPCG(3, 4))
	for range 8 {
		head, items := strings.Repeat("h", random.IntN(9000)), make([]string, random.IntN(40))
		for i := range items {
			items[i] = fmt.Sprint(i, strings.Repeat("가\"<", random.IntN(1<<random.IntN(12))))
		}
		kit := newKit()
		toolkit.Add(kit, named("list"), func(_ context.Context, in toolkit.Paging) (o out, _ string, err error) {
			o.Head = head
			list := toolkit.Slice(items, "v1")
			list.Beside = o
			o.Items, o.Next, err = toolkit.Page(in, list)
			return o, strings.Repeat("m", 1000), err
		})
		session, limit := connect(t, kit, nil), 1+random.IntN(60)
		var joined []string
		for cursor, more := "", true; more; more = cursor != "" {
			got := call(t, session, "list", fmt.Sprintf(`{"limit":%d,"cursor":%q}`, limit, cursor))
			page := decode[out]([]byte(got.text))
			if got.Status != toolkit.Success || len(page.Items) > limit {
				t.Fatalf("limit %d gave %.200s", limit, got.text)
			}
			joined, cursor = append(joined, page.Items...), page.NextCursor
		}
		if !slices.Equal(joined, items) {
			t.Fatalf("%d items came back of %d", len(joined), len(items))
		}
	}
}

func TestCursors(t *testing.T) {
	built := 0
	list := toolkit.List[int]{Scope: []string{"ab", "c"}, Len: 1 << 30, At: func(i int) (int, error) { built++; return i, nil }}
	items, next, err := toolkit.Page(toolkit.Paging{Limit: 1 << 30}, list)
	if err != nil || built != len(items)+1 {
		t.Fatalf("built %d items for a page of %d: %v", built, len(items), err)
	}
	if second, _, err := toolkit.Page(toolkit.Paging{Cursor: next.NextCursor}, list); err != nil || len(second) != toolkit.DefaultLimit || second[0] != len(items) {
		t.Errorf("second page: %v, %v", second, err)
	}
	for cursor, scope := range map[string][]string{
		next.NextCursor: {"a", "bc"}, "1" + next.NextCursor: list.Scope, "-" + next.NextCursor: list.Scope, "50": list.Scope, "?": nil,
	} {
		_, err := toolkit.Paging{Cursor: cursor}.Offset(scope...)
		if failure, ok := errors.AsType[*toolkit.Error](err); !ok || failure.Status != toolkit.InvalidRequest {
			t.Errorf("cursor %q in %q: %v", cursor, scope, err)
		}
	}
}
