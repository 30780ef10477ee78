package ledger

import (
	"bytes"
	"crypto/ed25519"
	"strings"
	"testing"

	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/pubkey"
)

// A keyholder writes a person's events in a log of their own.
type keyholder struct {
	Head
	private ed25519.PrivateKey
	public  pubkey.Key
}

func newKeyholder(name string) *keyholder {
	private := ed25519.NewKeyFromSeed(bytes.Repeat([]byte(name), ed25519.SeedSize))
	public, _ := ssh.NewPublicKey(private.Public())
	return &keyholder{Head{Log: strings.Repeat(name, 32)}, private, pubkey.Of(public)}
}

// write signs e for the project of r, has change tamper with it, and returns it as it would be read.
func (k *keyholder) write(t *testing.T, r Roster, clock int64, e Event, change func(*Event)) Event {
	e.Actor.Person, e.Signer = true, k.public
	if e.Sig = ed25519.Sign(k.private, r.Statement(k.Place(e, clock))); change != nil {
		change(&e)
	}
	e, err := ParseEvent(k.Append(e, clock).Data)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWhoseApprovalCounts(t *testing.T) {
	lead, stranger := newKeyholder("a"), newKeyholder("b")
	listing := lead.write(t, Roster{}, 100, Event{Op: OpReviewers, List: []pubkey.Key{lead.public}}, nil)
	roster := RosterAfter([]Event{listing})
	elsewhere := RosterAfter([]Event{lead.write(t, Roster{}, 101, Event{Op: OpReviewers, List: []pubkey.Key{lead.public}}, nil)})
	entry := Entry{Kind: Decision, Scope: Project, Text: "Drop leftpad"}
	add := (&Head{Log: strings.Repeat("c", 32)}).Append(entry.Add(false), 1)
	approval, other := Event{Op: OpApprove, Entry: entry.ID(), Kind: Decision}, Event{Op: OpApprove, Entry: Sum(nil), Kind: Decision}

	for name, c := range map[string]struct {
		events []Event
		want   Status
	}{
		"a reviewer's":            {[]Event{lead.write(t, roster, 200, approval, nil)}, Current},
		"a stranger's, backdated": {[]Event{stranger.write(t, roster, 2, approval, nil)}, Proposed},
		"in a reviewer's name":    {[]Event{stranger.write(t, roster, 200, approval, func(e *Event) { e.Signer = lead.public })}, Proposed},
		"of another entry":        {[]Event{lead.write(t, roster, 201, other, func(e *Event) { e.Entry = entry.ID() })}, Proposed},
		"of another project":      {[]Event{lead.write(t, elsewhere, 202, approval, nil)}, Proposed},
		"a stranger's, self-listed": {[]Event{
			stranger.write(t, roster, 300, Event{Op: OpReviewers, List: []pubkey.Key{stranger.public}}, nil),
			stranger.write(t, roster, 301, approval, nil),
		}, Proposed},
	} {
		if got := Fold(append(c.events, add, listing))[entry.ID()].Status; got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestARemovedReviewerCannotBackdateAListing(t *testing.T) {
	lead, second := newKeyholder("a"), newKeyholder("b")
	had := []Event{lead.write(t, Roster{}, 1, Event{Op: OpReviewers, List: []pubkey.Key{lead.public, second.public}}, nil)}
	roster := RosterAfter(had)
	had = append(had, lead.write(t, roster, 50, Event{Op: OpReviewers, Unlist: []pubkey.Key{second.public}}, nil))
	coup := Event{Op: OpReviewers, Unlist: []pubkey.Key{lead.public}}
	if !Overturns(had, []Event{second.write(t, roster, 2, coup, nil)}) {
		t.Error("a backdated listing is not noticed")
	}
	if late := second.write(t, roster, 60, coup, nil); Overturns(had, []Event{late}) || !RosterAfter(append(had, late)).Has(lead.public) {
		t.Error("a later listing has an effect")
	}
}

func TestARemovedReviewerCannotListANewKey(t *testing.T) {
	lead, second, third, spare := newKeyholder("a"), newKeyholder("b"), newKeyholder("c"), newKeyholder("d")
	seen := []Event{lead.write(t, Roster{}, 1, Event{Op: OpReviewers, List: []pubkey.Key{lead.public, second.public}}, nil)}
	seen = append(seen, second.write(t, RosterAfter(seen), 2, Event{Op: OpReviewers, List: []pubkey.Key{third.public}}, nil))
	roster := RosterAfter(seen)
	planned, err := PlanReviewers(roster, lead.public, nil, []pubkey.Key{second.public}, nil)
	if err != nil {
		t.Fatal(err)
	}
	removal := lead.write(t, roster, 50, planned[0], nil)
	seen = append(seen, second.write(t, roster, 3, Event{Op: OpReviewers, List: []pubkey.Key{spare.public}}, nil))
	if Overturns(seen, []Event{removal}) {
		t.Error("a clone that has the unseen listing would set the removal aside")
	}
	if r := RosterAfter(append(seen, removal)); len(r.Keys) != 2 || !r.Has(lead.public) || !r.Has(third.public) {
		t.Errorf("the reviewers are %v", r.Keys)
	}
}
