package main

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// A passage ends at a heading, at the first blank line after enoughText bytes,
// or before it would pass maxText. It is both what is ranked and the excerpt.
const (
	enoughText = 300
	maxText    = 1200
)

type passage struct {
	file        string
	first, last int // lines, from 1
	heading     string
	text        string
}

var headingLine = regexp.MustCompile(`^#{1,6}[ \t]+(.{1,200})`)

// cut divides a file's text into passages, which keep all but its white space.
func cut(file, text string) []passage {
	c := cutter{text: text, open: passage{file: file}}
	number, offset, fenced := 0, 0, false
	for line := range strings.Lines(text) {
		number++
		content := strings.TrimSpace(line)
		if strings.HasPrefix(content, "```") || strings.HasPrefix(content, "~~~") {
			fenced = !fenced
		}
		switch {
		case content == "":
			if c.hasBody && c.end-c.start >= enoughText {
				c.flush()
			}
		case !fenced && line[0] == '#' && headingLine.MatchString(content):
			if c.hasBody {
				c.flush()
			}
			c.open.heading = headingLine.FindStringSubmatch(content)[1]
			c.addLine(number, offset, content)
		default:
			c.addLine(number, offset+strings.Index(line, content), content)
			c.hasBody = true
		}
		offset += len(line)
	}
	c.flush()
	return c.passages
}

type cutter struct {
	text       string
	passages   []passage
	open       passage
	start, end int // of the open passage in text
	hasBody    bool
}

func (c *cutter) addLine(number, offset int, line string) {
	for line != "" {
		size := fitting(line)
		if offset+size-c.start > maxText {
			c.flush()
		}
		if c.start == c.end {
			c.start, c.open.first = offset, number
		}
		offset, line = offset+size, line[size:]
		c.end, c.open.last = offset, number
	}
}

// fitting returns how much of a line goes in one passage, ending at a space if
// there is one.
func fitting(line string) int {
	if len(line) <= maxText {
		return len(line)
	}
	if space := strings.LastIndexAny(line[:maxText], " \t"); space > 0 {
		return space + 1
	}
	size := maxText
	for !utf8.RuneStart(line[size]) {
		size--
	}
	return size
}

func (c *cutter) flush() {
	if c.open.text = strings.TrimSpace(c.text[c.start:c.end]); c.open.text != "" {
		c.passages = append(c.passages, c.open)
	}
	c.start, c.hasBody = c.end, false
}
