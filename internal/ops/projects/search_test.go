package projects_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func TestEverySortOfProjectIsFoundAndEachRefOpens(t *testing.T) {
	u := newUser(t)
	shop, blog, notes, old := u.repository("shop"), u.repository("blog"), u.folder("my notes"), u.repository("old")
	for _, p := range []*opstest.Project{shop, blog, notes, old, u.Project} {
		p.Claude().User("Is the zeppelin ready in " + filepath.Base(p.Dir) + "?").Say("Not yet.")
	}
	searchIn(shop, "anything")
	u.Must(os.RemoveAll(old.Dir))
	quiet := u.repository("quiet") // it has no session
	quiet.Add(quiet.Person(), opstest.Draft("decision", "Sell the zeppelin"))
	before := blog.Repository()

	results := u.search("zeppelin")
	u.expectIn(results, "shop", "blog", "my-notes", "old", "home", "quiet")
	for _, r := range results {
		d, err := projects.Show(t.Context(), u.Person(), r.Ref)
		if err != nil || d.Text != r.Text || d.Ref != r.Ref {
			t.Errorf("%s opens %+v, %v", r.Ref, d.Entry, err)
		}
		if r.Kind == "trail" && !strings.Contains(r.Text, filepath.Base(r.Project)) {
			t.Errorf("%q is not of %s", r.Text, r.Project)
		}
	}
	for _, path := range []string{"blog/.git/baton", "my notes/.baton", "old", ".baton"} {
		if _, err := os.Stat(filepath.Join(u.Home, path)); err == nil {
			t.Errorf("the search made %s", path)
		}
	}
	if blog.Repository() != before {
		t.Error("the search changed a repository")
	}
	caches := opstest.Must(u.Person().Catalog().Caches())
	if len(caches) != 4 || opstest.Must(os.Stat(caches[0])).Mode().Perm()&0o077 != 0 {
		t.Errorf("want 4 private caches: %q", caches)
	}
	u.Expect(u.kept(), "ready in blog", "!ready in shop")

	searchIn(blog, "anything")
	u.Expect(u.kept(), "!ready in blog")
	u.expectIn(u.search("zeppelin"), "shop", "blog", "my-notes", "old", "home", "quiet")
}

func TestWorktreesAndSubfoldersAreOneProject(t *testing.T) {
	u := newUser(t)
	shop := u.repository("src/shop")
	shop.Sh("mkdir api; git worktree add -q ../live -b live; git worktree add -q ../removed -b removed")
	for _, dir := range []string{"shop", "shop/api", "shop/deleted", "live", "removed"} {
		agenttest.Claude(t, u.Home, filepath.Join(u.Home, "src", dir)).User("Paint the zeppelin in " + dir)
	}
	u.Must(os.RemoveAll(filepath.Join(u.Home, "src/removed")))
	u.folder("src").Claude().User("Paint the zeppelin from above").Edit("shop/paint.go")

	if names := u.names(); !slices.Equal(names, []string{"shop"}) {
		t.Errorf("before any reading the projects are %q", names)
	}
	u.expectIn(u.search("zeppelin"), slices.Repeat([]string{"shop"}, 6)...)
	if caches := opstest.Must(u.Person().Catalog().Caches()); len(caches) != 1 {
		t.Errorf("want one cache: %q", caches)
	}
}

func TestAHistoryInTheWorktreeIsRead(t *testing.T) {
	u := newUser(t)
	shop := u.repository("shop")
	shop.Claude().User("Count the orders")
	agenttest.Aider(t, shop.Dir, time.Now()).User("Paint the zeppelin").Say("Done.")
	u.expectIn(u.search("zeppelin"), "shop")
}

func TestNamesTellProjectsApart(t *testing.T) {
	u := newUser(t)
	u.repository("work/shop").Claude().User("Paint the zeppelin")
	ref := u.search("zeppelin")[0].Ref
	for _, name := range []string{"play/shop", "a b", "a&b"} {
		u.repository(name).Codex().User("Sell the zeppelin of " + name)
	}
	results := u.search("zeppelin")
	for _, r := range results {
		if d, err := projects.Show(t.Context(), u.Person(), r.Ref); err != nil || d.Text != r.Text {
			t.Errorf("%s opens %q, %v", r.Ref, d.Text, err)
		}
		u.Expect(r.Ref, "! ", "!&")
	}
	if _, err := projects.Show(t.Context(), u.Person(), ref); !errors.Is(err, ops.ErrNotFound) || len(results) != 4 {
		t.Errorf("%s is now ambiguous, but gives %v; there are %d results", ref, err, len(results))
	}
}

