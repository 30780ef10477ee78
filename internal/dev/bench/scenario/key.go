package scenario

import "fmt"

// A key is the questions of an exam on a session, with the phrases that answer them.
type key struct {
	LabelledBy  string `json:"labelled_by"`
	ThroughLine int    `json:"through_line"`
	Items       []struct {
		Type     string   `json:"type"`
		Question string   `json:"question"`
		Answer   string   `json:"answer"`
		Lines    []int    `json:"lines"`
		Phrases  []string `json:"phrases"`
	} `json:"items"`
}

// labels returns the key's phrases, each in the group that its item's type stands for.
func (k key) labels() (Labels, error) {
	l := Labels{LabelledBy: k.LabelledBy, ThroughLine: k.ThroughLine}
	for _, item := range k.Items {
		switch item.Type {
		case "goal":
			l.Goal = append(l.Goal, item.Phrases...)
		case "next", "progress":
			l.Next = append(l.Next, item.Phrases...)
		case "learned":
			l.Lessons = append(l.Lessons, item.Phrases...)
		case "rule":
			l.Constraints = append(l.Constraints, item.Phrases...)
		default:
			return Labels{}, fmt.Errorf("an item has the type %q: use goal, next, progress, learned or rule", item.Type)
		}
	}
	return l, nil
}
