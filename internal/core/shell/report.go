package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/baton/baton/internal/core/pattern"
)

// A report is what a script's output says of one of its calls.
type report struct {
	confirmed bool // it says that it has done its job
	refused   bool // it says that it has not
	grumbled  bool // there is an error that may be its own
	unsure    bool // it says that nobody can tell yet, or that it only pretended
}

// A voice is how a program says that it has done its job, and that it has not.
type voice struct {
	programs          string
	confirms, refuses func() *regexp.Regexp
}

func newVoice(programs, confirms, refuses string) voice {
	return voice{programs, pattern.Lazy(`(?m)` + confirms), pattern.Lazy(`(?m)` + refuses)}
}

var (
	pushVoice = newVoice("git",
		`^Everything up-to-date|^ *([0-9a-f]{7,}\.\.|\+ [0-9a-f]{7,}\.\.\.|\* \[new \w+\]|- \[deleted\]).*`,
		`^ *! \[(remote )?rejected\].*|failed to push some refs|^remote: Permission to|has no upstream branch`)
	commitVoice = newVoice("git",
		`^\[[^\]\n]* [0-9a-f]{7,40}\] `,
		`^(nothing( added)? to commit|no changes added to commit|Author identity unknown|Aborting commit|`+
			`husky - .* (failed|exited)|fatal: failed to write commit)`)
	voices = []voice{
		newVoice("gh glab", `^ *https://\S+/(pull|issues|merge_requests|releases/tag|actions/runs)/\S+\s*$|^✓ `,
			`^(GraphQL: |HTTP [45]\d\d|gh: |X Pull request|\S.* create failed|aborted: )|already exists|gh auth login`),
		newVoice("kubectl", `^\S+( "\S+")? (created|configured|unchanged|deleted|scaled|restarted|rolled back|`+
			`serverside-applied)( from \S+ namespace)?\s*$`,
			`^(Error from server|error: |The connection to the server|Unable to connect to|The \S+ "\S+" is invalid)`),
		newVoice("helm", `^STATUS: deployed|has been upgraded|" uninstalled|^Rollback was a success|^Pushed: `,
			`^Error: (INSTALLATION|UPGRADE) FAILED|^STATUS: failed`),
		newVoice("docker podman", `: digest: sha256:`, `^(denied|unauthorized): |requested access .* is denied`),
		newVoice("npm pnpm", `^\+ \S+@\d\S*\s*$`, `^npm (error|ERR!) (code E(4\d\d|NEEDAUTH|OTP)|4\d\d)|ERR_PNPM_`),
		newVoice("cargo", `^ *(Published|Uploaded) \S+ v`, `^error: (failed to publish|crate .* already exists)`),
		newVoice("twine", `^View at:`, `HTTPError: `),
		newVoice("gem", `^Successfully registered gem`, `^(Repushing of gem versions|Access Denied)`),
		newVoice("terraform tofu", `^(Apply|Destroy) complete!`, `^(│ )?Error: |^(Apply|Destroy) cancelled`),
		newVoice("aws", `"MessageId": "|^(upload|copy|move|delete): |^Successfully created/updated stack`,
			`An error occurred \(|^(upload|copy|move|delete) failed|^Unable to locate credentials|^Failed to create`),
		newVoice("gcloud", `has been deployed|^(Deployed service|Created|Deleted) \[`, `^ERROR: \(gcloud\.`),
	}

	// complaint matches a line with which a program gives up, and grumble any word of trouble.
	complaint = pattern.Lazy(`(?im)^[ \t│]*(error\b[ :!]|fatal:|npm (error|ERR!)|curl: \(|! \[(remote )?rejected|` +
		`(rsync|scp|ssh)( error)?: |make(\[\d+\])?: \*\*\*).*|^.*(permission denied|command not found|: not found$).*`)
	grumble = pattern.Lazy(`(?im)^\s*(error\b|fatal:|npm (error|ERR!)|curl: \(|! \[(remote )?rejected)|` +
		`(^|[^0] )failed\b|\bdenied\b|\bHTTP(/[\d.]+)? [45]\d\d\b|\bcd: `)
	// brokenOff matches the errors after which a request may still have been carried out.
	brokenOff = pattern.Lazy(`(?i)timed out|\btime-?out\b|deadline exceeded|connection reset|unexpected EOF|` +
		`hung up unexpectedly|socket hang up|connection (was )?closed|empty reply|bad gateway|\bHTTP\S* 50[24]\b|` +
		`error: 50[24]\b|\b(ETIMEDOUT|ECONNRESET)\b|curl: \((16|18|23|28|52|55|56|92)\)`)
	pretence = pattern.Lazy(`(?im)\((server )?dry[ -]?run\)|^[^\w\n-]*dry[ -]?run\b`)
	dryRunBy = pattern.Lazy(`(?i)dry_?run=['"]?(1|true|yes)`)
)

