package mcpadapter

import (
	"fmt"
	"reflect"
	"strings"

	"github.com/tieout/tieout/mcpadapter/toolkit"
)

// textBudget is the most bytes of text in one record of a reply. Two such
// records fit in a reply, and an ordinary one has a few hundred.
const textBudget = 7000

// shorten cuts the longest texts in *value until they fit the budget, so that one
// huge cell cannot make a page unreadable.
func shorten[T any](value *T) {
	for limit := textBudget / 2; limit > 400; limit /= 2 {
		total := 0
		eachText(reflect.ValueOf(value), func(text reflect.Value) { total += text.Len() })
		if total <= textBudget {
			return
		}
		eachText(reflect.ValueOf(value), func(text reflect.Value) {
			if text.Len() > limit+len(cutMark) {
				text.SetString(strings.ToValidUTF8(text.String()[:limit], "") + cutMark)
			}
		})
	}
}

// surelyFits spares a small reply the measuring. It allows for every byte to be
// escaped, and for the name of each text and of the numbers beside it.
func surelyFits[T any](value *T) bool {
	size := 0
	eachText(reflect.ValueOf(value), func(text reflect.Value) { size += 6*text.Len() + 40 })
	return size < toolkit.MaxReply*4/5
}

const cutMark = "… [cut: the rest is in the source row]"

func eachText(value reflect.Value, visit func(reflect.Value)) {
	switch value.Kind() {
	case reflect.String:
		if value.CanSet() {
			visit(value)
		}
	case reflect.Pointer:
		eachText(value.Elem(), visit)
	case reflect.Struct:
		for i := range value.NumField() {
			eachText(value.Field(i), visit)
		}
	case reflect.Slice:
		for i := range value.Len() {
			eachText(value.Index(i), visit)
		}
	}
}

// count writes "1 change" or "2 changes".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
