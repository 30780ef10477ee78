package ops_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/local/spool"
	"github.com/baton/baton/internal/local/store"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/view"
)

// A fixture is a request that a release wrote, for the store of a test's project.
type fixture struct {
	name string
	data []byte
}

// storedRequest is the part of a request that the tests look into.
type storedRequest struct {
	ID     string                    `json:"id"`
	Time   jsontext.Value            `json:"time"`
	Commit string                    `json:"commit"`
	Change map[string]jsontext.Value `json:"change"`
}

func parseRequest(data []byte) (r storedRequest, err error) {
	err = json.Unmarshal(data, &r)
	return r, err
}

// spoolProject returns a project like the one that the fixtures were made in, and the fixtures in order.
func spoolProject(t *testing.T) (*opstest.Project, []fixture) {
	p := opstest.NewProject(t)
	_, err := effects.Begin(t.Context(), p.Agent("", ""), effects.Intent{Key: "release-mail"})
	p.Must(err)
	storeDir := opstest.Must(json.Marshal(p.Person().StoreDir))
	var fixtures []fixture
	for _, path := range opstest.Must(filepath.Glob("testdata/spool/v1/*.json")) {
		data := bytes.Replace(opstest.Must(os.ReadFile(path)), []byte(`"STORE"`), storeDir, 1)
		fixtures = append(fixtures, fixture{filepath.Base(path), data})
	}
	return p, fixtures
}

func TestEveryKindOfChangeHasAFixture(t *testing.T) {
	for _, c := range ops.SpooledChanges() {
		if len(opstest.Must(filepath.Glob("testdata/spool/*/*-"+c.SpoolName()+".json"))) == 0 {
			t.Errorf("testdata/spool has no request of the kind %q", c.SpoolName())
		}
	}
}

func TestRequestsOfAReleaseAreCarriedOut(t *testing.T) {
	p, fixtures := spoolProject(t)
	want := []string{
		"decision|Fix it in the query|proposed|||",
		"effect|release-mail|done|||It is in the outbox",
		"finding|The README is there|current|verified||",
		"goal|Checkout shows no errors|current||checkout-errors|",
		"note|Orders are read far more than written|current|||",
		"task|checkout-errors|current|||",
		"task|slow-orders|closed|||",
		"todo|Measure the query|closed||slow-orders|It takes 12 ms",
		"todo|s-1: Tidy the catalogue|current|||",
	}
	// They come twice, as after a crash between the commit and the deleting of the files.
	for round := range 2 {
		for _, f := range fixtures {
			p.File(filepath.Join(spool.Folder, f.name), string(f.data))
		}
		if got := summary(p); !slices.Equal(got, want) {
			t.Errorf("round %d: the ledger has\n%s\nwant\n%s", round, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		if left := opstest.Must(filepath.Glob(filepath.Join(p.Dir, spool.Folder, "*"))); len(left) > 0 {
			t.Fatalf("round %d: the spool still has %q; notes: %q", round, left, p.Notes)
		}
	}
	p.ExpectSound()
}

// summary returns a sorted line for each entry, task and effect of the ledger.
func summary(p *opstest.Project) []string {
	var lines []string
	for _, kind := range []string{"", "task", "effect"} {
		for _, e := range opstest.Must(query.Log(p.Context(), p.Person(), view.Filter{Kind: kind, All: true})) {
			if e.Effect != nil {
				e.Status, e.Reason = e.Effect.State, e.Effect.Reason
			}
			lines = append(lines, strings.Join([]string{e.Kind, e.Text, e.Status, e.Standing, e.Task, e.Reason}, "|"))
		}
	}
	slices.Sort(lines)
	return lines
}

// Each fixture's change is queued again by this version, which must write the same bytes.
func TestRequestsAreWrittenAsAReleaseWroteThem(t *testing.T) {
	p, fixtures := spoolProject(t)
	readOnly := func(context.Context, func(*txn.Tx) error) error { return store.ErrReadOnly }
	waiting := spool.Spool{Tree: p.Person().Tree, Store: p.Person().StoreDir, Env: p.Person().Env.Get}
	for _, f := range fixtures {
		old := opstest.Must(parseRequest(f.data))
		l := p.Agent("codex", "s1")
		l.Tree.Commit = old.Commit
		queued, err := l.Submit(t.Context(), readOnly, changeOf(p, old), func(*txn.Tx) error { return nil })
		if err != nil || !queued {
			t.Fatalf("%s: queued %v, error %v", f.name, queued, err)
		}

		// Only the request's id and time are new.
		file := waiting.Files(t.Context())[0] // its name starts with a digit
		written := opstest.Must(file.Read())
		now := opstest.Must(parseRequest(written))
		got := strings.NewReplacer(now.ID, old.ID, string(now.Time), string(old.Time)).Replace(string(written))
		if got != string(f.data) {
			t.Errorf("%s is written as\n%s\nwant\n%s", f.name, got, f.data)
		}

		// Later changes name ids that come from the fixture's own, so that takes its place.
		file.Remove()
		p.File(filepath.Join(spool.Folder, "fixture-"+f.name), string(f.data))
	}
}

// changeOf decodes the change of a request.
func changeOf(p *opstest.Project, r storedRequest) txn.Change {
	for _, c := range ops.SpooledChanges() {
		if data, ok := r.Change[c.SpoolName()]; ok {
			p.Must(json.Unmarshal(data, c))
			return c
		}
	}
	p.Fatalf("no kind of change matches %s", r.Change)
	return nil
}