// Complains reports whether output has a word of failure, whatever the exit status was.
func Complains(output string) bool { return grumble().MatchString(output) }

// Objection returns the line of output that best says why an act failed, or "".
func Objection(output string) string {
	patterns := []func() *regexp.Regexp{pushVoice.refuses, badStatus, errorBody, complaint}
	for _, v := range voices {
		patterns = append(patterns, v.refuses)
	}
	for _, p := range patterns {
		for line := range strings.Lines(output) {
			if p().MatchString(line) {
				return strings.TrimSpace(line)
			}
		}
	}
	return ""
}

// isOpaque reports whether c is a script or a task, which may run and print anything.
func (c call) isOpaque() bool {
	operands := append(c.operands(actFlags), "")
	publishes := oneOf(c.name(), "npm pnpm yarn bun cargo") && operands[0] == "publish"
	return isScript(c.name(), c.args[0]) && !oneOf(c.name(), "git gh curl kubectl") ||
		oneOf(c.name(), runners) && !publishes
}

// reportOf reads what output says of an act or a commit.
func (s Script) reportOf(i int, output string) report {
	c := s.calls[i]
	_, isRequest := c.request()
	var r report
	switch {
	case isRequest:
		return s.answerTo(i, output)
	case c.commits():
		return s.commitReport(output)
	case c.push() != nil:
		r = s.pushReport(i, output)
	case !c.isOpaque():
		r = s.programReport(i, output)
	}
	if !r.confirmed && complaint().MatchString(output) && s.speaksAlone(i) {
		r.grumbled = true
		r.refused = r.refused || !c.isOpaque() && s.endingsOf(i, 0, nil) != succeeded
	}
	r.unsure = pretence().MatchString(output) || dryRunBy().MatchString(c.written)
	return r
}

// programReport gives a call its program's words, as far as they cannot be those of another call.
func (s Script) programReport(i int, output string) report {
	name := s.calls[i].name()
	at := slices.IndexFunc(voices, func(v voice) bool { return oneOf(name, v.programs) })
	if at < 0 {
		return report{}
	}
	calls := s.indexes(func(c call) bool { return c.name() == name })
	acts := s.indexes(func(c call) bool { return c.name() == name && c.acts() })
	confirmations := len(voices[at].confirms().FindAllStringIndex(output, -1))
	refused := voices[at].refuses().MatchString(output)
	if strings.Contains(output, "already exists:") {
		confirmations = 0 // gh prints the address of the earlier one
	}
	if len(calls) == 1 {
		return report{confirmed: confirmations > 0, refused: refused}
	}
	oneEach := oneOf(name, "gh glab docker podman npm helm") && confirmations == len(acts)
	return report{confirmed: !refused && (oneEach || len(acts) == 1 && confirmations > 0)}
}

func (s Script) commitReport(output string) report {
	commits := s.indexes(call.commits)
	confirmations := len(commitVoice.confirms().FindAllStringIndex(output, -1))
	_, showsStatus := s.Runs("git", "status") // which also says that there is nothing to commit
	refused := len(commits) == 1 && confirmations == 0 && !showsStatus && commitVoice.refuses().MatchString(output)
	return report{confirmed: confirmations >= len(commits), refused: refused}
}

// pushReport tells a push's lines from those of a fetch by their heading, and from another push's by their refs.
func (s Script) pushReport(i int, output string) report {
	_, fetches := s.Runs("git", "fetch")
	_, pulls := s.Runs("git", "pull")
	several := len(s.indexes(func(c call) bool { return c.push() != nil })) > 1
	refs := strings.Fields(s.calls[i].push().Ref)

	var r report
	pushing := !fetches && !pulls
	for line := range strings.Lines(output) {
		pushing = strings.HasPrefix(line, "To ") || pushing && !strings.HasPrefix(line, "From ")
		named := slices.ContainsFunc(strings.Fields(line), func(w string) bool { return slices.Contains(refs, w) })
		if several && (!named || s.pushesTwice(refs)) {
			continue
		}
		upToDate := strings.HasPrefix(line, "Everything")
		r.confirmed = r.confirmed || (pushing || upToDate) && pushVoice.confirms().MatchString(line)
		r.refused = r.refused || (pushing || !strings.Contains(line, "! [")) && pushVoice.refuses().MatchString(line)
	}
	return r
}

// pushesTwice reports whether more than one of the script's pushes may send one of refs.
func (s Script) pushesTwice(refs []string) bool {
	sends := func(c call) bool {
		p := c.push()
		return p != nil && slices.ContainsFunc(refs, func(ref string) bool { return oneOf(ref, p.Ref) })
	}
	return len(s.indexes(sends)) > 1
}
