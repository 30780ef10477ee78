// Package bridgetest helps the tests of formats.
package bridgetest

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/exchange/bridge"
)

// Folder returns a scratch folder that holds files, by their paths within it.
func Folder[Data string | []byte](t testing.TB, files map[string]Data) string {
	t.Helper()
	dir := t.TempDir()
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// Read reads a file or a folder, which must look like the format.
func Read(t testing.TB, f bridge.Format, path string) (*bridge.State, error) {
	t.Helper()
	source, err := bridge.Open(path)
	if err != nil || !f.Looks(t.Context(), source) {
		t.Fatalf("%s does not look like %s (error: %v)", path, f.Name, err)
	}
	state := &bridge.State{}
	return state, f.Read(t.Context(), source, state)
}

// Fuzz checks that whatever a file holds, a format's reader takes it or says why not.
func Fuzz(f *testing.F, format bridge.Format, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		source := bridge.Stream(data, bytes.NewReader(data))
		format.Looks(t.Context(), source)
		if err := format.Read(t.Context(), source, &bridge.State{}); err != nil && !errors.Is(err, ledger.ErrInvalid) {
			t.Errorf("an error that is not the file's: %v", err)
		}
	})
}