func TestAWordWeighsTheSameInEveryProject(t *testing.T) {
	u := newUser(t)
	ships, shop := u.repository("ships"), u.repository("shop")
	ships.Claude().User("Moor the zeppelin") // by itself, this project would take the word for a common one
	for i := range 30 {
		request := fmt.Sprintf("Count the orders of week %d", i)
		if i < 6 {
			request = fmt.Sprintf("Count the invoices of week %d", i)
		}
		shop.Claude().User(request)
	}
	u.expectIn(u.search("invoices zeppelin")[:1], "ships")
}

func TestFiltersApplyToAllProjects(t *testing.T) {
	u := newUser(t)
	shop, blog, wiki := u.repository("shop"), u.repository("blog"), u.repository("wiki")
	now := time.Now()
	shop.Claude().User("Paint the zeppelin").Edit("paint.go")
	agenttest.CodexAt(t, u.Home, blog.Dir, now.AddDate(0, -2, 0), nil).User("What next?").Say("Paint the zeppelin.")
	wiki.Add(wiki.Person(), opstest.Draft("decision", "Paint the zeppelin"))

	u.expectIn(u.filter("zeppelin", view.Filter{Client: "codex"}), "blog")
	u.expectIn(u.filter("zeppelin", view.Filter{Authority: "agent"}), "blog")
	u.expectIn(u.filter("zeppelin", view.Filter{Since: now.AddDate(0, -1, 0)}), "shop", "wiki")
	u.expectIn(u.filter("zeppelin", view.Filter{Until: now.AddDate(0, -1, 0)}), "blog")
	u.expectIn(u.filter("zeppelin", view.Filter{Kind: "trail"}), "shop", "blog")
	u.expectIn(u.filter("zeppelin", view.Filter{Kind: "decision"}), "wiki")
	u.expectIn(u.filter("zeppelin", view.Filter{Path: "paint.go"}), "shop")
	u.expectIn(u.filter("zeppelin", view.Filter{Limit: 1}), "wiki")
	u.Expect(strings.Join(u.Notes, "\n"), "2 more matched")
	if _, err := projects.Search(t.Context(), u.Person(), "x", view.Filter{Kind: "wish"}); !errors.Is(err, ops.ErrInvalid) {
		t.Errorf("an unknown kind gives %v", err)
	}
}

func TestSessionsAndProjectsAreListedLatestFirst(t *testing.T) {
	u := newUser(t)
	then := time.Now().AddDate(0, -2, 0)
	old := agenttest.CodexAt(t, u.Home, u.repository("blog").Dir, then, nil).User("Write the post")
	u.Must(os.Chtimes(old.Path, then, then))
	shop := u.repository("shop")
	shop.Claude().User("Count the orders").Say("Counting.").Limit()
	u.repository("idle")

	if names := u.names(); !slices.Equal(names, []string{"shop", "blog"}) {
		t.Errorf("the projects are %q", names)
	}
	u.Expect(u.kept(), "!orders")
	var progress []float64
	l := u.Open(txn.Options{Terminal: true, Progress: func(done, total int64) {
		progress = append(progress, float64(done)/float64(total))
	}})
	list := opstest.Must(projects.Sessions(t.Context(), l, 0))
	if len(list) != 2 || list[0].Project != shop.Dir || list[0].Stopped != "limit" || list[1].Request != "Write the post" {
		t.Fatalf("%+v", list)
	}
	if !slices.Equal(progress, []float64{0.5, 1}) {
		t.Errorf("the progress was %v", progress)
	}
	d := opstest.Must(projects.Show(t.Context(), u.Person(), list[1].Ref))
	u.Expect(opstest.Must(projects.Show(t.Context(), u.Person(), d.Exchanges[0].Ref)).Text, "Write the post")
	if list := opstest.Must(projects.Sessions(t.Context(), u.Person(), 1)); len(list) != 1 {
		t.Errorf("%+v", list)
	}
}

