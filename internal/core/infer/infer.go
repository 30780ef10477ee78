// Package infer works out from the steps of a trail what is being done, what binds,
// what was learned and what is next. Every value names the step that it came from.
// It is pure, runs no model, and writes no text of its own: it quotes what was said.
//
// [From] is the way in. It builds on two packages: prose reads what was written, and
// activity follows what the commands and edits came to.
//
// Structure comes first: what followed a sentence, which files were touched, what
// failed and then passed. Words that hint at a cause or a rule only adjust that.
package infer

import (
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/infer/prose"
	"github.com/baton/baton/internal/core/trail"
)

// A Digest is what a successor needs of a lineage.
type Digest struct {
	Dialogue
	activity.Results
	activity.Work

	Pieces  []Piece   // oldest first; together they hold every exchange
	Rules   []Rule    // oldest first
	Lessons []*Lesson // oldest first
	Plan    *Plan     // the latest, if it is of the live piece of work
	Next    Next

	Commands int // how many ran in all
}

// Live returns the piece of work that was under way last. It has no exchanges if there are none.
func (d Digest) Live() Piece {
	if len(d.Pieces) == 0 {
		return Piece{}
	}
	return d.Pieces[len(d.Pieces)-1]
}

// LiveRequest returns the request that says what the live piece of work is, or "".
func (d Digest) LiveRequest() string {
	for _, e := range d.Live().Exchanges {
		if e.Request.ByAPerson() && !e.Routine && e.Request.Text != "" {
			return e.Request.Text
		}
	}
	return ""
}

// From returns the digest of a lineage. Paths are made relative to their session's [trail.Session.Roots].
// Without those, they are relative to root if the session ran inside it, and otherwise to its own folder.
//
// clientFolders are parts of paths that mark the clients' own files. They matter only
// to the list of files that were changed outside the project.
func From(steps []trail.Step, root string, clientFolders ...string) Digest {
	steps, rewound := withoutRewound(steps)
	steps = withoutPassing(steps)
	r := &reading{root: root, scripts: make(activity.Scripts, min(len(steps), 1024))}

	d := Digest{Dialogue: Talk(steps)}
	d.Rewound = rewound
	d.Exchanges = withUnaskedWork(d.Dialogue, steps)
	d.Results = activity.ReadResults(steps, r.scripts, root)
	d.Work = activity.ReadWork(steps, r.scripts, root, clientFolders...)
	for _, s := range steps {
		if s.Kind == trail.Command {
			d.Commands++
		}
	}

	// The order matters: lessons change the merit of statements, from which their weights come.
	for i, e := range d.Exchanges {
		e.N = i + 1
		r.readExchange(e)
		if i > 0 {
			readAsSequel(e, d.Exchanges[i-1])
		}
	}
	r.words.Rate()
	d.Pieces = r.findPieces(d.Exchanges)
	hideTitlesIfErased(d.Pieces, steps)
	d.Rules = findRules(d.Exchanges)
	d.Lessons = r.findLessons(d.Pieces)
	d.Plan = livePlan(steps, d.Live(), root)
	weighRequests(d.Pieces)
	r.weighMessages(d.Pieces)
	d.Next = nextStep(d)
	return d
}

// A reading is what the parts of [From] share.
type reading struct {
	root    string
	scripts activity.Scripts
	words   prose.Vocabulary
}

// withUnaskedWork adds an exchange for work that comes before any request, as it
// does in a transcript that begins with a summary.
func withUnaskedWork(d Dialogue, steps []trail.Step) []*Exchange {
	end := slices.IndexFunc(steps, func(s trail.Step) bool {
		return s.Kind == trail.Turn || s.Kind == trail.Marker && s.Text != ""
	})
	if end < 0 {
		end = len(steps)
	}
	first := slices.IndexFunc(steps[:end], func(s trail.Step) bool { return s.Kind == trail.Reply })
	if first < 0 {
		return d.Exchanges
	}
	e := &Exchange{Progress: Answered, Work: steps[:end]}
	e.Request = trail.Step{Session: steps[first].Session, Ref: steps[first].Ref, At: steps[first].At}
	if len(d.Exchanges) == 0 && (d.Unfinished || d.Stop != nil) {
		e.Progress = Open
	}
	return slices.Insert(d.Exchanges, 0, e)
}
