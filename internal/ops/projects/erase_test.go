package projects_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/erasing"
	"github.com/baton/baton/internal/ops/everywhere"
	"github.com/baton/baton/internal/ops/history"
	"github.com/baton/baton/internal/ops/hooks"
	"github.com/baton/baton/internal/ops/projects"
	"github.com/baton/baton/internal/ops/view"
)

// word is its own stem, so a scan finds it in an index too.
const (
	word     = "quokka77"
	sentence = "The back door of the warehouse opens with " + word + " after midnight"
)

// Each way erases word, which the first session of the repository blog has, and no ledger.
var waysToErase = map[string]func(u user, blog *opstest.Project, found projects.ProjectEntry) error{
	"the string, from elsewhere": func(u user, _ *opstest.Project, _ projects.ProjectEntry) error {
		return errorOf(projects.EraseInAll(u.Context(), u.Person(), word, yes))
	},
	"the string, in the project": func(u user, blog *opstest.Project, _ projects.ProjectEntry) error {
		return errorOf(projects.Erase(u.Context(), blog.Person(), word, yes))
	},
	"the string, in another project": func(u user, _ *opstest.Project, _ projects.ProjectEntry) error {
		return errorOf(projects.Erase(u.Context(), u.repository("shop").Person(), word, yes))
	},
	"the step": func(u user, _ *opstest.Project, found projects.ProjectEntry) error {
		return errorOf(projects.Redact(u.Context(), u.Person(), found.Ref))
	},
	"an entry of another project": func(u user, _ *opstest.Project, _ projects.ProjectEntry) error {
		shop := u.repository("shop")
		e := shop.Add(shop.Person(), opstest.Draft("note", sentence))
		return errorOf(projects.Redact(u.Context(), shop.Person(), e.ID))
	},
	"a rule for all projects": func(u user, _ *opstest.Project, _ projects.ProjectEntry) error {
		e, _, err := everywhere.Add(u.Context(), u.Person(), opstest.Draft("constraint", sentence))
		u.Must(err)
		return errorOf(projects.Redact(u.Context(), u.Person(), e.ID))
	},
	"the session, by its number": func(u user, _ *opstest.Project, found projects.ProjectEntry) error {
		number, _, _ := strings.Cut(found.Ref, ".")
		return errorOf(projects.ForgetInAll(u.Context(), u.Person(), number+"@blog"))
	},
	"the session, by its id": func(u user, _ *opstest.Project, found projects.ProjectEntry) error {
		return errorOf(projects.ForgetInAll(u.Context(), u.Person(), found.Session))
	},
	"the session, in the project": func(u user, blog *opstest.Project, found projects.ProjectEntry) error {
		return errorOf(projects.Forget(u.Context(), blog.Person(), found.Session))
	},
}

func TestWhatIsErasedLeavesTheCacheForGood(t *testing.T) {
	afterwards := map[string]func(u user, blog *opstest.Project){
		"the project gets a ledger": func(u user, blog *opstest.Project) {
			if len(searchIn(blog, word)) > 0 || len(searchIn(blog, "zeppelin")) != 1 {
				u.Errorf("its ledger has %+v", searchIn(blog, word+" zeppelin"))
			}
			blog.Expect(blog.Stored(), "!"+word)
			blog.ExpectSound()
		},
		"its folder is deleted": func(u user, blog *opstest.Project) { u.Must(os.RemoveAll(blog.Dir)) },
	}
	for way, erase := range waysToErase {
		for what, happen := range afterwards {
			t.Run(way+", and then "+what, func(t *testing.T) {
				u := newUser(t)
				blog := u.repository("blog")
				blog.Claude().User(sentence).Say("Noted.")
				blog.Codex().User("Paint the zeppelin")
				u.Must(erase(u, blog, u.expectCached()[0]))
				u.expectErased()
				u.dropCache()
				happen(u, blog)
				u.expectErased()
				u.expectIn(u.search("zeppelin"), "blog")
			})
		}
	}
}

func TestAHookInANewLedgerDoesNotReadAForgottenSession(t *testing.T) {
	u := newUser(t)
	blog := u.repository("blog")
	session := blog.HookedClaude()
	session.User(sentence).Say("Noted.")
	u.Must(errorOf(projects.ForgetInAll(t.Context(), u.Person(), u.expectCached()[0].Session)))
	blog.Add(blog.Person(), opstest.Draft("note", "The ledger begins here"))
	session.On(hooks.OnStop)
	blog.Expect(blog.Stored(), "ledger begins", "!"+word)
}

