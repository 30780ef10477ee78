package envelope_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	stdjson "encoding/json"
	"encoding/pem"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/secure-systems-lab/go-securesystemslib/dsse"
	"golang.org/x/crypto/ssh"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/core/trail"
	"github.com/baton/baton/internal/exchange/envelope"
	"github.com/baton/baton/internal/local/signer"
)

var add = flag.Bool("add", false, "write the vectors that are missing; a published one never changes")

const vectors = "../../../docs/vectors/envelopes"

// full uses every member of the format.
func full() envelope.Contents {
	c, scope := least(), ledger.TaskScope(task.ID())
	item := func(e ledger.Entry, change func(*envelope.Item)) ledger.Hash {
		it := envelope.NewItem(must(e.Normalize()))
		it.Authority, it.Actor, it.Time, it.OfTask = ledger.ByAgent, ledger.Actor{Client: "codex", Model: "model", Session: "session"}, c.Time, true
		change(&it)
		c.Items = append(c.Items, it)
		return it.ID
	}
	c.Commit, c.Branch, c.Dirty, c.Actor = strings.Repeat("41c9e0b7", 5), "slow-orders", true, ledger.Actor{Person: true}
	c.Patch = []byte("diff --git a/new.sql b/new.sql\nnew file mode 100644\n--- /dev/null\n+++ b/new.sql\n@@ -0,0 +1 @@\n+create index;\n")
	item(ledger.Entry{Kind: ledger.Goal, Scope: scope, Text: "Order history under 50 ms", DoneWhen: "the tests pass"},
		func(it *envelope.Item) { it.Authority, it.Actor = ledger.ByUser, c.Actor })
	receipt := item(ledger.Entry{Kind: ledger.Receipt, Scope: ledger.Project, Text: "./explain.sh", Nonce: ledger.Derive("receipt"), On: []string{"db"}, Run: &ledger.Run{
		Argv: []string{"./explain.sh"}, Dir: ".", OS: "linux", Arch: "amd64", Millis: 40, OutputDigest: ledger.Sum([]byte("800 ms")), Output: "800 ms", Met: true, Files: ledger.Sum(nil),
	}}, func(*envelope.Item) {})
	old := item(ledger.Entry{Kind: ledger.Finding, Scope: ledger.Project, Text: "The sort is slow"}, func(it *envelope.Item) { it.Status = ledger.Superseded })
	finding := item(ledger.Entry{Kind: ledger.Finding, Scope: ledger.Project, Text: "The join takes 800 ms"}, func(it *envelope.Item) {
		it.Standing, it.Evidence, it.Supersedes = ledger.Verified, []ledger.Hash{receipt}, []ledger.Hash{old}
	})
	item(ledger.Entry{Kind: ledger.Next, Scope: scope, Text: "Add the index"}, func(it *envelope.Item) { it.Because = []ledger.Hash{finding} })
	item(ledger.Entry{Kind: ledger.Todo, Scope: scope, Text: "Ask for access"}, func(it *envelope.Item) { it.Status, it.Reason, it.Private = ledger.Closed, "done", true })
	item(ledger.Entry{Kind: ledger.Effect, Scope: ledger.Project, Text: "Tell on-call", Key: "notify-oncall", Nonce: ledger.Derive("effect")},
		func(it *envelope.Item) { it.Outcome = ledger.Done })
	c.Trail = &envelope.Trail{Client: "codex", Steps: []envelope.Step{
		{Kind: trail.Turn, At: c.Time, User: true, Text: "Leave payments/ alone.", Prompt: "Any rules?", MidTurn: true},
		{Kind: trail.Todos, Todos: []trail.Todo{{ID: "1", Text: "Add the index", Status: "pending"}}},
		{Kind: trail.Edit, Outcome: trail.OK, Sub: true, Files: []envelope.File{{Path: "new.sql", Created: true}, {Path: "old.sql", Removed: true}}},
		{Kind: trail.Command, Text: "go test ./orders", Dir: ".", Outcome: trail.Failed, Exit: 1, Output: "FAIL", Tested: true, Skipped: true, Background: true},
		{Kind: trail.Reply, Text: "Looking at the join.", Interim: true},
	}}
	return c
}

