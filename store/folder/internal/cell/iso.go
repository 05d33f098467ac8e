package cell

import "github.com/tieout/tieout/controls"

// ISO reads the commonest spellings, 2026-08-10 and 2026-08-10 14:00:00, quickly.
func ISO(text string, calendar *controls.Calendar) (t controls.Time, ok bool) {
	if len(text) != 10 && len(text) != 19 || text[4] != text[7] || text[4]-'-' > 2 { // one of - . /
		return t, false
	}
	year, ok := pairs(word(text), 0x00ffff00ffffffff)
	date, dayOK := pairs(word(text[2:]), 0xffff000000000000)
	var clock uint64
	precision, clockOK := controls.Day, true
	if len(text) == 19 {
		clock, clockOK = pairs(word(text[11:]), 0xffff00ffff00ffff)
		precision, clockOK = controls.Second, clockOK && (text[10] == ' ' || text[10] == 'T') && text[13] == ':' && text[16] == ':'
	}
	if !ok || !dayOK || !clockOK {
		return t, false
	}
	return calendar.Time(100*pairAt(year, 0)+pairAt(year, 2), pairAt(year, 5), pairAt(date, 6),
		pairAt(clock, 0), pairAt(clock, 3), pairAt(clock, 6), 0, precision), true
}

// word is the first eight bytes of text, with the first one lowest.
func word(text string) uint64 {
	_ = text[7]
	return uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
		uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
}

// pairs reports whether the bytes under the mask are digits, and turns each into
// the number that it makes with the next.
func pairs(word, mask uint64) (uint64, bool) {
	digits := (word ^ 0x3030303030303030) & mask
	return digits*10 + digits>>8, (digits|(digits+0x0606060606060606))&0xf0f0f0f0f0f0f0f0 == 0
}

func pairAt(pairs uint64, place int) int { return int(byte(pairs >> (8 * place))) }
