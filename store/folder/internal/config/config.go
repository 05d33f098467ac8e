// Package config reads tieout.toml.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"
	_ "time/tzdata" // so that results do not depend on the machine

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/cell"
	"github.com/tieout/tieout/store/folder/internal/schema"
)

// Config is a settings file.
type Config struct {
	// Name is the file's name, for messages.
	Name     string
	Settings controls.Settings
	Zone     *time.Location
	// Encoding is that of files for which the settings give none of their own.
	Encoding string
	// Files has an entry for every table.
	Files map[string]*File
	// BarePeriod says that the period is given in no zone.
	BarePeriod bool
}

// File says how to read one table.
type File struct {
	File     string `json:"file,omitempty"`
	Sheet    string `json:"sheet,omitempty"`
	Encoding string `json:"encoding,omitempty"`
	Timezone string `json:"timezone,omitempty"`
	// Columns gives a column's header, or those of its date and its time of day.
	// An empty list says that the file lacks the column.
	Columns map[string][]string `json:"columns,omitempty"`
	// Values maps a column's folded words to ours.
	Values map[string]map[string]string `json:"values,omitempty"`
	// TimeLayouts is by column.
	TimeLayouts map[string]string `json:"time_layout,omitempty"`
	DecimalMark byte              `json:"decimal_mark,omitempty"`
	// AmountShift is the power of ten by which amounts are multiplied.
	AmountShift int `json:"amount_shift,omitempty"`
	// Scaled says that the settings give the scale, even if that is 1.
	Scaled bool `json:"-"`
	// Unpadded drops the leading zeros of change, vendor and user ids.
	Unpadded bool `json:"unpadded,omitempty"`
	// Absent says that the table is not supplied, whatever files there are.
	Absent bool `json:"absent,omitempty"`

	Zone *time.Location `json:"-"`
}

// Encoding looks up an encoding. It returns nil for UTF-8, which needs no decoding.
func Encoding(name string) (encoding.Encoding, error) {
	label := name
	switch schema.Fold(name) {
	case "", "utf8", "utf8sig", "utf8bom":
		return nil, nil
	case "cp949", "ms949", "uhc", "euckr":
		label = "euc-kr"
	case "latin1":
		label = "latin1"
	case "cp932":
		label = "shift_jis"
	case "cp936":
		label = "gbk"
	}
	found, err := htmlindex.Get(label)
	if err != nil || found == encoding.Replacement {
		return nil, fmt.Errorf("%q is no known encoding: give one such as utf-8, cp949, windows-1252, shift_jis or utf-16le", name)
	}
	return found, nil
}

// Parse reads a settings file, which may be empty. An encoding that is not blank
// replaces the file's top-level one.
func Parse(name string, text []byte, encodingName string) (*Config, error) {
	if _, err := Encoding(encodingName); err != nil {
		return nil, fmt.Errorf("--encoding: %w", err)
	}
	root, err := parseTree(name, text)
	if err != nil {
		return nil, err
	}
	c := &Config{Name: name, Files: map[string]*File{}}
	s := &c.Settings
	s.Training, s.SystemApplied = root.get("training").flag(), root.get("system_applied").flag()
	s.Timezone, c.Zone = zone(root.get("timezone"))
	s.ApprovalDeadline = controls.Deadline(root.get("approval_deadline").text())
	s.Waive, s.Escalate = root.get("waive").list(), root.get("escalate").list()
	s.SharedAccountsAllowed = root.get("shared_accounts_allowed").list()
	for _, number := range []struct {
		key   string
		value *int
	}{
		{"required_approvers", &s.RequiredApprovers}, {"approval_days", &s.ApprovalDays}, {"reverted_days", &s.RevertedDays},
		{"paid_soon_days", &s.PaidSoonDays}, {"dormant_days", &s.DormantDays}, {"frequent_days", &s.FrequentDays},
	} {
		*number.value = root.get(number.key).count()
	}
	s.PeriodStart, s.PeriodEnd = c.moment(root.get("period_start")), c.moment(root.get("period_end"))
	people := root.get("aliases")
	s.Aliases = aliases(people)
	access := root.get("access")
	s.Readers, s.Reviewers = access.get("readers").list(), access.get("reviewers").list()
	access.refuseOthers()

	c.Encoding = cmp.Or(encodingName, encodingOf(root.get("encoding")))
	unpadded := root.get("strip_leading_zeros").flag()
	root.refuseStrays(people)
	for _, table := range schema.Tables() {
		file := readFile(root.get(table.Name), table)
		file.Unpadded = unpadded
		file.Encoding, file.Zone = cmp.Or(file.Encoding, c.Encoding), cmp.Or(file.Zone, c.Zone)
		c.Files[table.Name] = file
	}
	root.refuseOthers()
	if _, err := s.WithDefaults(); err != nil {
		// Each such message starts with the name of its setting.
		key, _, _ := strings.Cut(strings.Replace(err.Error(), "the period", "period_end", 1), " ")
		root.get(key).report(err.Error())
	}
	return c, root.err()
}

