package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A site is a Local on a scratch ledger, with a browser that has signed in.
type site struct {
	testing.TB
	*Local
	dir string
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSite(t testing.TB) site {
	s := site{TB: t, dir: t.TempDir()}
	s.Local = NewLocal(Visit{Project: "shop", Open: func(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
		opts.Terminal = true
		return s.open(ctx, opts)
	}})
	return s
}

func (s site) open(ctx context.Context, opts txn.Options) (*txn.Ledger, error) {
	opts.Dir, opts.Env = s.dir, []string{"HOME=" + s.dir, "BATON_DIR=" + s.dir + "/ledger"}
	return ops.Open(ctx, opts)
}

func (s site) agent() *txn.Ledger { return must(s.open(s.Context(), txn.Options{Client: "codex"})) }

func (s site) add(kind, text string, supersedes ...string) view.Entry {
	e, _, err := entries.Add(s.Context(), s.agent(), entries.Draft{Content: view.Content{Kind: kind, Text: text}, Supersedes: supersedes})
	return must(e, err)
}

func (s site) crowd(n int) {
	var lines strings.Builder
	for i := range n {
		kind := []string{"decision", "note", "finding", "dead-end", "todo"}[i%5]
		fmt.Fprintf(&lines, `{"kind":%q,"text":"Routine %s number %d","why":"it came up in review %d"}`+"\n", kind, kind, i, i)
	}
	must(transfer.Import(s.Context(), s.agent(), strings.NewReader(lines.String()), transfer.ImportOptions{}))
}

// send makes a request like "GET review", and checks its status. A path that starts with a slash is from the top.
func (s site) send(status int, line, form string, headers ...string) string {
	s.Helper()
	method, path, _ := strings.Cut(line, " ")
	if !strings.HasPrefix(path, "/") {
		path = s.folder + path
	}
	r, w := httptest.NewRequestWithContext(s.Context(), method, "http://127.0.0.1:7421"+path, strings.NewReader(form)), httptest.NewRecorder()
	r.Header = http.Header{"Cookie": {localCookie + "=" + s.session}, "Content-Type": {"application/x-www-form-urlencoded"}, "Host": {r.Host}}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	r.Host = r.Header.Get("Host")
	if s.ServeHTTP(w, r); w.Code != status || w.Header().Get("Content-Security-Policy") != policy {
		s.Errorf("%s %q: status %d, not %d, or no policy: %s", line, headers, w.Code, status, w.Body)
	}
	return w.Body.String()
}

func TestWhoIsLetIn(t *testing.T) {
	s := newSite(t)
	id := "id=" + s.add("decision", "Use the index").ID
	for _, c := range []struct {
		status  int
		headers []string
	}{
		{401, []string{"Cookie", ""}},
		{401, []string{"Cookie", localCookie + "=guess"}},
		{403, []string{"Host", "example.com:7421"}},
		{403, []string{"Host", "127.0.0.1.example.com"}},
		{403, []string{"Host", "example.com", "Origin", "http://example.com"}},
		{403, []string{"Origin", "http://127.0.0.1:3000"}},
		{403, []string{"Origin", "null"}},
		{403, []string{"Sec-Fetch-Site", "same-site"}},
		{403, []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "iframe"}},
	} {
		for _, line := range []string{"GET ", "GET pulse", "POST approve"} {
			s.send(c.status, line, id, c.headers...)
		}
	}
	link := []string{"Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document"}
	s.send(403, "POST approve", id, link...)
	s.send(404, "GET approve?"+id, "")
	if !strings.Contains(s.send(200, "GET review", "", link...), "Use the index") {
		t.Error("a request that was refused approved the proposal")
	}
	s.send(401, "GET /review", "")
	s.send(401, "GET /?key=", "", "Cookie", "")
	for _, status := range []int{303, 401} {
		s.send(status, "GET "+s.OneTimeLink(), "", "Cookie", "")
		s.send(303, "GET "+s.Link(), "", "Cookie", "")
	}
}

func TestBadRequestsChangeNothing(t *testing.T) {
	s := newSite(t)
	e := s.add("decision", "Use the index")
	before := s.send(200, "GET pulse", "")
	for _, c := range []struct {
		status           int
		line, form, says string
	}{
		{404, "GET nowhere", "", "no such page"},
		{405, "DELETE review", "", "only GET and POST"},
		{404, "GET entry", "", "unknown id"},
		{404, "GET ?task=none", "", "no task called"},
		{400, "GET search?kind=wish", "", "unknown kind"},
		{400, "GET search?status=lost&q=index", "", "unknown status"},
		{400, "GET review?after=x", "", "earlier page"},
		{400, "GET timeline?before=lunch", "", "a time like"},
		{400, "POST approve", "", "Select something"},
		{404, "POST approve", "id=" + e.ID + "&id=ffffffff", "unknown id"},
		{409, "POST approve", "id=" + e.ID + "@00000000", "changed while"},
		{400, "POST reject", "why=+&id=" + e.ID, "Say why"},
		{400, "POST revise", "text=&id=" + e.ID, "text"},
		{400, "POST revise", "id=" + e.ID + "&text=" + strings.Repeat("a", maxForm), "over 1 MiB"},
		{409, "POST keep", "id=" + e.ID, "no conflict"},
		{409, "POST settle", "outcome=done&id=" + e.ID, "no longer in doubt"},
	} {
		if got := s.send(c.status, c.line, c.form); !strings.Contains(got, c.says) {
			t.Errorf("%s says %q", c.line, got)
		}
	}
	if after := s.send(200, "GET pulse", ""); after != before {
		t.Errorf("the revision went from %s to %s", before, after)
	}
}

