package shell

import (
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/core/pattern"
)

// This file reads the answers to HTTP requests, and to calls of tools.

// refusals are the words in which servers turn a request down.
const refusals = `unauthori[sz]ed|unauthenticated|forbidden|not.found|bad.(request|credentials)|invalid|denied|` +
	`internal.(server.)?error|service.unavailable|too.many.requests|rate.limit|validation.failed|not.allowed|` +
	`unprocessable|requires.authentication|missing.auth|conflict|expired`

var (
	// statusLine matches a status as clients print it when they show headers, or complain.
	statusLine = pattern.Lazy(`(?m)(?:^[< ]*HTTP/[\d.]+|awaiting response\.\.\.|returned error:|\(HTTP) ` +
		`([1-5]\d\d)\b( Connection established)?`)
	badStatus = pattern.Lazy(`(HTTP\S*|response\.\.\.|error:|ERROR) [45]\d\d\b|(^|[\s:=}])[45]\d\d\s*$`)

	// flatRefusal matches a body that is nothing but a refusal, whatever status it came with.
	flatRefusal = pattern.Lazy(`"(ok|success)"\s*:\s*false|(?m:^)\{\s*"errors?"\s*:\s*("[^"]|\{\s*"|\[\s*[{"])|` +
		`"isError"\s*:\s*true`)
	errorBody = pattern.Lazy(`(?im)"(ok|success)"\s*:\s*false|"error(s|_?code|_?messages?)?"\s*:\s*` +
		`("[^"]|\{\s*"|\[\s*[{"]|true|[1-9])|"(status|status_?code|code)"\s*:\s*"?([45]\d\d\b|error|fail|declined)|` +
		`"(message|detail|code|id)"\s*:\s*"(` + refusals + `)|<(title|h1)>\s*(error )?[45]\d\d|<Error>|` +
		`^\s*([45]\d\d:? )?(` + refusals + `)[\w .]{0,30}$`)
	successBody = pattern.Lazy(`(?im)"(ok|success|deleted|merged)"\s*:\s*true|\A\s*(ok|created)\s*\z|` +
		`"(id|sid|uuid|html_url)"\s*:\s*("[^"]|\d)|` +
		`"(status|result)"\s*:\s*"?(20[0-4]\b|ok|success|succeeded|created|accepted|queued|sent)`)
	// explanation matches what a body with an id may also hold if that is only the id of an error.
	explanation = pattern.Lazy(`\A\s*\{\s*"(id|message|detail)"[^{}]*"(id|message|detail)"\s*:\s*"[^"]*"\s*\}`)

	toolError = pattern.Lazy(`(?i)\A\W*((mcp |api |tool )?error\b|failed\b|unable to|could not|cannot|` +
		`(HTTP )?[45]\d\d\b|(` + refusals + `)\b)`)
)

func (c call) isRequest() bool {
	_, is := c.request()
	return is
}

// answerTo reads what output says of a request.
func (s Script) answerTo(i int, output string) report {
	requests := s.indexes(call.isRequest)
	statuses := s.statuses(requests, output)
	var r report
	switch {
	case len(requests) == 1 && len(statuses) > 0:
		for _, status := range statuses { // a loop has several
			r.add(status)
		}
	case len(statuses) == len(requests):
		for n, request := range requests {
			if request == i {
				r.add(statuses[n])
			}
		}
	}
	c := s.calls[i]
	if len(requests) == 1 && strings.Contains(output, "curl: (") && c.name() == "curl" && !r.confirmed {
		r.refused = true
	}
	body, isFirst := s.leadingBody(i, output)
	if isFirst {
		output = body
	} else if !s.speaksAlone(i) {
		r.unsure = r.unsure || !r.refused && !c.diverted && flatRefusal().MatchString(output) && len(requests) == 1
		r.grumbled = flatRefusal().MatchString(output)
		return r
	}
	switch {
	case flatRefusal().MatchString(output):
		r.confirmed, r.refused = false, true
	case len(statuses) > 0:
		r.unsure = r.unsure || r.confirmed && errorBody().MatchString(output) && !successBody().MatchString(output)
	case errorBody().MatchString(output):
		r.refused = r.refused || !successBody().MatchString(output)
	case strings.Contains(output, "<title>30"):
		r.unsure = true
	default:
		r.confirmed = !r.refused && showsSuccess(output)
	}
	return r
}

