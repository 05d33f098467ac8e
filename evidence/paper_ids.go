package evidence

import (
	"cmp"
	"context"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/tieout/tieout/controls"
)

// Every company spells its ids in its own way, so what counts as a record id in
// a draft is learned from the ids in the exports.

const (
	word = `[A-Za-z0-9]+(?:[-_.][A-Za-z0-9]+)*`
	// serial is what may follow a prefix such as "APR-": 2608-026B, or X999.
	serial = `(?:\d|[A-Z]+-?\d{3})[A-Z\d]*(?:-\d[A-Z\d]*)*`
)

var (
	wordPattern = regexp.MustCompile(word)
	digitRun    = regexp.MustCompile(`\d+`)
	letterRun   = regexp.MustCompile(`[A-Z]+`)
	// usualID holds even where the exports have no record of a kind to learn from.
	usualID = regexp.MustCompile(`(?:CHG|APR|EVD|PAY)-` + serial)
	// dateLike is a day or a month, in figures or with the month's name.
	dateLike = regexp.MustCompile(`^(?:(?:19|20)\d\d[-./]?(?:0[1-9]|1[0-2])(?:[-./]?[0-3]\d)?|[0-3]?\d[-./][0-3]?\d[-./](?:19|20)\d\d|APR-(?:\d\d?-)?20\d\d)$`)
	// dayBefore ends the text before the rest of a date such as 15-Apr-26.
	dayBefore = regexp.MustCompile(`(?:^|[^\dA-Z-])[0-3]?\d-$`)
	// recordNoun ends the text before a bare number that is an id.
	recordNoun = regexp.MustCompile(`(?:\b(?:APPROVAL|CHANGE|PAYMENT|EVIDENCE|VENDOR|RECORD|ID)S?|승인|결재|변경|지급|증빙|거래처|전표)[ _]?(?:IDS?|NO\.?|NUMBER|번호)?[ :#(]*$`)
	// unitWord starts the text after a number that is a quantity.
	unitWord = regexp.MustCompile(`^(?:[,.:]\d| ?(?:[%원건일명년월회개만억천]|시간|달러|(?:KRW|USD|EUR|JPY|GBP|CNY|WON|DOLLARS?|DAYS?|HOURS?|MINUTES?|SECONDS?|WEEKS?|MONTHS?|YEARS?|TIMES?)\b))`)
)

// plainText undoes the typography that would hide an id: wide letters, and
// dashes for hyphens.
func plainText(text string) string {
	return strings.Map(func(character rune) rune {
		if character >= '‐' && character <= '–' || character == '−' {
			return '-'
		}
		return character
	}, norm.NFKC.String(text))
}

func foldID(id string) string { return strings.ToUpper(plainText(id)) }

func alphanumericAt(text string, i int) bool {
	return i >= 0 && i < len(text) && text[i] < unicode.MaxASCII && (unicode.IsLetter(rune(text[i])) || unicode.IsDigit(rune(text[i])))
}

// idStyle is one way of spelling ids, in upper case.
type idStyle struct {
	pattern *regexp.Regexp
	// loose means that other things are spelled so too, such as an invoice
	// number. Then a word is no foreign id if the case's notes hold it.
	loose bool
}

// idStyles holds styles by their patterns.
type idStyles map[string]idStyle

const (
	casesToLearnFrom = 256
	maxIDStyles      = 64
	maxIDLength      = 80
)

// learnIDStyles looks at cases spread over the population.
func (r *Run) learnIDStyles(ctx context.Context) (idStyles, error) {
	styles := idStyles{usualID.String(): {pattern: usualID}}
	count := min(r.Summary.Total, casesToLearnFrom)
	for i := range count {
		c, err := r.view.Case(i*r.Summary.Total/count, controls.Window{Limit: 4})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
		styles.learnCase(c, maxIDStyles)
	}
	return styles, nil
}

func (s idStyles) learnCase(c *controls.Case, limit int) {
	if c.Row.Status == controls.Error {
		return // its cells may have slipped
	}
	ids := []string{c.Change.ID, c.Change.VendorID}
	for _, approval := range c.Approvals {
		ids = append(ids, approval.ID)
	}
	for _, evidence := range c.Evidence {
		ids = append(ids, evidence.ID)
	}
	for _, payment := range c.Payments[:min(len(c.Payments), 4)] {
		ids = append(ids, payment.ID)
	}
	for _, id := range ids {
		if len(s) < limit && len(id) <= maxIDLength {
			s.learn(foldID(id))
		}
	}
}

func (s idStyles) learn(id string) {
	add := func(pattern string, loose bool) {
		if _, known := s[pattern]; !known {
			if compiled, err := regexp.Compile(pattern); err == nil {
				s[pattern] = idStyle{compiled, loose}
			}
		}
	}
	sameWidth := func(class string) func(string) string {
		return func(run string) string { return class + "{" + strconv.Itoa(len(run)) + "}" }
	}
	literal, numbers := regexp.QuoteMeta(id), len(digitRun.FindAllString(id, -1))
	exact := digitRun.ReplaceAllStringFunc(literal, sameWidth(`\d`))
	prefix := strings.IndexFunc(id, unicode.IsDigit)
	switch words := len(letterRun.FindAllString(id, -1)); {
	case numbers == 0:
	case !strings.ContainsFunc(id, unicode.IsLetter):
		add(exact, true)
	case len(id) >= 8 && (words > 2 || randomPart.MatchString(id)): // a UUID or the like
		add(alphanumericRun.ReplaceAllStringFunc(literal, sameWidth(`[A-Z\d]`)), true)
	case prefix < 2: // V001 says nothing of V2 or V20260810
		add(exact, false)
	default:
		add(digitRun.ReplaceAllString(literal, `\d+`), false)
		if id[prefix-1] == '-' {
			add(regexp.QuoteMeta(id[:prefix])+serial, false)
		}
		if numbers > 1 && words == 1 { // INV-2608-001 beside CHG-2608-001, but not the policy FIN-2019-001
			series := digitRun.FindStringIndex(literal)[1]
			add(letterRun.ReplaceAllString(literal[:series], `[A-Z]{2,5}`)+digitRun.ReplaceAllStringFunc(literal[series:], sameWidth(`\d`)), true)
		}
	}
}

