package folder

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"
)

const (
	temporarySuffix = ".tmp"
	// abandonedAfter is when a file that nobody writes to was left by a crash.
	abandonedAfter = 10 * time.Minute
)

// replaceFile puts a file that only its owner can read at path, whole or not at
// all. Unless it is durable, a power cut may leave it damaged.
func replaceFile(path string, durable bool, write func(io.Writer) error) error {
	dir, name := filepath.Split(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return fmt.Errorf("cannot make a folder for working files: %w", err)
	}
	removeAbandoned(path)
	file, err := os.CreateTemp(dir, name+".*"+temporarySuffix)
	if err != nil {
		return fmt.Errorf("cannot write a working file: %w", err)
	}
	defer os.Remove(file.Name())
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = write(buffered); err == nil {
		err = buffered.Flush()
	}
	if err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := patiently(func() error { return os.Rename(file.Name(), path) }); err != nil || !durable {
		return err
	}
	return syncFolder(dir)
}

// removeAbandoned removes what crashes left of earlier tries to replace path.
func removeAbandoned(path string) {
	dir, name := filepath.Split(path)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if left := dir + entry.Name(); strings.HasPrefix(entry.Name(), name) && strings.HasSuffix(left, temporarySuffix) && olderThan(left, abandonedAfter) {
			_ = os.Remove(left)
		}
	}
}

// patiently retries on Windows, where a reader blocks a rename or a removal.
func patiently(try func() error) error {
	err := try()
	for i := 0; err != nil && runtime.GOOS == "windows" && i < 100; i++ {
		time.Sleep(10 * time.Millisecond)
		err = try()
	}
	return err
}

func syncFolder(dir string) error {
	if runtime.GOOS == "windows" { // which cannot sync a folder
		return nil
	}
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func olderThan(path string, age time.Duration) bool {
	info, err := os.Stat(path)
	return err == nil && time.Since(info.ModTime()) > age
}
