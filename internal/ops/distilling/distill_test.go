package distilling_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/distilling"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

type item = map[string]any

// A distiller is a scripted endpoint. A reply is text, a list of items or a handler.
// After the last it finds nothing.
type distiller struct {
	distilling.Options
	mu       sync.Mutex
	replies  []any
	requests []string
}

func newDistiller(p *opstest.Project, replies ...any) *distiller {
	d := &distiller{replies: replies}
	server := httptest.NewServer(d)
	p.Cleanup(server.Close)
	d.Endpoint, d.Model = server.URL, "scripted"
	return d
}

func (d *distiller) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	var reply any = []item{}
	d.mu.Lock()
	if d.requests = append(d.requests, string(body)); len(d.replies) > 0 {
		reply, d.replies = d.replies[0], d.replies[1:]
	}
	d.mu.Unlock()
	switch v := reply.(type) {
	case func(http.ResponseWriter, *http.Request):
		v(w, r)
		return
	case []item:
		data, _ := json.Marshal(item{"entries": v})
		reply = string(data)
	}
	_ = json.NewEncoder(w).Encode(item{"choices": []item{{"message": item{"content": reply}}}})
}

func (d *distiller) sent() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return strings.Join(d.requests, "\n")
}

func distill(p *opstest.Project, d *distiller) distilling.Distillation {
	p.Helper()
	out, err := distilling.Distill(p.Context(), p.Person(), d.Options)
	p.Must(err)
	return out
}

func statusOf(p *opstest.Project, id string) string {
	p.Helper()
	e, err := query.Show(p.Context(), p.Person(), id)
	p.Must(err)
	return e.Status
}

func exported(p *opstest.Project) string {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.Person(), transfer.ExportOptions{Format: "yaml"})
	p.Must(err)
	return string(x.Data)
}

const (
	saidRule = "Leave the payments folder alone."
	saidPool = "Raising the pool limit moved p99 by only 2 ms."
)

func poolDeadEnd() item {
	return item{"kind": "dead_end", "text": "A larger pool", "why": "it was never saturated", "step": 2, "quote": saidPool}
}

func slowOrders(t *testing.T) *opstest.Project {
	p := opstest.NewProject(t)
	p.Claude().User("Make /orders fast. " + saidRule + " Never cache the page in Redis.").Say(saidPool + " We must always squash commits.")
	return p
}

func TestAnInventedQuoteGetsNothingIntoTheLedger(t *testing.T) {
	p := slowOrders(t)
	out := distill(p, newDistiller(p, []item{
		{"kind": "decision", "text": "INVENTED", "step": 2, "quote": "We agreed to move everything to MongoDB."},
		{"kind": "decision", "text": "INVENTED", "step": 2, "quote": "the pool"},
		{"kind": "decision", "text": "INVENTED", "step": 2},
		{"kind": "check", "text": "INVENTED", "step": 2, "quote": saidPool},
		{"kind": "constraint", "text": "INVENTED", "step": 1, "quote": "We must always squash commits."},
		{"kind": "constraint", "text": "INVENTED", "step": 1, "quote": "cache the page in Redis"},
	}))
	if len(out.Proposals) != 0 {
		t.Errorf("recorded %+v", out.Proposals)
	}
	p.Expect(fmt.Sprint(out.Dropped), "not in the trail", "too short", "no quote", "not of a kind", "must quote the user", "does not say")
	p.Expect(p.Stored(), "!INVENTED", "!MongoDB", `!"distilled":true`)
}

func TestDistilledEntriesArePrivateProposalsUntilApproved(t *testing.T) {
	p := slowOrders(t)
	p.Must(entries.SetPolicy(t.Context(), p.Person(), "none"))
	out := distill(p, newDistiller(p, []item{poolDeadEnd(), {"kind": "constraint", "text": "INVENTED", "why": "INVENTED", "quote": saidRule}}))
	if len(out.Proposals) != 2 {
		t.Fatalf("got %+v", out)
	}
	for _, e := range out.Proposals {
		step, err := query.Show(t.Context(), p.Person(), e.Source)
		p.Must(err)
		if e.Status != "proposed" || e.Authority != "agent" || !e.Private || e.Actor.Person || !strings.Contains(step.Text, e.Quote) {
			t.Errorf("got %+v from the step %q", e, step.Text)
		}
	}
	p.Expect(p.Brief(p.Person()), "A larger pool", "Quote: “"+saidPool, "distilled from "+out.Proposals[0].Source+", proposed", "!INVENTED")
	p.Expect(exported(p), "!A larger pool", saidRule) // the user's turn is not censored for being quoted

	approved, err := entries.Approve(t.Context(), p.Person(), out.Proposals[0].ID, out.Proposals[1].ID)
	p.Must(err)
	for _, e := range approved {
		if e.Status != "current" || e.Authority != "approved" || e.Private {
			t.Errorf("approved: %+v", e)
		}
	}
	p.Expect(exported(p), "A larger pool")
}

