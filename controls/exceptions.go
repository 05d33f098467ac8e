package controls

// ExceptionGroup lists changes that share one outcome.
type ExceptionGroup struct {
	Status    Status            `json:"status"`
	Rules     map[string]Result `json:"rules"`
	Signals   []string          `json:"signals"`
	ChangeIDs []string          `json:"change_ids"`
}

// Exceptions lists the changes that are not normal, without reading the source.
// They come in order of id, in parts of at most partSize changes.
func (p *Population) Exceptions(partSize int) (parts [][]*ExceptionGroup, err error) {
	defer recoverDamage(&err)
	type likeOutcome struct {
		builtIn outcome
		host    string
	}
	var groups map[likeOutcome]*ExceptionGroup
	view, room := p.View(English), 0
	for _, row := range p.order.all {
		key := likeOutcome{builtIn: *p.outcomes.at(*row) &^ (inDoubt | isSynthetic)}
		if key.builtIn.status() == Normal {
			continue
		}
		if room--; room < 0 {
			parts, groups, room = append(parts, nil), map[likeOutcome]*ExceptionGroup{}, partSize-1
		}
		for i := range p.hostResults {
			key.host += string(rune(*p.hostResults[i].at(*row)))
		}
		group := groups[key]
		if group == nil {
			o := view.outcomeOf(*row)
			group = &ExceptionGroup{Status: o.Status, Rules: o.Rules, Signals: o.Signals}
			groups[key], parts[len(parts)-1] = group, append(parts[len(parts)-1], group)
		}
		group.ChangeIDs = append(group.ChangeIDs, p.idOf(*row))
	}
	return parts, nil
}
