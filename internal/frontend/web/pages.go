package web

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/source"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/view"
)

const (
	pageSize = 25
	maxTasks = 40
)

// pageLoaders gather the data for each page's template, by the page's path.
var pageLoaders = map[string]func(*request) (any, error){
	"":         loadNow,
	"review":   loadReview,
	"sessions": loadSessions,
	"session":  loadSession,
	"projects": loadMine,
	"timeline": loadTimeline,
	"entry":    loadEntry,
	"search":   loadSearch,
}

// templateNames has the pages whose template is not named as their path is.
var templateNames = map[string]string{"": "now", "projects": "mine"}

// pageNamed returns the handler of a page, or nil if there is no such page.
func pageNamed(name string) func(*request) error {
	if name == "pulse" {
		return pulse
	}
	load := pageLoaders[name]
	if load == nil {
		return nil
	}
	return func(q *request) error {
		// The revision is read first. If the page then misses a write, the script sees a
		// newer revision and loads the page again.
		summary, err := query.ChangeSummaryOf(q.r.Context(), q.ledger)
		if err != nil {
			return err
		}
		data, err := load(q)
		if err != nil {
			return err
		}
		template := cmp.Or(templateNames[name], name)
		p := page{Visit: q.Visit, Name: template, Form: q.form, Pulse: summary, Notes: q.notes, Data: data}
		if q.Server == "" {
			p.Rules, err = standing.Count(q.r.Context(), q.ledger)
		}
		if err != nil {
			return err
		}
		writeHTML(q.w, http.StatusOK, p.Name, p, q.ledger.Secrets.Known())
		return nil
	}
}

// A page is what a project's templates are given.
type page struct {
	Visit
	Name  string
	Form  url.Values
	Pulse query.ChangeSummary
	Rules int // the standing rules that wait for a verdict
	Notes []string
	Data  any
}

// ListsProjects reports whether there is a page of all the visitor's own projects.
func (p page) ListsProjects() bool { return p.local != nil && p.ReadOnly == "" }

// Waiting counts all that the review page lists.
func (p page) Waiting() int { return p.Pulse.Pending + p.Pulse.Conflicts + p.Pulse.InDoubt + p.Rules }

// With returns the page's own address with one parameter changed.
func (p page) With(name, value string) string {
	form := maps.Clone(p.Form)
	form.Set(name, value)
	return "?" + form.Encode()
}

// pulse sends the ledger's revision. The script polls it, and loads its page again when it changes.
func pulse(q *request) error {
	summary, err := query.ChangeSummaryOf(q.r.Context(), q.ledger)
	if err != nil {
		return err
	}
	q.w.Header().Set("Content-Type", "text/plain; charset=utf-8")
	fmt.Fprint(q.w, summary.Revision)
	return nil
}

type reviewData struct {
	query.Agenda
	Rules []ruleCard // on the first page
	Next  string
}

func loadReview(q *request) (any, error) {
	agenda, err := query.AgendaOf(q.r.Context(), q.ledger, view.Filter{After: q.form.Get("after"), Limit: pageSize + 1})
	if err != nil {
		return nil, err
	}
	data := reviewData{Agenda: agenda}
	if len(data.Proposals) > pageSize {
		data.Proposals = data.Proposals[:pageSize]
		data.Next = data.Proposals[pageSize-1].ID
	}
	if q.form.Get("after") == "" {
		data.Rules, err = loadRules(q)
	}
	return data, err
}

type timelineData struct {
	query.Timeline
	Chart chart
	Tasks []view.Task
}

func loadTimeline(q *request) (any, error) {
	before, err := q.before()
	if err != nil {
		return nil, err
	}
	if err := history.Update(q.r.Context(), q.ledger); err != nil {
		return nil, err
	}
	timeline, err := query.TimelineOf(q.r.Context(), q.ledger, before)
	if err != nil {
		return nil, err
	}
	tasks, err := entries.Tasks(q.r.Context(), q.ledger, maxTasks)
	if err != nil {
		return nil, err
	}
	data := timelineData{Timeline: timeline, Chart: drawChart(timeline.Stints), Tasks: tasks}
	slices.Reverse(data.Stints) // the list below the chart is newest first
	return data, nil
}

type searchData struct {
	Found     []view.Entry
	Next      string
	Kinds     []string
	Standings []string
	Agents    []string
	Tasks     []view.Task
}

func loadSearch(q *request) (any, error) {
	found, next, err := find(q)
	if err != nil {
		return nil, err
	}
	tasks, err := entries.Tasks(q.r.Context(), q.ledger, maxTasks)
	if err != nil {
		return nil, err
	}
	// A secret must be hidden while it is whole, before the matching words in it are marked.
	if err := q.ledger.Secrets.Known().MaskFields(&found); err != nil {
		return nil, err
	}
	kinds := append(view.Kinds(), "effect", "receipt", "handoff", "trail")
	return searchData{found, next, kinds, view.Standings(), source.ReadableAgents(), tasks}, nil
}

// find returns the best matches for the search form's words or, without words, a page of the newest entries.
func find(q *request) (found []view.Entry, next string, err error) {
	const size = 2 * pageSize
	f := view.Filter{
		Kind:      q.form.Get("kind"),
		Status:    q.form.Get("status"),
		Authority: q.form.Get("by"),
		Standing:  q.form.Get("standing"),
		Client:    q.form.Get("from"),
		After:     q.form.Get("after"),
		Limit:     size,
	}
	if f.Status == "any" {
		f.Status = ""
		f.All = true
	}
	if words := strings.TrimSpace(q.form.Get("q")); words != "" {
		found, err = query.Search(q.r.Context(), q.ledger, words, f)
		return found, "", err
	}
	if f.Kind == "trail" || f.Client != "" { // these narrow only a search
		return nil, "", nil
	}
	f.Limit++
	found, err = query.Log(q.r.Context(), q.ledger, f)
	if err != nil {
		return nil, "", err
	}
	if len(found) > size {
		return found[:size], found[size-1].ID, nil
	}
	return found, "", nil
}
