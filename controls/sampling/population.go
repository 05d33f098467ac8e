package sampling

import (
	"bufio"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A Population is Count items, addressed by index from 0. Their order has no
// effect on a sample or on the hash.
type Population struct {
	Count int
	// ID names an item. No two items may share an id.
	ID func(i int) string
	// Stratum names an item's group. Only Stratified needs it.
	Stratum func(i int) string
	// Amount is an exact decimal such as "-1200.50". All amounts must be in one
	// currency. Only MonetaryUnit needs it.
	Amount func(i int) string
}

// IDs returns the population of the given ids.
func IDs(ids []string) Population {
	return Population{Count: len(ids), ID: func(i int) string { return ids[i] }}
}

// Hash returns the population hash, as the package documentation defines it.
func (p Population) Hash() (string, error) {
	order, err := p.byID()
	if err != nil {
		return "", err
	}
	return p.hash(order), nil
}

// byID returns the indexes in order of id, which must be unique.
func (p Population) byID() ([]int, error) {
	if p.Count < 0 || p.Count > 0 && p.ID == nil {
		return nil, errors.New("a population needs a Count of at least 0 and an ID function")
	}
	ids, order := make([]string, p.Count), make([]int, p.Count)
	for i := range order {
		ids[i], order[i] = p.ID(i), i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(ids[a], ids[b]) })
	for at := 1; at < len(order); at++ {
		if id := ids[order[at]]; id == ids[order[at-1]] {
			return nil, fmt.Errorf("the id %q occurs more than once: give each item its own id, or leave the repeats out", id)
		}
	}
	return order, nil
}

func (p Population) hash(order []int) string {
	digest := sha256.New()
	lines := bufio.NewWriter(digest) // writing to a hash cannot fail
	escaper := strings.NewReplacer(`\`, `\\`, "\t", `\t`, "\n", `\n`)
	for _, i := range order {
		_, _ = escaper.WriteString(lines, p.ID(i))
		for _, column := range [...]func(int) string{p.Stratum, p.Amount} {
			if column != nil {
				_ = lines.WriteByte('\t')
				_, _ = escaper.WriteString(lines, column(i))
			}
		}
		_ = lines.WriteByte('\n')
	}
	_ = lines.Flush()
	return hex.EncodeToString(digest.Sum(nil))
}
