package controls

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"
)

// The index is every column's pages end to end, a list of their sizes and
// checksums, a header in JSON, and a footer that locates and checks those two.
// It is disposable: anything unexpected means that the source is scanned again.

// indexLayout changes whenever a stored type does.
const indexLayout = 1

const (
	footerSize    = 12
	pageEntrySize = 8
)

type indexHeader struct {
	Layout int
	// Inputs guards against an index of other data, settings or rules.
	Inputs string
	Totals totals
	Faulty [tableCount][]uint32
	// Pages counts each column's pages.
	Pages []int
}

// savedPages is where a column's pages lie in the index.
type savedPages struct {
	mutex sync.Mutex
	file  io.ReaderAt
	pages []savedPage
}

type savedPage struct {
	offset         int64
	size, checksum uint32
}

func checksum(data []byte) uint32 { return crc32.Checksum(data, crc32.MakeTable(crc32.Castagnoli)) }

func (s *savedPages) read(number uint32, into []byte) {
	saved := s.pages[number]
	if n, _ := s.file.ReadAt(into, saved.offset); n < len(into) || checksum(into) != saved.checksum {
		panic(failedRead{fmt.Errorf("the index was damaged while in use, and will be rebuilt: %w", ErrChanged)})
	}
}

func (p *Population) columns() []storable {
	list := []storable{&p.changes, &p.approvals, &p.evidence, &p.payments, &p.master, &p.opening,
		&p.marks, &p.order, &p.holders, &p.outcomes, &p.differences}
	for _, d := range []*dictionary{&p.changeIDs, &p.vendorIDs, &p.people, &p.accounts, &p.labels, &p.stages} {
		list = append(list, &d.texts, &d.ends)
	}
	for _, g := range []*groups{&p.changesOf, &p.masterOf, &p.openingOf, &p.paymentsOf, &p.approvalsOf, &p.evidenceOf} {
		list = append(list, &g.starts, &g.rows)
	}
	return list
}

// indexed is false with a host's rules, whose code may change unnoticed.
func (p *Population) indexed() bool { return p.export.Index != nil && len(p.hostRules) == 0 }

// SaveIndex writes the population to its source's [Index], if it has one, so
// that the next [Test] of the same data need not scan it. Only the first call does so.
func (p *Population) SaveIndex() (err error) {
	if !p.indexed() || p.restored || p.saved.Swap(true) {
		return nil
	}
	return p.export.Index.Save(func(file io.Writer) (err error) {
		defer recoverDamage(&err)
		out := bufio.NewWriterSize(file, 256<<10) // it keeps the first error for Flush
		header := indexHeader{Layout: indexLayout, Inputs: p.inputsHash(), Totals: p.totals, Faulty: p.faulty}
		var tail []byte
		for _, c := range p.columns() {
			pages := c.pageBytes()
			header.Pages = append(header.Pages, len(pages))
			for _, data := range pages {
				tail = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(tail, uint32(len(data))), checksum(data))
				_, _ = out.Write(data)
			}
		}
		listSize := len(tail)
		encoded, err := json.Marshal(header)
		if err != nil {
			return err
		}
		tail = append(tail, encoded...)
		for _, field := range []uint32{uint32(listSize), uint32(len(tail)), checksum(tail)} {
			tail = binary.LittleEndian.AppendUint32(tail, field)
		}
		_, _ = out.Write(tail)
		return out.Flush()
	})
}

// restore points the columns at a sound index of this export, if there is one.
func (p *Population) restore(ctx context.Context) bool {
	if !p.indexed() {
		return false
	}
	file, size, err := p.export.Index.Open()
	if err != nil {
		return false
	}
	header, pages, err := readIndexTail(file, size)
	columns := p.columns()
	p.describe(p.export)
	if err != nil || header.Layout != indexLayout || header.Inputs != p.inputsHash() ||
		len(header.Pages) != len(columns) || verifyPages(ctx, file, pages) != nil {
		return false
	}
	for i, c := range columns {
		c.restore(&savedPages{file: file, pages: pages[:header.Pages[i]]})
		pages = pages[header.Pages[i]:]
	}
	p.totals, p.faulty = header.Totals, header.Faulty
	return true
}

var errDamagedIndex = errors.New("the index is damaged")

func readIndexTail(file io.ReaderAt, size int64) (header indexHeader, pages []savedPage, err error) {
	var footer struct{ ListSize, TailSize, Checksum uint32 }
	if size < footerSize || binary.Read(io.NewSectionReader(file, size-footerSize, footerSize), binary.LittleEndian, &footer) != nil ||
		footer.ListSize > footer.TailSize || int64(footer.TailSize) > size-footerSize {
		return header, nil, errDamagedIndex
	}
	tail, end := make([]byte, footer.TailSize), size-footerSize-int64(footer.TailSize)
	if _, err := file.ReadAt(tail, end); err != nil || checksum(tail) != footer.Checksum {
		return header, nil, errDamagedIndex
	}
	if err := json.NewDecoder(bytes.NewReader(tail[footer.ListSize:])).Decode(&header); err != nil {
		return header, nil, err
	}
	var offset int64
	for list := tail[:footer.ListSize]; len(list) >= pageEntrySize; list = list[pageEntrySize:] {
		page := savedPage{offset, binary.LittleEndian.Uint32(list), binary.LittleEndian.Uint32(list[4:])}
		pages, offset = append(pages, page), offset+int64(page.size)
	}
	listed := 0
	for _, count := range header.Pages {
		listed += count
	}
	if offset != end || listed != len(pages) {
		return header, nil, errDamagedIndex
	}
	return header, pages, nil
}

// verifyPages reads the whole index once through small buffers, so that damage
// is found now and not halfway through somebody's report.
func verifyPages(ctx context.Context, file io.ReaderAt, pages []savedPage) error {
	const bufferSize = 256 << 10
	return inShares(ctx, uint32(len(pages)), func(numbers func(func(uint32) bool)) error {
		var buffer []byte
		var from, to int64
		for number := range numbers {
			page := pages[number]
			end := page.offset + int64(page.size)
			if page.offset < from || end > to {
				if size := max(bufferSize, int(page.size)); len(buffer) < size {
					buffer = make([]byte, size)
				}
				n, _ := file.ReadAt(buffer, page.offset)
				from, to = page.offset, page.offset+int64(n)
			}
			if end > to || checksum(buffer[page.offset-from:end-from]) != page.checksum {
				return errDamagedIndex
			}
		}
		return nil
	})
}
