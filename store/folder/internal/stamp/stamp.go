// Package stamp tells cheaply whether a file has changed.
package stamp

import "time"

// Stamp is a file's identity, size and times. Changed cannot be set back, as
// Modified can.
type Stamp struct {
	Device, Inode     uint64
	Size              int64
	Modified, Changed int64 // Unix nanoseconds
	Regular           bool
}

// SameFile reports whether both stamps are of one file, whatever it holds.
func (s Stamp) SameFile(t Stamp) bool { return s.Device == t.Device && s.Inode == t.Inode }

// FineTick is the longest tick of a clock that gives fractions of a second.
const FineTick = 25 * time.Millisecond

// Tick is how long after a change another one could leave the stamp as it is.
func (s Stamp) Tick() time.Duration {
	if s.Changed%int64(10*time.Millisecond) == 0 {
		return 2*time.Second + FineTick // FAT, and some network filesystems
	}
	return FineTick
}

// Doubt is how long from now a change could still go unnoticed, if positive.
func (s Stamp) Doubt(now time.Time) time.Duration {
	return time.Unix(0, s.Changed).Add(s.Tick()).Sub(now)
}
