package textmatch

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// EncodingUsage describes an --encoding flag whose value goes to [Encoding].
const EncodingUsage = "`name` of the files' encoding, such as cp949; a byte-order mark overrides it"

// Encoding returns the encoding with a name such as utf-8 or cp949.
func Encoding(name string) (encoding.Encoding, error) {
	if strings.EqualFold(name, "cp949") {
		name = "euc-kr"
	}
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("unknown encoding %q: use a name such as utf-8, cp949 or windows-1252", name)
	}
	return found, nil
}

// Decode turns a file into text with "\n" at the ends of its lines. It refuses
// a file in another encoding, in which searches would quietly find nothing.
func Decode(data []byte, from encoding.Encoding) (string, error) {
	const replacement = "\uFFFD"
	text, _, err := transform.Bytes(unicode.BOMOverride(from.NewDecoder()), data)
	if err != nil || bytes.IndexByte(text, 0) >= 0 || bytes.Count(text, []byte(replacement)) > bytes.Count(data, []byte(replacement)) {
		return "", errors.New("it is not text in the expected encoding: save it as UTF-8, or name its encoding with --encoding, such as cp949")
	}
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n"), nil
}
