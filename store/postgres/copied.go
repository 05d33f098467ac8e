package postgres

import (
	"bufio"
	"bytes"
	"context"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"

	"github.com/tieout/tieout/store/folder"
)

// copied is one snapshot, as a folder of exports.
type copied struct {
	version, dir string
	lock         *flock.Flock
	folder       *folder.Source
	keys         map[string]*keys // by table
}

// exists is false once someone has cleared the state folder.
func (c *copied) exists() bool {
	_, err := os.Stat(c.dir)
	return err == nil
}

func (c *copied) fill(ctx context.Context, s *snapshot, settings settings) (err error) {
	c.keys = map[string]*keys{}
	for _, r := range s.relations {
		if c.keys[r.name], err = c.write(ctx, s, r); err != nil {
			return err
		}
	}
	if err := checkNotReplaced(ctx, s.conn); err != nil {
		return err
	}
	// It lies apart from the tables, as it may have any name.
	path := filepath.Join(c.dir, "settings", settings.name)
	if err := os.Mkdir(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := os.WriteFile(path, settings.text, 0o600); err != nil {
		return err
	}
	c.folder, err = folder.New(c.dir, folder.Options{Settings: path})
	return err
}

func (c *copied) write(ctx context.Context, s *snapshot, r relation) (*keys, error) {
	file, err := os.OpenFile(filepath.Join(c.dir, r.name+".csv"), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	out := bufio.NewWriterSize(file, 1<<16) // it keeps its first error for Flush
	var header [][]byte
	for _, c := range r.columns {
		header = append(header, []byte(c.name))
	}
	// The byte-order mark outranks any encoding in the settings.
	text := appendRow([]byte("\ufeff"), header)
	_, _ = out.Write(text)

	rows, _ := s.conn.Query(ctx, r.rowsSQL(s.zoned))
	defer rows.Close()
	keys := &keys{table: r.name}
	for line := 2; rows.Next(); line += lineEnds(text) {
		cells := rows.RawValues()
		keys.add(line, cells[0])
		text = appendRow(text[:0], cells[1:])
		_, _ = out.Write(text)
	}
	if err := rows.Err(); err != nil {
		return nil, err
	}
	if err := out.Flush(); err != nil {
		return nil, err
	}
	return keys, file.Close()
}

// appendRow quotes every cell, so that none can be taken for the file's own syntax.
func appendRow(row []byte, cells [][]byte) []byte {
	for _, cell := range cells {
		if bytes.IndexByte(cell, '"') >= 0 {
			cell = bytes.ReplaceAll(cell, []byte(`"`), []byte(`""`))
		}
		row = append(append(append(row, '"'), cell...), '"', ',')
	}
	row[len(row)-1] = '\n'
	return row
}

func lineEnds(text []byte) int {
	return bytes.Count(text, []byte("\n")) + bytes.Count(text, []byte("\r")) - bytes.Count(text, []byte("\r\n"))
}
