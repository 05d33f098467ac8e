// Package evidence is the one door to a tested population. MCP, the command and
// the review page all call a [Service], and each of its methods authorizes,
// logs, acts, and then masks.
//
// A host supplies its own data as a [controls.Source], its own storage as a
// [Ledger] and its own permissions as a [Policy]. Package store wires the usual
// ones in one call.
package evidence