var (
	alphanumericRun = regexp.MustCompile(`[A-Z\d]+`)
	randomPart      = regexp.MustCompile(`\d[A-Z]+\d|[A-Z]\d+[A-Z]`)
)

// foreignIDs returns the record ids in text that are not in the case's evidence.
func (r *Run) foreignIDs(population idStyles, d *dossier, author, text string) ([]string, error) {
	styles := maps.Clone(population)
	styles.learnCase(d.cases[0], 2*maxIDStyles)
	facts, notes := d.vocabulary()
	facts += "\n" + foldID(author)
	for _, rule := range r.Rules() {
		facts += "\n" + foldID(rule.ID)
	}
	allowed := map[string]bool{}
	for _, line := range strings.Split(facts, "\n") {
		allowed[line] = true
	}
	upper := strings.ToUpper(text)
	found := map[string]bool{}
	for _, style := range styles {
		known := wholeMatches(style.pattern, facts)
		if style.loose {
			known = append(known, wholeMatches(style.pattern, notes)...)
		}
		inEvidence := map[string]bool{}
		for _, match := range known {
			inEvidence[match.text] = true
		}
		for _, match := range wholeMatches(style.pattern, upper) {
			if !allowed[match.text] && !inEvidence[match.text] && match.isID(style, d) {
				found[match.text] = true
			}
		}
	}
	// A change with an unusual id is still a change.
	for _, candidate := range wordPattern.FindAllString(text, -1) {
		if id := foldID(candidate); digitRun.MatchString(id) && letterRun.MatchString(id) && len(id) > 3 && !allowed[id] {
			if _, exists, err := r.view.Seek(candidate); err != nil {
				return nil, unavailable(err)
			} else if exists && !strings.Contains(facts, id) {
				found[id] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(found)), nil
}

// idMatch is a possible id, with the text on either side.
type idMatch struct{ before, text, after string }

// wholeMatches leaves out the matches that are part of a longer word.
func wholeMatches(pattern *regexp.Regexp, text string) (matches []idMatch) {
	for _, span := range pattern.FindAllStringIndex(text, -1) {
		from, to := span[0], span[1]
		match := idMatch{text[max(from-24, 0):from], text[from:to], text[to:min(to+16, len(text))]}
		continued := len(match.after) > 1 && match.after[0] == '-' && unicode.IsDigit(rune(match.after[1]))
		if !alphanumericAt(text, from-1) && !alphanumericAt(text, to) && !continued && !strings.HasSuffix(match.before, "*") {
			matches = append(matches, match)
		}
	}
	return matches
}

// isID tells an id from a date, an amount or a word with the same spelling.
func (m idMatch) isID(style idStyle, d *dossier) bool {
	if dateLike.MatchString(m.text) || strings.HasPrefix(m.text, "APR-") && dayBefore.MatchString(m.before) || !digitRun.MatchString(m.text) {
		return false
	}
	if strings.ContainsFunc(m.text, unicode.IsLetter) {
		return !style.loose || !strings.HasPrefix(m.text, "FY")
	}
	if unitWord.MatchString(m.after) || m.text == strconv.Itoa(d.cases[0].Change.ChangedAt.Start().Year()) {
		return false
	}
	for _, c := range d.cases {
		if slices.Contains(c.Accounts, controls.NormalizeAccount(m.text)) {
			return false
		}
	}
	padded := len(m.text) >= 5 && m.text[0] == '0' && !strings.ContainsAny(m.before[max(len(m.before)-1, 0):], "-.,")
	return padded || recordNoun.MatchString(m.before)
}

// vocabulary returns the case's text in upper case, a value a line. Notes are
// apart: anyone can type an id into one, and that does not make it a record.
func (d *dossier) vocabulary() (facts, notes string) {
	var values, typed []string
	for _, row := range d.rows {
		values = append(values, row.RecordID)
	}
	for _, c := range d.cases {
		values = append(values, c.Vendor.Name, c.Vendor.Holder, c.Vendor.Bank)
		for _, v := range append([]controls.Change{c.Change}, c.Related...) {
			values, typed = append(values, v.VendorID, v.RequestedBy, v.ChangedBy, v.NewBank), append(typed, v.Reason)
		}
		for _, v := range c.Approvals {
			values, typed = append(values, v.Stage, v.DecidedBy, v.Bank), append(typed, v.Note)
		}
		for _, v := range c.Evidence {
			values = append(values, v.Kind, v.VerifiedBy, v.Location)
		}
		for _, v := range c.Payments {
			values = append(values, v.Amount)
		}
		for _, v := range c.Rules {
			values = append(values, v.Detail)
		}
		for _, v := range c.Signals {
			values = append(values, v.Detail)
		}
	}
	return foldID(strings.Join(values, "\n")), foldID(strings.Join(typed, "\n"))
}
