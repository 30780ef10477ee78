package ops_test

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
	distilling.DistillOptions
	mu       sync.Mutex
	replies  []any
	requests []string
}

func (p *project) distiller(replies ...any) *distiller {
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

func (p *project) distill(d *distiller) distilling.Distillation {
	p.Helper()
	out, err := distilling.Distill(p.Context(), p.person(), d.DistillOptions)
	p.must(err)
	return out
}

func (p *project) statusOf(id string) string {
	p.Helper()
	e, err := query.Show(p.Context(), p.person(), id)
	p.must(err)
	return e.Status
}

func (p *project) exported() string {
	p.Helper()
	x, err := transfer.ExportTask(p.Context(), p.person(), transfer.ExportOptions{Format: "yaml"})
	p.must(err)
	return string(x.Data)
}

const (
	saidRule = "Leave the payments folder alone."
	saidPool = "Raising the pool limit moved p99 by only 2 ms."
)

func poolDeadEnd() item {
	return item{"kind": "dead_end", "text": "A larger pool", "why": "it was never saturated", "step": 2, "quote": saidPool}
}

func slowOrders(t *testing.T) *project {
	p := newProject(t)
	p.claude().User("Make /orders fast. " + saidRule + " Never cache the page in Redis.").Say(saidPool + " We must always squash commits.")
	return p
}

func TestAnInventedQuoteGetsNothingIntoTheLedger(t *testing.T) {
	p := slowOrders(t)
	out := p.distill(p.distiller([]item{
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
	p.expect(fmt.Sprint(out.Dropped), "not in the trail", "too short", "no quote", "not of a kind", "must quote the user", "does not say")
	p.expect(p.stored(), "!INVENTED", "!MongoDB", `!"distilled":true`)
}

func TestDistilledEntriesArePrivateProposalsUntilApproved(t *testing.T) {
	p := slowOrders(t)
	p.must(entries.SetPolicy(t.Context(), p.person(), "none"))
	out := p.distill(p.distiller([]item{poolDeadEnd(), {"kind": "constraint", "text": "INVENTED", "why": "INVENTED", "quote": saidRule}}))
	if len(out.Proposals) != 2 {
		t.Fatalf("got %+v", out)
	}
	for _, e := range out.Proposals {
		step, err := query.Show(t.Context(), p.person(), e.Source)
		p.must(err)
		if e.Status != "proposed" || e.Authority != "agent" || !e.Private || e.Actor.Person || !strings.Contains(step.Text, e.Quote) {
			t.Errorf("got %+v from the step %q", e, step.Text)
		}
	}
	p.expect(p.brief(p.person()), "A larger pool", "Quote: “"+saidPool, "distilled from "+out.Proposals[0].Source+", proposed", "!INVENTED")
	p.expect(p.exported(), "!A larger pool", saidRule) // the user's turn is not censored for being quoted

	approved, err := entries.Approve(t.Context(), p.person(), out.Proposals[0].ID, out.Proposals[1].ID)
	p.must(err)
	for _, e := range approved {
		if e.Status != "current" || e.Authority != "approved" || e.Private {
			t.Errorf("approved: %+v", e)
		}
	}
	p.expect(p.exported(), "A larger pool")
}

func TestARevisedDistillationIsSharedWithoutItsQuote(t *testing.T) {
	p := slowOrders(t)
	p.distill(p.distiller([]item{poolDeadEnd()}))
	agenda, err := query.AgendaOf(t.Context(), p.person(), view.Filter{})
	if err != nil || len(agenda.Proposals) != 1 || !strings.Contains(agenda.Proposals[0].Occasion.Text, saidPool) {
		t.Fatalf("%+v, error %v", agenda, err)
	}
	e, err := entries.Revise(t.Context(), p.person(), agenda.Proposals[0].AsSeen(), view.Content{Text: "More connections"})
	if err != nil || e.Private || e.Authority != "user" || e.Quote != "" || p.statusOf(agenda.Proposals[0].ID) != "closed" {
		t.Errorf("%+v, error %v", e, err)
	}
	p.expect(p.exported(), "More connections", "!A larger pool")
}

func TestARejectedDistillationDoesNotComeBack(t *testing.T) {
	p := slowOrders(t)
	reworded := item{"kind": "finding", "text": "More connections do not help", "quote": "the pool limit moved p99"}
	d := p.distiller([]item{poolDeadEnd()}, []item{poolDeadEnd(), reworded})
	_, err := entries.Reject(t.Context(), p.person(), "it was a bad measurement", p.distill(d).Proposals[0].ID)
	p.must(err)
	d.Again = true
	if out := p.distill(d); len(out.Proposals) != 0 || strings.Count(fmt.Sprint(out.Dropped), "which is rejected") != 2 {
		t.Errorf("got %+v", out)
	}
}

func TestARetractionRetiresOnlyWhatNoPersonStandsBehind(t *testing.T) {
	const taken = "I was wrong about that, so forget it."
	p := newProject(t)
	agents := p.add(p.agent("codex", ""), draft("finding", "The sort is what is slow"))
	persons := p.add(p.person(), draft("decision", "Keep the ORM"))
	s := p.claude()
	s.Now = time.Now().Add(-time.Hour)
	s.User("This was said before anything was recorded.")
	s.Now = time.Now().Add(time.Minute)
	s.User(saidRule).Say("We will cache the page in Redis.").Say(taken)
	retract := func(id string) item {
		return item{"kind": "retraction", "text": "No longer " + id, "quote": taken, "replaces": id}
	}
	out := p.distill(p.distiller([]item{
		{"kind": "retraction", "text": "Too early", "quote": "before anything was recorded", "replaces": agents.Ref},
		{"id": "n1", "kind": "decision", "text": "Cache in Redis", "quote": "cache the page in Redis"},
		{"id": "n2", "kind": "constraint", "quote": saidRule},
		retract("n1"), retract("n2"), retract(agents.Ref), retract(persons.Ref),
	}))
	if len(out.Proposals) != 5 {
		t.Fatalf("got %+v", out)
	}
	p.expect(fmt.Sprint(out.Dropped), "is older than", "only the user's words")
	statuses := func() string {
		return strings.Join([]string{p.statusOf(out.Proposals[0].ID), p.statusOf(out.Proposals[1].ID), p.statusOf(agents.ID), p.statusOf(persons.ID)}, " ")
	}
	p.expect(statuses(), "superseded proposed superseded current")
	_, err := entries.Reject(t.Context(), p.person(), "", out.Proposals[3].ID)
	p.must(err)
	_, err = entries.Approve(t.Context(), p.person(), out.Proposals[4].ID)
	p.must(err)
	p.expect(statuses(), "superseded proposed current superseded")
}

func TestDistillSendsOnlyWhatIsNewAndNothingPrivate(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3dE6gH9", 4)
	p := newProject(t)
	hidden := draft("note", "the vendor is about to be dropped")
	hidden.Private = true
	p.add(p.person(), hidden)
	s := p.claude().User("First request, with " + token).Say("I noted that " + hidden.Text + ".")
	d := p.distiller()
	d.DryRun = true
	p.expect(strings.Join(p.distill(d).Prompts, ""), "First request")
	p.expect(d.sent()+p.stored(), "!First request")

	d.DryRun = false
	p.distill(d)
	p.expect(d.sent(), "First request", "I noted that", "!"+token, "!"+hidden.Text)
	p.expect(strings.Join(p.notes, "\n"), "sending to scripted at "+d.Endpoint)
	if out := p.distill(d); out.Chunks != 0 || len(d.requests) != 1 {
		t.Errorf("a repeat sent %+v", out)
	}
	s.User("Second request.")
	p.distill(d)
	p.expect(d.requests[1], "Second request", "!First request")
}

func TestRedactingAStepNamesItsQuotersAndStopsTheirSending(t *testing.T) {
	p := slowOrders(t)
	d := p.distiller([]item{{"kind": "constraint", "quote": saidRule}, poolDeadEnd()})
	out := p.distill(d)
	rule, other := out.Proposals[0], out.Proposals[1]
	p.notes = nil
	_, err := entries.Redact(t.Context(), p.person(), rule.Source)
	p.must(err)
	p.expect(strings.Join(p.notes, "\n"), "baton redact "+rule.Ref, "!"+other.Ref)
	d.Again = true
	p.distill(d)
	p.expect(d.requests[1], other.Ref, "!"+saidRule)
}

func TestRedactingAnEntryErasesItsQuoteHoweverItWasSpaced(t *testing.T) {
	p := newProject(t)
	p.claude().User("Look into it.").Say("What I found:\n- The door code is  walrus\n  umbrella nine.\n- The lift is slow.")
	e := p.distill(p.distiller([]item{{"kind": "finding", "text": "There is a door code", "quote": "code is walrus umbrella nine"}})).Proposals[0]
	_, err := entries.Redact(t.Context(), p.person(), e.ID)
	p.must(err)
	p.expect(p.stored(), "!walrus", "!umbrella", "What I found:", "The lift is slow.")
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
			d := p.distiller(replies...)
			if out := p.distill(d); len(out.Proposals) != 1 || out.Remaining != 0 || len(d.requests) != len(replies) {
				t.Errorf("after %d requests: %+v", len(d.requests), out)
			}
		})
	}
}

func TestDistillKeepsItsWorkAfterAFailure(t *testing.T) {
	p := newProject(t)
	var long strings.Builder
	for i := range 300 {
		fmt.Fprintf(&long, "This is sentence %d of a long message. ", i)
	}
	p.claude().Say(saidPool).User(long.String())
	hang := func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }
	d := p.distiller([]item{poolDeadEnd()}, "garbage", "garbage")
	d.ChunkBytes = 4000
	out, err := distilling.Distill(t.Context(), p.person(), d.DistillOptions)
	if err == nil || out.Chunks < 3 || out.Remaining != 1 || len(out.Proposals) != 1 {
		t.Fatalf("got %+v, %v", out, err)
	}
	for i := range 300 {
		p.expect(d.sent(), fmt.Sprintf("This is sentence %d of a long message.", i))
	}

	slow := p.distiller(hang)
	slow.Timeout = 50 * time.Millisecond
	_, err = distilling.Distill(t.Context(), p.person(), slow.DistillOptions)
	p.expect(fmt.Sprint(err), "timed out", "1 of 1 chunk")
	if again := p.distill(d); again.Chunks != 1 || again.Remaining != 0 || p.statusOf(out.Proposals[0].ID) != "proposed" {
		t.Errorf("the next run: %+v", again)
	}
}

