package share_test

import (
	"regexp"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/share"
)

func TestPathsOfTheMachineAreTakenOut(t *testing.T) {
	paths := share.NewPaths([]string{"/work/a b/shop", "C:/src/shop"}, []string{"/data/me"})
	for given, want := range map[string]string{
		"/work/a b/shop/api/x.go:9: boom":            "api/x.go:9: boom",
		`cd "/work/a b/shop" && make`:                `cd "." && make`,
		`diff /work/a\ b/shop/a /work/a\ b/shop/b`:   "diff a b",
		"it is in /work/a b/shop.":                   "it is in ..",
		`c:\src\shop\api\x.go`:                       `api\x.go`,
		"see /work/a b/shop-secret/plan.md.":         "see [path]/plan.md.",
		"(/data/me/acme/notes.txt)":                  "([path]/notes.txt)",
		"HOME=/home/a.b, then ~/clients/acme":        "HOME=[path], then [path]",
		"-I/Users/me/include file:///Users/me/a.png": "-I[path] file://[path]/a.png",
		`D:\Users\a.b and %APPDATA%\x\y.json`:        "[path] and [path]/y.json",
		"PATH=/usr/bin:/home/me/bin":                 "PATH=/usr/bin:[path]",
		"GET /orders, /etc/hosts and api/home/x":     "GET /orders, /etc/hosts and api/home/x",
		"https://example.com/home/page":              "https://example.com/home/page",
	} {
		if got := paths.Mask(given); got != want {
			t.Errorf("%q gives %q, want %q", given, got, want)
		}
	}
}

func TestQuotesFindsTextThatWasCutOrRespaced(t *testing.T) {
	state := share.Parse("## Working on\n> “Use the **blue** cluster, because the green one is …”\n- “PIN 4471x.”\n- `go test ./...`")
	for given, want := range map[string]bool{
		"use the blue\ncluster, because the green one is being audited": true,
		"A long answer. PIN 4471x. And more of it.":                     true,
		"Use the red cluster":                                           false,
		"go test ./...":                                                 false,
	} {
		if state.Quotes([]string{given}) != want {
			t.Errorf("%q: want %v", given, want)
		}
	}
}

func TestAPullRequestKeepsTextAsText(t *testing.T) {
	state := share.Parse("# Ask @org/team\n## Working on\n1. > fixes #1, (see org/repo#2) <b>now</b> &amp; :tada:\n   > # [a](b)\n" +
		"   “It is *done*, by `git commit -m 'Closes #3'`.”\n## Plan\n| ## 1. Add it\n| ---\n## Results\n- FAILING `make`")
	want := "## Ask `@org/team`\n\n" + strings.Split(state.PullRequest(), "\n")[2] + "\n\n" +
		"### Working on\n\n> fixes `#1`, (see `org/repo#2`) &lt;b&gt;now&lt;/b&gt; &amp;amp; `:tada:`\n> \\# \\[a\\](b)\n\n" +
		"“It is \\*done\\*, by `git commit -m 'Closes` `#3'`.”\n\n" +
		"### Plan\n\n- 1\\. Add it\n\n### Results\n\n- FAILING `make`\n"
	if got := state.PullRequest(); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestAPullRequestFitsGitHub(t *testing.T) {
	body := share.Parse("## Notes\n" + strings.Repeat("- "+strings.Repeat("<", 500)+"\n", 100)).PullRequest()
	if len(body) > 65_536 || len(body) < 60_000 || !strings.HasSuffix(body, "did not fit in a pull request.\n") {
		t.Errorf("it has %d bytes, and ends in %q", len(body), body[len(body)-50:])
	}
}

func FuzzPullRequest(f *testing.F) {
	for _, seed := range []string{"`@a", "\\`@a`", "`` @a ``", "`a``@b`", "a@b`c` `d`#1", "fix: #1", "Resolves\thttps://x/1", "GH-1", "<!--", "(“@”)", "\\@a"} {
		f.Add(seed)
	}
	escapeOrCode := regexp.MustCompile("\\\\[^#]|`[^`\n]+`")
	active := regexp.MustCompile("(?i)[@<`]|#\\d|gh-\\d|://")
	closes := regexp.MustCompile(`(?i)\b(fix(es|ed)?|close[sd]?|resolve[sd]?):? +#\d`)
	f.Fuzz(func(t *testing.T, typed string) {
		body := share.Parse("# " + typed + "\n## Working on\n> " + typed + "\n" + typed).PullRequest()
		if active.MatchString(escapeOrCode.ReplaceAllString(body, " ")) || closes.MatchString(body) {
			t.Errorf("%q gives:\n%s", typed, body)
		}
	})
}