func TestListsComeInPages(t *testing.T) {
	s := newSite(t)
	s.crowd(600)
	next, item := regexp.MustCompile(`href="(\?after=\w+)"`), regexp.MustCompile(`id="(?:row|proposal)-(\w+)`)
	for page, want := range map[string]int{"review": 120, "search": 600} {
		seen, query := map[string]bool{}, []string{"", ""}
		for query != nil {
			body := s.send(200, "GET "+page+query[1], "")
			items := item.FindAllStringSubmatch(body, -1)
			for _, m := range items {
				seen[m[1]] = true
			}
			if query = next.FindStringSubmatch(body); len(items) > 2*pageSize {
				t.Errorf("%s has %d items on a page", page, len(items))
			}
		}
		if len(seen) != want {
			t.Errorf("%s lists %d entries in all, not %d", page, len(seen), want)
		}
	}
}

func TestAConflictNamesAllThatKeepingCloses(t *testing.T) {
	s := newSite(t)
	day, hour := s.add("note", "On Fridays").ID, s.add("note", "At noon").ID
	s.add("note", "On Mondays", day)
	s.add("note", "Any time", day, hour)
	s.add("note", "At night", hour)
	var named []string
	for _, m := range regexp.MustCompile(`also closes <a[^>]*>([^<]*)`).FindAllStringSubmatch(s.send(200, "GET review", ""), -1) {
		named = append(named, m[1])
	}
	if !slices.Equal(named, []string{"On Mondays", "At night"}) {
		t.Errorf("the two cards name %q", named)
	}
}

func TestARedactedEffectIsSettledByItsKey(t *testing.T) {
	s := newSite(t)
	me, e := must(s.open(t.Context(), txn.Options{Terminal: true})), must(effects.Begin(t.Context(), s.agent(), effects.Intent{Key: "mail-1"}))
	must(entries.Redact(t.Context(), me, e.ID))
	if got := s.send(409, "POST settle", "outcome=done&id="+e.ID); !strings.Contains(got, "baton effect resolve KEY") {
		t.Errorf("the page says %q", got)
	}
	if e = must(effects.Settle(t.Context(), me, "mail-1", "done", "")); e.State != "done" {
		t.Errorf("by its key: %+v", e)
	}
}

func TestGraphOfALongChain(t *testing.T) {
	s := newSite(t)
	chain := []view.Entry{s.add("note", "Version 0")}
	for i := range 2 * maxNodes {
		chain = append(chain, s.add("note", fmt.Sprint("Version ", i+1), chain[i].ID))
	}
	show := func(id string) (query.Detail, error) { return query.Show(t.Context(), s.agent(), id) }
	g := must(drawGraph(must(show(chain[maxNodes].ID)), show))
	if len(g.Nodes) != maxNodes || len(g.Edges) != maxNodes-1 || !g.Cut || g.Width != nodeWidth {
		t.Errorf("%d nodes, %d edges, %d wide, cut: %v", len(g.Nodes), len(g.Edges), g.Width, g.Cut)
	}
	for _, e := range g.Edges {
		if from, to := g.Nodes[e.from], g.Nodes[e.to]; to.row != from.row+1 {
			t.Errorf("%s is not just above %s", from.Text, to.Text)
		}
	}
}

func TestGraphOfACycle(t *testing.T) {
	g := graph{Nodes: make([]node, 3), Edges: []edge{{from: 0, to: 1}, {from: 1, to: 2}, {from: 2, to: 0}}}
	g.place()
	for _, n := range g.Nodes {
		if n.Y+nodeHeight > g.Height || slices.ContainsFunc(g.Edges, func(e edge) bool { return e.Path == "" || g.Nodes[e.from].Y == g.Nodes[e.to].Y }) {
			t.Fatalf("%+v", g)
		}
	}
}

func BenchmarkPages(b *testing.B) {
	s := newSite(b)
	s.crowd(100_000)
	e, task := s.add("decision", "Use the index"), must(entries.Tasks(b.Context(), s.agent(), 1))[0]
	for _, page := range []string{"pulse", "", "review", "timeline", "timeline?task=" + task.ID, "entry?id=" + e.ID, "entry?id=" + task.ID, "search", "search?by=user", "search?q=review+4242"} {
		b.Run(cmp.Or(strings.NewReplacer(task.ID, "TASK", e.ID, "ID").Replace(page), "now"), func(b *testing.B) {
			for b.Loop() {
				b.ReportMetric(float64(len(s.send(200, "GET "+page, ""))), "page-bytes")
			}
		})
	}
}
