package brief_test

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/brief"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

var update = flag.Bool("update", false, "write the golden briefs in testdata")

// slowOrders is a session with a finished piece of work and a live one, and with nothing recorded.
func slowOrders() *trailtest.Session {
	s := trailtest.New()
	s.User("The invoice mail shows the wrong total, find out why. Leave payments/ alone.")
	s.Note("Let me run the mail tests.")
	s.Run("go test ./mail", 1, "dial: no such database")
	s.Run("make db && go test ./mail", 0, "ok  shop/mail")
	s.Note("The cause is in `renderTotal`: it rounds each line before it adds them. Let me fix that.")
	s.Edit("mail/invoice.go")
	s.Answer("Fixed. The invoice mail now rounds once, at the end, and agrees with the receipt page.")
	s.User("commit")
	s.Commit("1a2b3c4", "Round the invoice total once")
	s.Run("git push origin main", 0, "main -> main")
	s.Answer("Committed and pushed.")

	s.Pause(time.Hour)
	s.User("Page 2 of /orders takes a second, make it fast")
	s.Note("The connection pool may be too small. Let me try a larger one.")
	s.Edit("db/pool.go")
	s.Run("go test ./orders -bench History", 0, "ok  shop/orders")
	s.Note("The larger pool moved p99 by 2 ms; it was never full.")
	s.Run("git checkout -- db/pool.go", 0, "")
	s.Answer("The index is used; the time goes into OFFSET, which reads every row that it skips.\n\n" +
		"Either cache the count, or page by a cursor on created_at. Which?")
	s.User("go with the cursor, but the mobile app sends ?page=N, that has to keep working")
	s.Note("Let me read the history query.")
	s.Edit("orders/history.go")
	s.Run("go test ./api", 1, "--- FAIL: TestPageParam\n    api_test.go:40: page=2 returned the first page")
	s.Note("The cursor is in orders/history.go. The handler still has to turn ?page=N into one.")
	s.Edit("api/orders.go")
	return s.Begin("go test ./api").Limit()
}

func TestGoldenBriefs(t *testing.T) {
	for name, adjust := range map[string]func(*brief.Input){
		"successor": func(*brief.Input) {},
		"small":     func(in *brief.Input) { in.Budget = 400 },
		"compacted": func(in *brief.Input) { in.Compacted = true },
		"relay":     func(in *brief.Input) { in.Leg = &brief.Leg{Number: 2, CutOff: true} },
		"recorded": func(in *brief.Input) {
			in.Entries = []brief.Entry{
				entry(ledger.Goal, "Order history under 50 ms"),
				entry(ledger.Constraint, "No new services"),
				entry(ledger.Next, "Map the page number to a cursor"),
				entry(ledger.DeadEnd, "Cache the count in Redis"),
			}
		},
		"resumed": func(in *brief.Input) {
			since := trailtest.New().User("document the cursor").Edit("README.md").Answer("The README has a section on paging.")
			in.Audience, in.Trail = brief.Resumed, infer.From(since.Steps(), trailtest.Root)
			in.Git.Dirty = append(in.Git.Dirty, "README.md")
		},
		"fresh": func(in *brief.Input) {
			in.Audience, in.Title, in.Source, in.Trail = brief.Fresh, "shop", nil, infer.Digest{}
			in.Git.Commits = nil
			in.Entries = []brief.Entry{entry(ledger.Constraint, "No new services")}
			in.Tasks = []brief.Task{{Name: "slow-orders", Title: "Order history under 50 ms", Last: in.Now.Add(-2 * time.Hour), Branch: "main", Left: "failing"}}
		},
	} {
		t.Run(name, func(t *testing.T) {
			in := input()
			in.Trail = infer.From(slowOrders().Steps(), trailtest.Root)
			in.Git = &brief.Git{
				Branch: "main", Commit: "1a2b3c4d", Upstream: "origin/main",
				Dirty:   []string{"api/orders.go", "orders/history.go"},
				Commits: []activity.Commit{{Hash: "1a2b3c4d", Subject: "Round the invoice total once"}},
			}
			adjust(&in)
			golden(t, name, brief.Write(in).Text)
		})
	}
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".md")
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("the brief differs from %s; if that is meant, run the test with -update\n%s", path, got)
	}
}