func zone(n *node) (string, *time.Location) {
	if n.value == nil {
		return "", nil
	}
	name := n.text()
	location, err := time.LoadLocation(name)
	if err != nil || name == "" || name == "Local" || name == "localtime" {
		n.fail(`is %q: give an IANA zone, such as "Asia/Seoul" or "UTC"`, name)
	}
	return name, location
}

func encodingOf(n *node) string {
	name := n.text()
	if _, err := Encoding(name); err != nil {
		n.fail("is wrong: %v", err)
	}
	return name
}

func (c *Config) moment(n *node) controls.Time {
	var text string
	switch value := n.value.(type) {
	case nil:
		return controls.Time{}
	case time.Time:
		text = value.Format(time.RFC3339Nano)
	default:
		text = fmt.Sprint(value)
	}
	var reading cell.Reading
	if !reading.Read(text) || reading.Open {
		n.fail("is %q: give a date such as 2026-08-01", text)
		return controls.Time{}
	}
	c.BarePeriod = c.BarePeriod || c.Zone == nil && !reading.HasOffset
	return reading.Time(0, controls.NewCalendar(c.Zone))
}

// aliases turns each line into pairs. An id on several lines joins them all.
func aliases(n *node) map[string]string {
	var pairs map[string]string
	last := func(id string) string {
		for pairs[id] != "" {
			id = pairs[id]
		}
		return id
	}
	for _, entry := range n.entries() {
		_, single := entry.value.(string)
		for _, other := range entry.list() {
			from, to := last(other), last(entry.key)
			if single {
				from, to = to, from
			}
			if strings.TrimSpace(from) == "" || strings.TrimSpace(to) == "" {
				entry.fail("has a blank id")
			} else if from != to {
				if pairs == nil {
					pairs = map[string]string{}
				}
				pairs[from] = to
			}
		}
	}
	return pairs
}

func readFile(n *node, table schema.Table) *File {
	f := &File{Sheet: n.get("sheet").text(), Encoding: encodingOf(n.get("encoding"))}
	name := n.get("file")
	f.File = name.text()
	f.Absent = name.value != nil && f.File == ""
	f.Timezone, f.Zone = zone(n.get("timezone"))
	f.Columns, f.Values, f.TimeLayouts = map[string][]string{}, map[string]map[string]string{}, map[string]string{}
	columns, values, layouts := n.get("columns"), n.get("values"), n.get("time_layout")
	_, oneLayout := layouts.value.(string)
	for _, spec := range table.Columns {
		column := spec.Column.String()
		if entry := columns.get(column); entry.value != nil {
			f.Columns[column] = headers(entry, spec.Column)
		}
		if spec.Ours() != nil || spec.Column == schema.Permissions || spec.Column == schema.Currency {
			if words := valueWords(values.get(column), spec.Ours()); len(words) > 0 {
				f.Values[column] = words
			}
		}
		if entry := layouts; spec.Column.IsTime() {
			if !oneLayout {
				entry = layouts.get(column)
			}
			if entry.value != nil {
				f.TimeLayouts[column] = entry.text()
				if _, err := cell.ParseLayout(entry.text()); err != nil {
					entry.fail("is wrong: %v", err)
				}
			}
		}
	}
	if !oneLayout {
		layouts.refuseOthers()
	}
	if table.Name == controls.PaymentsTable {
		f.readAmounts(n.get("decimal_mark"), n.get("amount_scale"))
	}
	columns.refuseOthers()
	values.refuseOthers()
	n.refuseOthers()
	return f
}

func headers(n *node, column schema.Column) []string {
	list := n.list()
	if len(list) == 1 && list[0] == "" {
		return []string{}
	}
	if len(list) > 2 || len(list) == 2 && !column.IsTime() {
		n.fail("names %d headers: give one, or for a time, the date's and then the time of day's", len(list))
	}
	return list
}

func valueWords(n *node, ours []string) map[string]string {
	words := map[string]string{}
	for _, entry := range n.entries() {
		word, meaning := schema.FoldWord(entry.key), entry.oneOf(ours)
		if earlier, seen := words[word]; seen && earlier != meaning {
			entry.fail("is also given as %q in another spelling", earlier)
		}
		words[word] = meaning
	}
	return words
}

func (f *File) readAmounts(mark, scale *node) {
	if text := mark.oneOf([]string{".", ","}); text != "" {
		f.DecimalMark = text[0]
	}
	if scale.value == nil {
		return
	}
	shift, err := powerOfTen(scale.value)
	if f.AmountShift, f.Scaled = shift, true; err != nil {
		scale.fail("is %v: %v", scale.value, err)
	}
}

func powerOfTen(value any) (int, error) {
	factor, _ := value.(float64)
	if whole, ok := value.(int64); ok {
		factor = float64(whole)
	}
	for shift := -9; shift <= 9; shift++ {
		if factor == math.Pow10(shift) {
			return shift, nil
		}
	}
	return 0, errors.New("give the power of ten that multiplies each amount, such as 1000 or 0.01")
}
