package shell_test

import (
	"testing"

	"github.com/baton/baton/internal/core/shell"
)

func TestWhatIsNoAct(t *testing.T) {
	for _, command := range []string{
		`gh api graphql -F n=3 -f query='query($n: Int!) { viewer { login } }'`,
		"gh api graphql -F query=@- <<'E'\n{ viewer { login } }\nE",
		`curl -sX POST https://a.example/graphql -H 'Accept: a/b' -d '{"query": "{ orders { id } }"}'`,
		`curl "$URL" --json "{\"query\":\"query Q { order(id: $id) { id } }\"}"`,
		`gh api search/issues -f q=flaky`,
		`gh api /markdown -f text=hello`,
		`gh api -X GET repos/a/b/issues -f state=open`,
		`curl -G https://a.example/orders -d page=2`,
		`curl -XPOST https://a.example/orders/_search?pretty -d @q.json -o out/a.json`,
		`curl https://a.example/v1/query -d '{"sql": "SELECT created_at FROM orders"}'`,
		`curl --data-binary @req https://a.example/r.git/git-upload-pack`,
		`curl https://a.example/mcp -d '{"jsonrpc":"2.0","id":1,"method":"tools/list"}'`,
		`http POST https://a.example/search q=shoes`,
		`curl -X POST localhost:8080/orders -d a=b`,
		`curl -fsSL https://a.example/a -o a; wget -dq https://a.example/a`,
		`git push /tmp/bare.git main; git push ../other; git push --dry-run`,
		`aws s3 presign s3://bucket/a`,
	} {
		if acts := shell.Parse(command, "/p").Acts(); len(acts) > 0 {
			t.Errorf("%s: got %+v", command, acts)
		}
	}
}

func TestWhichActsAreRepeatable(t *testing.T) {
	for command, want := range map[string]bool{
		`git push origin main`:                      true,
		`docker push shop:1`:                        true,
		`rsync -a out/ web:/srv`:                    true,
		`aws s3 sync out s3://bucket`:               true,
		`kubectl -n shop apply -f a.yaml`:           true,
		`curl -X PUT https://a.example/search -d a`: true,
		`curl -T a.zip https://a.example/a.zip`:     true,

		`gh pr comment 1 -b done`:                         false,
		`gem push a.gem`:                                  false,
		`npm publish`:                                     false,
		`./deploy.sh`:                                     false,
		`git send-email a.patch`:                          false,
		`kubectl rollout restart deploy/shop`:             false,
		`aws s3 rm s3://bucket/a`:                         false,
		`gh api -X PUT repos/a/b/pulls/1/merge`:           false,
		`gh api repos/a/search/issues -f title=search`:    false,
		`gh api graphql -f query='mutation { addStar }'`:  false,
		`gh api graphql -F query=@unseen.graphql`:         false,
		`curl -sd a=b https://a.example/orders`:           false,
		`curl -X "$METHOD" https://a.example/orders`:      false,
		`curl -X DELETE https://a.example/search`:         false,
		`curl https://a.example/graphql -d "$BODY"`:       false,
		`curl https://a.example/query -d @unseen.sql`:     false,
		`curl https://a.example/query -d 'DROP TABLE a'`:  false,
		`curl https://a.example/a/_delete_by_query -d {}`: false,
		`curl https://a.example/hook -d :tada:`:           false,
		`http --json POST https://a.example/orders a=b`:   false,

		`curl https://a.example -d '[{"jsonrpc":"2.0","method":"ping"},{"method":"tools/call"}]'`: false,
	} {
		acts := shell.Parse(command, "/p").Acts()
		if len(acts) != 1 || acts[0].Repeatable != want {
			t.Errorf("%s: got %+v, want one act with Repeatable %v", command, acts, want)
		}
	}
}

func TestOnlyLooks(t *testing.T) {
	for command, want := range map[string]bool{
		"gh api repos/a/b/contents/x --jq .content | base64 -d":       true,
		"gh api graphql -f query='{ viewer { login } }'":              true,
		"gh run watch 7; gh search prs flaky; gh pr checks 1 | head":  true,
		"git fetch origin main && git --no-pager -C a log":            true,
		"git worktree list; git stash list; git tag -l 'v*'; git tag": true,
		"git clean -nd; docker compose ps; kubectl get pods":          true,
		"gh pr checks 1":                        false, // it fails if CI does
		"gh run watch 7 --exit-status":          false,
		"gh api repos/a/b/issues -f title=list": false,
		"gh api repos/a/b > b.json":             false,
		"git fetch origin a:a":                  false,
		"git stash":                             false,
		"git tag v1":                            false,
		"git worktree add ../a":                 false,
		"git clean -fd":                         false,
	} {
		if got := shell.Parse(command, "/p").OnlyLooks(); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}

func TestKills(t *testing.T) {
	for command, want := range map[string]bool{
		"kill -9 $(cat pid)":                         true,
		"sudo pkill -f vite; npm run dev":            true,
		"lsof -ti :3000 | xargs -r -n 1 kill -9":     true,
		"docker compose -f dev.yaml down":            true,
		"docker rm -f db":                            true,
		"docker ps -q | xargs docker stop":           true,
		"fuser -k 3000/tcp":                          true,
		"kill -0 12; pgrep vite; echo kill":          false,
		"ls | xargs grep kill":                       false,
		"docker run shop stop; docker compose up -d": false,
	} {
		if got := shell.Parse(command, "/p").Kills(); got != want {
			t.Errorf("%s: got %v", command, got)
		}
	}
}
