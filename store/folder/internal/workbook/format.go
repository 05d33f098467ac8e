package workbook

import (
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
)

// format is what a number format says about the meaning of a number.
type format struct {
	// precision is 0 unless the number is a date or a time of day.
	precision controls.Precision
	clockOnly bool
	// digits is the width to which zeros fill a code, as in 004.
	digits int
}

func readFormats(file *excelize.File) (formats []format) {
	if file.Styles == nil || file.Styles.CellXfs == nil {
		return nil
	}
	// Quoted text, colours, locales and padding say nothing about the number.
	literals := regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i)general|g/표준|am/pm|e[+-]`)
	custom := map[int]format{}
	if file.Styles.NumFmts != nil {
		for _, code := range file.Styles.NumFmts.NumFmt {
			section, _, _ := strings.Cut(literals.ReplaceAllString(code.FormatCode, ""), ";")
			custom[code.NumFmtID] = formatOf(strings.ToLower(section))
		}
	}
	for _, style := range file.Styles.CellXfs.Xf {
		var f format
		if id := style.NumFmtID; id != nil {
			var ok bool
			if f, ok = custom[*id]; !ok {
				f = formatOf(builtIn(*id))
			}
		}
		formats = append(formats, f)
	}
	return formats
}

// builtIn gives the letters of the formats that a workbook names only by number.
// Those from 27 on are East Asian, and are read as Korean Excel does.
func builtIn(id int) string {
	switch {
	case id == 22:
		return "ymd h:mm"
	case id == 18 || id == 20 || id == 32:
		return "h:mm"
	case id == 19 || id == 21 || id == 33 || id >= 45 && id <= 47:
		return "h:mm:ss"
	case id >= 14 && id <= 17 || id >= 27 && id <= 36 || id >= 50 && id <= 58:
		return "ymd"
	}
	return ""
}

func formatOf(code string) (f format) {
	switch {
	case strings.Contains(code, "s.0"):
		f.precision = controls.Millisecond
	case strings.Contains(code, "s"):
		f.precision = controls.Second
	case strings.Contains(code, "h"):
		f.precision = controls.Minute
	case strings.ContainsAny(code, "ymd"):
		f.precision = controls.Day
	case strings.Trim(code, "0- ") == "":
		f.digits = strings.Count(code, "0")
	}
	f.clockOnly = f.precision != controls.Day && !strings.ContainsAny(code, "yd")
	return f
}

// spell writes a stored number so that it has one reading as text.
func (f format) spell(stored string, epoch time.Time) string {
	value, err := strconv.ParseFloat(stored, 64)
	switch {
	case err != nil || math.IsNaN(value) || math.IsInf(value, 0):
		return stored
	case f.precision != 0 && value >= 0 && value < 1 && (f.clockOnly || value > 0):
		_, clock, _ := strings.Cut(cell.SpellSerial(value, epoch, min(f.precision, controls.Minute)), " ")
		return clock
	case f.precision != 0 && value >= 1 && value < 3e6:
		return cell.SpellSerial(value, epoch, f.precision)
	case math.Abs(value) >= 1e30:
		return strconv.FormatFloat(value, 'E', -1, 64)
	case value >= 0 && value == math.Trunc(value):
		digits := strconv.FormatFloat(math.Abs(value), 'f', 0, 64)
		if number := cell.Number(digits); number != digits {
			return number
		}
		return strings.Repeat("0", max(f.digits-len(digits), 0)) + digits
	}
	// A spreadsheet shows 15 digits; the rest is the noise of binary fractions.
	value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'e', 14, 64), 64)
	text := strconv.FormatFloat(value, 'f', -1, 64)
	if _, decimals, _ := strings.Cut(text, "."); len(decimals) == 3 {
		text += "0" // 1.234 could be read as thousands
	}
	return text
}
