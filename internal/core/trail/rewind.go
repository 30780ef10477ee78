package trail

// TakeBack records that the user took back the latest step with the given key, and all after
// it. by is the id of the record that shows this, if it has one.
//
// The [Rewind] takes over the key. If the step may be one of those that r was not given,
// the rewind goes back to itself, and [Step.RewindsTo] finds the step later.
func (r *Recorder) TakeBack(key, by string) {
	taken, found := r.Find(key)
	switch {
	case found:
		r.Add(Step{Kind: Rewind, Key: key, ID: by, Back: taken.Seq})
	case len(r.steps) < r.LastSeq():
		r.Add(Step{Kind: Rewind, Key: key, ID: by, Back: r.LastSeq() + 1})
	}
}

// RewindsTo returns the Seq of the first step that a [Rewind] takes back, given the steps before it.
func (s Step) RewindsTo(before []Step) int {
	if s.Back != s.Seq || s.Key == "" {
		return s.Back
	}
	for _, old := range before {
		isCopy := s.ID != "" && old.ID == s.ID
		if old.Session == s.Session && old.Kind == Turn && old.Key == s.Key && !isCopy {
			return old.Seq
		}
	}
	return s.Back
}

// FirstAffected returns the lowest Seq of a step whose meaning may change when some steps are stored.
func FirstAffected(steps []Step) int {
	first := steps[0].Seq
	for _, s := range steps {
		first = min(first, s.Seq)
		switch {
		case s.Kind == Rewind && s.Back == s.Seq:
			return 1
		case s.Kind == Rewind:
			first = min(first, s.Back)
		}
	}
	return first
}
