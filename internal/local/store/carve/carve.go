// Package carve reads events and bodies straight from the pages of a store's database, for when SQLite
// cannot reach them: one bad page hides all that its tree has below it, and a bad header hides everything.
//
// See https://www.sqlite.org/fileformat.html, "B-tree Pages", "Record Format" and "The Write-Ahead Log".
package carve

import (
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/baton/baton/internal/core/ledger"
)

const (
	pageSize   = 4096 // SQLite's default, with which every store is made
	tableLeaf  = 0x0d // the first byte of a page that holds rows
	leafHeader = 8    // the bytes before such a page's list of cells
	pageNumber = 4    // the bytes of a pointer to a page

	// maxRow bounds what a damaged length can make baton allocate.
	maxRow = 64 << 20
	// maxDatabase bounds how far a damaged size can make it look.
	maxDatabase = 64 << 30
)

// Database calls take with each intact event and body in the database at path, both as the
// file is and as its WAL has changed it. So it may pass the same one twice.
func Database(path string, take func(data []byte)) error {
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
		return nil // there need be no WAL
	}
	defer func() { _ = wal.Close() }()
	if o, size := overlaid(file, wal); size > 0 {
		carve(o, min(size, maxDatabase), take)
	}
	return nil
}

// carve calls take with the last column of each row whose first column is the hash of that.
// Those are the events and the bodies, and damage cannot fake one.
func carve(file io.ReaderAt, size int64, take func(data []byte)) {
	page := make([]byte, pageSize)
	for at := int64(pageSize); at < size; at += pageSize { // the first page has only the schema
		if _, err := file.ReadAt(page, at); err != nil || page[0] != tableLeaf {
			continue
		}
		// The header has the number of cells at byte 3. The offset of each follows it, in two bytes.
		cells := min(int(binary.BigEndian.Uint16(page[3:])), (pageSize-leafHeader)/2)
		for i := range cells {
			start := min(int(binary.BigEndian.Uint16(page[leafHeader+2*i:])), pageSize)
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
	if length > uint64(min(maxRow, size)) {
		return nil
	}
	total := int(length)
	local := localSize(total)
	if local == total && len(cell) >= total {
		return cell[:total]
	}
	if len(cell) < local+pageNumber {
		return nil
	}

	// The cell ends with the number of the first overflow page, and each of those starts with that of the next.
	row := slices.Clone(cell[:local])
	next := binary.BigEndian.Uint32(cell[local:])
	page := make([]byte, pageSize)
	for len(row) < total {
		if _, err := file.ReadAt(page, pageOffset(next)); err != nil {
			return nil
		}
		content := page[pageNumber:]
		row = append(row, content[:min(len(content), total-len(row))]...)
		next = binary.BigEndian.Uint32(page)
	}
	return row
}

// pageOffset returns where a page starts in the file. Pages are numbered from 1.
func pageOffset(number uint32) int64 { return (int64(number) - 1) * pageSize }

// localSize returns how many bytes of a record are in its own cell, by the file format's formula.
func localSize(total int) int {
	const (
		most  = pageSize - 35
		least = (pageSize-12)*32/255 - 23
	)
	if total <= most {
		return total
	}
	local := least + (total-least)%(pageSize-pageNumber)
	if local > most {
		return least
	}
	return local
}

// hashedColumn returns the last column of a record if the first is its hash, and otherwise nil.
// A record is the length of its header, the type of each column, and then their values.
func hashedColumn(row []byte) []byte {
	const (
		hashLength = 64
		maxHeader  = 32
		textBase   = 13 // the type of a text is 13 plus twice its length
	)
	headerLength, types := varint(row)
	if headerLength > maxHeader || headerLength+hashLength > uint64(len(row)) {
		return nil
	}
	var lastType uint64
	for len(row)-len(types) < int(headerLength) {
		lastType, types = varint(types)
	}
	if lastType < textBase {
		return nil
	}
	textLength := (lastType - textBase) / 2
	if textLength > uint64(len(row)) {
		return nil
	}
	hash := row[headerLength : headerLength+hashLength]
	data := row[len(row)-int(textLength):]
	if string(ledger.Sum(data)) != string(hash) {
		return nil
	}
	return append([]byte(nil), data...)
}

// varint reads one of SQLite's, which are big-endian, up to the eight bytes that any length needs.
func varint(data []byte) (n uint64, rest []byte) {
	for i := range min(len(data), 8) {
		n = n<<7 | uint64(data[i]&0x7f)
		if data[i] < 0x80 {
			return n, data[i+1:]
		}
	}
	return 0, nil
}