func TestARevisedDistillationIsSharedWithoutItsQuote(t *testing.T) {
	p := slowOrders(t)
	distill(p, newDistiller(p, []item{poolDeadEnd()}))
	agenda, err := query.AgendaOf(t.Context(), p.Person(), view.Filter{})
	if err != nil || len(agenda.Proposals) != 1 || !strings.Contains(agenda.Proposals[0].Occasion.Text, saidPool) {
		t.Fatalf("%+v, error %v", agenda, err)
	}
	e, err := entries.Revise(t.Context(), p.Person(), agenda.Proposals[0].AsSeen(), view.Content{Text: "More connections"})
	if err != nil || e.Private || e.Authority != "user" || e.Quote != "" || statusOf(p, agenda.Proposals[0].ID) != "closed" {
		t.Errorf("%+v, error %v", e, err)
	}
	p.Expect(exported(p), "More connections", "!A larger pool")
}

func TestARejectedDistillationDoesNotComeBack(t *testing.T) {
	p := slowOrders(t)
	reworded := item{"kind": "finding", "text": "More connections do not help", "quote": "the pool limit moved p99"}
	d := newDistiller(p, []item{poolDeadEnd()}, []item{poolDeadEnd(), reworded})
	_, err := entries.Reject(t.Context(), p.Person(), "it was a bad measurement", distill(p, d).Proposals[0].ID)
	p.Must(err)
	d.Again = true
	if out := distill(p, d); len(out.Proposals) != 0 || strings.Count(fmt.Sprint(out.Dropped), "which is rejected") != 2 {
		t.Errorf("got %+v", out)
	}
}

func TestARetractionRetiresOnlyWhatNoPersonStandsBehind(t *testing.T) {
	const taken = "I was wrong about that, so forget it."
	p := opstest.NewProject(t)
	agents := p.Add(p.Agent("codex", ""), opstest.Draft("finding", "The sort is what is slow"))
	persons := p.Add(p.Person(), opstest.Draft("decision", "Keep the ORM"))
	s := p.Claude()
	s.Now = time.Now().Add(-time.Hour)
	s.User("This was said before anything was recorded.")
	s.Now = time.Now().Add(time.Minute)
	s.User(saidRule).Say("We will cache the page in Redis.").Say(taken)
	retract := func(id string) item {
		return item{"kind": "retraction", "text": "No longer " + id, "quote": taken, "replaces": id}
	}
	out := distill(p, newDistiller(p, []item{
		{"kind": "retraction", "text": "Too early", "quote": "before anything was recorded", "replaces": agents.Ref},
		{"id": "n1", "kind": "decision", "text": "Cache in Redis", "quote": "cache the page in Redis"},
		{"id": "n2", "kind": "constraint", "quote": saidRule},
		retract("n1"), retract("n2"), retract(agents.Ref), retract(persons.Ref),
	}))
	if len(out.Proposals) != 5 {
		t.Fatalf("got %+v", out)
	}
	p.Expect(fmt.Sprint(out.Dropped), "is older than", "only the user's words")
	statuses := func() string {
		return strings.Join([]string{statusOf(p, out.Proposals[0].ID), statusOf(p, out.Proposals[1].ID), statusOf(p, agents.ID), statusOf(p, persons.ID)}, " ")
	}
	p.Expect(statuses(), "superseded proposed superseded current")
	_, err := entries.Reject(t.Context(), p.Person(), "", out.Proposals[3].ID)
	p.Must(err)
	_, err = entries.Approve(t.Context(), p.Person(), out.Proposals[4].ID)
	p.Must(err)
	p.Expect(statuses(), "superseded proposed current superseded")
}