func TestDamageInOneProjectDoesNotFailTheRest(t *testing.T) {
	u := newUser(t)
	shop, blog, wiki := u.repository("shop"), u.repository("blog"), u.repository("wiki")
	for _, p := range []*opstest.Project{shop, blog, wiki} {
		p.Claude().User("Paint the zeppelin of " + p.Dir)
	}
	searchIn(shop, "anything")
	u.expectIn(u.search("zeppelin"), "shop", "blog", "wiki")
	garbage := []byte(strings.Repeat("not a database ", 500))
	shop.File(".git/baton/ledger.db", string(garbage))
	u.Must(os.WriteFile(filepath.Join(u.Person().Catalog().CacheOf(blog.Person().Tree), "ledger.db"), garbage, 0o600))
	wiki.File(".baton.toml", "[history")

	u.expectIn(u.search("zeppelin"), "blog")
	u.Expect(strings.Join(u.Notes, "\n"), shop.Dir+" is left out", wiki.Dir+" is left out", "!"+blog.Dir)
}

func TestTheCallersLedgerAndTaskAreNotThoseOfOthers(t *testing.T) {
	u := newUser(t)
	shop := u.repository("shop")
	u.repository("blog").Claude().User("Paint the zeppelin")
	env := []string{"BATON_DIR=" + filepath.Join(u.Home, "elsewhere"), "GIT_DIR=" + filepath.Join(shop.Dir, ".git")}
	l := shop.Open(txn.Options{Terminal: true, Task: "orders"}, env...)
	shop.Add(shop.Open(txn.Options{Terminal: true}, env...), opstest.Draft("decision", "Sell the zeppelin"))

	u.expectIn(opstest.Must(projects.Search(t.Context(), l, "zeppelin", view.Filter{})), "shop", "blog")
	if own := opstest.Must(os.ReadFile(filepath.Join(l.StoreDir, "ledger.db"))); strings.Contains(string(own), "paint") {
		t.Error("another project was read into the caller's ledger")
	}
}

func TestAProjectsOwnSecretsAreMasked(t *testing.T) {
	u := newUser(t)
	shop := u.repository("shop")
	shop.File(".env", "DB_PASSWORD=plum7otter9quay\n")
	shop.Claude().User("The zeppelin opens with plum7otter9quay")
	u.Expect(u.search("zeppelin")[0].Text+u.kept(), "opens with", "!plum7otter9quay")
}

func TestOnlyAPersonLooksIntoOtherProjects(t *testing.T) {
	u := newUser(t)
	u.repository("shop").Claude().User("Paint the zeppelin")
	ref := u.search("zeppelin")[0].Ref
	ctx := t.Context()
	callers := []*txn.Ledger{u.Agent("claude", "s"), u.Open(txn.Options{}), u.Open(txn.Options{Terminal: true}, "CLAUDECODE=1")}
	for _, l := range callers {
		for i, err := range []error{
			errorOf(projects.List(ctx, l)),
			errorOf(projects.Search(ctx, l, "zeppelin", view.Filter{})),
			errorOf(projects.Sessions(ctx, l, 0)),
			errorOf(projects.Show(ctx, l, ref)),
			errorOf(projects.Redact(ctx, l, ref)),
			errorOf(projects.ForgetInAll(ctx, l, "t1@shop")),
			errorOf(projects.EraseInAll(ctx, l, "the zeppelin", yes)),
		} {
			if !errors.Is(err, ops.ErrRefused) {
				t.Errorf("operation %d gives %v to %+v", i, err, l.Actor)
			}
		}
		if projects.IsDefault(ctx, l) {
			t.Errorf("all projects are the default for %+v", l.Actor)
		}
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestAllProjectsAreTheDefaultOnlyOutsideAny(t *testing.T) {
	u := newUser(t)
	u.Claude().User("What is the time?")
	notes := u.folder("notes")
	notes.Claude().User("Sort these")
	for p, want := range map[*opstest.Project]bool{
		u.Project: true, u.folder("downloads"): true, u.repository("shop"): false, notes: false,
	} {
		if got := projects.IsDefault(t.Context(), p.Person()); got != want {
			t.Errorf("in %s it is %v", p.Dir, got)
		}
	}
}
