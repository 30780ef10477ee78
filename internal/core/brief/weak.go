package brief

import (
	"fmt"

	"github.com/baton/baton/internal/core/brief/quote"
	"github.com/baton/baton/internal/core/infer"
	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/pattern"
	"github.com/baton/baton/internal/core/text"
)

// vague matches the phrases that report work without saying what it was.
var vague = pattern.New(`(?i)\b(ma(de|king) (some |good |great )?progress|worked on|` +
	`(some|various|several) (changes|fixes|issues|things|improvements)|(mostly|almost|nearly|basically) (done|there|` +
	`work\w*|finished)|(should|seems to) (work|be fine)|looks good)\b|` +
	`^(continue|keep going|carry on|finish( up)?|wip|tbd|todo)( (working|with|on|it|this|the|work|task|` +
	`implementation))*\W*$`)

// isVague reports whether a text is too short to say more than its vague phrase.
func isVague(s string) bool { return len(s) < 120 && vague.Matches(pattern.Prepare(s)) }

// NoNextStep is one of the weaknesses.
const NoNextStep = `there is no next step; add one with: baton add next "…"`

// entryFlaws are what makes an entry of little use to a successor. Each format takes the entry's name.
var entryFlaws = []struct {
	format string
	in     func(Entry) bool
}{
	{
		"the dead end %s has no reason, so it will be tried again; supersede it with --why",
		func(e Entry) bool { return e.Kind == ledger.DeadEnd && e.Entry.Why == "" },
	},
	{
		"the claim %s has no provenance; give it a receipt with baton run --claim, or supersede it with --how",
		func(e Entry) bool { return e.Kind == ledger.Finding && e.Entry.How == "" && len(e.Evidence) == 0 },
	},
	{
		"%s is vague; say what was done, what was seen, or what to do",
		func(e Entry) bool {
			return e.Kind != ledger.Constraint && e.Kind != ledger.Profile && isVague(e.Entry.Text)
		},
	},
}

// weaknesses lists what a successor will miss, each with its remedy.
func (w writer) weaknesses() []string {
	if w.Audience != Successor {
		return nil
	}
	var list []string
	inferred := len(w.Trail.Exchanges) > 0 || w.Trail.HasSummary() || len(w.Shared) > 0
	if !w.has(ledger.Goal) && !inferred {
		list = append(list, `there is no goal; add one with: baton add goal "…" --done-when "…"`)
	}
	if !w.has(ledger.Next) && !inferred && w.Trail.Next.Kind == infer.NoNext {
		list = append(list, NoNextStep)
	}
	for _, flaw := range entryFlaws {
		var flawed []*Entry
		for i := range w.Entries {
			if flaw.in(w.Entries[i]) {
				flawed = append(flawed, &w.Entries[i])
			}
		}
		if len(flawed) == 0 {
			continue
		}
		line := fmt.Sprintf(flaw.format, flawed[0].Ref+" "+quote.Text(text.Head(flawed[0].Text(), 60)))
		if len(flawed) > 1 {
			line += fmt.Sprintf(" (and %d more like it)", len(flawed)-1)
		}
		list = append(list, line)
	}
	return list
}