func TestDistillSendsOnlyWhatIsNewAndNothingPrivate(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	p := opstest.NewProject(t)
	hidden := opstest.Draft("note", "the vendor is about to be dropped")
	hidden.Private = true
	p.Add(p.Person(), hidden)
	s := p.Claude().User("First request, with " + token).Say("I noted that " + hidden.Text + ".")
	d := newDistiller(p)
	d.DryRun = true
	p.Expect(strings.Join(distill(p, d).Prompts, ""), "First request")
	p.Expect(d.sent()+p.Stored(), "!First request")

	d.DryRun = false
	distill(p, d)
	p.Expect(d.sent(), "First request", "I noted that", "!"+token, "!"+hidden.Text)
	p.Expect(strings.Join(p.Notes, "\n"), "sending to scripted at "+d.Endpoint)
	if out := distill(p, d); out.Chunks != 0 || len(d.requests) != 1 {
		t.Errorf("a repeat sent %+v", out)
	}
	s.User("Second request.")
	distill(p, d)
	p.Expect(d.requests[1], "Second request", "!First request")
}

func TestRedactingAStepNamesItsQuotersAndStopsTheirSending(t *testing.T) {
	p := slowOrders(t)
	d := newDistiller(p, []item{{"kind": "constraint", "quote": saidRule}, poolDeadEnd()})
	out := distill(p, d)
	rule, other := out.Proposals[0], out.Proposals[1]
	p.Notes = nil
	_, err := entries.Redact(t.Context(), p.Person(), rule.Source)
	p.Must(err)
	p.Expect(strings.Join(p.Notes, "\n"), "baton redact "+rule.Ref, "!"+other.Ref)
	d.Again = true
	distill(p, d)
	p.Expect(d.requests[1], other.Ref, "!"+saidRule)
}

func TestRedactingAnEntryErasesItsQuoteHoweverItWasSpaced(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("Look into it.").Say("What I found:\n- The door code is  walrus\n  umbrella nine.\n- The lift is slow.")
	e := distill(p, newDistiller(p, []item{{"kind": "finding", "text": "There is a door code", "quote": "code is walrus umbrella nine"}})).Proposals[0]
	_, err := entries.Redact(t.Context(), p.Person(), e.ID)
	p.Must(err)
	p.Expect(p.Stored(), "!walrus", "!umbrella", "What I found:", "The lift is slow.")
}

func TestDistillReadsUntidyReplies(t *testing.T) {
	one, _ := json.Marshal(poolDeadEnd())
	limited := func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "0")
		w.WriteHeader(http.StatusTooManyRequests)
	}
	for name, replies := range map[string][]any{
		"fenced":     {"Here {you} go:\n```json\n{\"entries\":[" + string(one) + "]}\n```"},
		"a list":     {`<think>{"kind":"finding","text":"x","quote":"always squash commits"}</think>[` + string(one) + "]"},
		"cut short":  {`{"entries":[` + string(one) + `,{"kind":"deci`, []item{poolDeadEnd()}},
		"prose":      {"I cannot help with that.", []item{poolDeadEnd()}},
		"not an API": {func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "<html>") }, []item{poolDeadEnd()}},
		"429":        {limited, limited, []item{poolDeadEnd()}},
	} {
		t.Run(name, func(t *testing.T) {
			p := slowOrders(t)
			d := newDistiller(p, replies...)
			if out := distill(p, d); len(out.Proposals) != 1 || out.Remaining != 0 || len(d.requests) != len(replies) {
				t.Errorf("after %d requests: %+v", len(d.requests), out)
			}
		})
	}
}

// cutOff is a reply that ends at the token limit.
func cutOff(text string) func(http.ResponseWriter, *http.Request) {
	return func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(item{"choices": []item{{"message": item{"content": text}, "finish_reason": "length"}}})
	}
}

