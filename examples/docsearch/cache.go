package main

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"os"
	"path/filepath"
)

// A cache keeps each vector in a file of its own, named by a hash of the model
// and the text. A checksum turns a damaged or half-written file into a miss, so
// several servers can share the folder with no lock.
type cache struct{ dir, model string }

func openCache(dir, model string) (cache, error) {
	if dir == "" {
		base, err := os.UserCacheDir()
		if err != nil {
			return cache{}, err
		}
		dir = filepath.Join(base, "docsearch")
	}
	return cache{dir, model}, os.MkdirAll(dir, 0o700)
}

func (c cache) path(text string) string {
	name := fmt.Sprintf("%x", sha256.Sum256([]byte(c.model+"\x00"+text)))
	return filepath.Join(c.dir, name[:2], name[2:]+".vec")
}

// get returns nil unless it has a vector with these dimensions.
func (c cache) get(text string, dimensions int) vector {
	data, err := os.ReadFile(c.path(text))
	size := 4 * dimensions
	if err != nil || len(data) != size+crc32.Size || binary.LittleEndian.Uint32(data[size:]) != crc32.ChecksumIEEE(data[:size]) {
		return nil
	}
	v := make(vector, dimensions)
	for i := range v {
		v[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
	}
	return v
}

func (c cache) put(text string, v vector) error {
	data := make([]byte, 0, 4*len(v)+crc32.Size)
	for _, x := range v {
		data = binary.LittleEndian.AppendUint32(data, math.Float32bits(x))
	}
	path := c.path(text)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return os.WriteFile(path, binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data)), 0o600)
}
