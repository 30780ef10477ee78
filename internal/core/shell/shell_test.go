package shell_test

import (
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/shell"
)

func TestChecks(t *testing.T) {
	for command, want := range map[string]string{
		"env CI=1 timeout 60s go test ./... 2>&1 | tail":         "test",
		"cd web && npx tsc --noEmit && npm run lint:fix":         "build lint",
		"uv run python -m pytest -x tests/":                      "test",
		"python manage.py test shop":                             "test",
		"bash -lc 'cargo clippy; cargo nextest run'":             "lint test",
		"./gradlew clean test && bundle exec rspec":              "test test",
		"pnpm --filter web typecheck":                            "build",
		"bash scripts/run-tests.sh; make":                        "test build",
		"git add a_test.go && cat test.sh && test -f x":          "",
		"npm ci && npm install jest && go run ./test && mkdir t": "",
		"docker compose exec -T web pytest -x":                   "test",
		"pytest --collect-only; pytest --help":                   "",
		"echo 'go test' # pytest":                                "",
	} {
		var got []string
		for _, c := range shell.Parse(command, "/p").Checks() {
			got = append(got, string(c.Family))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestCovers(t *testing.T) {
	for _, tt := range []struct {
		later, earlier string
		want           bool
	}{
		{"go test -v ./a | tail", "GOFLAGS=x go test ./a -count=1", true},
		{"go test ./...", "cd a && go test -run X", true},
		{"go test ./a ./b", "go test ./a/c", true},
		{"make test", "go test ./a -run X", true},
		{"pytest tests/a.py", "pytest tests/a.py::test_x", true},
		{"go test ./a", "go test ./a ./b", false},
		{"go test ./a", "go test ./...", false},
		{"go test -run X ./...", "go test ./...", false},
		{"npm run test:unit", "npm run test:e2e", false},
		{"npm run lint", "npm test", false},
		{"cd web && npm test", "cd api && npm test", false},
		{"npm test", "pytest tests/a.py", false},
		{"cargo test -p cli", "cargo test -p core", false},
		{"cargo test --doc", "cargo test", false},
		{"pytest --ignore=tests/slow", "pytest", false},
		{"go test ./...", "go test -race ./...", false},
	} {
		if got := shell.Parse(tt.later, "/p").Checks()[0].Covers(shell.Parse(tt.earlier, "/p").Checks()[0]); got != tt.want {
			t.Errorf("%q covers %q: got %v", tt.later, tt.earlier, got)
		}
	}
}

func TestAPassElsewhereSaysNothingOfAFailure(t *testing.T) {
	for _, tt := range []struct {
		pass, failure string
		want          bool
	}{
		{"go test ./a", "go test ./b/...", false},
		{"pytest tests/a", "pytest tests/ab", false},
		{"cargo test -p cli", "cargo test -p core", false},
		{"go test ./a/c", "go test ./a/...", true},
		{"go test ./a", "go test ./...", true},
		{"go test ./a -run X", "go test ./a ./b", true},
		{"cargo test parse", "cargo test parser", true},
	} {
		if got := shell.Parse(tt.pass, "/p").Checks()[0].BearsOn(shell.Parse(tt.failure, "/p").Checks()[0]); got != tt.want {
			t.Errorf("%q bears on %q: got %v", tt.pass, tt.failure, got)
		}
	}
}

func TestChanges(t *testing.T) {
	for command, want := range map[string]string{
		"cat > 'a b.txt' <<EOF\nrm x\nEOF":             "/p/a b.txt",
		"(cd db && echo x >> s.sql); ls 2>/dev/null":   "/p/db/s.sql",
		"sed -i '' 's/a/b/' a.go b.go; sed -n 1p c.go": "/p/a.go /p/b.go",
		"perl -0pi -e 's/a/b/' a.go":                   "/p/a.go",
		"git mv a.go lib/ && rm -rf out":               "-/p/a.go /p/lib/a.go -/p/out",
		"go get x@v1 && npm install && npm i -g y":     "/p/go.mod /p/go.sum",
		"rm $f *.go; cd $d && touch x > y":             "",
		"apply_patch <<'E'\n*** Delete File: a.go\nE":  "-/p/a.go",
	} {
		var got []string
		for _, c := range shell.Parse(command, "/p").Changes() {
			got = append(got, map[bool]string{true: "-"}[c.Removed]+c.Path)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestWindowsPaths(t *testing.T) {
	if got, ok := shell.Within(`C:\src\shop`, shell.Join(`C:\src\shop`, `C:\src\shop\db\a.go`)); got != "db/a.go" || !ok {
		t.Errorf("got %q, %v", got, ok)
	}
	if _, ok := shell.Within("/src/shop", "/src/shop2/a.go"); ok {
		t.Error("a sibling folder counts as within")
	}
}
