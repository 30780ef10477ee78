package trail

import "github.com/baton/baton/internal/core/shell"

// Fates returns what became of each outside action of a command, and of its commits. script is its text, parsed.
// They were judged on the whole output. If the step has no such verdicts, what it kept of that must do.
func (s Step) Fates(script shell.Script) (acts []shell.Fate, commit shell.Fate) {
	judged := len(s.Acts) > 0 || s.Commit != ""
	if judged && len(s.Acts) == len(script.Acts()) {
		return s.Acts, s.Commit
	}
	return script.Fates(s.Ending())
}

// Ending returns what a step has kept of how its command ended.
func (s Step) Ending() shell.Ending {
	end := shell.Ending{Exit: s.Exit, Output: s.Output, CheckFailed: s.Tested}
	if s.Exit == 0 && s.Outcome != OK {
		end.Exit = ExitUnknown
		end.CheckFailed = s.Tested || s.Outcome == Failed
	}
	return end
}

// judgeActs notes what became of the command's outside actions and commits. What was done stays
// done, though the output that showed it came earlier and was not kept.
func (s *Step) judgeActs(script shell.Script, end shell.Ending) {
	acts, commit := script.Fates(end)
	for i, earlier := range s.Acts {
		if earlier == shell.Done && i < len(acts) {
			acts[i] = earlier
		}
	}
	s.Acts = acts
	if s.Commit != shell.Done {
		s.Commit = commit
	}
}

// FateOfCall returns what became of a [Call].
func (s Step) FateOfCall() shell.Fate {
	switch s.Outcome {
	case OK:
		return shell.FateOfCall(shell.Done, s.Output)
	case Failed, Blocked:
		return shell.FateOfCall(shell.Failed, s.Output)
	}
	return shell.FateOfCall(shell.Unknown, s.Output)
}

// MayHaveFailed reports whether s is a command of which some part failed, by its status or its output.
func (s Step) MayHaveFailed() bool {
	return s.Kind == Command && s.Outcome != Blocked && (s.Outcome == Failed || s.Tested || s.Exit > 0)
}
