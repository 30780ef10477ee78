package infer

import (
	"slices"

	"github.com/baton/baton/internal/core/infer/activity"
	"github.com/baton/baton/internal/core/shell"
	"github.com/baton/baton/internal/core/trail"
)

// Essential returns the steps of a lineage that its digest depends on, with the
// project's paths made relative, so that they mean the same in another clone.
func Essential(steps []trail.Step, root string) []trail.Step {
	var kept []trail.Step
	for _, s := range Kept(steps) {
		if s.Kind == trail.Command && shell.Parse(s.Text, s.Dir).OnlyLooks() {
			continue
		}
		if s.Kind == trail.Marker && QuotedIn(s.Text) != "" {
			said := QuotedIn(s.Text)
			s = trail.Step{Kind: trail.Turn, At: s.At, Text: said, Source: trail.ImportedUser, Session: s.Session}
		}
		if s.Dir != "" {
			s.Dir, _ = activity.Relative(s, root, s.Dir)
		}
		s.Files = slices.Clone(s.Files)
		for i, f := range s.Files {
			s.Files[i].Path, _ = activity.Relative(s, root, f.Path)
		}
		kept = append(kept, s)
	}
	return kept
}
