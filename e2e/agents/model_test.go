//go:build agents

package agents

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A reply is one step of a script: words, a tool call, both, or a rate limit.
type reply struct {
	text  string
	tool  string
	input any
	// limited answers 429, to retries too, until the script is replaced.
	limited bool
	// spent makes that the limit of a plan, which lasts for hours.
	spent  bool
	hang   bool // never answers
	tokens int  // how full the answer says that the context is
	cut    bool // says that the text ended at the token limit
}

// summary is all that a compaction keeps. Like a real one, it forgets the user's rules.
const summary = "Some work on the tax was done."

var asksForSummary = regexp.MustCompile(`(?i)checkpoint compaction|detailed summary of the conversation|generate[^.]*state_snapshot|anchored summary|summary of (the|our) conversation`)

// asksForSuggestion matches Qwen Code's side requests, which offer the tools of its main loop.
var asksForSuggestion = regexp.MustCompile(`(?i)\[suggestion mode|^managed memory`)

// A model is the scripted model API of one world. It answers the requests of
// the agent's main loop from a script, and records them. Side requests, such as
// for a session's title, get a stock answer and are not recorded.
type model struct {
	t   *testing.T
	url string

	mu       sync.Mutex
	replies  []reply
	answer   func(request) reply // in place of a script
	requests []request
	served   int
}

func newModel(t *testing.T) *model {
	m := &model{t: t}
	server := httptest.NewServer(m)
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// script sets the replies to come and forgets the requests so far.
func (m *model) script(replies ...reply) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.replies, m.requests = replies, nil
}

// received returns the requests since the last call of script.
func (m *model) received() []request {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.requests)
}

// count returns how many requests of any kind the model has answered.
func (m *model) count() int {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.served
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	write := wireFor(r)
	if write == nil {
		http.NotFound(w, r)
		return
	}
	var body requestBody
	if err := json.NewDecoder(r.Body).Decode(&body); err != nil {
		// A client that quits may cut a side request short.
		m.t.Logf("model: unreadable request to %s: %v", r.URL.Path, err)
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	next, serial := m.next(body)
	if next.spent {
		writeUsageLimit(w)
		return
	}
	if next.limited {
		writeRateLimit(w)
		return
	}
	if next.hang {
		<-r.Context().Done()
		return
	}
	next.tokens = cmp.Or(next.tokens, 1000)
	write(w, body, next, serial)
}

// next returns the reply to body, and a number that no other reply has.
func (m *model) next(body requestBody) (reply, int) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.served++
	req := body.conversation()
	if len(req) > 0 && asksForSummary.MatchString(req[len(req)-1].text) {
		tag := map[bool]string{true: "state_snapshot", false: "summary"}[len(body.Contents) > 0]
		return reply{text: "<" + tag + ">" + summary + "</" + tag + ">"}, m.served
	}
	if len(req) > 0 && strings.Contains(req[len(req)-1].text, "summarize the conversation above") {
		return reply{text: "## Objective\n" + summary}, m.served // opencode 2 insists on one of its headings
	}
	if !body.fromMainLoop() || len(req) > 0 && asksForSuggestion.MatchString(req[len(req)-1].text) {
		return reply{text: "Untitled"}, m.served
	}
	m.requests = append(m.requests, req)
	if m.answer != nil {
		return m.answer(req), m.served
	}
	if len(m.replies) == 0 {
		m.t.Errorf("model: the script has no reply to:\n%s", req.lastFromUser())
		return reply{text: "The script has ended."}, m.served
	}
	next := m.replies[0]
	if !next.limited {
		m.replies = m.replies[1:]
	}
	return next, m.served
}

// A request is the conversation that a client sent to the model.
type request []message

// A message is one block of text. Tool calls are left out, and the results of
// tools have the role "tool".
type message struct{ role, text string }

// text returns what the given roles said, or with no roles what all did.
func (r request) text(roles ...string) string {
	var texts []string
	for _, m := range r {
		if len(roles) == 0 || slices.Contains(roles, m.role) {
			texts = append(texts, m.text)
		}
	}
	return strings.Join(texts, "\n")
}

// lastFromUser returns the user's side of the turn that is being answered.
func (r request) lastFromUser() string {
	start := len(r)
	for start > 0 && r[start-1].role != "assistant" {
		start--
	}
	return r[start:].text("user")
}
