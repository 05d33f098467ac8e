// Package toolkit holds what any MCP server needs and the official SDK leaves
// to its user. It knows nothing of audits.
//
// [Add] turns a typed function into a tool with validated input, portable
// schemas, a deadline, a rate limit for each caller, panic recovery and a
// trace. Every reply is one JSON object under [MaxReply] bytes that starts with
// "status" and "message". [Page] cuts a long list into such replies, [Guard]
// protects resources and prompts, [Lint] checks any server's tool definitions,
// and [ServeStdio] runs a server on a pair of pipes.
//
// # Schemas
//
// Schemas come from the input and output structs, following encoding/json. A
// field is required unless it is a pointer or tagged omitempty or omitzero.
// These tags add to a field's schema:
//
//	jsonschema:"Text."  its description
//	enum:"a,b,c"        the allowed values (of each item, for a list)
//	min:"1" max:"9"     bounds of a number, or of the length of a string or list
//	pattern:"\\S"       a regular expression that a string must match
//	default:"50"        the value of a top-level argument that is left out
//
// A type with MarshalText is a string. A type with MarshalJSON must give its
// schema, through a [Schemer] method or [WithSchema].
//
// Replies hold no nulls where the schema names a type: a nil slice is sent as
// [], a nil map as {}, and a field that is a nil pointer is left out. A null
// argument counts as left out.
package toolkit