func TestDistillNeedsOneModel(t *testing.T) {
	p := slowOrders(t)
	for _, opts := range []distilling.DistillOptions{
		{}, {With: "cursor"}, {With: "claude", Endpoint: "http://localhost"}, {Endpoint: "http://localhost"}, {Endpoint: "localhost", Model: "m"},
	} {
		if _, err := distilling.Distill(t.Context(), p.person(), opts); !errors.Is(err, ops.ErrInvalid) {
			t.Errorf("%+v: %v", opts, err)
		}
	}
	p.expect(p.stored(), "!"+saidRule)
}

func TestPassDistillsWithTheReceiverOrFallsBack(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the receiver is a shell script")
	}
	one, _ := json.Marshal(poolDeadEnd())
	for script, want := range map[string][]string{
		`test "$BATON_ASKING" && echo '` + string(one) + "'": {"A larger pool", "!distilling failed"},
		"echo 'usage limit reached' >&2; exit 1":             {"!A larger pool", "distilling failed", "usage limit reached"},
	} {
		p := slowOrders(t)
		bin := t.TempDir()
		p.must(os.WriteFile(filepath.Join(bin, "codex"), []byte("#!/bin/sh\n"+script), 0o700))
		h, err := handoff.Pass(t.Context(), p.open(txn.Options{}, "PATH="+bin), handoff.PassOptions{To: "codex", Distill: true})
		p.must(err)
		p.expect(h.Text+strings.Join(p.notes, "\n"), append(want, saidRule, "sending to the model of Codex")...)
	}
}
