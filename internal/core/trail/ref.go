package trail

import (
	"fmt"
	"strings"
)

// StepRef returns the id by which a person names a step of session number n.
func StepRef(n int64, seq int) string { return fmt.Sprintf("t%d.%d", n, seq) }

// ParseStepRef is the inverse of [StepRef].
func ParseStepRef(ref string) (n int64, seq int, ok bool) {
	_, err := fmt.Sscanf(ref, "t%d.%d", &n, &seq)
	return n, seq, err == nil && StepRef(n, seq) == ref
}

// SessionRef returns the id by which a person names session number n.
func SessionRef(n int64) string { return fmt.Sprintf("t%d", n) }

// ParseSessionRef reads the id of a session, as "t3", or of the rest of one from a step on, as "t3.41-".
func ParseSessionRef(ref string) (n int64, from int, ok bool) {
	if step, isRest := strings.CutSuffix(ref, "-"); isRest {
		return ParseStepRef(step)
	}
	_, err := fmt.Sscanf(ref, "t%d", &n)
	return n, 0, err == nil && SessionRef(n) == ref
}