// leadingBody returns the JSON object with which output begins, if the request at i is
// followed by checks, and nothing else in the script can have printed it.
func (s Script) leadingBody(i int, output string) (string, bool) {
	next := slices.IndexFunc(s.calls, call.isCheck)
	if next <= i || s.calls[i].diverted || !(Script{calls: s.calls[:next]}).speaksAlone(i) {
		return "", false
	}
	if slices.ContainsFunc(s.calls[next:], call.isRequest) { // this one may have printed nothing
		return "", false
	}
	body, err := jsontext.NewDecoder(strings.NewReader(output)).ReadValue()
	return string(body), err == nil && body.Kind() == '{'
}

func showsSuccess(body string) bool {
	return successBody().MatchString(body) && !explanation().MatchString(body)
}

// timeouts are the statuses after which a request may still have been carried out.
const timeouts = "000 408 502 504"

// TimedOut reports whether the script sends HTTP requests, and its output shows only answers that leave
// open what became of them.
func (s Script) TimedOut(output string) bool {
	requests := s.indexes(call.isRequest)
	if len(requests) == 0 || !slices.ContainsFunc(s.calls, call.sends) {
		return false
	}
	statuses := s.statuses(requests, output)
	isOther := func(status string) bool { return !oneOf(status, timeouts) }
	return len(statuses) > 0 && !slices.ContainsFunc(statuses, isOther)
}

// add notes the status of an answer.
func (r *report) add(status string) {
	switch {
	case status[0] == '2':
		r.confirmed = true
	case status[0] == '3', oneOf(status, timeouts):
		r.unsure = true
	default:
		r.refused = true
	}
}

// statuses returns the final statuses that output shows, in order.
func (s Script) statuses(requests []int, output string) (all []string) {
	written := s.calls[requests[0]].writtenStatus()
	for _, i := range requests {
		other := s.calls[i].writtenStatus()
		if other == nil || written == nil || other.String() != written.String() {
			written = nil
		}
	}
	if written != nil {
		for _, m := range written.FindAllStringSubmatch(output, -1) {
			all = append(all, m[1])
		}
		if len(all) > 0 {
			return all
		}
	}
	for _, m := range statusLine().FindAllStringSubmatch(output, -1) {
		repeated := len(all) > 0 && all[len(all)-1] == m[1] && !strings.Contains(m[0], "HTTP/")
		if m[1][0] != '1' && m[2] == "" && !repeated {
			all = append(all, m[1])
		}
	}
	return all
}

// writtenStatus returns a pattern for the status that curl's --write-out prints, or nil.
func (c call) writtenStatus() *regexp.Regexp {
	for _, arg := range c.args {
		arg = strings.ReplaceAll(strings.ToValidUTF8(arg, ""), "%{response_code}", "%{http_code}")
		before, after, found := strings.Cut(strings.ReplaceAll(arg, `\n`, "\n"), "%{http_code}")
		if !found {
			continue
		}
		before = before[strings.LastIndexAny(before, "\n}")+1:]
		before = strings.TrimPrefix(strings.TrimPrefix(before, "--write-out="), "-w")
		after = after[:strings.IndexAny(after+"%", "\n%")]
		if after == "" {
			after = `\s*$`
		} else {
			after = regexp.QuoteMeta(after)
		}
		written, _ := regexp.Compile(`(?m)` + regexp.QuoteMeta(before) + `\b([0-5]\d\d)` + after)
		return written
	}
	return nil
}

// FateOfCall returns what became of a call of a tool, given its result. said is what the client
// made of that: [Done], [Failed] or [Unknown]. A server may report an error as an ordinary result.
func FateOfCall(said Fate, result string) Fate {
	refused := said == Failed || flatRefusal().MatchString(result) || toolError().MatchString(result)
	doubted := errorBody().MatchString(result)
	switch {
	case (refused || doubted) && brokenOff().MatchString(result):
		return Unknown
	case refused, doubted && !successBody().MatchString(result):
		return Failed
	case doubted:
		return Unknown
	case showsSuccess(result):
		return Done
	}
	return said
}
