// Package jsonl streams JSON Lines files that other programs write, and may
// still be writing.
package jsonl

import (
	"bufio"
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"
)

// MaxLine is the limit on the size of one line.
const MaxLine = 64 << 20

// ErrTooLong is why a line over [MaxLine] is not returned.
var ErrTooLong = errors.New("longer than 64 MiB")

// A Line is one line of input, without surrounding space or a byte order mark.
type Line struct {
	Data  []byte // valid until the next read; nil if Err is set
	Err   error  // ErrTooLong or ErrTooDeep
	Size  int64  // bytes of input that it took
	Ended bool   // a newline followed; if not, its writer may not be done

	raw []byte // all of it, unless it is too long
}

// A Reader reads lines of any length in bounded memory.
type Reader struct {
	in  *bufio.Reader
	buf []byte
}

// NewReader returns a Reader on r.
func NewReader(r io.Reader) *Reader { return &Reader{in: bufio.NewReaderSize(r, 32<<10)} }

// Next returns the next line, or io.EOF after the last.
func (r *Reader) Next() (Line, error) {
	var line Line
	var raw []byte
	r.buf = r.buf[:0]
	for {
		chunk, err := r.in.ReadSlice('\n')
		line.Size += int64(len(chunk))
		if err == nil && len(r.buf) == 0 {
			raw = chunk // most lines need no copy
		} else if line.Size <= MaxLine {
			r.keep(chunk)
			raw = r.buf
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if err != nil && (!errors.Is(err, io.EOF) || line.Size == 0) {
			return Line{}, err
		}
		line.Ended = err == nil
		break
	}
	switch {
	case line.Size > MaxLine:
		line.Err = ErrTooLong
		return line, nil
	case TooDeep(raw):
		line.Err = ErrTooDeep
	default:
		line.Data = bytes.TrimSpace(bytes.TrimPrefix(raw, []byte("\uFEFF")))
	}
	line.raw = raw
	return line, nil
}

// keep adds a chunk to the line, which must stay within [MaxLine]. It doubles the buffer, since append
// grows a large one by a quarter at a time, and so allocates five times the line's size on the way.
func (r *Reader) keep(chunk []byte) {
	if size := len(r.buf) + len(chunk); size > cap(r.buf) {
		grown := make([]byte, 0, min(max(size, 2*cap(r.buf)), MaxLine))
		r.buf = append(grown, r.buf...)
	}
	r.buf = append(r.buf, chunk...)
}

// closingQuote returns where the string that opens at i ends, or len(data).
func closingQuote(data []byte, i int) int {
	for {
		next := bytes.IndexByte(data[i+1:], '"')
		if next < 0 {
			return len(data)
		}
		i += next + 1
		if !isEscaped(data, i) {
			return i
		}
	}
}

func isEscaped(data []byte, i int) bool {
	backslashes := i - len(bytes.TrimRight(data[:i], `\`))
	return backslashes%2 == 1
}

// Decode reads a foreign record into v, and reports whether it was whole JSON within [MaxItems].
// It forgives what other writers do: invalid UTF-8, repeated keys, and fields
// whose type has changed, which are left zero.
func Decode(data []byte, v any) bool {
	err := json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
		Bounded(data))
	if err == nil || errors.Is(err, ErrTooMany) {
		return err == nil
	}
	if !jsontext.Value(data).IsValid(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)) {
		return false
	}
	// Under these options a mismatch is reported only after the rest is decoded.
	err = json.Unmarshal(data, v, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true),
		Bounded(data), jsonv1.ReportErrorsWithLegacySemantics(true))
	_, tooMany := errors.AsType[*jsonv1.SyntaxError](err) // the JSON is valid, so it is that of [Bounded]
	return !tooMany
}
