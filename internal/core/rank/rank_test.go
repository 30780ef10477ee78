package rank_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/rank"
	"github.com/baton/baton/internal/core/trail"
)

// An index is some exchanges in memory, the oldest first.
type index []rank.Exchange

func (x index) Count() (int, error) { return len(x), nil }

func (x index) Having(stems []string, prefix bool, limit int) (found []rank.Posting, total int, err error) {
	for id, e := range slices.Backward(x) {
		sum := e.Summarize("")
		lacks := func(stem string) bool {
			if !prefix {
				stem += " "
			}
			return !strings.Contains(" "+sum.User+sum.Agent, " "+stem)
		}
		if !slices.ContainsFunc(stems, lacks) {
			found = append(found, rank.Posting{ID: int64(id), Size: sum.Size})
		}
	}
	return found[:min(len(found), limit)], len(found), nil
}

// indexOf makes a session of each request, and of the reply after the bar in it.
func indexOf(exchanges ...string) (x index) {
	for i, e := range exchanges {
		request, reply, _ := strings.Cut(e, "|")
		s := &trail.Session{ID: fmt.Sprint(i)}
		x = append(x, rank.Exchange{Steps: []trail.Step{
			{Seq: 1, Kind: trail.Turn, Text: request, Session: s}, {Seq: 2, Kind: trail.Reply, Text: reply, Session: s},
		}})
	}
	return x
}

// best returns the passage that best answers a question, or "".
func (x index) best(t *testing.T, question string, who rank.Speaker) string {
	t.Helper()
	q := rank.Ask(question)
	ids, err := q.Shortlist(x, 10)
	if err != nil {
		t.Fatal(err)
	}
	var matches []*rank.Match
	for _, id := range ids {
		m := q.Read(x[id], who)
		matches = append(matches, &m)
	}
	matches = rank.Order(matches, func(m *rank.Match) *rank.Match { return m })
	if len(matches) == 0 {
		return ""
	}
	return matches[0].Passage
}

func TestAQuestionFindsItsPassage(t *testing.T) {
	filler := strings.Repeat("Nothing of note happened in this part of the run. ", 40)
	x := indexOf(
		"the orders page is slow|We dropped Redis caching, because it needs another service.",
		"set up the service|The service starts, and the orders are there.",
		"tidy up|"+filler+"The duplicate invoices came from a retried webhook. "+filler,
		"eslint is too noisy|I turned two rules off.",
		"ship it|Committed as 3f9a2c1e77b0.",
		"why do logins fail?|The authenticator's clock was wrong.",
		"注文履歴のキャッシュは使わない|わかりました",
	)
	for question, want := range map[string]string{
		"why didn't we cache the orders in Redis?":   "We dropped Redis",
		"where did the duplicated invoice come from": "The duplicate invoices came",
		"what did we do about the linter?":           "eslint",
		"3f9a2c1":                                    "Committed as",
		"authent":                                    "The authenticator",
		"キャッシュ":                                      "注文履歴",
		"kubernetes":                                 "",
		`"?! * -:`:                                   "",
	} {
		got := x.best(t, question, "")
		if !strings.HasPrefix(got, want) || want == "" && got != "" || len(got) > 400 {
			t.Errorf("%s: got %q, want %q", question, got, want)
		}
	}
	if got := x.best(t, "orders Redis", rank.User); got != "the orders page is slow" {
		t.Errorf("of the user's words: got %q", got)
	}
}

func TestAnOldAnswerIsFoundAmongManyThatHaveOneWord(t *testing.T) {
	exchanges := []string{"alpha beta together|"}
	for range 1600 {
		exchanges = append(exchanges, "alpha|", "beta|")
	}
	if got := indexOf(exchanges...).best(t, "alpha beta", ""); got != "alpha beta together" {
		t.Errorf("got %q", got)
	}
}

func TestSplit(t *testing.T) {
	steps := []trail.Step{{Kind: trail.Turn, Text: "Fix the login"}, {Kind: trail.Reply}, {Kind: trail.Turn, Text: "go on"}}
	steps = append(steps, trail.Step{Kind: trail.Turn, Text: "Add a footer"})
	steps = append(steps, slices.Repeat([]trail.Step{{Kind: trail.Command}}, rank.LongestExchange)...)
	for i := range steps {
		steps[i].Seq = i + 1
	}
	var got []string
	for _, e := range rank.Split(steps, 0) {
		got = append(got, fmt.Sprintf("%d steps for %d", len(e.Steps), e.Request))
	}
	if want := []string{"3 steps for 1", "100 steps for 4", "1 steps for 4"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
