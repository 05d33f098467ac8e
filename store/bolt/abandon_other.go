//go:build !unix

package bolt

import "os"

// abandon frees a file that bbolt locked before it panicked.
func abandon(file *os.File) { _ = file.Close() }
