package toolkit

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"
)

// DefaultLimit is the most items in a page when the caller names no limit.
const DefaultLimit = 50

// envelopeRoom is kept free in a page for the status, a message of a few
// sentences and the cursor.
const envelopeRoom = 1500

// Paging is embedded in the input of a tool that returns a list.
type Paging struct {
	Limit  int    `json:"limit,omitempty" min:"1" default:"50" jsonschema:"The most items to return. A page holds fewer when it would pass 25 KB."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next_cursor of the previous page, with the other arguments unchanged. Leave out for the first page."`
}

// Next is embedded in the output of a tool that returns a list.
type Next struct {
	NextCursor string `json:"next_cursor,omitempty" jsonschema:"Present while more remains. Pass it as cursor to get the next page."`
}

// List is a list whose items are built on demand.
type List[T any] struct {
	// Scope says which list this is: the tool, the version of the data, and
	// every argument that selects or orders. A cursor works only in its scope.
	Scope []string
	Len   int
	At    func(i int) (T, error)
	// Beside is the rest of the reply, if that is more than a few numbers. Its
	// size is taken from the page.
	Beside any
}

// Slice returns items as a [List].
func Slice[T any](items []T, scope ...string) List[T] {
	return List[T]{Scope: scope, Len: len(items), At: func(i int) (T, error) { return items[i], nil }}
}

// Page returns the items that paging asks for, as many as fit in a reply. It
// builds at most one item more than it returns, wherever the page lies. A page
// holds at least one item, so each item must fit in a reply by itself.
//
// Cursors hold no state and no secret: they outlive a restart and work on any replica.
func Page[T any](paging Paging, list List[T]) ([]T, Next, error) {
	start, err := paging.Offset(list.Scope...)
	if err != nil {
		return nil, Next{}, err
	}
	beside, err := marshal(list.Beside)
	if err != nil {
		return nil, Next{}, err
	}
	limit := paging.Limit
	if limit <= 0 {
		limit = DefaultLimit
	}
	items, room := []T{}, MaxReply-envelopeRoom-len(beside)
	for i := start; i < list.Len && len(items) < limit; i++ {
		item, err := list.At(i)
		if err != nil {
			return nil, Next{}, err
		}
		encoded, err := marshal(&item)
		if err != nil {
			return nil, Next{}, err
		}
		if room -= len(encoded) + len(","); room < 0 && len(items) > 0 {
			break
		}
		items = append(items, item)
	}
	if end := start + len(items); end < list.Len {
		return items, Next{cursorAt(end, list.Scope)}, nil
	}
	return items, Next{}, nil
}

// Offset returns the index at which the page starts. [Page] calls it; a tool
// needs it only to say "items 51 to 100" or to fetch a range in one go.
func (p Paging) Offset(scope ...string) (int, error) {
	if p.Cursor == "" {
		return 0, nil
	}
	digits, _, _ := strings.Cut(p.Cursor, "-")
	offset, err := strconv.Atoi(digits)
	if err != nil || p.Cursor != cursorAt(offset, scope) {
		return 0, Errorf(InvalidRequest, "This cursor belongs to other data or other arguments. Call again without it to start from the first page.")
	}
	return offset, nil
}

func cursorAt(offset int, scope []string) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%d %q", offset, scope))
	return strconv.Itoa(offset) + "-" + hex.EncodeToString(sum[:8])
}