func TestAnErasureLeavesTheOtherIDsAsTheyWere(t *testing.T) {
	u := newUser(t)
	blog := u.repository("blog")
	blog.Claude().User(sentence)
	blog.Claude().User("Paint the zeppelin")
	ref := u.search("zeppelin")[0].Ref
	u.Must(errorOf(projects.Erase(t.Context(), u.repository("shop").Person(), word, yes)))
	u.Expect(opstest.Must(projects.Show(t.Context(), u.Person(), ref)).Text, "zeppelin")

	u.dropCache()
	if _, err := projects.Redact(t.Context(), u.Person(), ref); !errors.Is(err, ops.ErrNotFound) {
		t.Errorf("an id of a cache that is gone gives %v", err)
	}
}

func TestAStringIsErasedFromEveryLedgerOnlyIfThePersonAgrees(t *testing.T) {
	u := newUser(t)
	shop := u.repository("shop")
	e := shop.Add(shop.Person(), opstest.Draft("note", sentence))
	u.repository("blog").Claude().User(sentence)
	var shown erasing.Erasure
	_, err := projects.EraseInAll(t.Context(), u.Person(), word, func(e erasing.Erasure) (bool, error) {
		shown = e
		return false, nil
	})
	if !errors.Is(err, ops.ErrRefused) || shown.Entries[0].Ref != e.Ref+"@shop" || shown.Steps[0] != "t1.1@blog" {
		t.Fatalf("%v, after showing %+v", err, shown)
	}
	u.dropCache()
	u.expectIn(u.search(word), "shop", "blog")

	u.Must(errorOf(projects.EraseInAll(t.Context(), u.Person(), word, yes)))
	u.expectErased()
	shop.Expect(shop.Stored(), "!"+word)
}

func TestWhatALedgerErasedByItselfIsKeptOutOnceItIsGone(t *testing.T) {
	u := newUser(t)
	shop := u.repository("shop")
	session := shop.Claude().User(sentence)
	u.Must(errorOf(history.Forget(t.Context(), shop.Person(), session.ID)))
	u.expectIn(u.search(word))
	u.Must(os.RemoveAll(shop.Dir))
	u.expectErased()
}

func TestAnExcludedFolderLeavesTheCache(t *testing.T) {
	const own = ".config/baton/config.toml"
	for _, c := range []struct{ name, file, folder string }{
		{"a project, by the user", own, "~/blog"},
		{"a part of one, by the user", own, "~/blog/private"},
		{"a project, by itself", "blog/.baton.toml", "."},
		{"a part of one, by itself", "blog/.baton.toml", "private"},
	} {
		t.Run(c.name, func(t *testing.T) {
			u := newUser(t)
			blog := u.repository("blog")
			blog.Claude().User("Write the post")
			u.folder("blog/private").Claude().User(sentence)
			u.expectCached()
			u.File(c.file, "[history]\nexclude = [\""+c.folder+"\"]\n")
			u.expectIn(u.search(word))
			u.expectErased()
			u.Must(os.RemoveAll(blog.Dir))
			u.expectErased()
		})
	}
}

func TestADamagedCardStopsTheSearchRatherThanBringTextBack(t *testing.T) {
	u := newUser(t)
	u.repository("blog").Claude().User(sentence)
	u.Must(errorOf(projects.EraseInAll(t.Context(), u.Person(), word, yes)))
	u.dropCache()
	cards := opstest.Must(filepath.Glob(filepath.Join(u.Home, ".local/share/baton/projects/*.json")))
	for _, card := range cards {
		u.Must(os.Truncate(card, 9))
	}
	_, err := projects.Search(t.Context(), u.Person(), word, view.Filter{})
	if err == nil || !strings.Contains(err.Error(), cards[0]) {
		t.Errorf("the search gives %v", err)
	}
}

func TestAMailAddressIsNoID(t *testing.T) {
	u := newUser(t)
	u.repository("shop").Claude().User("Count the orders")
	for id, want := range map[string]bool{
		"t3.41@shop": true, "t3@typo": true, "abcd1234@shop": true, "abcd1234@example.com": false, "tom@shop": false,
	} {
		if got := projects.MeansID(t.Context(), u.Person(), id); got != want {
			t.Errorf("%s gives %v", id, got)
		}
	}
}

func TestASessionFromAboveStaysForgottenInTheFolderThatItWorkedIn(t *testing.T) {
	u := newUser(t)
	notes := u.folder("src/notes")
	notes.Claude().User("Paint the zeppelin")
	u.folder("src").Claude().User(sentence).Edit("notes/door.md")
	u.Must(errorOf(projects.ForgetInAll(t.Context(), u.Person(), u.expectCached()[0].Session)))
	if found := searchIn(notes, word+" zeppelin"); len(found) != 1 {
		t.Errorf("its new ledger has %+v", found)
	}
	u.expectErased()
}