func TestDistillSaysWhenAReplyIsCutOff(t *testing.T) {
	one, _ := json.Marshal(poolDeadEnd())
	half := `{"entries":[` + string(one) + `,{"kind":"deci`
	rule := []item{{"kind": "constraint", "quote": saidRule}}
	for name, c := range map[string]struct {
		replies                   []any
		cut, proposals, remaining int
	}{
		"the second reply has the rest": {[]any{cutOff(half), rule}, 1, 2, 0},
		"twice":                         {[]any{cutOff(half), cutOff(half)}, 2, 1, 1},
		"while thinking":                {[]any{cutOff("")}, 1, 0, 1},
		"between two entries":           {[]any{cutOff(string(one) + "\nAnd"), cutOff("")}, 2, 1, 1},
		"just after its end":            {[]any{cutOff(`{"entries":[` + string(one) + `]}`)}, 1, 1, 0},
	} {
		t.Run(name, func(t *testing.T) {
			p := slowOrders(t)
			d := newDistiller(p, c.replies...)
			out, err := distilling.Distill(t.Context(), p.Person(), d.Options)
			if out.CutOff != c.cut || len(out.Proposals) != c.proposals || out.Remaining != c.remaining || len(d.requests) != len(c.replies) {
				t.Fatalf("after %d requests: %+v (error: %v)", len(d.requests), out, err)
			}
			p.Expect(strings.Join(p.Notes, "\n"), "its token limit")
			if c.remaining == 0 {
				p.Must(err)
				return
			}
			p.Expect(fmt.Sprint(err), "cut off by its token limit", "--max-tokens")
			more := newDistiller(p, rule)
			more.MaxTokens = 30000
			if out := distill(p, more); len(out.Proposals) != 1 || out.Remaining != 0 {
				t.Errorf("with a higher limit: %+v", out)
			}
			p.Expect(more.sent(), `"max_tokens":30000`)
		})
	}
}

func TestDistillKeepsItsWorkAfterAFailure(t *testing.T) {
	p := opstest.NewProject(t)
	var long strings.Builder
	for i := range 300 {
		fmt.Fprintf(&long, "This is sentence %d of a long message. ", i)
	}
	p.Claude().Say(saidPool).User(long.String())
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	d := newDistiller(p, []item{poolDeadEnd()}, "garbage", "garbage")
	d.ChunkBytes = 4000
	out, err := distilling.Distill(t.Context(), p.Person(), d.Options)
	if err == nil || out.Chunks < 3 || out.Remaining != 1 || len(out.Proposals) != 1 {
		t.Fatalf("got %+v, %v", out, err)
	}
	for i := range 300 {
		p.Expect(d.sent(), fmt.Sprintf("This is sentence %d of a long message.", i))
	}

	slow := newDistiller(p, hang)
	slow.Timeout = 50 * time.Millisecond
	_, err = distilling.Distill(t.Context(), p.Person(), slow.Options)
	p.Expect(fmt.Sprint(err), "timed out", "1 of 1 chunk")
	if again := distill(p, d); again.Chunks != 1 || again.Remaining != 0 || statusOf(p, out.Proposals[0].ID) != "proposed" {
		t.Errorf("the next run: %+v", again)
	}
}

func TestDistillNeedsOneModel(t *testing.T) {
	p := slowOrders(t)
	for _, opts := range []distilling.Options{
		{}, {With: "cursor"}, {With: "claude", Endpoint: "http://localhost"}, {Endpoint: "http://localhost"}, {Endpoint: "localhost", Model: "m"},
		{Endpoint: "http://localhost", Model: "m", MaxTokens: -1},
	} {
		if _, err := distilling.Distill(t.Context(), p.Person(), opts); !errors.Is(err, ops.ErrInvalid) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	p.Expect(p.Stored(), "!"+saidRule)
}

func TestPassDistillsWithTheReceiverOrFallsBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the receiver is a shell script")
	}
	one, _ := json.Marshal(poolDeadEnd())
	event, _ := json.Marshal(item{"type": "item.completed", "item": item{"type": "agent_message", "text": string(one)}})
	for script, want := range map[string][]string{
		`test "$BATON_ASKING" && echo '` + string(event) + "'": {"A larger pool", "!distilling failed"},
		"echo 'usage limit reached' >&2; exit 1":               {"!A larger pool", "distilling failed", "usage limit reached"},
	} {
		p := slowOrders(t)
		bin := t.TempDir()
		p.Must(os.WriteFile(filepath.Join(bin, "codex"), []byte("#!/bin/sh\n"+script), 0o700))
		h, err := handoff.Pass(t.Context(), p.Open(txn.Options{}, "PATH="+bin), handoff.PassOptions{To: "codex", Distill: true})
		p.Must(err)
		p.Expect(h.Text+strings.Join(p.Notes, "\n"), append(want, saidRule, "sending to the model of Codex")...)
	}
}
