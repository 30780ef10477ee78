package notes

import (
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/baton/baton/internal/core/outline"
	"github.com/baton/baton/internal/core/pattern"
)

// continuation starts a block that makes no sense without the one before it: a numbered step after the
// first, or the reason or the use of a claim, as Claude Code is told to label those.
var continuation = pattern.Lazy(`^(?:(?:[2-9]|\d\d+)[.)] |\*\*(?:Why|How to apply):?\*\*)`)

// Claims returns each bullet and paragraph of a section, with the code, steps and reasons that follow it.
// Their title has subject, the section's headings and the line that leads into their list.
func Claims(subject string, s outline.Section, at time.Time) (claims []Memory) {
	var groups [][]outline.Block
	for _, b := range s.Blocks {
		last := len(groups) - 1
		if last >= 0 && continues(b, groups[last]) {
			groups[last] = append(groups[last], b)
			continue
		}
		groups = append(groups, []outline.Block{b})
	}
	lead := ""
	for i, group := range groups {
		first := group[0]
		if !first.Item {
			lead = ""
		}
		if len(group) == 1 && first.Leads() && i+1 < len(groups) {
			lead = first.Text
			continue
		}
		if len(group) == 1 {
			group[0].Text = first.Body()
		}
		title := Title(slices.Concat([]string{subject}, s.Path, []string{lead})...)
		claims = append(claims, Memory{Title: title, Text: outline.Join(group), At: at})
	}
	return claims
}

func continues(b outline.Block, group []outline.Block) bool {
	if b.Code || continuation().MatchString(b.Text) {
		return true
	}
	// A list of bullets is split even under a lead, but steps are not.
	return group[len(group)-1].Leads() && (!b.Item || strings.HasPrefix(b.Text, "1"))
}

// Title joins headings, without those that are empty or repeat the one before.
func Title(headings ...string) string {
	var kept []string
	for _, heading := range headings {
		heading = strings.TrimRight(strings.ReplaceAll(heading, "**", ""), ": ")
		if heading != "" {
			kept = append(kept, heading)
		}
	}
	return strings.Join(slices.Compact(kept), " › ")
}

// Field returns the value of the first line in text that has a key, however deep it is. It takes YAML's
// quotes, and its values of several lines. Agents write a plain value with any colon or hash in it.
func Field(text, key string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		name, value, _ := strings.Cut(line, ":")
		if strings.TrimSpace(name) != key {
			continue
		}
		end := i + 1
		for end < len(lines) && (indent(lines[end]) > indent(line) || lines[end] == "") {
			end++
		}
		return scalar(strings.TrimSpace(value + "\n" + strings.Join(lines[i+1:end], "\n")))
	}
	return ""
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }

func scalar(value string) string {
	var decoded string
	if strings.IndexAny(value, `"'>|`) == 0 && yaml.Unmarshal([]byte(value), &decoded) == nil {
		value = decoded
	}
	return strings.ReplaceAll(strings.TrimSpace(value), "\n", " ")
}

// Time returns the time that a field gives, or otherwise.
func Time(field string, otherwise time.Time) time.Time {
	at, err := time.Parse(time.RFC3339, field)
	if err != nil {
		return otherwise
	}
	return at
}
