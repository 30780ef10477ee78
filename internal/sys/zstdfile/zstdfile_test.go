package zstdfile_test

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/baton/baton/internal/sys/zstdfile"
)

func pack(t *testing.T, content []byte) []byte {
	t.Helper()
	w, err := zstd.NewWriter(nil)
	if err != nil {
		t.Fatal(err)
	}
	return w.EncodeAll(content, nil)
}

func open(packed []byte) *zstdfile.Reader {
	return zstdfile.NewReader(bytes.NewReader(packed), int64(len(packed)))
}

func TestReadingInAnyOrder(t *testing.T) {
	r := open(append(pack(t, []byte("01234")), pack(t, []byte("56789"))...))
	for _, tt := range []struct {
		offset int64
		want   string
		err    error
	}{{4, "456", nil}, {0, "012", nil}, {8, "89", io.EOF}, {20, "", io.EOF}, {3, "345", nil}} {
		got := make([]byte, 3)
		n, err := r.ReadAt(got, tt.offset)
		if string(got[:n]) != tt.want || !errors.Is(err, tt.err) {
			t.Errorf("at %d: %q, %v", tt.offset, got[:n], err)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	zeros := pack(t, make([]byte, 1<<20))
	for name, packed := range map[string][]byte{
		"cut short": zeros[:len(zeros)-5],
		"plain":     []byte("plain text"),
		"too dense": bytes.Repeat(zeros, 200),
	} {
		_, err := io.Copy(io.Discard, io.NewSectionReader(open(packed), 0, 1<<40))
		if !errors.Is(err, zstdfile.ErrDamaged) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
