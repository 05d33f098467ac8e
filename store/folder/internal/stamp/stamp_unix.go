//go:build unix

package stamp

import (
	"errors"
	"io/fs"

	"golang.org/x/sys/unix"
)

// Of stamps the file at path.
func Of(path string) (Stamp, error) {
	var s unix.Stat_t
	err := unix.Stat(path, &s)
	for errors.Is(err, unix.EINTR) {
		err = unix.Stat(path, &s)
	}
	if err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return Stamp{
		Device: uint64(s.Dev), Inode: uint64(s.Ino), //nolint:unconvert // the types differ between systems
		Size: s.Size, Modified: s.Mtim.Nano(), Changed: s.Ctim.Nano(), Regular: s.Mode&unix.S_IFMT == unix.S_IFREG,
	}, nil
}
