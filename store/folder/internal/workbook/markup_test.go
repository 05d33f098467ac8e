package workbook

import (
	"encoding/xml"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

// transcript writes down what it is shown.
type transcript struct{ strings.Builder }

func (t *transcript) start(name, attributes []byte) error {
	t.WriteString("{" + string(name))
	for len(attributes) > 0 {
		var name, value []byte
		if name, value, attributes = nextAttribute(attributes); name != nil {
			t.WriteString(" " + string(name) + "=" + string(value))
		}
	}
	t.WriteString("}")
	return nil
}

func (t *transcript) end(name []byte) error {
	t.WriteString("{/" + string(name) + "}")
	return nil
}

func (t *transcript) characters(text []byte) { t.Write(text) }

const everyToken = `<x:c r = "A1" t='a>"b'><!-- <v>no</v> --><v/><t>가 &amp;&lt;&gt;&quot;&apos; &#44032;&#xAC01; > ]<![CDATA[<&amp;>]]></t ><?skip > ?></x:c>`

func TestTokensAreTheSameWhereverABufferEnds(t *testing.T) {
	const want = `{c r=A1 t=a>"b}{v}{/v}{t}가 &<>"' 가각 > ]<&amp;>{/t}{/c}`
	for shift := range len(everyToken) {
		padding := strings.Repeat(" ", 64<<10-shift)
		var got transcript
		if err := walk(t.Context(), iotest.DataErrReader(strings.NewReader(padding+everyToken+"\n")), &got); err != nil || got.String() != padding+want {
			t.Fatalf("at %d: got %q, %v", shift, strings.TrimSpace(got.String()), err)
		}
	}
}

func TestDamagedMarkupIsAnError(t *testing.T) {
	damaged := []string{
		"<a>&nbsp;</a>", "<a>&amp</a>", "<a>&#0;</a>", "<a>&#xD800;</a>", "<a>&#99999999999;</a>", "<a>\xb0\xa1</a>", "<a></a></a><a>", "<a><></a>",
		"<a><b <c/></a>", "<!DOCTYPE a><a/>", "<a/><", "<a>" + strings.Repeat("x", maxTokenBytes) + "</a>",
	}
	for cut := range len(everyToken) {
		damaged = append(damaged, everyToken[:cut])
	}
	for _, text := range damaged {
		if walk(t.Context(), strings.NewReader(text), &transcript{}) == nil {
			t.Errorf("%.60q was read", text)
		}
	}
}

// FuzzWalk compares the elements and text with those of encoding/xml.
func FuzzWalk(f *testing.F) {
	f.Add(everyToken)
	f.Fuzz(func(t *testing.T, text string) {
		text = "<a>" + text + "</a>"
		var got, want bare
		if walk(t.Context(), strings.NewReader(text), &got) != nil || strings.Contains(text, "\r") { // rows settle line endings later
			return
		}
		for decoder := xml.NewDecoder(strings.NewReader(text)); ; {
			token, err := decoder.RawToken()
			if errors.Is(err, io.EOF) {
				break
			} else if err != nil {
				return
			}
			switch token := token.(type) {
			case xml.StartElement:
				want.WriteString("{")
			case xml.EndElement:
				want.WriteString("}")
			case xml.CharData:
				want.Write(token)
			}
		}
		if got.String() != want.String() {
			t.Errorf("got %q, want %q", got.String(), want.String())
		}
	})
}

// bare leaves out names and attributes.
type bare struct{ transcript }

func (b *bare) start(_, _ []byte) error { return b.WriteByte('{') }
func (b *bare) end([]byte) error        { return b.WriteByte('}') }
