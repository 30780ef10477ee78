//go:build unix

package ops_test

import (
	"bytes"
	"errors"
	"testing"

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
		from, to := newProject(t), newProject(t)
		for _, p := range []*project{from, to} {
			p.sh(`printf 'one\n\n\n\n\n' >lines; git add .; git commit -qm lines`)
		}
		from.add(from.person(), draft("goal", "Ship it"))
		from.file("all.baton", string(from.backup(upkeep.BackupOptions{})))
		from.sh(`git add all.baton; ` + change)
		before := from.repository()
		file := from.export(transfer.ExportOptions{Patch: true})
		for _, want := range []string{"applied", "present"} {
			if n, err := transfer.Import(t.Context(), to.person(), bytes.NewReader(file), transfer.ImportOptions{Apply: true}); err != nil || n.Patch != want {
				t.Errorf("%s: the patch is %q, want %q (error %v)", change, n.Patch, want, err)
			}
		}
		if from.repository() != before {
			t.Errorf("%s: the repository was written to", change)
		}
		from.sh(`git rm -qf all.baton; git add -A; git write-tree >` + to.dir + `/../want`)
		to.sh(`git add -A; git write-tree | cmp - ../want`)
	}
}

func TestAPatchWithPrivateWordsIsRefused(t *testing.T) {
	p := newProject(t)
	p.add(p.person(), entries.Draft{Content: view.Content{Kind: "todo", Text: "Prepare for the audit"}, Private: true})
	p.file("handoff.yaml", string(p.export(transfer.ExportOptions{Format: "yaml", Private: true})))
	if _, err := transfer.ExportTask(t.Context(), p.person(), transfer.ExportOptions{Patch: true}); !errors.Is(err, ops.ErrRefused) {
		t.Errorf("error %v", err)
	}
}
