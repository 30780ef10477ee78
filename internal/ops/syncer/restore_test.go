package syncer_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/baton/baton/internal/core/snapshot"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
)

// post sends a request that must succeed, and returns the id in its answer, if there is one.
func post(h *opstest.Server, role hub.Role, path, body string) string {
	h.Helper()
	answer := h.Call(role, "POST", path, body)
	if !strings.HasPrefix(answer, "20") {
		h.Fatalf("POST %s: %s", path, answer)
	}
	var made struct {
		ID string `json:"id"`
	}
	_, members, _ := strings.Cut(answer, "{")
	_ = json.Unmarshal([]byte("{"+members), &made)
	return made.ID
}

// eachRestore runs a test for each way to put a backup back.
func eachRestore(t *testing.T, test func(t *testing.T, h *opstest.Server, restore func(opstest.ServerBackup))) {
	t.Parallel()
	for name, restore := range map[string]func(*opstest.Server, opstest.ServerBackup){
		"the database": (*opstest.Server).RestoreDatabase,
		"the folder":   (*opstest.Server).RestoreFolder,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := opstest.NewServer(t)
			test(t, h, func(b opstest.ServerBackup) { restore(h, b) })
		})
	}
}

func TestARestoreBringsNoErasedTextBack(t *testing.T) {
	eachRestore(t, func(t *testing.T, h *opstest.Server, restore func(opstest.ServerBackup)) {
		tm := opstest.NewTeamOn(t, h, 1)
		stale := tm.Clones[0] // it has both texts, and sees neither redaction before the restore
		early := post(h, hub.Agent, "/entries", `{"kind":"note","text":"The gate opens to walrus"}`)
		asked := post(h, hub.Agent, "/entries", `{"kind":"note","text":"Only an agent wants this gone"}`)
		backup := h.Backup()
		late := stale.Add(stale.Agent("codex", "s1"), opstest.Draft("note", "The safe opens to narwhal")).ID
		stale.Sync()
		post(h, hub.Reviewer, "/entries/"+early+"/redact", `{}`)
		post(h, hub.Reviewer, "/entries/"+late+"/redact", `{}`)
		post(h, hub.Agent, "/entries/"+asked+"/redact", `{}`)
		for range 2 {
			restore(backup)
			stale.Expect(h.Call(hub.Reader, "GET", "/events", ""), "!walrus", "Only an agent")
			h.Call(hub.Agent, "POST", "/entries", `{"kind":"note","text":"The safe opens to narwhal"}`)
			stale.Expect(h.Call(hub.Reader, "GET", "/entries?all=true", ""), "!walrus", "!narwhal", "Only an agent")
		}
		tm.ExpectStatus(map[string]string{early: "redacted", late: "redacted", asked: "current"})
		for _, stored := range []string{h.Stored(), stale.Stored()} {
			if strings.Contains(stored, "walrus") || strings.Contains(stored, "narwhal") {
				t.Error("erased text is on a disk")
			}
		}
	})
}

func TestARestoreGrantsNoKeyAgain(t *testing.T) {
	eachRestore(t, func(t *testing.T, h *opstest.Server, restore func(opstest.ServerBackup)) {
		tm := opstest.NewTeamOn(t, h, 2)
		actor, other := tm.Clones[0], tm.Clones[1]
		settle := func(role hub.Role, key, outcome string) {
			post(h, role, "/effects/"+key+"/settle", fmt.Sprintf(`{"outcome":%q,"why":"as seen","force":true}`, outcome))
		}
		begin := func(keys ...string) {
			for _, key := range keys {
				post(h, hub.Agent, "/effects", fmt.Sprintf(`{"key":%q}`, key))
			}
		}
		begin("begun-before", "mistaken", "tried-again")
		settle(hub.Agent, "mistaken", "done")
		settle(hub.Reviewer, "tried-again", "not-done")
		backup := h.Backup()
		begin("done", "doubt", "failed", "freed", "tried-again")
		settle(hub.Agent, "begun-before", "done")
		settle(hub.Agent, "done", "done")
		settle(hub.Reviewer, "failed", "failed")
		settle(hub.Reviewer, "freed", "not-done")
		settle(hub.Reviewer, "mistaken", "not-done")
		const script = "echo sent"
		opstest.Must(runOnce(t, actor, effects.Intent{Key: "mail"}, script))
		restore(backup)

		for key, state := range map[string]string{
			"begun-before": "done", "done": "done", "mail": "done",
			"doubt": "in-doubt", "tried-again": "in-doubt", "failed": "failed",
		} {
			answer := h.Call(hub.Agent, "POST", "/effects", fmt.Sprintf(`{"key":%q}`, key))
			other.Expect(answer, "409 Conflict", fmt.Sprintf(`"state":%q`, state))
		}
		begin("freed", "mistaken")
		if again, err := runOnce(t, other, effects.Intent{Key: "mail"}, script); err != nil || again.Ran {
			t.Errorf("without the clone that acted: ran %v, error %v", again.Ran, err)
		}
		if _, err := runOnce(t, other, effects.Intent{Key: "doubt"}, script); !errors.Is(err, ops.ErrInDoubt) {
			t.Errorf("a key in doubt: %v", err)
		}
		other.ExpectSound()

		tm.ExpectStatus(nil)
		other.Expect(h.Call(hub.Reader, "GET", "/effects/mail", ""), `"state":"done"`, script)
		if actor.State() != other.State() {
			t.Errorf("the clones differ:\n%s\n%s", actor.State(), other.State())
		}
	})
}

