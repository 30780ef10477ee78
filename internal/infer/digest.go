package infer

import (
	"slices"

	"github.com/baton/baton/internal/shell"
	"github.com/baton/baton/internal/trail"
)

// A Digest is what a successor needs of a lineage.
type Digest struct {
	Dialogue
	Results
	Work

	Commands int // how many ran in all
}

// From returns the digest of a lineage. Paths are made relative to root for
// sessions that ran inside it, and otherwise to the session's own folder.
func From(steps []trail.Step, root string) Digest {
	var d Digest
	steps, rewound := withoutRewound(steps)
	d.Dialogue = Talk(steps)
	d.Rewound = rewound
	parsed := scripts{}
	d.Results = readResults(steps, parsed, root)
	d.Work = readWork(steps, parsed, root)
	for _, s := range steps {
		if s.Kind == trail.Command {
			d.Commands++
		}
	}
	return d
}

// scripts holds the commands that have been parsed, by their text and folder.
type scripts map[[2]string]shell.Script

func (parsed scripts) of(s trail.Step) shell.Script {
	key := [2]string{s.Text, s.Dir}
	script, ok := parsed[key]
	if !ok {
		script = shell.Parse(s.Text, s.Dir)
		parsed[key] = script
	}
	return script
}

// withoutRewound drops the words of a branch that the user took back, and
// counts its turns. Its commands and edits did happen, so they stay.
func withoutRewound(all []trail.Step) (steps []trail.Step, turns int) {
	if !slices.ContainsFunc(all, func(s trail.Step) bool { return s.Kind == trail.Rewind }) {
		return all, 0
	}
	for _, s := range all {
		if s.Kind != trail.Rewind {
			steps = append(steps, s)
			continue
		}
		steps = slices.DeleteFunc(steps, func(old trail.Step) bool {
			gone := old.Session == s.Session && old.Seq >= s.Back && old.Kind != trail.Command && old.Kind != trail.Call && old.Kind != trail.Edit
			if gone && old.Kind == trail.Turn {
				turns++
			}
			return gone
		})
	}
	return steps, turns
}

// relative returns p as the reader of a brief would name it, and whether it is
// within the project.
func relative(s trail.Step, root, p string) (string, bool) {
	if _, here := shell.Within(root, s.Session.Dir); !here && s.Session.Dir != "" {
		root = s.Session.Dir
	}
	if rel, ok := shell.Within(root, p); ok {
		return rel, true
	}
	return p, !shell.IsAbs(p)
}

// Essential returns the steps of a lineage that its digest depends on, with the
// project's paths made relative, so that they mean the same in another clone.
func Essential(steps []trail.Step, root string) []trail.Step {
	steps, _ = withoutRewound(steps)
	last := Talk(steps).Replies
	var kept []trail.Step
	for _, s := range steps {
		switch {
		case s.Kind == trail.Marker && QuotedIn(s.Text) != "":
			s = trail.Step{Kind: trail.Turn, At: s.At, Text: QuotedIn(s.Text), Source: trail.ImportedUser, Session: s.Session}
		case s.Kind == trail.Command && shell.Parse(s.Text, s.Dir).OnlyLooks(),
			s.Kind == trail.Reply && s.Interim && !slices.ContainsFunc(last, func(r trail.Step) bool { return r.Session == s.Session && r.Seq == s.Seq }):
			continue
		}
		if s.Dir != "" {
			s.Dir, _ = relative(s, root, s.Dir)
		}
		s.Files = slices.Clone(s.Files)
		for i, f := range s.Files {
			s.Files[i].Path, _ = relative(s, root, f.Path)
		}
		kept = append(kept, s)
	}
	return kept
}
