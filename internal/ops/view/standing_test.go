package view_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/ops/briefing"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

func TestFreshnessGoesByContent(t *testing.T) {
	const (
		base      = `mkdir db; echo a >db/a.sql; echo b >db/b.sql; echo c >main.go; echo '*.log' >.gitignore; ln -s db/a.sql link; `
		committed = base + `git add .; git commit -qm base; `
		noCommit  = `rm -rf .git; git init -q; ` + base
		noGit     = `rm -rf .git; ` + base
		submodule = committed + `git init -q ../lib; (cd ../lib; echo l >l.go; git add .; git commit -qm l); ` +
			`git -c protocol.file.allow=always submodule -q add ../lib lib; git commit -qm lib; `
		crlf = committed + `git config core.autocrlf true; rm db/a.sql; git checkout -q .; `
	)
	for _, tt := range []struct{ name, before, on, change, want string }{
		{"nothing", committed, "", `:`, ""},
		{"a touch", committed, "", `touch db/a.sql`, ""},
		{"a rewrite with the same content", committed, "", `rm db/a.sql; echo a >db/a.sql`, ""},
		{"an edit", committed, "", `echo x >>db/a.sql`, "db/a.sql"},
		{"an edit of the same size and time", committed, "db", `cp -p db/b.sql ../t; echo B >db/b.sql; touch -r ../t db/b.sql`, "db/b.sql"},
		{"an edit that is undone", committed, "", `echo x >>main.go; git checkout -q main.go`, ""},
		{"an edit that is staged", committed, "", `echo x >>main.go; git add main.go`, "main.go"},
		{"an edit that is committed", committed, "", `echo x >>main.go; git commit -qam x`, "main.go"},
		{"an edit that git is told to overlook", committed + `git update-index --assume-unchanged main.go`, "", `echo x >>main.go`, "main.go"},
		{"an edit outside what is covered", committed, "db", `echo x >>main.go`, ""},
		{"a commit of what was there", base, "", `git add .; git commit -qm base`, ""},
		{"a rebase", committed, "", `git checkout -qb other; git commit -q --amend -m other; git rebase -q --force-rebase HEAD~`, ""},
		{"a stash", committed + `echo x >>main.go`, "", `git stash -q`, "main.go"},
		{"a stash that is popped", committed + `echo x >>main.go`, "", `git stash -q; git stash pop -q`, ""},
		{"a new mode", committed, "", `chmod +x main.go`, "main.go"},
		{"a new untracked file", committed, "db", `echo n >'db/new é.sql'`, "db/new é.sql"},
		{"an edit of an untracked file", committed + `echo n >new.go`, "", `echo m >new.go`, "new.go"},
		{"a new empty folder", committed, "", `mkdir empty`, ""},
		{"a deletion", committed, "db", `rm db/b.sql`, "db/b.sql"},
		{"a deletion that is then staged", committed + `rm main.go`, "", `git add -A`, ""},
		{"a file that git only forgets", committed, "", `git rm -q --cached main.go`, ""},
		{"a rename", committed, "db", `git mv db/b.sql db/c.sql`, "db/b.sql db/c.sql"},
		{"a file that becomes a folder", committed, "", `rm main.go; mkdir main.go; echo c >main.go/x`, "main.go main.go/x"},
		{"an ignored file", committed + `echo 1 >db/run.log`, "db", `echo 2 >db/run.log; echo 3 >new.log`, ""},
		{"an ignored file that is named", committed + `echo 1 >run.log`, "run.log", `echo 2 >run.log`, "run.log"},
		{"a link that points elsewhere", committed, "", `ln -sfn db/b.sql link`, "link"},
		{"the target of a link that is named", committed, "link", `echo x >>db/a.sql`, "db/a.sql"},
		{"a link that becomes a file", committed, "", `rm link; printf db/a.sql >link`, "link"},
		{"a broken link and a loop", committed + `ln -s nowhere broken; ln -s loop loop; ln -s . self`, "", `touch main.go`, ""},
		{"an edit in a submodule", submodule, "", `echo x >>lib/l.go`, "lib/l.go"},
		{"a new file in a submodule", submodule, "lib", `echo x >lib/m.go`, "lib/m.go"},
		{"a commit in a submodule", submodule + `echo x >>lib/l.go`, "", `git -C lib commit -qam x; git commit -qam bump`, ""},
		{"a CRLF checkout that is staged", crlf, "db", `touch db/a.sql; git add . 2>/dev/null`, ""},
		{"a CRLF checkout that is made again", crlf, "db", `rm db/b.sql; git checkout -q .`, ""},
		{"an edit in a CRLF checkout", crlf, "db", `printf 'x\r\n' >>db/a.sql`, "db/a.sql"},
		{"line ends that git would not convert", committed, "", `printf 'c\r\n' >main.go`, "main.go"},
		{"no commit, and an edit", noCommit, "db", `echo x >>db/b.sql`, "db/b.sql"},
		{"no commit, and then the first", noCommit, "", `git add .; git commit -qm first`, ""},
		{"no git, and a touch", noGit, "", `touch main.go`, ""},
		{"no git, and changes", noGit, "db", `rm db/b.sql; echo n >db/n.sql`, "db/b.sql db/n.sql"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			p := opstest.NewProject(t)
			p.Sh(tt.before)
			ran, err := evidence.Run(t.Context(), p.Person(), evidence.Command{Argv: []string{"/bin/sh", "-c", ":"}}, evidence.RunOptions{Claim: "It holds", On: strings.Fields(tt.on)})
			p.Must(err)
			p.Sh(tt.change)

			before := p.Repository()
			d, err := query.Show(t.Context(), p.Person(), ran.Claims[0].ID)
			p.Must(err)
			want := map[bool]string{true: "verified", false: "stale"}[tt.want == ""]
			if changed := strings.Join(d.Changed, " "); ran.Claims[0].Standing != "verified" || d.Standing != want || changed != tt.want {
				t.Errorf("it was %s, and is %s for %q; want %s for %q", ran.Claims[0].Standing, d.Standing, changed, want, tt.want)
			}
			// A brief learns what has changed from git's status, and not from its listing.
			b, err := briefing.Current(t.Context(), p.Person(), briefing.Options{})
			if p.Must(err); !strings.Contains(b.Text, strings.ToUpper(want)+" finding “It holds”") {
				t.Errorf("the brief does not call it %s:\n%s", want, b.Text)
			}
			if p.Repository() != before {
				t.Error("the repository was written to")
			}
		})
	}
}

