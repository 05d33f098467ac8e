// Package tieout proves that every change to a vendor's bank account was
// approved in time, by an independent person, for the account that ended up in
// the ERP. It reads the ERP's exports, tests every change, draws samples, and
// gives AI agents permission-checked evidence over MCP. Code decides facts, an
// agent drafts, a person concludes.
//
// This package holds only this overview. To embed tieout:
//
//	service, err := store.Open("exports/2026-08")
//	...
//	mcpadapter.Register(server, service)
//
// Data flows one way through the packages:
//
//   - [github.com/tieout/tieout/store] reads exports and keeps the ledger.
//   - [github.com/tieout/tieout/controls] holds the records, rules and signals.
//   - [github.com/tieout/tieout/evidence] authorizes, logs and masks every access.
//   - [github.com/tieout/tieout/mcpadapter] adds the tools to an MCP server.
//
// The command is in examples/tieout.
package tieout
