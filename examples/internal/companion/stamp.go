package companion

import (
	"fmt"
	"io/fs"
	"time"
)

// Stamp tells whether a file must be read again: an equal stamp means equal
// content. It is blank, and tells nothing, while the file is so new that another
// write might not move its time.
func Stamp(info fs.FileInfo) string {
	const coarsestClock = 2 * time.Second // FAT's
	if time.Since(info.ModTime()).Abs() < coarsestClock {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}