func TestVerifyTakesTheQuickestDecisiveClaim(t *testing.T) {
	p := opstest.NewProject(t)
	run := func(claim, script string) string {
		ran, err := evidence.Run(t.Context(), p.Person(), evidence.Command{Argv: []string{"/bin/sh", "-c", script}}, evidence.RunOptions{Claim: claim})
		p.Must(err)
		return ran.Claims[0].ID
	}
	p.Add(p.Person(), opstest.Draft("goal", "Ship it"))
	run("Quick, and beside the point", ":")
	next := opstest.Draft("next", "Drop the cache")
	next.Because = []string{run("Slow", "/bin/sleep 0.5"), run("Decisive", "/bin/sleep 0.02")}
	p.Add(p.Person(), next)
	if list, err := evidence.Verify(t.Context(), p.Person(), evidence.VerifyOptions{}); err != nil || len(list) != 1 || list[0].Claim.Text != "Decisive" {
		t.Errorf("verified %+v, error %v", list, err)
	}
}

func TestAChecksCommandFromMCPHasNoLeave(t *testing.T) {
	p := opstest.NewProject(t)
	check := opstest.Draft("check", "It is harmless")
	check.Command = "echo >ran"
	agent := p.Open(txn.Options{Client: "mcp", Terminal: true})
	p.Add(agent, check)
	list, err := evidence.Verify(t.Context(), agent, evidence.VerifyOptions{All: true, Ask: func(string, string) (bool, error) { return true, nil }})
	p.Must(err)
	if _, err := os.Stat(filepath.Join(p.Dir, "ran")); err == nil || list[0].Outcome != "refused" {
		t.Errorf("it ran: %+v", list)
	}
}

func TestACheckOnNoFileStillGoesStale(t *testing.T) {
	p := opstest.NewProject(t)
	check := p.Add(p.Person(), entries.Draft{Content: view.Content{Kind: "check", Text: "It builds", Command: "git version", On: []string{"*.go"}}})
	p.Prove("Git is there")
	p.File("handoff.json", string(p.Export(transfer.ExportOptions{})))
	was := p.Show(check.ID).Standing
	if p.File("main.go", "broken"); was != "verified" || p.Show(check.ID).Standing != "stale" {
		t.Errorf("it was %s, and is %s", was, p.Show(check.ID).Standing)
	}
}