// makeVectors returns the vectors by name. Their key has a seed of zeros.
func makeVectors(t *testing.T) map[string][]byte {
	key := must(signer.Parse(pem.EncodeToMemory(must(ssh.MarshalPrivateKey(ed25519.NewKeyFromSeed(make([]byte, 32)), "")))))
	sound := must(envelope.Seal(t.Context(), full(), key))
	edit := func(sign bool, oldAndNew ...string) []byte {
		e := parts(sound)
		payload := []byte(strings.NewReplacer(oldAndNew...).Replace(string(must(e.DecodeB64Payload()))))
		if e.Payload = base64.StdEncoding.EncodeToString(payload); sign {
			e.Signatures[0].Sig = base64.StdEncoding.EncodeToString(must(key.Sign(t.Context(), dsse.PAE(e.PayloadType, payload))))
		}
		return must(json.Marshal(e))
	}
	change := func(f func(*envelope.Contents)) []byte {
		c := full()
		f(&c)
		return must(envelope.Seal(t.Context(), c, key))
	}
	unsigned, urlSafe := parts(sound), parts(sound)
	unsigned.Signatures = []dsse.Signature{}
	urlSafe.Signatures[0] = dsse.Signature{Sig: base64.URLEncoding.EncodeToString(must(base64.StdEncoding.DecodeString(urlSafe.Signatures[0].Sig)))}
	return map[string][]byte{
		"valid-least": must(envelope.Seal(t.Context(), least(), key)), "valid-full": sound,
		"valid-ssh-signature":   must(envelope.Seal(t.Context(), least(), sshKey(t, "ed25519"))),
		"valid-url-safe-base64": must(json.Marshal(urlSafe, jsontext.WithIndent("  "))),
		"valid-unknown-member":  edit(true, `"branch":`, `"later":[1],"branch":`),

		"invalid-changed-payload": edit(false, "payments", "shipping"),
		"invalid-wrong-id":        edit(true, "under 50 ms", "under 90 ms"),
		"invalid-dangling-link":   change(func(c *envelope.Contents) { c.Items[1].Because = []ledger.Hash{ledger.Sum(nil)} }),
		"invalid-missing-task":    change(func(c *envelope.Contents) { c.Items = c.Items[1:] }),
		"invalid-repeated-item":   change(func(c *envelope.Contents) { c.Items = append(c.Items, c.Items[1]) }),
		"invalid-other-task": change(func(c *envelope.Contents) {
			c.Items = append(c.Items, envelope.NewItem(ledger.Entry{Kind: ledger.Todo, Scope: ledger.TaskScope(ledger.Sum(nil)), Text: "Elsewhere"}))
		}),
		"invalid-schema-unsigned":      must(json.Marshal(unsigned)),
		"invalid-schema-later-version": edit(true, "envelope/v1", "envelope/v2"),
		"invalid-schema-status":        edit(true, `"closed"`, `"approved"`),
		"invalid-schema-commit":        change(func(c *envelope.Contents) { c.Commit = "--help" }),
	}
}

func followsSchema(file []byte) error {
	var outer, inner any
	must(0, json.Unmarshal(file, &outer))
	e := parts(file)
	must(0, json.Unmarshal(must(e.DecodeB64Payload()), &inner))
	for ref, value := range map[string]any{"": outer, "#/$defs/statement": inner} {
		var schema jsonschema.Schema
		must(0, stdjson.Unmarshal(must(os.ReadFile("../../../docs/envelope.schema.json")), &schema))
		if ref != "" {
			schema = jsonschema.Schema{Defs: schema.Defs, Ref: ref}
		}
		if err := must(schema.Resolve(nil)).Validate(value); err != nil {
			return err
		}
	}
	return nil
}

func TestVectors(t *testing.T) {
	for name, made := range makeVectors(t) {
		path := filepath.Join(vectors, name+".json")
		if _, err := os.Stat(path); err != nil && *add {
			must(0, os.WriteFile(path, append(bytes.TrimSpace(made), '\n'), 0o600))
		}
		for _, file := range [][]byte{must(os.ReadFile(path)), made} {
			if _, _, err := envelope.Open(file); (err == nil) != strings.HasPrefix(name, "valid") {
				t.Errorf("%s: error %v", name, err)
			}
			if err := followsSchema(file); (err != nil) != strings.Contains(name, "schema") {
				t.Errorf("%s: against the schema: %v", name, err)
			}
		}
	}
}
