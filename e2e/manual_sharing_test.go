//go:build unix

package e2e

import (
	"path/filepath"
	"strings"
)

const ctrlC = "\x03"

// The examples of syncing, and of all that listens.
var sharingExamples = []example{
	{page: "sync.md", start: "baton sync  ", try: func(s shop, text string) {
		s.origin()
		s.add("note", "The replica lags")
		sh := s.start(text)
		s.shows(sh.answer("[n]o ", "y"), "will see 1 entry", "The replica lags")
		sh.ends("sent 1", "The replica lags", "received 0 events")
		s.clone("../origin.git").follow("baton sync --pull; baton log", "The replica lags")
	}},
	{page: "share.md", start: "baton share  ", try: func(s shop, text string) {
		lines := s.lines(text, 2)
		s.origin()
		s.follow("git switch -qc slow-orders; git push -qu origin slow-orders")
		s.session()
		s.follow("set +e; baton share </dev/null; echo status $?", "only a person can", "status 4")
		sh := s.start(lines[0])
		s.shows(sh.answer("[n]o ", "y"), "> "+shopRequest, "FAILING `go test ./orders`", "Everyone who can read origin")
		sh.ends("Shared with slow-orders")
		s.clone("../origin.git").follow("git switch -q slow-orders\n"+lines[1]+"baton pass", "wrote: “"+shopRequest)
	}},
	{page: "share.md", start: "baton share --pr", try: func(s shop, text string) {
		s.session()
		s.follow("gh() { cat; }\n"+text, "### Working on", "> "+shopRequest)
	}},
	{page: "sync.md", start: "baton key --ssh", try: func(s shop, text string) {
		s.needs("ssh-keygen")
		own, teammate := s.sshKey(filepath.Join(s.home, ".ssh/id_ed25519")), s.sshKey(filepath.Join(s.dir, "teammate"))
		s.follow(s.fill(text, "SHA256:…", teammate), own, teammate)
		if list := s.run("baton", "review", "--reviewers"); !strings.Contains(list, own) || strings.Contains(list, teammate) {
			s.Errorf("the reviewers are:\n%s", list)
		}
	}},
	{page: "sync.md", start: "BATON_TOKEN=", try: func(s shop, text string) {
		url, token := s.server()
		s.add("note", "The replica lags")
		sh := s.start(s.fill(text, "…", token, "https://baton.example.com", url))
		s.shows(sh.answer("[n]o ", "y"), "will see 1 entry", "The replica lags")
		sh.ends("sent 1")
		s.shows(s.get(url+"/v1/projects/shop/entries", token), "The replica lags")
	}},
	{page: "server.md", start: "baton serve project create", try: func(s shop, text string) {
		url := s.serve(s.fill(text, "baton serve  ", "baton serve --listen 127.0.0.1:0 ", "127.0.0.1:7420", "a free port"))
		s.shows(s.get(url+"/v1/projects/shop/brief", s.token()), "# Project notes: shop")
	}},
	{page: "server.md", start: "TOKEN=", try: func(s shop, text string) {
		s.needs("curl")
		url, _ := s.server()
		s.follow(s.fill(text, "http://127.0.0.1:7420", url), `"current"`, "## Goal", "Order history under 50 ms")
	}},
	{page: "server.md", start: "baton serve --url", try: func(s shop, text string) {
		url, sign := s.serveWithIssuer(text)
		s.shows(s.get(url+"/v1/projects/shop/brief", sign(`"baton_roles": ["shop:reader"]`)), "# Project notes: shop")
	}},
	{page: "server.md", start: "BATON_OIDC_CLIENT_SECRET=", try: func(s shop, text string) {
		url, sign := s.serveWithIssuer(s.fill(text, "…", "for-the-example"))
		s.shows(s.get(url+"/v1/projects/shop/brief", sign(`"groups": ["shop:reader"]`)), "# Project notes: shop")
		s.shows(s.get(url+"/signin", ""), `href="/signin/oidc`)
	}},
	{
		page: "server.md", start: "pg_dump", but: map[string]string{"pg_dump": "it needs a PostgreSQL server"},
		try: func(s shop, text string) {
			s.needs("sqlite3")
			s.server()
			s.follow("cd ~/.local/share/baton/server\n"+text+"baton serve token list shop --db hub-copy.db", "agent", "ci")
		},
	},
	{page: "ui.md", start: "baton ui", try: func(s shop, text string) {
		s.add("goal", "Order history under 50 ms")
		for _, line := range s.lines(s.fill(text, "7421", s.freePort()), 2) {
			sh := s.start(line)
			sh.answer("http://", "")
			s.shows(s.get("http://"+sh.answer("\r", ""), ""), "Order history under 50 ms")
			sh.answer("Ctrl-C ends it", ctrlC)
			sh.ends()
		}
	}},
}