// What is written again comes last in the fold, and yet must not beat a done that the server never saw.
func TestARedoneOutcomeYieldsToDone(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	p := opstest.NewTeamOn(t, h, 1).Clones[0]
	l := p.Agent("codex", "s1")
	opstest.Must(effects.Begin(t.Context(), l, effects.Intent{Key: "mail"}))
	h.Down.Store(true)
	opstest.Must(effects.Settle(t.Context(), l, "mail", "done", ""))
	h.Down.Store(false)
	post(h, hub.Reviewer, "/effects/mail/settle", `{"outcome":"not-done"}`)
	h.Restore()
	p.Sync()
	p.Expect(h.Call(hub.Reader, "GET", "/effects/mail", ""), `"state":"done"`)
}

func TestARestoreRevivesNothingThatWasRejected(t *testing.T) {
	eachRestore(t, func(t *testing.T, h *opstest.Server, restore func(opstest.ServerBackup)) {
		tm := opstest.NewTeamOn(t, h, 1)
		propose := func(text string) string {
			return post(h, hub.Agent, "/entries", fmt.Sprintf(`{"kind":"decision","text":%q}`, text))
		}
		rejected, pardoned, regretted := propose("Drop the orders table"), propose("Add an index"), propose("Cache it")
		backup := h.Backup()
		post(h, hub.Reviewer, "/entries/"+regretted+"/approve", `{}`)
		tm.Clones[0].Sync() // it will send the approval, and knows nothing of the rejection
		for _, id := range []string{regretted, rejected, pardoned} {
			post(h, hub.Reviewer, "/entries/"+id+"/reject", `{"why":"no"}`)
		}
		post(h, hub.Reviewer, "/entries/"+pardoned+"/approve", `{}`)
		restore(backup)
		tm.ExpectStatus(map[string]string{rejected: "rejected", regretted: "rejected", pardoned: "proposed"})
	})
}

func TestARestoreGivesNoAccessBack(t *testing.T) {
	eachRestore(t, func(t *testing.T, h *opstest.Server, restore func(opstest.ServerBackup)) {
		tm := opstest.NewTeamOn(t, h, 3)
		list := func(path string, key entries.Key) { post(h, hub.Admin, path, fmt.Sprintf(`{"key":%q}`, key.Public)) }
		early, late, back := tm.Clones[0].SSHKey(), tm.Clones[1].SSHKey(), tm.Clones[2].SSHKey()
		list("/reviewers", early)
		list("/reviewers", back)
		var token hub.Token
		_, made, _ := strings.Cut(h.Call(hub.Admin, "POST", "/tokens", `{"name":"leaver","role":"reader"}`), "{")
		tm.Hub.Must(json.Unmarshal([]byte("{"+made), &token))
		backup := h.Backup()
		list("/reviewers", late)
		tm.Clones[1].Sync() // it will send its listing, and knows nothing of its removal
		for _, key := range []entries.Key{early, late, back} {
			list("/reviewers/remove", key)
		}
		list("/reviewers", back)
		post(h, hub.Admin, "/tokens/"+token.ID+"/revoke", `{}`)
		restore(backup)

		h.Tokens["leaver"] = token.Secret
		tm.Hub.Expect(h.Call("leaver", "GET", "/entries", ""), "401 Unauthorized")
		tm.Hub.Expect(h.Call(hub.Admin, "GET", "/tokens", ""), `"revoked":true`)
		tm.ExpectStatus(nil)
		listed := h.Call(hub.Reader, "GET", "/reviewers", "")
		tm.Hub.Expect(listed, back.Fingerprint, "!"+early.Fingerprint, "!"+late.Fingerprint)
	})
}

func TestATextThatTheServerLacksIsSuppliedLater(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 1)
	author := tm.Clones[0]
	var ids []string
	for _, text := range []string{"Pool is fine", "Between them", "Index is used", "The gate opens to walrus"} {
		ids = append(ids, author.Add(author.Agent("codex", "s1"), opstest.Draft("note", text)).ID)
	}
	author.Sync()

	// After a restore, somebody is first to send the events, and leaves their text out.
	_, page, _ := strings.Cut(h.Call(hub.Reader, "GET", "/events", ""), "{")
	var pulled snapshot.Pull
	author.Must(json.Unmarshal([]byte("{"+page), &pulled))
	for i, e := range pulled.Events {
		if !strings.Contains(fmt.Sprint(e.Bodies), "Between") {
			pulled.Events[i].Bodies = nil
		}
	}
	h.Restore()
	post(h, hub.Agent, "/events", string(opstest.Must(json.Marshal(pulled.Batch))))
	post(h, hub.Reviewer, "/entries/"+ids[3]+"/redact", `{}`)
	reader := tm.Clone()
	reader.Expect(reader.State(), "Between them", "!Pool is fine")

	tm.Clones = append(tm.Clones, reader)
	tm.ExpectStatus(map[string]string{ids[0]: "current", ids[3]: "redacted"})
	for _, shown := range []string{reader.State(), h.Call(hub.Reader, "GET", "/entries?all=true", "")} {
		reader.Expect(shown, "Pool is fine", "Index is used", "!walrus")
	}
}
