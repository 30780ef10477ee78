package syncer_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/syncer"
)

func briefOf(p *opstest.Project) string {
	return opstest.Must(briefing.Current(p.Context(), p.Person(), briefing.Options{})).Text
}

func redact(p *opstest.Project, id string) { opstest.Must(entries.Redact(p.Context(), p.Person(), id)) }

func TestJoiningAServerTakesNothingBack(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	rule := p.Add(p.Person(), opstest.Draft("constraint", "Never touch the payment path"))
	approved, rejected := p.Propose("Fix it in the query"), p.Propose("Drop the orders table")
	p.Approve(approved)
	opstest.Must(entries.Reject(t.Context(), p.Person(), "it holds the only copy", rejected))
	opstest.Must(entries.Close(t.Context(), p.Agent("codex", "s1"), rule.ID, "it is in my way"))
	opstest.Must(entries.Reject(t.Context(), p.Person(), "it stays", rule.ID))
	opstest.Must(effects.Begin(t.Context(), p.Agent("codex", "s1"), effects.Intent{Key: "refund"}))
	opstest.Must(effects.Settle(t.Context(), p.Person(), "refund", "not-done", ""))
	p.Must(entries.SetPolicy(t.Context(), p.Person(), "none"))
	waived := p.Propose("Use pgx")

	h.Join(p)
	p.Expect(p.State(), rule.ID+" current user", approved+" current approved", rejected+" rejected", waived+" current")
	p.Expect(briefOf(p), "approved by a person in this clone, unconfirmed by a reviewer", "!IN DOUBT", "!proposed,")
	p.Expect(h.Call(hub.Reader, "GET", "/pending", ""), "payment path", "in the query", `"action":"approve"`, "!orders table", "!in my way")
	p.Expect(h.Call(hub.Reader, "GET", "/effects/refund", ""), `"state":"not-done"`)
	opstest.Must(effects.Begin(t.Context(), p.Agent("codex", "s1"), effects.Intent{Key: "refund"}))

	// The person can still replace what only their clone goes by, and reviewers have the last word.
	newer := p.Add(p.Person(), opstest.Replacing(opstest.Draft("constraint", "Ask before you touch payments"), rule))
	p.Sync()
	p.Expect(p.State(), rule.ID+" superseded", newer.ID+" current user")
	h.Call(hub.Reviewer, "POST", "/entries/"+newer.ID+"/approve", "")
	h.Call(hub.Reviewer, "POST", "/entries/"+approved+"/reject", `{"why":"it is too slow"}`)
	p.Sync()
	p.Expect(p.State(), approved+" rejected")
	if u := p.Show(newer.ID).Unconfirmed; u != nil {
		t.Errorf("it is still %s", u.Phrase())
	}
	p.ExpectSound()
}

func TestAPersonWhoIsNoReviewerErasesOnlyTheirOwnWordsForAll(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	tm := opstest.NewTeamOn(t, h, 2)
	me, other := tm.Clones[0], tm.Clones[1]
	theirs := other.Add(other.Person(), opstest.Draft("note", "The replica lags")).ID
	other.Sync()
	sent := me.Propose("The door code is marlin")
	me.Sync()
	other.Sync()
	unsent := me.Propose("The safe code is heron")
	for _, id := range []string{theirs, sent, unsent} {
		redact(me, id)
	}
	for _, p := range []*opstest.Project{me, other, me} {
		p.Sync()
		p.ExpectSound()
	}
	me.Expect(me.Stored(), "!replica lags", "!marlin", "!heron")
	other.Expect(other.Stored(), "replica lags", "!marlin", "!heron")
	me.Expect(h.Call(hub.Reader, "GET", "/entries?all=true", ""), "replica lags", `"action":"redact"`, "!marlin", "!heron")
}

func TestAListingLeavesAnErasureThatItHadNotSeen(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	lead, eraser := tm.Clones[0], tm.Clones[1]
	id := lead.Add(lead.Person(), opstest.Draft("note", "The door code is marlin")).ID
	tm.ExpectStatus(nil)
	redact(eraser, id)
	eraser.Sync()
	lead.Must(entries.AddReviewer(t.Context(), lead.Person(), lead.SSHKey().Public))
	tm.ExpectStatus(nil)
	eraser.Expect(tm.Hub.Reachable()+eraser.Stored(), "!marlin")
	lead.Expect(fmt.Sprint(lead.Notes)+lead.Stored(), "no reviewer signed the redaction", "marlin")

	// It may have been a forger's, so a reviewer can share the text again. Where it was erased, it stays so.
	opstest.Must(entries.Reject(t.Context(), lead.Person(), "that door is gone", id))
	tm.ExpectStatus(nil)
	if s := eraser.Sync(); s.Pushed > 0 {
		t.Errorf("the clones do not come to rest: %+v", s)
	}
	lead.Expect(tm.Hub.Reachable(), "marlin")
	eraser.Expect(eraser.Stored(), "!marlin")
}

