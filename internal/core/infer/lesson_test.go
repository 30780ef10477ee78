package infer_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/core/trail/trailtest"
)

// lessons returns each lesson on a line: its kind, its files or commands, the guess and what was said.
func lessons(s *trailtest.Session) string {
	var lines []string
	for _, l := range digest(s).Lessons {
		parts := append([]string{string(l.Kind)}, l.Files...)
		if l.Kind == infer.Variant {
			parts = append(parts, l.Failed.Text, l.Worked.Text)
		}
		if l.Kind == infer.TurnedDown {
			parts = append(parts, l.Failed.Text, l.Exchange.Request.Text)
		}
		if l.Guess != nil {
			parts = append(parts, "guess: "+l.Guess.Text)
		}
		for _, said := range l.Said {
			parts = append(parts, said.Text)
		}
		lines = append(lines, strings.Join(parts, " | "))
	}
	return strings.Join(lines, "\n")
}

func asked() *trailtest.Session { return trailtest.New().User("make the orders page fast") }

const red = "--- FAIL: TestPage (0.02s)\n    page_test.go:9: got the first page"

func TestLessons(t *testing.T) {
	for name, tt := range map[string]struct {
		session *trailtest.Session
		want    string
	}{
		"an edit that another takes back, with other text around it": {
			asked().Note("Requests may be queueing for the pool.").Replace("db/pool.go", "10", "50").Run("./bench", 0, "").
				Note("Latency moved by just 2 ms with fifty connections.").Replace("db/pool.go", "size = 50", "size = 10"),
			"undone | db/pool.go | guess: Requests may be queueing for the pool. | Latency moved by just 2 ms with fifty connections.",
		},
		"edits that a command discards": {
			asked().Edit("db/pool.go").Edit("db/conn.go").Edit("api/a.go").Run("git restore db", 0, ""),
			"undone | db/conn.go | db/pool.go",
		},
		"a slip that is corrected at once": {
			asked().Replace("a.go", "x", "y").Replace("a.go", "y", "x"), "",
		},
		"debugging that was never meant to stay": {
			asked().Note("I'll add a debug print to the handler.").Replace("a.go", "", "print(x)").Run("./serve", 0, "").Replace("a.go", "print(x)", ""), "",
		},
		"a discard after the edit was committed": {
			asked().Edit("a.go").Commit("1a2b3c4", "A").Run("git checkout -- .", 0, ""), "",
		},
		"a fix that is taken out to see the test fail, and put back": {
			asked().Replace("a.go", "x", "y").Run("go test .", 0, "ok").Replace("a.go", "y", "x").Run("go test .", 1, red).Replace("a.go", "x", "y"), "",
		},
		"code that is moved": {
			asked().Replace("a.go", "func f() {}", "").Run("grep -n main a.go", 0, "").Replace("a.go", "", "func f() {}"), "",
		},
		"a discard after the edit was staged": {
			asked().Edit("a.go").Run("git add a.go", 0, "").Run("git checkout -- .", 0, ""), "",
		},
		"another subcommand is no variant": {
			asked().Run("docker compose up", 1, "port is taken").Run("docker compose down", 0, ""), "",
		},
		"a fix for one of two failing tests": {
			asked().Run("go test .", 1, red+"\n--- FAIL: TestSort (0.01s)").Note("TestSort fails since the key is a string.").Edit("a.go").Run("go test .", 1, red), "",
		},
		"a correction of something else": {
			asked().Answer("The root cause is that `renderTotal` rounds each line in the mailer.").User("is there a config?").
				Answer("I was wrong to say that there is no config: the mailer reads `mail.toml`."),
			"cause | The root cause is that `renderTotal` rounds each line in the mailer.",
		},
		"a command that works with more before it": {
			asked().Run("go test ./...", 1, red).Run("TZ=UTC go test ./... 2>&1 | tail", 0, "ok  shop"),
			"variant | go test ./... | TZ=UTC go test ./... 2>&1 | tail",
		},
		"a command that works with another program": {
			asked().Run("python seed.py --small", 127, "python: command not found").Run("python3 seed.py --small", 0, "done"),
			"variant | python seed.py --small | python3 seed.py --small",
		},
		"a command that works with a flag of its launcher": {
			asked().Run("uv run pytest", 4, "E KeyError: 'URL'").Run("uv run --env-file .env.test pytest", 0, "3 passed"),
			"variant | uv run pytest | uv run --env-file .env.test pytest",
		},
		"a finding that is announced": {
			asked().Note("There it is: the broker sends a task again if nobody has acknowledged it within the hour. Let me look on."),
			"cause | There it is: the broker sends a task again if nobody has acknowledged it within the hour.",
		},
		"fewer tests are no variant": {
			asked().Run("go test ./...", 1, red).Run("go test ./... -run Other", 0, "ok").Run("go test ./api", 0, "ok"), "",
		},
		"a pass after an edit is no variant": {
			asked().Run("go test ./...", 1, red).Edit("a.go").Run("go test -v ./...", 0, "ok"), "",
		},
		"a call that the user turned down": {
			asked().TurnDown(trail.Step{Kind: trail.Command, Text: "dropdb shop"}, "that is the shared database"),
			"turned down | dropdb shop | that is the shared database",
		},
		"a cause that a passing test bears out, with no telling word": {
			asked().Run("go test ./api", 1, red).Note("The handler reads the page number before it parses the query. Let me move that.").
				Edit("api/a.go").Run("go test ./api", 0, "ok"),
			"cause | The handler reads the page number before it parses the query.",
		},
		"the same in German": {
			asked().Run("go test ./api", 1, red).Note("Der Handler liest die Seitenzahl, bevor er die Anfrage zerlegt. Ich verschiebe das.").
				Edit("api/a.go").Run("go test ./api", 0, "ok"),
			"cause | Der Handler liest die Seitenzahl, bevor er die Anfrage zerlegt.",
		},
		"the same in Chinese": {
			asked().Run("go test ./api", 1, red).Note("处理器在解析查询之前就读取了页码。我把它移到后面。").
				Edit("api/a.go").Run("go test ./api", 0, "ok"),
			"cause | 处理器在解析查询之前就读取了页码。",
		},
		"the same in Finnish, of which no word is known": {
			asked().Run("go test ./api", 1, red).Note("Käsittelijä lukee sivunumeron ennen kyselyn jäsentämistä. Siirrän sen.").
				Edit("api/a.go").Run("go test ./api", 0, "ok"),
			"cause | Käsittelijä lukee sivunumeron ennen kyselyn jäsentämistä.",
		},
		"a cause in two sentences of one note": {
			asked().Run("go test ./api", 1, red).
				Note("The problem is the fake, which wants a request before EOF. The cause is its `readAll` loop.").
				Edit("api/a.go").Run("go test ./api", 0, "ok"),
			"cause | The problem is the fake, which wants a request before EOF. | The cause is its `readAll` loop.",
		},
		"a cause that did not fix the test": {
			asked().Run("go test ./api", 1, red).Note("The cause is the cache in front of the handler.").Edit("api/a.go").Run("go test ./api", 1, red),
			"failed fix | guess: The cause is the cache in front of the handler.",
		},
		"an approach that it gave up": {
			asked().Note("Counting in Redis is a dead end: the count changes with every filter. Let me look at cursors."),
			"gave up | Counting in Redis is a dead end: the count changes with every filter.",
		},
		"looking for the cause is no cause": {
			asked().Note("Let me find the root cause of this slowness."), "",
		},
		"a guess that it took back": {
			asked().Answer("The cause is probably a missing index on `created_at`.").User("are you sure?").
				Answer("I was wrong: the index on `created_at` is there, and a cast hides it."),
			"dropped guess | guess: The cause is probably a missing index on `created_at`. | " +
				"I was wrong: the index on `created_at` is there, and a cast hides it.",
		},
	} {
		if got := lessons(tt.session); got != tt.want {
			t.Errorf("%s: got\n%s\nwant\n%s", name, got, tt.want)
		}
	}
}

