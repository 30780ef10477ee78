package backup_test

import (
	"bytes"
	"io"
	"testing"

	"github.com/baton/baton/internal/exchange/backup"
	"github.com/baton/baton/internal/local/signer"
)

func FuzzRead(f *testing.F) {
	key, err := signer.Own(f.TempDir())
	var whole bytes.Buffer
	if err == nil {
		err = backup.Write(&whole, backup.Header{}, key, nil, func(put func(backup.Line) error) error { return put(backup.Line{}) })
	}
	if err != nil {
		f.Fatal(err)
	}
	f.Add(whole.Bytes()[:whole.Len()-9])
	f.Add([]byte("age-encryption.org/v1\n-> X25519 AA\n"))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := backup.Open(bytes.NewReader(data), backup.Unlock{})
		for err == nil {
			_, err = r.Next()
		}
		if err == io.EOF { //nolint:errorlint // only that itself says that the signature held
			t.Error("a backup that nobody signed was read to its end")
		}
	})
}
