package correcting_test

import (
	"bytes"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/correcting"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/upkeep"
)

func points(p *opstest.Project) []correcting.Point {
	state := opstest.Must(briefing.Current(p.Context(), p.Person(), briefing.Options{})).State
	return slices.Concat(correcting.Rules(state), correcting.Lessons(state))
}

func pointWith(p *opstest.Project, phrase string) correcting.Point {
	p.Helper()
	list := points(p)
	i := slices.IndexFunc(list, func(point correcting.Point) bool { return strings.Contains(point.Text, phrase) })
	if i < 0 {
		p.Fatalf("no point has %q: %+v", phrase, list)
	}
	return list[i]
}

func passed(p *opstest.Project) string {
	return opstest.Must(handoff.Pass(p.Context(), p.Person(), handoff.PassOptions{})).Text
}

func slowOrders(t *testing.T) *opstest.Project {
	p := opstest.NewProject(t)
	p.Claude().User("Page 2 is slow. Never touch payments.").Run("grep -r OFFSET .", 0, "orders.go").
		Say("The **root cause** is that [OFFSET](orders.go) reads every row.").Edit("orders.go").
		Run("go test ./orders", 1, "error: no such database").Run("DB=memory go test ./orders", 0, "ok  shop/orders").
		Say("It is done.")
	p.Must(history.Update(t.Context(), p.Person()))
	return p
}

func TestWhatIsStruckLeavesEveryBriefUntilItIsPutBack(t *testing.T) {
	for _, phrase := range []string{"payments", "reads every row"} {
		p := slowOrders(t)
		point := pointWith(p, phrase)
		opstest.Must(correcting.Strike(t.Context(), p.Person(), point.ID))
		fresh := opstest.Must(briefing.Current(t.Context(), p.Agent("codex", "new"), briefing.Options{})).Text
		if told := passed(p) + fresh; strings.Contains(told, phrase) || !strings.Contains(told, "Page 2 is slow") {
			t.Errorf("%s was struck, and agents are told:\n%s", phrase, told)
		}
		p.Must(correcting.Restore(t.Context(), p.Person(), point.ID))
		p.Expect(passed(p), phrase)
	}
}

func TestEveryPointCanBeKeptAndStruck(t *testing.T) {
	p := slowOrders(t)
	for _, point := range points(p) {
		e := opstest.Must(correcting.Keep(t.Context(), p.Person(), point.ID))
		if e.Authority != "user" || e.Text != point.Text || !pointWith(p, point.Text).Kept {
			t.Errorf("%+v was kept as %+v", point, e)
		}
		opstest.Must(correcting.Strike(t.Context(), p.Person(), point.ID))
	}
	if left := points(p); len(left) > 0 {
		t.Errorf("left: %+v", left)
	}
}

func TestOnlyAPersonCorrectsWhatTheyRead(t *testing.T) {
	p := slowOrders(t)
	id := pointWith(p, "payments").ID
	_, byAgent := correcting.Strike(t.Context(), p.Agent("codex", "new"), id)
	_, unread := correcting.Keep(t.Context(), p.Person(), "00000000")
	if !errors.Is(byAgent, ledger.ErrRefused) || !errors.Is(unread, ledger.ErrRefused) {
		t.Errorf("got %v and %v", byAgent, unread)
	}
}

func TestAStrikeOutlastsARestore(t *testing.T) {
	p := slowOrders(t)
	opstest.Must(correcting.Strike(t.Context(), p.Person(), pointWith(p, "payments").ID))
	var file bytes.Buffer
	opstest.Must(upkeep.WriteBackup(t.Context(), p.Person(), &file, upkeep.BackupOptions{}))
	p.Must(os.RemoveAll(p.Person().StoreDir))
	opstest.Must(upkeep.Restore(t.Context(), p.Person(), bytes.NewReader(file.Bytes()), upkeep.RestoreOptions{}))
	if told := passed(p); strings.Contains(told, "payments") {
		t.Errorf("agents are told:\n%s", told)
	}
}
