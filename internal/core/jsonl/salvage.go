package jsonl

import (
	"bytes"
	"errors"
	"io"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// Salvage returns the whole records of a line that is not one JSON value, and how many bytes of
// input there are up to the end of the last one. They are valid until the next read.
//
// A crash leaves half a record or a run of NULs, and the next record is appended to that. An
// object that may be a part of the torn record is never returned. The time taken is linear.
func (l Line) Salvage() (records [][]byte, size int64) {
	start := 0
	for piece := range bytes.SplitSeq(l.raw, []byte{0}) {
		for _, s := range objectsIn(piece) {
			if record := piece[s.start:s.end]; !TooDeep(record) {
				records = append(records, record)
				size = int64(start + s.end)
			}
		}
		start += len(piece) + 1
	}
	return records, size
}

type span struct{ start, end int }

// space is what JSON allows between tokens.
const space = " \t\r\n"

// objectsIn finds the whole objects with which data begins, and those with which it ends.
func objectsIn(data []byte) []span {
	if bytes.IndexByte(data, '}') < 0 {
		return nil
	}
	first := leadingObjects(data)
	from := 0
	if len(first) > 0 {
		from = first[len(first)-1].end
	}
	var last []span
	for rest := data[from:]; ; {
		rest = bytes.TrimRight(rest, space)
		start := lastObject(rest)
		if start < 0 {
			break
		}
		last = append(last, span{from + start, from + len(rest)})
		rest = rest[:start]
	}
	slices.Reverse(last)
	return append(first, last...)
}

func leadingObjects(data []byte) []span {
	var found []span
	dec := newDecoder(data)
	for dec.PeekKind() == '{' {
		object, err := dec.ReadValue()
		if err != nil {
			break
		}
		end := int(dec.InputOffset())
		after := bytes.TrimLeft(data[end:], space)
		if len(after) > 0 && bytes.ContainsAny(after[:1], ",]}") {
			break // it is inside a record whose start is lost
		}
		found = append(found, span{end - len(object), end})
	}
	return found
}

// lastObject returns where the record with which data ends begins, or -1.
func lastObject(data []byte) int {
	start := openingBrace(data)
	if start < 0 {
		return -1
	}
	object := jsontext.Value(data[start:])
	// Only an object with no names can stand in a string as it is.
	if bytes.IndexByte(object, '"') < 0 || !object.IsValid(forgiving...) {
		return -1
	}
	before := bytes.TrimRight(data[:start], space)
	if len(before) == 0 || !bytes.ContainsAny(before[len(before)-1:], ":,[") {
		return start
	}
	// A value could follow that mark, so the object must be seen to break the torn record.
	if isCutShort(before) && !isCutShort(data) {
		return start
	}
	return -1
}

// openingBrace returns where the brace is that data's last byte closes, or -1.
func openingBrace(data []byte) int {
	if !bytes.HasSuffix(data, []byte("}")) {
		return -1
	}
	depth, inString := 0, false
	for i, c := range slices.Backward(data) {
		switch {
		case c == '"' && !isEscaped(data, i):
			inString = !inString
		case inString:
		case c == '}':
			depth++
		case c == '{':
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return -1
}

// isCutShort reports whether data is the start of a JSON value, and lacks only its end.
func isCutShort(data []byte) bool {
	_, err := newDecoder(data).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

var forgiving = []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}

// newDecoder reads data in place, as a decoder does with a [bytes.Buffer].
func newDecoder(data []byte) *jsontext.Decoder {
	return jsontext.NewDecoder(bytes.NewBuffer(data), forgiving...)
}
