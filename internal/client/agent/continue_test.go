package agent_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent"
	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/client/clienttest"
	"github.com/baton/baton/internal/core/trail"
)

func TestNudges(t *testing.T) {
	claude := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("fix it").Say("Fixed.")
	claude.Message("user", "Stop hook feedback:\n"+clienttest.Nudge, object{"isMeta": true})
	codex := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("fix it").Say("Fixed.")
	codex.Item(object{"type": "message", "role": "user", "content": []object{{"text": `<hook_prompt hook_run_id="stop:1">` + clienttest.Nudge + "</hook_prompt>"}}})

	all := []*transcript{claude, codex}
	for _, client := range []string{"copilot", "cursor", "gemini", "pi", "vscode"} {
		all = append(all, starters[client](t, t.TempDir(), clienttest.Project).User("fix it").Say("Fixed.").User(clienttest.Nudge))
	}
	for _, s := range all {
		s.Say("I will.").Run("baton add todo docs", 0, "").Say("Recorded.")
		clienttest.CheckNudge(t, clienttest.Read(t, s.Path))
		clienttest.CheckPieces(t, s)
		s.User("and the docs?").Say("Which page?")
		if got, want := clienttest.Facts(clienttest.Read(t, s.Path)), "answered | fix it\nanswered | and the docs?\nwaiting | Which page?"; got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
	}

	claude.Message("user", "Stop hook feedback:\n"+clienttest.Nudge, object{"isMeta": true}).Say("Recorded.")
	claude.User("<task-notification><task-id>a</task-id></task-notification>").Say("The build passed.")
	if steps := clienttest.Read(t, claude.Path).Steps(); steps[len(steps)-1].Text != "The build passed." {
		t.Errorf("the reply to a notification is lost: %+v", steps)
	}
}

func TestUsage(t *testing.T) {
	reply := func(model string, input int) object {
		return object{"content": "ok", "model": model, "usage": object{"input_tokens": input, "cache_read_input_tokens": 200, "cache_creation_input_tokens": 30}}
	}
	claude := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Record(object{"type": "assistant", "message": reply("opus", 4)})
	claude.Record(object{"type": "assistant", "message": reply("<synthetic>", 5)}).Record(object{"type": "assistant", "isSidechain": true, "message": reply("haiku", 6)})
	clienttest.CheckUsage(t, claude.Path, trail.Usage{Tokens: 234})
	clienttest.CheckCompacted(t, claude.Message("user", "so far", object{"isCompactSummary": true}).Path, "so far")

	codex := agenttest.Codex(t, t.TempDir(), clienttest.Project, nil).User("go").Event(object{
		"type": "token_count", "info": object{"last_token_usage": object{"input_tokens": 900}, "model_context_window": 1000},
		"rate_limits": object{"primary": object{"used_percent": 12, "resets_at": 1}, "secondary": object{"used_percent": 91.5, "resets_at": 1800000000}},
	}).Event(object{"type": "token_count", "info": nil, "rate_limits": object{"primary": nil}})
	clienttest.CheckUsage(t, codex.Path, trail.Usage{Tokens: 900, Window: 1000, Plan: 91.5, Resets: time.Unix(1800000000, 0).UTC()})
	clienttest.CheckCompacted(t, codex.Record(object{"type": "compacted", "payload": object{"message": ""}}).Path, "")
}

func TestReadingFromSomeSteps(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project).User("go").Say("Started.").User("go on")
	s.Call("a", "Agent", object{"description": "Fix"}).Result("a", "done", false, nil)
	s.Call("b", "Bash", object{"command": "make test"}).Result("b", "running", false, object{"backgroundTaskId": "w"})
	for i := range 20 {
		s.Edit(fmt.Sprint(i, ".go"))
	}
	first := clienttest.Read(t, s.Path)
	all := first.Steps()
	some := slices.Concat(all[1:2], all[4:5], all[len(all)-3:])

	s.User("<task-notification><task-id>w</task-id><summary>failed with exit code 2</summary></task-notification>").Edit("new.go")
	s.User("<command-name>/brand-new</command-name>").User("<local-command-stdout>Set</local-command-stdout>")
	sub := agenttest.Claude(t, t.TempDir(), clienttest.Project)
	sub.Path = filepath.Join(strings.TrimSuffix(s.Path, ".jsonl"), "subagents", "agent-x.jsonl")
	sub.Edit("fixed.go")

	r, err := agent.Read(t.Context(), first.Session, some, nil)
	whole := clienttest.Read(t, s.Path).Steps()
	if want := slices.Concat(whole[4:5], whole[len(all):]); err != nil || len(want) != 4 || !reflect.DeepEqual(r.Changed(), want) {
		t.Fatalf("changed\n%+v\nwant\n%+v\nerror %v", r.Changed(), want, err)
	}

	if agent.Behind(*r.Session) {
		t.Error("behind after reading all")
	}
	if sub.Edit("more.go"); !agent.Behind(*r.Session) {
		t.Error("not behind a subagent's new work")
	}
}

func TestAnEndedContextKeepsProgress(t *testing.T) {
	s := agenttest.Claude(t, t.TempDir(), clienttest.Project)
	for i := range 300 {
		s.User(fmt.Sprint("turn ", i)).Say("ok")
	}
	session, _ := agent.Identify(s.Path)
	ctx, cancel := context.WithCancel(t.Context())
	part, err := agent.Read(ctx, &session, nil, &agent.ReadOptions{Progress: func(_, _ int64) { cancel() }})
	if !errors.Is(err, context.Canceled) || part.LastSeq() == 0 || part.LastSeq() == 600 || !agent.Behind(session) {
		t.Fatalf("%d steps, error %v", part.LastSeq(), err)
	}
	rest, err := agent.Read(t.Context(), &session, part.Steps(), nil)
	if err != nil || len(rest.Changed()) != 600-part.LastSeq() || !reflect.DeepEqual(rest.Steps(), clienttest.Read(t, s.Path).Steps()) || agent.Behind(session) {
		t.Errorf("%d more steps, error %v", len(rest.Changed()), err)
	}
}

func TestRecent(t *testing.T) {
	home, start := t.TempDir(), time.Now().Add(-time.Hour)
	var ids []string
	for i := range 7 {
		s := agenttest.Claude(t, home, clienttest.Project)
		if i%2 == 1 {
			s = agenttest.Codex(t, home, clienttest.Project, nil)
		}
		clienttest.Touch(t, s.User("go").Path, start.Add(time.Duration(i)*time.Minute))
		ids = slices.Insert(ids, 0, s.ID)
	}
	agenttest.Codex(t, home, clienttest.Project, object{"thread_source": "subagent"}).User("review")
	agenttest.Codex(t, home, "/work/other", nil).User("go")

	for since, want := range map[time.Time][]string{{}: ids[:5], start.Add(270 * time.Second): ids[:2], time.Now().Add(time.Hour): nil} {
		var got []string
		for _, s := range agent.Recent(agent.Env{"HOME=" + home}, clienttest.Project, func(dir string) bool { return dir == clienttest.Project }, since) {
			got = append(got, s.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("since %v: got %v, want %v", since, got, want)
		}
	}
}
