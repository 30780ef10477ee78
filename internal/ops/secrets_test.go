package ops_test

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/effects"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/evidence"
	"github.com/baton/baton/internal/ops/handoff"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/transfer"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
)

// No rule recognises these by their form or their place.
const (
	inFile        = "Harbor" + "77xQz"
	inEnvironment = "Otter" + "52kWp"
)

func expectNone(t *testing.T, what, text string, secrets ...string) {
	t.Helper()
	for _, s := range secrets {
		if strings.Contains(strings.ToLower(text), strings.ToLower(s)) {
			t.Errorf("%s holds %s", what, s)
		}
	}
}

func TestTheProjectsOwnSecretsAreNeverStored(t *testing.T) {
	p := opstest.NewProject(t)
	p.File("api/.env", "DB_PASSWORD="+inFile+"\nCACHE_PASSWORD=postgres\n")
	l := p.Open(txn.Options{Terminal: true}, "DEPLOY_TOKEN="+inEnvironment)
	both := inFile + " or " + inEnvironment
	ctx := t.Context()

	p.Claude().User("try " + both + " on postgres")
	h := opstest.Must(handoff.Pass(ctx, l, handoff.PassOptions{Say: "mind " + both}))
	p.Expect(h.Text, "try [redacted] or [redacted] on postgres", "mind [redacted]")
	todo := p.Add(l, opstest.Draft("todo", "rotate "+both))
	opstest.Must(entries.Close(ctx, l, todo.Ref, "it was "+both))
	echo := evidence.Command{Argv: []string{"/bin/sh", "-c", "echo " + inFile}}
	ran := opstest.Must(evidence.Run(ctx, l, echo, evidence.RunOptions{Claim: "it takes " + both}))
	if len(ran.Claims) != 1 || ran.Claims[0].Text != "it takes [redacted] or [redacted]" {
		t.Errorf("the run is evidence for %+v", ran.Claims)
	}
	opstest.Must(effects.Once(ctx, l, echo, effects.OnceOptions{Intent: effects.Intent{Key: "mail", Text: both}}))
	opstest.Must(values.Apply(ctx, l, []values.ValueOp{{Op: "put", Key: "state", Value: new(`{"a":"` + both + `"}`)}}))

	expectNone(t, "the ledger", p.Stored(), inFile, inEnvironment, string(ledger.Sum([]byte(inFile+"\n"))))
	p.ExpectSound()

	other := opstest.NewProject(t)
	other.Expect(other.Add(other.Person(), opstest.Draft("note", inFile)).Text, inFile)
}

func TestWhatWasSavedEarlierIsMaskedOnItsWayOut(t *testing.T) {
	p := opstest.NewProject(t)
	p.Claude().User("try " + inFile + " on staging")
	p.Expect(p.Pass(handoff.PassOptions{}).Text, inFile)
	p.Add(p.Person(), opstest.Draft("todo", "rotate "+inFile))

	p.File(".env", "DB_PASSWORD="+inFile)
	p.Expect(p.Brief(p.Person()), "try [redacted] on staging", "rotate [redacted]")
	for _, format := range []string{"md", "yaml"} {
		expectNone(t, format, string(p.Export(transfer.ExportOptions{Format: format})), inFile)
	}
	file := p.Export(transfer.ExportOptions{})
	receiver := opstest.NewProject(t)
	opstest.Must(transfer.Import(t.Context(), receiver.Person(), bytes.NewReader(file), transfer.ImportOptions{}))
	receiver.Expect(receiver.Stored(), "rotate [redacted]", "try [redacted] on staging")
	expectNone(t, "the receiver's ledger", receiver.Stored(), inFile)
}

