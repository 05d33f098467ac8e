// Package controls decides the facts: it tests every change to a vendor's bank
// account against rules, raises fraud signals, and replays the log
// against the vendor master.
//
// [Test] reads a [Source] and returns an immutable [Population]. [Data] is a
// source written as a plain literal, and a host's own check is a [Rule] value.
// One principle decides every doubt: a case is [Normal] only when the data
// shows it.
//
// The package touches no file, network or clock. It checks no permission and
// masks nothing: to show results to people or agents, use package evidence.
package controls
