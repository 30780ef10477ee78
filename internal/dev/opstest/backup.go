package opstest

import (
	"bytes"

	"github.com/baton/baton/internal/ops/upkeep"
)

// Backup returns the file of a backup.
func (p *Project) Backup(opts upkeep.BackupOptions) []byte {
	p.Helper()
	var file bytes.Buffer
	_, err := upkeep.WriteBackup(p.Context(), p.Person(), &file, opts)
	p.Must(err)
	return file.Bytes()
}

// Restore restores the file of a backup as a person.
func (p *Project) Restore(file []byte, opts upkeep.RestoreOptions) (upkeep.Backup, error) {
	return upkeep.Restore(p.Context(), p.Person(), bytes.NewReader(file), opts)
}
