//go:build unix

package bolt

import (
	"os"

	"golang.org/x/sys/unix"
)

// abandon frees a file that bbolt locked and mapped before it panicked. The
// mapping would keep the lock, and the mended file could never be opened.
func abandon(file *os.File) {
	_ = unix.Flock(int(file.Fd()), unix.LOCK_UN)
	_ = file.Close()
}
