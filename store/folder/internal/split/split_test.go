package split

import (
	"encoding/csv"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type row struct {
	line  int
	cells []string
}

func all(text string) (rows []row, err error) {
	r := Rows{Separator: ','}
	for r.Reset([]byte(text), 1); r.Next(); {
		rows = append(rows, row{r.Line, slices.Clone(r.Cells)})
	}
	return rows, r.Err
}

// Whatever encoding/csv accepts must give the same cells, once unwrapped, on the same lines.
func FuzzRowsAgreeWithEncodingCSV(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2", "\"a\"\"\",\"b\r\nc\"\r\n\n,\n", " a , '012,\"=\"\"1\"\"\"\n", "12345678,2345678,,,,,,,,,가\u00a0\n", `"a`, `"a"b`, "a\rb"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got, err := all(text)
		// A bare CR ends a row only here, and files are checked to be UTF-8 first.
		if strings.Count(text, "\r") != strings.Count(text, "\r\n") || !utf8.ValidString(text) || !norm.NFC.IsNormalString(text) {
			return
		}
		reader := csv.NewReader(strings.NewReader(text))
		reader.FieldsPerRecord = -1
		var want []row
		for {
			cells, err := reader.Read()
			if err == io.EOF {
				break
			} else if err != nil {
				return
			}
			for i, cell := range cells {
				cells[i] = unwrap(cell)
			}
			line, _ := reader.FieldPos(0)
			want = append(want, row{line, cells})
		}
		empty := func(r row) bool { return len(r.cells) == 1 && r.cells[0] == "" }
		equal := func(a, b row) bool { return a.line == b.line && slices.Equal(a.cells, b.cells) }
		if err != nil || !slices.EqualFunc(slices.DeleteFunc(got, empty), slices.DeleteFunc(want, empty), equal) {
			t.Errorf("%q gave %#v and error %v, want %#v", text, got, err, want)
		}
	})
}

func FuzzGuardedTextIsReadBack(f *testing.F) {
	for _, seed := range []string{"=1+1", "'012", "-", `="a"`, "@a,b", "''"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if text = Trim(text); strings.Contains(text, "\r") || !utf8.ValidString(text) || !norm.NFC.IsNormalString(text) {
			return
		}
		var out strings.Builder
		_ = csv.NewWriter(&out).WriteAll([][]string{{Guard(text), ""}}) // a builder cannot fail
		if rows, err := all(out.String()); err != nil || len(rows) != 1 || rows[0].cells[0] != text {
			t.Errorf("%q was read back as %#v, with error %v", text, rows, err)
		}
	})
}
