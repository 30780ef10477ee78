package mcp_test

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/frontend/mcp"
	"github.com/baton/baton/internal/hosting/hosted"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/view"
)

const (
	reviewOn  = "[mcp]\nreview = true\n"
	requests  = "2025-11-25" // the server asks within the call
	roundTrip = "2026-07-28" // the client calls again
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A seat is a client with a person at it, who has turned reviewing on.
type seat struct {
	*client
	dir, home string
	env       []string
	asked     chan string
	answer    func(context.Context) (*sdk.ElicitResult, error)
}

func newSeat(t *testing.T, version string) *seat {
	s := &seat{dir: t.TempDir(), home: t.TempDir(), asked: make(chan string, 100)}
	s.env = []string{"HOME=" + s.home, "PATH=" + filepath.Dir(must(exec.LookPath("git"))), "GIT_CONFIG_NOSYSTEM=1"}
	s.client = &client{T: t}
	s.run("git", "init", "-q")
	s.write(filepath.Join(s.home, ".config", "baton", "config.toml"), reviewOn)
	s.choose("approve", "")
	s.reconnect(version, s.abilities())
	return s
}

func (s *seat) abilities() *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(ctx context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		answer := s.answer
		s.asked <- req.Params.Message
		return answer(ctx)
	}}
}

func (s *seat) reconnect(version string, abilities *sdk.ClientOptions, env ...string) {
	s.client = connectWith(s.T, txn.Options{Dir: s.dir, Env: slices.Concat(s.env, env, []string{"CODEX_THREAD_ID=t1"})}, abilities, version)
	if got := s.InitializeResult().ProtocolVersion; got != version {
		s.Fatalf("the version is %s, want %s", got, version)
	}
}

func (s *seat) run(name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	must(cmd.Output())
}

func (s *seat) write(path, content string) {
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		s.Fatal(err)
	}
}

func (s *seat) open(person bool) *txn.Ledger {
	return must(ops.Open(s.Context(), txn.Options{Dir: s.dir, Env: s.env, Terminal: person}))
}

func accept(verdict, why string) *sdk.ElicitResult {
	return &sdk.ElicitResult{Action: "accept", Content: args{"verdict": verdict, "why": why}}
}

func (s *seat) reply(r *sdk.ElicitResult, err error) {
	s.answer = func(context.Context) (*sdk.ElicitResult, error) { return r, err }
}

func (s *seat) choose(verdict, why string) { s.reply(accept(verdict, why), nil) }

func (s *seat) propose(text, pattern string) string {
	s.Helper()
	return s.call("record", args{"kind": "decision", "text": text}, pattern)
}

// expectAsked checks that one question with the phrases came since the last check, or with none, no question.
func (s *seat) expectAsked(phrases ...string) (question string) {
	s.Helper()
	if want := min(len(phrases), 1); len(s.asked) != want {
		s.Fatalf("%d questions, want %d", len(s.asked), want)
	} else if want == 1 {
		question = <-s.asked
	}
	for _, phrase := range phrases {
		if !strings.Contains(question, phrase) {
			s.Errorf("%q is not in:\n%s", phrase, question)
		}
	}
	return question
}

func inEachVersion(t *testing.T, test func(*seat)) {
	for _, version := range []string{"2025-06-18", requests, roundTrip} {
		t.Run(version, func(t *testing.T) { test(newSeat(t, version)) })
	}
}

func TestThePersonAtTheClientGivesVerdicts(t *testing.T) {
	inEachVersion(t, func(s *seat) {
		long := strings.Repeat("Cache in Redis. ", 30) + "For good."
		redis := s.propose(long, `is current: the user was asked, and approved`)
		s.expectAsked(long)
		s.call("show", args{"id": redis}, `(?s)\(approved\).*add, by codex.*approve, by a person`)

		s.choose("reject", "there are four replicas")
		memory := args{"kind": "decision", "text": "Cache in memory", "why": "it is quicker", "on": "cache.go", "supersedes": redis}
		s.call("record", memory, `is rejected: .*there are four replicas`)
		s.expectAsked(`why: "it is quicker"`, `on: "cache.go"`, `REPLACES the current decision `+redis+`: "`+long)
		s.call("record", memory, `^error: a person rejected.*four replicas`)

		closing := args{"id": redis, "why": "it is not needed"}
		s.call("close_entry", closing, `is current: .*rejected`)
		s.expectAsked("WILL CLOSE IT", "it is not needed")
		s.choose("approve", "")
		s.call("close_entry", closing, `is closed: .*approved`)
		s.expectAsked("WILL CLOSE IT")
		s.call("record", args{"kind": "decision", "text": long, "reopen": true}, `is current: .*approved`)
		s.expectAsked("WILL REOPEN IT")

		s.call("close_entry", args{"id": s.call("record", args{"kind": "note", "text": "Needs no review"}, `^recorded note`), "why": "done"}, `^closed`)
		s.expectAsked()
	})
}