func TestAPatchCarriesNoSecrets(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("goal", "Fix the deploy"))
	secretFiles := []string{".env", "api/.env.local", "certs/site.key", ".pgpass"}
	for _, name := range secretFiles {
		p.File(name, "UNTOLD=x9\nPASSWORD="+inFile)
	}
	p.File(".env.example", "PASSWORD=\n")
	contents, _, err := envelope.Open(p.Export(transfer.ExportOptions{Patch: true}))
	p.Must(err)
	p.Expect(string(contents.Patch), ".env.example")
	expectNone(t, "the patch", string(contents.Patch), "UNTOLD")
	for _, name := range secretFiles {
		p.Expect(strings.Join(p.Notes, "\n"), name+" is not in the patch")
	}

	p.File("notes.txt", "try "+inFile)
	_, err = transfer.ExportTask(t.Context(), p.Person(), transfer.ExportOptions{Patch: true})
	if err == nil || !strings.Contains(err.Error(), "notes.txt hold a secret") {
		t.Errorf("a patch with a value of .env: %v", err)
	}
}

func TestAPatchLeavesOutFilesThatAreOnlyASecret(t *testing.T) {
	p := opstest.NewProject(t)
	p.Add(p.Person(), opstest.Draft("goal", "Fix the deploy"))
	bare := []string{"secrets/db_password.txt", "secrets/smtp", "token.txt", "api_key.txt", "github.token", ".gh_pat"}
	for _, name := range bare {
		p.File(name, "# staging\r\n"+inFile+"\r\n")
	}
	travel := map[string]string{
		"token.go": "package lex\n", "secrets/load.py": "pass\n", "bin/token": "#!/bin/sh\nls\n", "version.txt": "1.4\n",
		"docs/password.txt": "How to reset one.\nAsk the desk.\n",
	}
	for name, content := range travel {
		p.File(name, content)
	}
	contents, _, err := envelope.Open(p.Export(transfer.ExportOptions{Patch: true}))
	p.Must(err)
	expectNone(t, "the patch", string(contents.Patch), inFile)
	for _, name := range bare {
		p.Expect(strings.Join(p.Notes, "\n"), name+" is not in the patch")
	}
	for name := range travel {
		p.Expect(string(contents.Patch), "+++ b/"+name)
	}
}

func TestALinkedWorktreeKnowsTheMainCheckoutsSecrets(t *testing.T) {
	p := opstest.NewProject(t)
	p.Git("init", "-q")
	p.File(".env.test", "PASSWORD="+inEnvironment)
	p.Git("add", ".env.test")
	p.Git("commit", "-qm", "Add settings")
	p.File("api/.env", "DB_PASSWORD="+inFile)
	linked := filepath.Join(t.TempDir(), "linked")
	p.Git("worktree", "add", "-q", linked)
	l := opstest.Must(ops.Open(t.Context(), txn.Options{Dir: linked, Env: p.Env()}))
	p.Expect(p.Add(l, opstest.Draft("note", inFile+" or "+inEnvironment)).Text, "[redacted] or "+inEnvironment)
	expectNone(t, "the ledger", p.Stored(), inFile)
}

func TestASecretThatIsNamedLaterIsInNoRecordThatIsShown(t *testing.T) {
	p := opstest.NewProject(t)
	note := p.Add(p.Person(), opstest.Draft("note", "try "+inFile))
	opstest.Must(entries.Close(t.Context(), p.Person(), note.Ref, "it was "+inFile))
	echo := evidence.Command{Argv: []string{"/bin/echo", inFile}}
	opstest.Must(effects.Once(t.Context(), p.Person(), echo, effects.OnceOptions{Intent: effects.Intent{Key: "mail"}}))
	p.File(".env", "DB_PASSWORD="+inFile)
	shown := opstest.Must(json.Marshal([]any{
		p.Show(note.ID), opstest.Must(effects.List(t.Context(), p.Person())),
		opstest.Must(query.Log(t.Context(), p.Person(), view.Filter{Kind: "receipt"})),
	}))
	p.Expect(string(shown), "try [redacted]", "it was [redacted]", "echo [redacted]")
	expectNone(t, "what is shown", string(shown), inFile)
}
