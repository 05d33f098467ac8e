// Package plain puts text from servers and models on a terminal safely.
package plain

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"sync"
	"unicode"
)

// Text replaces the control characters that would steer a terminal. Newlines and tabs stay.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

// Line is [Text] on one line of about limit bytes at most.
func Line(text string, limit int) string {
	return Clip(Text(strings.Join(strings.Fields(text), " ")), limit)
}

var escapes = regexp.MustCompile(`(?:\\u[0-9a-fA-F]{4})+|\\.`)

// JSON spells out the letters that some encoders escape, such as all of Korean.
// The text stays the same JSON.
func JSON(text []byte) string {
	return escapes.ReplaceAllStringFunc(string(text), func(escaped string) string {
		var letters string
		needsEscape := func(r rune) bool {
			return r == '"' || r == '\\' || r == unicode.ReplacementChar || !unicode.IsGraphic(r)
		}
		if json.Unmarshal([]byte(`"`+escaped+`"`), &letters) != nil || strings.ContainsFunc(letters, needsEscape) {
			return escaped
		}
		return letters
	})
}

// Clip cuts text to about limit bytes, between characters.
func Clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// Count writes "1 tool" or "2 tools".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Shared returns a writer to w that goroutines may share.
func Shared(w io.Writer) io.Writer { return &shared{w: w} }

type shared struct {
	mu sync.Mutex
	w  io.Writer
}

func (s *shared) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.w.Write(p)
}