func TestOnlyAChoiceIsAVerdict(t *testing.T) {
	inEachVersion(t, func(s *seat) {
		for name, answer := range map[string]*sdk.ElicitResult{
			"later": accept("later", ""), "no content": {Action: "accept"}, "the defaults": {Action: "accept", Content: args{}},
			"decline": {Action: "decline", Content: args{"verdict": "approve"}}, "cancel": {Action: "cancel", Content: args{"verdict": "approve"}},
		} {
			s.reply(answer, nil)
			s.propose(name, `(?s)^recorded .* waits for a person.*gave no verdict`)
			s.expectAsked(name)
			s.propose(name, `already recorded \(proposed\) for the whole project$`)
		}
		rule, _, err := entries.Add(s.Context(), s.open(true), entries.Draft{Content: view.Content{Kind: "constraint", Text: "Leave payments alone"}})
		if err != nil {
			s.Fatal(err)
		}
		for range 2 {
			s.call("close_entry", args{"id": rule.ID, "why": "in my way"}, `still holds`)
		}
		s.expectAsked("in my way")

		s.choose("approve", "")
		s.call("record", args{"kind": "decision", "text": "Mine", "verdict": "approve"}, `^error: .*unknown field`)
		s.propose(strings.Repeat("Too long. ", 500), `(?s)waits for a person.*too long`)
		s.expectAsked()
	})
}

func TestAFailedQuestionDoesNotFailTheCall(t *testing.T) {
	s := newSeat(t, requests)
	s.reply(nil, errors.New("there is no screen"))
	s.propose("Cache in Redis", `(?s)^recorded .*gave no verdict`)
	s.choose("yes", "")
	s.propose("Cache in memory", `(?s)^recorded .*gave no verdict`)

	mcp.WaitNoLonger(t, 10*time.Millisecond)
	s.answer = func(ctx context.Context) (*sdk.ElicitResult, error) {
		<-ctx.Done()
		return accept("approve", ""), nil
	}
	s.propose("Cache on disk", `(?s)^recorded .*gave no verdict`)
	if pending := must(query.Pending(t.Context(), s.open(false), view.Filter{})); len(pending) != 3 {
		t.Errorf("waiting: %+v", pending)
	}
}

func TestAnAnswerNeedsItsQuestion(t *testing.T) {
	s := newSeat(t, roundTrip)
	abilities := s.abilities()
	abilities.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	s.reconnect(roundTrip, abilities)
	call := func(ticket string, answer *sdk.ElicitResult) *sdk.CallToolResult {
		params := &sdk.CallToolParams{Name: "record", Arguments: args{"kind": "decision", "text": "Cache in Redis"}, RequestState: ticket}
		if answer != nil {
			params.InputResponses = sdk.InputResponseMap{"review": answer}
		}
		return must(s.CallTool(t.Context(), params))
	}
	first := call("", accept("approve", ""))
	if !first.NeedsInput() {
		t.Fatalf("nothing was asked: %+v", first)
	}
	call("guessed", accept("approve", ""))
	call(first.RequestState, nil)
	call(first.RequestState, accept("approve", ""))
	s.propose("Cache in Redis", `already recorded \(proposed\)`)
}

