package main

import (
	"strconv"
	"unicode/utf8"
)

// pieceSize leaves room in a reply for the envelope and a long reference.
const pieceSize = 20_000

// A piece is a part of a value that is too large for one reply. The pieces at
// one pointer add up to the value there: objects by their members, arrays and
// strings from offset on, counted in elements or characters.
type piece struct {
	pointer string
	offset  int
	value   *node
}

// pieces is split, done once for a large value and not again for each page.
func (d *document) pieces(value *node) []piece {
	if known, found := d.splits.Load(value); found {
		return known.([]piece)
	}
	pieces := split(value, "")
	if len(pieces) > 1 {
		d.splits.Store(value, pieces)
	}
	return pieces
}

// split cuts a value into pieces that each fit in a reply. The first is always
// at the value's own pointer, and a container comes before what lies in it.
func split(value *node, pointer string) []piece {
	room := max(pieceSize-quotedSize(pointer), 1000)
	switch {
	case value.size <= room || value.kind == literalKind:
		return []piece{{pointer, 0, value}}
	case value.kind == stringKind:
		return splitString(value.text, pointer, room)
	case value.kind == arrayKind:
		return splitArray(value, pointer, room)
	}
	return splitObject(value, pointer, room)
}

func splitObject(object *node, pointer string, room int) []piece {
	pieces := []piece{{pointer, 0, newContainer(objectKind)}}
	var nested []piece
	for key, value := range object.members() {
		size := quotedSize(key) + value.size + len(":,")
		if size+len("{}") > room {
			nested = append(nested, split(value, pointer+"/"+pointerEscaper.Replace(key))...)
			continue
		}
		// Small members go back to the first piece, so that it says the most.
		target := pieces[0].value
		if target.size+size > room {
			if pieces[len(pieces)-1].value.size+size > room {
				pieces = append(pieces, piece{pointer, 0, newContainer(objectKind)})
			}
			target = pieces[len(pieces)-1].value
		}
		target.set(key, value)
	}
	return append(pieces, nested...)
}

func splitArray(array *node, pointer string, room int) []piece {
	open := newContainer(arrayKind)
	pieces := []piece{{pointer, 0, open}}
	for at, value := range array.values {
		if value.size+len("[],") > room {
			pieces, open = append(pieces, split(value, pointer+"/"+strconv.Itoa(at))...), nil
			continue
		}
		if open == nil || open.size+value.size+len(",") > room {
			open = newContainer(arrayKind)
			pieces = append(pieces, piece{pointer, at, open})
		}
		open.push(value)
	}
	return pieces
}

func splitString(text, pointer string, room int) (pieces []piece) {
	for offset := 0; text != ""; {
		end := min(len(text), room)
		var chunk *node
		for {
			for end < len(text) && !utf8.RuneStart(text[end]) {
				end--
			}
			if chunk = newString(text[:end]); chunk.size <= room {
				break
			}
			end = end * (room - 100) / chunk.size // escapes made it longer
		}
		pieces = append(pieces, piece{pointer, offset, chunk})
		offset += utf8.RuneCountInString(text[:end])
		text = text[end:]
	}
	return pieces
}
