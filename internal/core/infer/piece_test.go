package infer_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

func digest(s *trailtest.Session) infer.Digest { return infer.From(s.Steps(), trailtest.Root) }

// work adds the steps of a small job on one file.
func work(s *trailtest.Session, path, answer string) *trailtest.Session {
	s.Run("cat "+path, 0, "").Run("git log -3", 0, "").Edit(path).Run("make test", 0, "ok").Edit(path).Run("make test", 0, "ok")
	return s.Answer(answer)
}

func invoices() *trailtest.Session {
	s := trailtest.New().User("The invoice mail shows the wrong total, please find out why and fix it")
	return work(s, "mail/invoice.go", "`renderTotal` rounded each line of the invoice. The mail now rounds the total once.")
}

func TestWherePiecesOfWorkBegin(t *testing.T) {
	const orders = "Page 2 of the order history takes a second to load, make it fast"
	const cursor = "`ListOrders` now pages by a cursor on `created_at`, so deep pages of the history load at once."
	for name, tt := range map[string]struct {
		session *trailtest.Session
		want    string // the numbers of the requests that begin pieces
	}{
		"another job after a commit": {
			work(invoices().User("commit").Commit("1a2b3c4", "Round once").Answer("Done.").User(orders), "orders/list.go", cursor),
			"[1 3]",
		},
		"another job after a pause": {
			work(invoices().Pause(time.Hour).User(orders), "orders/list.go", cursor),
			"[1 2]",
		},
		"another job that has only begun": {
			invoices().User("commit").Commit("1a2b3c4", "Round once").Answer("Done.").Pause(time.Hour).User(orders).Limit(),
			"[1 3]",
		},
		"another job in German": {
			work(work(trailtest.New().User("Die Rechnungsmail zeigt eine falsche Summe, bitte finde den Fehler"),
				"mail/invoice.go", "`renderTotal` rundete jede Zeile der Rechnung. Jetzt wird die Summe einmal gerundet.").
				Commit("1a2b3c4", "Runden").User("Seite 2 des Bestellverlaufs braucht eine Sekunde zum Laden, mach sie schneller"),
				"orders/list.go", "`ListOrders` blättert nun über einen Cursor auf `created_at`."),
			"[1 2]",
		},
		"another job in Chinese": {
			work(work(trailtest.New().User("发票邮件里的总额是错的，请找出并修复"),
				"mail/invoice.go", "`renderTotal` 对每一行都做了舍入。现在总额只舍入一次。").
				Commit("1a2b3c4", "舍入").User("订单历史的第二页加载需要一秒钟，请让它快一些"),
				"orders/list.go", "`ListOrders` 改为按 `created_at` 游标分页。"),
			"[1 2]",
		},
		"a follow-up on the same file, after a night": {
			work(invoices().Pause(14*time.Hour).User("The invoice total is still a cent off when the mail has a refund line"),
				"mail/invoice.go", "`renderTotal` rounded a refund line of the invoice the other way."),
			"[1]",
		},
		"an order to push, after a pause": {
			invoices().Pause(time.Hour).User("ok push a new branch, attach `session-7`, and wait until CI is green").
				Note("I will look at how `attach` takes a `session_id`.").Limit(),
			"[1]",
		},
		"another job that begins with the word push": {
			invoices().Pause(time.Hour).User("Push notifications reach the phones an hour late, find out why").Limit(),
			"[1 2]",
		},
		"a side question": {
			invoices().User("who else calls renderTotal?").Answer("Only the invoice mail calls `renderTotal`."),
			"[1]",
		},
		"an answer to the agent's question": {
			work(invoices().Answer("Shall I also rewrite the receipt page?").Pause(time.Hour).User("yes please"), "web/page.go", cursor),
			"[1]",
		},
		"a greeting before the work": {
			work(trailtest.New().User("hi").Answer("Hello! What shall we do?").User(orders), "orders/list.go", cursor),
			"[1 2]",
		},
		"a goal given to the client": {
			invoices().Add(trail.Step{Kind: trail.Turn, Text: "fix the invoice total for good", Goal: true}).Limit(),
			"[1 2]",
		},
	} {
		var begins []int
		for _, piece := range digest(tt.session).Pieces {
			begins = append(begins, piece.Exchanges[0].N)
		}
		if got := fmt.Sprint(begins); got != tt.want {
			t.Errorf("%s: pieces begin at %s, want %s", name, got, tt.want)
		}
	}
}

func TestAPlanIsLiveOnlyWithItsPieceOfWork(t *testing.T) {
	s := trailtest.New().User("The invoice mail shows the wrong total, please plan how to fix it")
	s.Add(trail.Step{Kind: trail.Plan, Outcome: trail.OK, Text: "# Round once\n" +
		"## 1. Fix the total\nIn mail/invoice.go.\n## 2. Fix the receipt\nIn web/receipt.go and mail/invoice.go."})
	work(s, "mail/invoice.go", "`renderTotal` now rounds the invoice once.")
	var edited []string
	for _, line := range digest(s).Plan.Outline {
		if line.Edited {
			edited = append(edited, line.Text)
		}
	}
	if got := fmt.Sprint(edited); got != "[## 1. Fix the total]" {
		t.Errorf("the steps whose files were edited are %s", got)
	}

	s.Commit("1a2b3c4", "Round once").Pause(time.Hour).User("Page 2 of the order history takes a second to load, make it fast")
	if plan := digest(s.Limit()).Plan; plan != nil {
		t.Errorf("the plan %q outlasts its work", plan.Outline.Title())
	}
}
