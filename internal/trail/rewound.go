package trail

// Kept returns steps without the words that the user took back by a rewind.
func Kept(steps []Step) []Step {
	steps, _ = withoutRewound(steps)
	return steps
}
