package bolt

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"time"

	"go.etcd.io/bbolt"

	"github.com/tieout/tieout/evidence"
)

// A change to anything in this file needs a new formatVersion and a migration.
const (
	formatVersion = "1"

	metaBucket    = "meta"
	formatKey     = "format"
	entriesBucket = "entries" // seqKey to encode(entry)
	keysBucket    = "keys"    // indexPrefix, then seqKey, to nothing
)

func initialize(stored *bbolt.Tx) error {
	for _, name := range []string{metaBucket, entriesBucket, keysBucket} {
		if _, err := stored.CreateBucket([]byte(name)); err != nil {
			return err
		}
	}
	return stored.Bucket([]byte(metaBucket)).Put([]byte(formatKey), []byte(formatVersion))
}

func (l *Ledger) checkFormat(stored *bbolt.Tx) error {
	meta := stored.Bucket([]byte(metaBucket))
	if meta == nil || meta.Get([]byte(formatKey)) == nil {
		return l.damaged("it is no tieout ledger")
	}
	if version := meta.Get([]byte(formatKey)); string(version) != formatVersion {
		return fmt.Errorf("the ledger %s has format %.20q, and this tieout knows format %s: upgrade tieout", l.path, version, formatVersion)
	}
	if stored.Bucket([]byte(entriesBucket)) == nil || stored.Bucket([]byte(keysBucket)) == nil {
		return l.damaged("a bucket is missing")
	}
	return nil
}

func seqKey(seq uint64) []byte { return binary.BigEndian.AppendUint64(nil, seq) }

func appendText(to []byte, text string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(text))), text...)
}

// indexPrefix starts the index keys of a kind with a key or, for a blank key, with any.
func indexPrefix(kind, key string) []byte {
	if key == "" {
		return appendText(nil, kind)
	}
	return appendText(appendText(nil, kind), key)
}

func encode(e evidence.Entry) []byte {
	value := binary.BigEndian.AppendUint64(make([]byte, 0, 256+len(e.Body)), uint64(e.At.UnixMicro()))
	for _, text := range []string{e.Hash, e.Prev, e.Kind, e.Key, e.Actor} {
		value = appendText(value, text)
	}
	return append(value, e.Body...)
}

// decode copies what it returns, as the file is mapped only for the transaction.
func (l *Ledger) decode(key, value []byte) (e evidence.Entry, err error) {
	if len(key) != 8 || len(value) < 8 {
		return e, l.damaged("entry %x is missing or cut short", key[:min(len(key), 8)])
	}
	e.Seq, e.At = binary.BigEndian.Uint64(key), time.UnixMicro(int64(binary.BigEndian.Uint64(value))).UTC()
	value = value[8:]
	for _, text := range [...]*string{&e.Hash, &e.Prev, &e.Kind, &e.Key, &e.Actor} {
		length, width := binary.Uvarint(value)
		if width <= 0 || length > uint64(len(value)-width) {
			return e, l.damaged("entry %d is cut short", e.Seq)
		}
		*text, value = string(value[width:][:length]), value[width:][length:]
	}
	e.Body = bytes.Clone(value)
	return e, nil
}
