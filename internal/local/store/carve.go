package store

import (
	"cmp"
	"encoding/binary"
	"io"
	"maps"
	"os"

	"github.com/baton/baton/internal/core/ledger"
)

// This file reads rows straight from the pages of a database, for when SQLite cannot reach
// them: one bad page hides all that its tree has below it, and a bad header hides everything.
// See https://www.sqlite.org/fileformat.html, "B-tree Pages", "Record Format" and "The Write-Ahead Log".

const (
	pageSize  = 4096 // SQLite's default, with which every store is made
	tableLeaf = 0x0d
	// longestRow bounds what a damaged length can make baton allocate.
	longestRow = 64 << 20
	// largest bounds how far a damaged size can make it look.
	largest = 64 << 30
)

// carveFiles carves the database at path, both as it is and as its WAL has changed it.
func carveFiles(path string, take func(data []byte)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	carve(file, info.Size(), take)
	wal, err := os.Open(path + "-wal")
	if err != nil {
		return nil // there need be none
	}
	defer func() { _ = wal.Close() }()
	if o, size := overlaid(file, wal); size > 0 {
		carve(o, min(size, largest), take)
	}
	return nil
}

// An overlay reads whole pages of a database, each from its WAL if that has it.
type overlay struct {
	file, wal io.ReaderAt
	frames    map[int64]int64 // from a page's offset in the file to that in the WAL
}

// overlaid returns the database as of the WAL's last commit, and its size then, which is 0 if
// there is none. It goes by the first frame's salt, and so does without the WAL's header.
func overlaid(file, wal io.ReaderAt) (o overlay, size int64) {
	const walHeader, frameHeader = 32, 24
	o = overlay{file, wal, map[int64]int64{}}
	open, header, salt := map[int64]int64{}, make([]byte, frameHeader), ""
	for at := int64(walHeader); ; at += frameHeader + pageSize {
		if _, err := wal.ReadAt(header, at); err != nil {
			return o, size
		}
		if salt = cmp.Or(salt, string(header[8:16])); salt != string(header[8:16]) {
			return o, size // the rest is from before the WAL last started again
		}
		open[(int64(binary.BigEndian.Uint32(header))-1)*pageSize] = at + frameHeader
		if pages := binary.BigEndian.Uint32(header[4:]); pages > 0 { // it ends a transaction
			maps.Copy(o.frames, open)
			clear(open)
			size = int64(pages) * pageSize
		}
	}
}

func (o overlay) ReadAt(page []byte, at int64) (int, error) {
	if frame, ok := o.frames[at]; ok {
		return o.wal.ReadAt(page, frame)
	}
	return o.file.ReadAt(page, at)
}

// carve calls take with the last column of each row whose first column is the hash of that.
// Those are the events and the bodies, and damage cannot fake one.
func carve(file io.ReaderAt, size int64, take func(data []byte)) {
	page := make([]byte, pageSize)
	for at := int64(pageSize); at < size; at += pageSize { // the first has only the schema
		if _, err := file.ReadAt(page, at); err != nil || page[0] != tableLeaf {
			continue
		}
		cells := min(int(binary.BigEndian.Uint16(page[3:])), (pageSize-8)/2)
		for i := range cells {
			start := min(int(binary.BigEndian.Uint16(page[8+2*i:])), pageSize)
			if data := hashedColumn(rowAt(file, size, page[start:])); data != nil {
				take(data)
			}
		}
	}
}

// rowAt returns the record in a cell, with what overflowed into other pages, or nil.
func rowAt(file io.ReaderAt, size int64, cell []byte) []byte {
	length, cell := varint(cell)
	_, cell = varint(cell) // the row's number
	if length > uint64(min(longestRow, size)) {
		return nil
	}
	const most, least = pageSize - 35, (pageSize-12)*32/255 - 23
	total, local := int(length), int(length)
	if total > most {
		if local = least + (total-least)%(pageSize-4); local > most {
			local = least
		}
	}
	if local == total && len(cell) >= total {
		return cell[:total]
	}
	if len(cell) < local+4 {
		return nil
	}
	row, page := append([]byte(nil), cell[:local]...), make([]byte, pageSize)
	for next := binary.BigEndian.Uint32(cell[local:]); len(row) < total; next = binary.BigEndian.Uint32(page) {
		if _, err := file.ReadAt(page, (int64(next)-1)*pageSize); err != nil {
			return nil
		}
		row = append(row, page[4:min(pageSize, 4+total-len(row))]...)
	}
	return row
}

func hashedColumn(row []byte) []byte {
	const hashLength, textBase = 64, 13 // a text's type is 13 and twice its length
	headerLength, types := varint(row)
	if headerLength+hashLength > uint64(len(row)) || headerLength > 32 {
		return nil
	}
	var last uint64
	for len(row)-len(types) < int(headerLength) {
		last, types = varint(types)
	}
	if last < textBase || (last-textBase)/2 > uint64(len(row)) {
		return nil
	}
	if data := row[len(row)-int(last-textBase)/2:]; string(ledger.Sum(data)) == string(row[headerLength:headerLength+hashLength]) {
		return append([]byte(nil), data...)
	}
	return nil
}

// varint reads one of SQLite's, which are big-endian, up to the eight bytes that any length needs.
func varint(data []byte) (n uint64, rest []byte) {
	for i := 0; i < min(len(data), 8); i++ {
		if n = n<<7 | uint64(data[i]&0x7f); data[i] < 0x80 {
			return n, data[i+1:]
		}
	}
	return 0, nil
}
