package projects_test

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/standing"
	"github.com/baton/baton/internal/ops/view"
	"github.com/baton/baton/internal/sys/fileinfo"
)

// This file is about projects that share a session or a path, and those that move.

func asAgent(p *opstest.Project, question string) []view.Entry {
	p.Helper()
	list, err := query.Search(p.Context(), p.Agent("codex", "reader"), question, view.Filter{All: true})
	p.Must(err)
	return list
}

func rulesIn(p *opstest.Project) (texts []string) {
	for _, r := range opstest.Must(standing.Pending(p.Context(), p.Person())) {
		texts = append(texts, r.Text)
	}
	return texts
}

func TestEachRepositoryGetsItsOwnPartOfASessionFromAbove(t *testing.T) {
	u := newUser(t)
	shop, blog := u.repository("src/shop"), u.repository("src/blog")
	u.folder("src").Claude().
		User("Never mention my zeppelin.").Say("Noted.").
		User("Set the discount. Never round prices.").Edit("shop/price.go").
		User("Fix the typo. From now on use tabs.").Edit("blog/post.go")
	for p, want := range map[*opstest.Project]struct{ rule, own, other string }{
		shop: {"Never round prices.", "discount", "typo"},
		blog: {"From now on use tabs.", "typo", "discount"},
	} {
		if got := rulesIn(p); !slices.Equal(got, []string{want.rule}) {
			t.Errorf("%s has the rules %q", p.Dir, got)
		}
		if len(asAgent(p, want.own)) == 0 || len(asAgent(p, want.other))+len(asAgent(p, "zeppelin")) > 0 {
			t.Errorf("an agent in %s does not find just its own part", p.Dir)
		}
	}
	if len(u.search("zeppelin")) == 0 {
		t.Error("the person does not find the rest")
	}
}

func TestANewProjectDoesNotInheritThePastOfItsPath(t *testing.T) {
	u := newUser(t)
	first := u.folder("app")
	first.Sh("git init -q -b main && GIT_COMMITTER_DATE=2020-01-01T00:00:00Z git commit -q --allow-empty -m Start")
	session := first.Claude()
	session.Now = time.Now().Add(-time.Hour)
	session.User("Never use Redis.").Say("Noted.")
	u.Must(os.Chtimes(session.Path, session.Now, session.Now))
	if len(rulesIn(first)) != 1 || fileinfo.ID(first.Dir) == "" {
		t.Fatal("the rule was not found, or this file system does not record when a folder was made")
	}

	u.Sh("mv app shop && git clone -q shop app")
	if got := rulesIn(first); len(got) != 1 {
		t.Errorf("a clone in the same place has the rules %q", got)
	}
	u.Sh("rm -rf app")
	if got := rulesIn(u.repository("app")); got != nil {
		t.Errorf("another project in the same place has the rules %q", got)
	}
}

func TestErasingEverywhereReachesAProjectThatMoved(t *testing.T) {
	const word = "bananaphone99"
	for name, to := range map[string]string{"renamed": "store", "moved away": "old/store"} {
		t.Run(name, func(t *testing.T) {
			u := newUser(t)
			shop := u.repository("shop")
			shop.Claude().User("The code is " + word).Say("Noted.")
			searchIn(shop, word)
			u.Sh("mkdir old && mv shop " + to)
			opstest.Must(projects.EraseInAll(u.Context(), u.Person(), word, yes))
			if found := asAgent(u.folder(to), "code"); len(found) != 1 || strings.Contains(found[0].Text, word) {
				t.Errorf("got %+v", found)
			}
		})
	}
}

func TestAnIdIsFoundAsItIsPrinted(t *testing.T) {
	u := newUser(t)
	u.repository("shop").Claude().User("Sell the zeppelin").Say("Sold.")
	u.repository("blog").Claude().User("Write a post").Say("Written.")
	u.expectIn(u.search(u.search("zeppelin")[0].Ref), "shop")
}

func TestARuleForAllProjectsIsFound(t *testing.T) {
	u := newUser(t)
	draft := entries.Draft{Content: view.Content{Kind: "constraint", Text: "Answer in English"}}
	rule, _, err := everywhere.Add(u.Context(), u.Person(), draft)
	u.Must(err)
	if found := u.search("English"); len(found) != 1 || found[0].Ref != rule.Ref {
		t.Errorf("got %+v", found)
	}
}