func TestARejectionReachesTheNextAgent(t *testing.T) {
	t.Parallel()
	const reason = "we will not run another service"
	p := opstest.NewProject(t)
	opstest.Must(entries.Reject(t.Context(), p.Person(), reason, p.Propose("Add a Redis cache")))
	p.Expect(briefOf(p), "REJECTED the decision “Add a Redis cache”, because “"+reason)

	again := opstest.Draft("decision", "add a Redis cache.")
	again.Why = "it takes load off the database"
	_, _, err := entries.Add(t.Context(), p.Agent("claude", "s2"), again)
	if !errors.Is(err, ops.ErrRefused) {
		t.Fatalf("the same words again: %v", err)
	}
	p.Expect(err.Error(), reason)

	for text, isLike := range map[string]bool{
		"Add Redis caching": true, "Use a Redis cache": true, "Do not add a Redis cache": false, "Add an index": false,
	} {
		if old := p.Show(p.Propose(text)).RejectedBefore; (old != nil) != isLike || isLike && old.Reason != reason {
			t.Errorf("%q is like %+v", text, old)
		}
	}
	p.Expect(briefOf(p), "Use a Redis cache. Ask before you act on it. The user REJECTED")
	p.Add(p.Person(), again) // a person may change their mind
}

func TestAnEntryIsNotSentOnceItsTextIsKnownToBeASecret(t *testing.T) {
	t.Parallel()
	for _, server := range []*opstest.Server{nil, opstest.NewServer(t)} {
		p := opstest.NewTeamOn(t, server, 1).Clones[0]
		id := p.Propose("Reach the cache with kestrel-4471-maple")
		p.File(".env", "CACHE_PASSWORD=kestrel-4471-maple\n")
		s, err := syncer.Sync(t.Context(), p.Person(), syncer.Options{Agree: opstest.Yes})
		if !errors.Is(err, ops.ErrRefused) || s.Sent > 0 {
			t.Fatalf("%+v, %v", s, err)
		}
		p.Expect(err.Error(), "baton redact "+id[:8], "!kestrel")
		redact(p, id)
		p.Sync()
	}
}

func TestJoiningKeepsWhatThePolicyHeldBack(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	p.Must(entries.SetPolicy(t.Context(), p.Person(), "all"))
	next := opstest.Draft("next", "Run the migration by hand")
	next.Project = true
	own := p.Add(p.Person(), next).ID
	next.Text = "Drop the orders table"
	proposed := p.Add(p.Agent("codex", "s1"), next).ID
	h.Join(p)
	p.Expect(p.State(), own+" current", proposed+" proposed")
}

func TestACheckThatItsOwnCloneRejectedStaysSoOnTheServer(t *testing.T) {
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	check := p.Add(p.Agent("codex", "s1"), opstest.Draft("check", "Staging is wiped")).ID
	opstest.Must(entries.Reject(t.Context(), p.Person(), "never", check))
	h.Join(p)
	p.Expect(h.Call(hub.Reader, "GET", "/entries/"+check, ""), `"status":"rejected"`, `"unconfirmed":{`)
	p.Expect(h.Call(hub.Reviewer, "POST", "/entries/"+check+"/reject", `{"why":"agreed"}`), `"status":"rejected"`, `!"unconfirmed":{`)
}

func TestErasingOnesOwnCopyOfARuleLeavesTheReviewers(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 2)
	lead, stale := tm.Clones[0], tm.Clones[1]
	rule := opstest.Draft("constraint", "Leave payments alone")
	lead.Must(entries.AddReviewer(t.Context(), lead.Person(), lead.SSHKey().Public))
	lead.Add(lead.Person(), rule)
	lead.Sync()
	redact(stale, stale.Add(stale.Person(), rule).ID)
	tm.ExpectStatus(nil)
	lead.Expect(tm.Hub.Reachable(), "payments")
	stale.Expect(stale.Stored(), "!payments")
}

func TestAReviewerWhoseKeyIsGoneCanStillErase(t *testing.T) {
	t.Parallel()
	tm := opstest.NewTeam(t, 1)
	p := tm.Clones[0]
	key := p.SSHKey()
	p.Must(entries.AddReviewer(t.Context(), p.Person(), key.Public))
	id := p.Add(p.Person(), opstest.Draft("note", "The door code is marlin")).ID
	p.Must(os.WriteFile(key.SSH, nil, 0o600))
	redact(p, id)
	p.Sync()
	p.Expect(p.Stored()+tm.Hub.Reachable(), "!marlin")
}

func TestASuccessThatCameMeanwhileIsNotSettledAway(t *testing.T) {
	t.Parallel()
	h := opstest.NewServer(t)
	h.Call(hub.Agent, "POST", "/effects", `{"key":"pay"}`)
	h.Call(hub.Agent, "POST", "/effects/pay/settle", `{"outcome":"done"}`)
	p := opstest.NewProject(t)
	p.Expect(h.Call(hub.Reviewer, "POST", "/effects/pay/settle", `{"outcome":"not-done"}`), "409", "recorded as done")
	p.Expect(h.Call(hub.Agent, "POST", "/effects/pay/settle", `{"outcome":"not-done","force":true}`), "409")
	p.Expect(h.Call(hub.Reviewer, "POST", "/effects/pay/settle", `{"outcome":"not-done","force":true}`), `"state":"not-done"`)
}