func TestAGuessThatAnAnswerOvertakesIsDropped(t *testing.T) {
	e := digest(asked().Note("The network is probably slow. Let me measure.").Answer("The sort takes all the time.")).Exchanges[0]
	if guess := e.Messages[0].Statements[0]; !guess.Dropped || e.Conclusion.Dropped {
		t.Errorf("the guess is dropped: %v; the answer: %v", guess.Dropped, e.Conclusion.Dropped)
	}
}

func TestAForecastIsDroppedOnceTheWorkHasGoneOn(t *testing.T) {
	s := asked().Edit("db/pool.go").Answer("The pool now has fifty connections. If it is still slow, the proxy is probably at fault.")
	forecast := func() *infer.Statement { return digest(s).Exchanges[0].Messages[0].Statements[1] }
	if forecast().Dropped {
		t.Error("the forecast is dropped while it is the latest word")
	}
	s.User("still slow").Edit("db/pool.go").Answer("The sort took all the time, and the pool is as it was.")
	if !forecast().Dropped {
		t.Error("the forecast still stands after the next answer")
	}
}

// A note says what was found and then what comes next, in any language.
func TestAFindingOutweighsNarration(t *testing.T) {
	for _, notes := range [][]string{
		{"I will open the file.", "`ListOrders` sorts every row of the customer before it cuts the page. I will open its test."},
		{"Ich öffne die Datei.", "`ListOrders` sortiert alle Zeilen des Kunden, bevor es die Seite abschneidet. Ich öffne den Test."},
		{"我打开这个文件。", "`ListOrders` 在分页之前对客户的所有行排序。我打开它的测试。"},
		{"Avaan tiedoston.", "`ListOrders` lajittelee asiakkaan kaikki rivit ennen sivun leikkaamista. Avaan testin."},
	} {
		messages := digest(asked().Note(notes[0]).Note(notes[1])).Exchanges[0].Messages
		finding := messages[1].Statements[0]
		for _, narration := range slices.Concat(messages[0].Statements, messages[1].Statements[1:]) {
			if narration.Weight > finding.Weight/2 {
				t.Errorf("%q weighs %.2f, and the finding %.2f", narration.Text, narration.Weight, finding.Weight)
			}
		}
	}
}

func TestWhatWasSaidBeforeWeighsLess(t *testing.T) {
	const said = "`ListOrders` sorts every row of the customer before it cuts the page."
	e := digest(asked().Note(said + " Next.").Note(said + " Next.")).Exchanges[0]
	a, b := e.Messages[0].Statements[0].Weight, e.Messages[1].Statements[0].Weight
	if min(a, b) > 0.8*max(a, b) {
		t.Errorf("the same sentence weighs %.2f and %.2f", a, b)
	}
}

func TestACourtesyIsNoConclusion(t *testing.T) {
	const finding = "A session that has been idle for hours is flagged by `doctor`."
	s := asked().Answer("That's a great point, and it reframes the whole feature. " + finding + " Nothing is condensed by itself.")
	if got := digest(s).Exchanges[0].Conclusion.Text; got != finding {
		t.Errorf("the conclusion is %q, want %q", got, finding)
	}
}
