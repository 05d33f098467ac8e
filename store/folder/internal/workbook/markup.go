package workbook

import (
	"bytes"
	"context"
	"errors"
	"io"
	"strconv"
	"unicode/utf8"
)

// A visitor receives a part's elements, named without their prefix, and its
// text. The bytes are valid only during the call.
type visitor interface {
	start(name, attributes []byte) error
	end(name []byte) error
	characters(text []byte)
}

// maxTokenBytes leaves room for a cell at its limit of 1 MiB, written in references.
const maxTokenBytes = 8 << 20

var (
	errMarkup = errors.New("its XML is damaged")
	errToken  = errors.New("a cell is longer than the limit of 1 MiB")
)

// markup cuts XML into tokens in place. encoding/xml allocates for each, and so
// takes several times as long as all else that is done with a sheet.
type markup struct {
	visitor
	depth    int
	rooted   bool
	unquoted []byte
}

// walk visits all of in, or until the visitor says io.EOF.
func walk(ctx context.Context, in io.Reader, v visitor) error {
	m, buffer, held := markup{visitor: v}, make([]byte, 64<<10), 0
	for ctx.Err() == nil {
		var readErr error
		for n := 0; held < len(buffer) && readErr == nil; held += n {
			n, readErr = in.Read(buffer[held:])
		}
		rest, err := m.scan(buffer[:held])
		switch held = copy(buffer, rest); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case errors.Is(readErr, io.EOF):
			if !m.rooted || m.depth != 0 || bytes.HasPrefix(buffer[:held], []byte("<")) {
				return io.ErrUnexpectedEOF
			}
			return nil
		case readErr != nil:
			return readErr
		case held == maxTokenBytes:
			return errToken
		case held == len(buffer):
			buffer = append(buffer, make([]byte, held)...)
		}
	}
	return ctx.Err()
}

// scan visits the whole tokens of data, and returns what is left.
func (m *markup) scan(data []byte) (rest []byte, err error) {
	for length := 0; len(data) > 1 && err == nil; data = data[length:] {
		switch {
		case data[0] != '<':
			if length = bytes.IndexByte(data, '<'); length > 0 {
				err = m.text(data[:length])
			}
		case data[1] == '?' || data[1] == '!':
			length, err = m.special(data)
		default:
			if length = tagLength(data); length > 0 {
				err = m.tag(data[1 : length-1])
			}
		}
		if length <= 0 {
			break
		}
	}
	return data, err
}

// tagLength is 0 if the tag does not end within data.
func tagLength(data []byte) int {
	for i := 1; i < len(data); i++ {
		switch b := data[i]; b {
		case '>':
			return i + 1
		case '"', '\'':
			for i++; i < len(data) && data[i] != b; {
				i++
			}
		}
	}
	return 0
}

func (m *markup) tag(tag []byte) error {
	if len(tag) == 0 {
		return errMarkup
	}
	closing, empty := tag[0] == '/', tag[len(tag)-1] == '/'
	if closing {
		tag = tag[1:]
	} else if empty {
		tag = tag[:len(tag)-1]
	}
	from, to := 0, 0
	for ; to < len(tag) && tag[to] > ' '; to++ {
		if tag[to] == ':' {
			from = to + 1
		}
	}
	if from == to || closing && m.depth == 0 || bytes.IndexByte(tag, '<') >= 0 {
		return errMarkup
	}
	if !closing {
		m.depth, m.rooted = m.depth+1, true
		if err := m.start(tag[from:to], tag[to:]); err != nil || !empty {
			return err
		}
	}
	m.depth--
	return m.end(tag[from:to])
}

// special reads an instruction, a comment or literal text. A workbook may not
// declare a document type.
func (m *markup) special(data []byte) (length int, err error) {
	const literal = "<![CDATA["
	for _, marks := range [][2]string{{"<?", "?>"}, {"<!--", "-->"}, {literal, "]]>"}} {
		if body, found := bytes.CutPrefix(data, []byte(marks[0])); found {
			if body, _, found = bytes.Cut(body, []byte(marks[1])); !found {
				return 0, nil
			}
			if marks[0] == literal {
				err = m.decoded(body)
			}
			return len(marks[0]) + len(body) + len(marks[1]), err
		}
	}
	if len(data) < len(literal) {
		return 0, nil
	}
	return 0, errMarkup
}

var entities = map[string]rune{"amp": '&', "lt": '<', "gt": '>', "quot": '"', "apos": '\''}

func (m *markup) text(text []byte) error {
	if bytes.IndexByte(text, '&') < 0 {
		return m.decoded(text)
	}
	for m.unquoted = m.unquoted[:0]; ; {
		before, after, found := bytes.Cut(text, []byte("&"))
		if m.unquoted = append(m.unquoted, before...); !found {
			return m.decoded(m.unquoted)
		}
		name, after, found := bytes.Cut(after, []byte(";"))
		r := entities[string(name)]
		if digits, numbered := bytes.CutPrefix(name, []byte("#")); numbered {
			base := 10
			if hex, ok := bytes.CutPrefix(digits, []byte("x")); ok {
				digits, base = hex, 16
			}
			code, _ := strconv.ParseUint(string(digits), base, 31) // a bad number gives no character
			r = rune(code)
		}
		if !found || r == 0 || !utf8.ValidRune(r) {
			return errMarkup
		}
		m.unquoted, text = utf8.AppendRune(m.unquoted, r), after
	}
}

func (m *markup) decoded(text []byte) error {
	if !utf8.Valid(text) {
		return errors.New("its text is not UTF-8")
	}
	m.characters(text)
	return nil
}

// nextAttribute cuts off the first attribute. With none left, name is nil.
func nextAttribute(attributes []byte) (name, value, rest []byte) {
	from, to := 0, 0
	for i, b := range attributes {
		switch {
		case b == '"' || b == '\'':
			rest = attributes[i+1:]
			if end := bytes.IndexByte(rest, b); end >= 0 {
				return attributes[from:to], rest[:end], rest[end+1:]
			}
			return nil, nil, nil
		case b > ' ' && b != '=':
			if to != i {
				from = i
			}
			to = i + 1
		}
	}
	return nil, nil, nil
}
