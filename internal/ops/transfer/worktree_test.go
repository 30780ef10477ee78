package transfer_test

import (
	"bytes"
	"errors"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

func TestAPatchCarriesEveryKindOfChange(t *testing.T) {
	for _, change := range []string{
		`chmod +x lines`, `printf 'one\n\n\n\n' >lines`,
		`git mv lines 'é "x"'; rm README; printf '\0\377' >blob; ln -s blob link; mkdir new; : >new/empty`,
	} {
		from, to := opstest.NewProject(t), opstest.NewProject(t)
		for _, p := range []*opstest.Project{from, to} {
			p.Sh(`printf 'one\n\n\n\n\n' >lines; git add .; git commit -qm lines`)
		}
		from.Add(from.Person(), opstest.Draft("goal", "Ship it"))
		from.File("all.baton", string(from.Backup(upkeep.BackupOptions{})))
		from.Sh(`git add all.baton; ` + change)
		before := from.Repository()
		file := from.Export(transfer.ExportOptions{Patch: true})
		for _, want := range []string{"applied", "present"} {
			if n, err := transfer.Import(t.Context(), to.Person(), bytes.NewReader(file), transfer.ImportOptions{Apply: true}); err != nil || n.Patch != want {
				t.Errorf("%s: the patch is %q, want %q (error %v)", change, n.Patch, want, err)
			}
		}
		if from.Repository() != before {
			t.Errorf("%s: the repository was written to", change)
		}
		from.Sh(`git rm -qf all.baton; git add -A; git write-tree >` + to.Dir + `/../want`)
		to.Sh(`git add -A; git write-tree | cmp - ../want`)
	}
}

func TestAPatchWithPrivateWordsIsRefused(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), entries.Draft{Content: view.Content{Kind: "todo", Text: "Prepare for the audit"}, Private: true})
	p.File("handoff.yaml", string(p.Export(transfer.ExportOptions{Format: "yaml", Private: true})))
	if _, err := transfer.ExportTask(t.Context(), p.Person(), transfer.ExportOptions{Patch: true}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("error %v", err)
	}
}
