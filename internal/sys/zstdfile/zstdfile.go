// Package zstdfile reads a file that was compressed with Zstandard as if it were plain, in bounded memory.
package zstdfile

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// Suffix ends the name of a compressed file.
const Suffix = ".zst"

// ErrDamaged is in every error of a [Reader] but [io.EOF].
var ErrDamaged = errors.New("it cannot be decompressed")

// The limits on a file. No transcript comes near them.
const (
	maxWindow = 128 << 20
	maxRatio  = 1000     // of its content to its size
	anyRatio  = 64 << 20 // content that is allowed whatever the ratio
)

var errTooLarge = errors.New("its content is over 1,000 times its size")

// Is reports whether path names a compressed file.
func Is(path string) bool { return strings.HasSuffix(path, Suffix) }

// Plain returns the name that a file has while it is not compressed.
func Plain(path string) string { return strings.TrimSuffix(path, Suffix) }

// A Reader gives the content of a compressed file. Reading forwards is cheap, and each step
// backwards starts the file again. It is for one goroutine, and needs no closing.
type Reader struct {
	packed  *io.SectionReader
	decoder *zstd.Decoder
	offset  int64 // of the decoder, in the content
}

// NewReader returns a Reader on a compressed file of the given size.
func NewReader(file io.ReaderAt, size int64) *Reader {
	return &Reader{packed: io.NewSectionReader(file, 0, size)}
}

// ReadAt reads the content from an offset in it.
func (r *Reader) ReadAt(p []byte, offset int64) (int, error) {
	if err := r.seek(offset); err != nil {
		return 0, err
	}
	n := 0
	for n < len(p) {
		more, err := r.read(p[n:])
		n += more
		if err != nil {
			return n, err
		}
	}
	return n, nil
}

func (r *Reader) seek(offset int64) error {
	if r.decoder == nil || offset < r.offset {
		if err := r.restart(); err != nil {
			return err
		}
	}
	skipped := make([]byte, min(offset-r.offset, 128<<10))
	for r.offset < offset {
		if _, err := r.read(skipped[:min(offset-r.offset, int64(len(skipped)))]); err != nil {
			return err
		}
	}
	return nil
}

func (r *Reader) restart() (err error) {
	r.offset = 0
	start := io.NewSectionReader(r.packed, 0, r.packed.Size())
	if r.decoder != nil {
		return damaged(r.decoder.Reset(start))
	}
	// With a concurrency of 1 it starts no goroutine.
	r.decoder, err = zstd.NewReader(start, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
	return damaged(err)
}

func (r *Reader) read(p []byte) (int, error) {
	if r.offset > anyRatio+maxRatio*r.packed.Size() {
		return 0, damaged(errTooLarge)
	}
	n, err := r.decoder.Read(p)
	r.offset += int64(n)
	return n, damaged(err)
}

func damaged(err error) error {
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return fmt.Errorf("%w: %w", ErrDamaged, err)
}