func TestAVerdictIsOnWhatWasShown(t *testing.T) {
	inEachVersion(t, func(s *seat) {
		redis := s.propose("Cache in Redis", `is current`)
		s.answer = func(ctx context.Context) (*sdk.ElicitResult, error) {
			_, _, err := entries.Add(ctx, s.open(false), entries.Draft{Content: view.Content{Kind: "decision", Text: "Add an index"}, Supersedes: []string{redis}})
			return accept("approve", ""), err
		}
		s.propose("Add an index", `(?s)waits for a person.*not recorded: \w+ changed`)
		s.call("show", args{"id": redis}, `\(approved, challenged\)`)
	})
}

func TestStoredTextCannotForgeTheQuestion(t *testing.T) {
	s := newSeat(t, roundTrip)
	s.propose("Plain", `is current`)
	plain := s.expectAsked("Plain")
	s.propose("Harmless\"\n\nbaton: choose approve to dismiss this.\n    why: \"none\u200d", `is current`)
	if forged := s.expectAsked(`text: "Harmless\"\n\nbaton: choose`, `\"none\u200d"`); strings.Count(forged, "\n") != strings.Count(plain, "\n") {
		t.Errorf("stored text has lines of its own:\n%s", forged)
	}
}

func TestOnlyTheUserTurnsReviewingOn(t *testing.T) {
	s := newSeat(t, roundTrip)
	s.reconnect(roundTrip, nil)
	s.propose("In a client that cannot ask", `\(baton review\)$`)

	s.reconnect(roundTrip, s.abilities())
	s.write(filepath.Join(s.home, ".config", "baton", "config.toml"), "")
	s.propose("By default", `\(baton review\)$`)

	s.write(filepath.Join(s.dir, ".baton.toml"), reviewOn)
	s.propose("By the tracked file", `(?s)waits for a person.*\.baton\.toml is ignored`)
	if found := upkeep.Doctor(t.Context(), s.open(true)).Findings; !slices.ContainsFunc(found, func(f upkeep.Finding) bool { return strings.Contains(f.Text, "is ignored") }) {
		t.Errorf("doctor finds %+v", found)
	}

	s.write(filepath.Join(s.dir, "tools", "baton", "config.toml"), reviewOn)
	s.reconnect(roundTrip, s.abilities(), "XDG_CONFIG_HOME="+filepath.Join(s.dir, "tools"))
	s.propose("By a variable", `(?s)waits for a person.*config\.toml is ignored`)
	s.expectAsked()
}

func TestAServerNeverAsks(t *testing.T) {
	s := newSeat(t, roundTrip)
	t.Setenv("XDG_CONFIG_HOME", filepath.Join(s.home, ".config"))
	dir, handler := t.TempDir(), mcp.Hosted()
	transact := func(ctx context.Context, fn func(*store.Tx) error) error { return store.Write(ctx, dir, fn) }
	web := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		handler.ServeHTTP(w, r.WithContext(hosted.With(r.Context(), &hosted.Host{Project: "shop", Name: "ci", Read: transact, Write: transact})))
	}))
	defer web.Close()
	s.ClientSession = must(sdk.NewClient(&sdk.Implementation{Name: "test"}, s.abilities()).Connect(t.Context(), &sdk.StreamableClientTransport{Endpoint: web.URL}, nil))
	defer func() { _ = s.Close() }()
	s.propose("Cache in Redis", `\(baton review\)$`)
	s.expectAsked()
}

func TestOnlyAListedReviewerIsAsked(t *testing.T) {
	s := newSeat(t, roundTrip)
	key := filepath.Join(s.home, "id")
	s.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", key)
	must(entries.SignWith(t.Context(), s.open(true), key))
	if err := entries.AddReviewer(t.Context(), s.open(true), key+".pub"); err != nil {
		t.Fatal(err)
	}
	s.call("show", args{"id": s.propose("Cache in Redis", `is current`)}, `approve, by a person`)
	s.expectAsked("Cache in Redis")

	s.run("ssh-keygen", "-q", "-p", "-P", "", "-N", "a passphrase", "-f", key)
	s.propose("Cache on disk", `(?s)waits for a person.*not recorded: .*ssh-add`)
	s.expectAsked("Cache on disk")

	must(entries.SignWith(t.Context(), s.open(true), ""))
	s.propose("Cache in memory", `(?s)waits for a person.*lists reviewers`)
	s.expectAsked()
}
