package cell

// OrderVotes gathers what a column's dates say about their order. The outcome
// is the same in whatever sequence they are added.
type OrderVotes struct {
	excluded Order
	// matters is set by a date that reads differently in two orders.
	matters, undotted bool
}

// Add counts an Open reading.
func (v *OrderVotes) Add(r *Reading) {
	v.excluded |= ^r.Orders
	v.matters = v.matters || r.parts[0].value != r.parts[1].value || r.Orders&YearFirst != 0 && r.parts[0].value != r.parts[2].value
	v.undotted = v.undotted || !r.dotted || r.parts[2].width() != 4
}

// Possible returns the orders in which every date is real.
func (v OrderVotes) Possible() Order { return ^v.excluded & (YearFirst | DayFirst | MonthFirst) }

// Shown reports whether the dates tell their order. Those who write 03.08.2026
// with dots put the day first, unless the column shows otherwise.
func (v OrderVotes) Shown() bool {
	possible := v.Possible()
	return possible&(possible-1) == 0 || possible&DayFirst != 0 && !v.undotted
}

// Decide returns an order in which to read the column, or 0 if that would be a guess.
func (v OrderVotes) Decide() Order {
	possible := v.Possible()
	switch {
	case possible&(possible-1) == 0:
		return possible
	case v.Shown() || possible&DayFirst != 0 && !v.matters:
		return DayFirst
	}
	return 0
}
