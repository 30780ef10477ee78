package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/baton/baton/internal/core/text"
	"github.com/baton/baton/internal/ops/sharing"
	"github.com/baton/baton/internal/ops/syncer"
)

// ToShare shows a state as it will leave the clone, and the entries that go with it.
func ToShare(s sharing.Share) string {
	if s.Recorded == "" {
		return s.State
	}
	return strings.TrimLeft(s.State+"\n# Recorded entries, which every sync shares\n\n"+s.Recorded, "\n")
}

// WhoSees says where a state goes. first is what else a first sync makes visible, or nil.
func WhoSees(s sharing.Share, first *syncer.Disclosure) string {
	var b strings.Builder
	fmt.Fprintf(&b, "This goes with the branch %s, as shared by %s.", text.Line(s.Branch), cmp.Or(s.By, "a teammate"))
	if s.Replaces > 0 {
		branches := text.Line(strings.Join(s.ReplacedOn, " and "))
		b.WriteString(" It replaces what you shared before, with " + branches + ".")
	}
	b.WriteString("\n")
	if first == nil {
		return b.String() + "Everyone who can read the shared ledger will see it.\n"
	}
	return b.String() + "It also starts to share this clone's ledger. Besides the above:\n" + Disclosure(*first, 20)
}

// Shared says that a state was sent, and how to get it.
func Shared(s sharing.Share) string {
	done := fmt.Sprintf("Shared with %s through %s. On that branch, a teammate gets it with: baton sync --pull\n"+
		"To take it back: baton redact %.8s, then baton sync\n", text.Line(s.Branch), text.Line(s.Synced.Remote), s.ID)
	if len(s.Synced.SetAside) > 0 {
		return done + Synced(*s.Synced)
	}
	return done
}
