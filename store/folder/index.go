package folder

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime/debug"
	"strings"
	"time"

	"github.com/tieout/tieout/controls"
	"github.com/tieout/tieout/store/folder/internal/stamp"
)

// indexedBytes is the size of folder from which an index is quicker than a scan.
// A workbook counts for more, as it is packed and slow to read.
const indexedBytes, workbookWeight = 4 << 20, 32

// index is a file that holds, in this order: an indexHeader, the tables' states
// as JSON, their blocks, and the bytes of the tested population.
type index struct{ *export }

type indexHeader struct {
	// Key names the data, the settings and the program.
	Key                    [sha256.Size]byte
	StateBytes, BlockBytes uint32
	Checksum               uint32
}

var errNoIndex = errors.New("there is no sound index of these exports")

func (e *export) indexPath() string { return filepath.Join(e.source.state, "index") }

// index returns nil for a folder that gains nothing from one.
func (e *export) index() controls.Index {
	var weight int64
	for _, entry := range e.entries {
		if weight += entry.Size; isWorkbook(entry.path) {
			weight += entry.Size * workbookWeight
		}
		if entry.Edits > 0 { // so the version means nothing to another process
			return nil
		}
	}
	if weight < indexedBytes {
		_ = os.Remove(e.indexPath()) // one of larger exports that were here
		removeAbandoned(e.indexPath())
		return nil
	}
	return index{e}
}

func (x index) key() [sha256.Size]byte {
	key := readerVersion + x.version
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append([]*debug.Module{&build.Main}, build.Deps...) {
			if strings.HasPrefix(reflect.TypeFor[Source]().PkgPath(), module.Path) {
				key += module.Version
			}
		}
	}
	return sha256.Sum256([]byte(key))
}

// Save implements [controls.Index].
func (x index) Save(write func(io.Writer) error) error {
	if !x.scanned() || x.log().scanned.Load().Layout.isFieldLog() || !x.current() {
		return nil
	}
	var states []*state
	header := indexHeader{Key: x.key()}
	for _, entry := range x.entries {
		states = append(states, x.files[entry.table.Name].scanned.Load())
	}
	encoded, err := json.Marshal(states)
	if err != nil {
		return err
	}
	parts := [][]byte{encoded}
	header.StateBytes, header.Checksum = uint32(len(encoded)), checksum(0, encoded)
	for _, s := range states {
		parts = append(parts, s.blocks)
		header.BlockBytes, header.Checksum = header.BlockBytes+uint32(len(s.blocks)), checksum(header.Checksum, s.blocks)
	}
	return replaceFile(x.indexPath(), false, func(out io.Writer) error {
		err := binary.Write(out, binary.LittleEndian, header)
		for i := 0; i < len(parts) && err == nil; i++ {
			_, err = out.Write(parts[i])
		}
		if err != nil {
			return err
		}
		return write(out)
	})
}

// current reports whether the files are still at this version, and so long
// unchanged that any edit would alter it.
func (x index) current() bool {
	v, err := x.source.watcher.look(context.Background())
	if err == nil && !v.settled {
		time.Sleep(stamp.FineTick + time.Millisecond)
		v, err = x.source.watcher.look(context.Background())
	}
	return err == nil && v.settled && v.version == x.version
}

// Open implements [controls.Index].
func (x index) Open() (io.ReaderAt, int64, error) {
	file, err := os.Open(x.indexPath())
	if err != nil {
		return nil, 0, err
	}
	size, err := file.Seek(0, io.SeekEnd)
	var start int64
	if err == nil {
		start, err = x.restore(io.NewSectionReader(file, 0, size))
	}
	if err != nil {
		return nil, 0, errors.Join(err, file.Close())
	}
	return io.NewSectionReader(file, start, size-start), size - start, nil
}

// restore gives each table its state, and returns where the population starts.
func (x index) restore(file *io.SectionReader) (int64, error) {
	var header indexHeader
	if binary.Read(file, binary.LittleEndian, &header) != nil || header.Key != x.key() ||
		int64(header.StateBytes)+int64(header.BlockBytes) > file.Size() {
		return 0, errNoIndex
	}
	data := make([]byte, int64(header.StateBytes)+int64(header.BlockBytes))
	var states []*state
	if _, err := io.ReadFull(file, data); err != nil || checksum(0, data) != header.Checksum ||
		json.Unmarshal(data[:header.StateBytes], &states) != nil || len(states) != len(x.entries) {
		return 0, errNoIndex
	}
	rest := data[header.StateBytes:]
	for _, s := range states {
		size := max(s.Records+blockRecords-1, blockRecords) / blockRecords * blockBytes
		if size > len(rest) {
			return 0, errNoIndex
		}
		s.blocks, rest = rest[:size:size], rest[size:]
	}
	for i, entry := range x.entries {
		if f := x.files[entry.table.Name]; f.scanned.Load() == nil {
			f.spool.expect(f.spoolPath(), states[i].Info.SHA256)
			f.adopt(states[i])
		}
	}
	return file.Seek(0, io.SeekCurrent)
}

// distrust is for a file whose bytes are not those that were scanned. If its
// stamp hides that, nothing that is keyed on the stamp may be used again.
func (e *export) distrust(f *file) {
	if f.untouched() {
		e.source.watcher.distrust(f.entry)
		_ = os.Remove(e.indexPath())
	}
}
