package hub

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/baton/baton/internal/core/ledger"
	"github.com/baton/baton/internal/local/store"
)

func TestSQLite(t *testing.T) {
	conform(t, func(t *testing.T) string { return filepath.Join(t.TempDir(), "a b?", "hub.db") })
}

// conform is the suite that every database passes. empty returns a new one.
func conform(t *testing.T, empty func(*testing.T) string) {
	t.Run("processes start together", func(t *testing.T) { startTogether(t, empty(t)) })
	for name, test := range map[string]func(*testing.T, *fixture){
		"projects": projects, "order": order, "writers take turns": turns, "erasure": erasure,
		"large bodies": largeBodies, "heads": heads, "tokens": tokens, "replies": replies, "names": names, "a later schema": laterSchema,
	} {
		t.Run(name, func(t *testing.T) { test(t, newFixture(t, empty(t))) })
	}
}

type fixture struct {
	*Hub
	t          *testing.T
	where      string
	shop, blog Project
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, where string) *Hub {
	h := must(Open(t.Context(), where))
	t.Cleanup(func() { _ = h.Close() })
	return h
}

func newFixture(t *testing.T, where string) *fixture {
	f := &fixture{Hub: open(t, where), t: t, where: where}
	f.shop, f.blog = must(f.CreateProject(t.Context(), "shop", Batch{})), must(f.CreateProject(t.Context(), "blog", Batch{}))
	return f
}

// notes returns the adding of a note for each text, in a new log.
func notes(texts ...string) (b Batch) {
	head := ledger.Head{Log: store.Nonce()}
	for i, text := range texts {
		e := ledger.Entry{Kind: ledger.Note, Scope: ledger.Project, Text: text}
		b.Events, b.Bodies = append(b.Events, head.Append(e.Add(false), int64(i+1))), append(b.Bodies, e.Body())
	}
	return b
}

func (f *fixture) in(p Project, request string, fn func(*Tx) error) {
	tx := must(f.Lock(f.t.Context(), p, request))
	defer tx.Release()
	if err := errors.Join(fn(tx), tx.Commit()); err != nil {
		f.t.Error(err)
	}
}

func (f *fixture) add(p Project, b Batch) { f.in(p, "", func(tx *Tx) error { return tx.Append(b) }) }

func (f *fixture) all(p Project) Page { return must(f.Since(f.t.Context(), p, store.Cursor{}, 1000)) }

func startTogether(t *testing.T, where string) {
	keys := make([]string, 6)
	var wg sync.WaitGroup
	for i := range keys {
		wg.Go(func() { keys[i] = string(must(open(t, where).Key(t.Context(), "log")).Public()) })
	}
	wg.Wait()
	for _, key := range keys {
		if key != keys[0] || key == "" {
			t.Fatalf("the processes have different keys: %q", keys)
		}
	}
	if other := must(open(t, where).Key(t.Context(), "reviewer")); string(other.Public()) == keys[0] {
		t.Error("two purposes share a key")
	}
}

func laterSchema(t *testing.T, f *fixture) {
	must(f.writer.ExecContext(t.Context(), `INSERT INTO migrations VALUES (999)`))
	if _, err := Open(t.Context(), f.where); err == nil || !strings.Contains(err.Error(), "upgrade baton") {
		t.Fatalf("opening a later schema: %v", err)
	}
}

func projects(t *testing.T, f *fixture) {
	for name, want := range map[string]error{"shop": ledger.ErrRefused, "": ledger.ErrInvalid, "..": ledger.ErrInvalid, "a/b": ledger.ErrInvalid, "a\x00b": ledger.ErrInvalid} {
		if _, err := f.CreateProject(t.Context(), name, notes("first")); !errors.Is(err, want) {
			t.Errorf("creating %q: %v", name, err)
		}
	}
	if _, err := f.Project(t.Context(), "none"); !errors.Is(err, ledger.ErrNotFound) {
		t.Errorf("an unknown project: %v", err)
	}
	if got := must(f.Projects(t.Context())); !reflect.DeepEqual(got, []Project{f.blog, f.shop}) || len(f.all(f.shop).Events) != 0 {
		t.Errorf("projects: %v", got)
	}
}

func order(t *testing.T, f *fixture) {
	first, second := notes("a", "b", "c"), notes("d")
	f.add(f.shop, first)
	undone := must(f.Lock(t.Context(), f.shop, ""))
	if err := undone.Append(notes("never committed")); err != nil {
		t.Fatal(err)
	}
	undone.Release()
	f.add(f.shop, Batch{Events: []ledger.Event{first.Events[1], second.Events[0]}, Bodies: second.Bodies})
	f.add(f.blog, second)

	one := must(f.Since(t.Context(), f.shop, store.Cursor{}, 3))
	two := must(f.Since(t.Context(), f.shop, one.End, 3))
	end := store.Cursor{Seq: 4, Hash: second.Events[0].Hash}
	if !reflect.DeepEqual(one.Bodies, first.Bodies) || !reflect.DeepEqual(two.Bodies, second.Bodies) || two.End != end || must(f.State(t.Context(), f.shop)).End != end {
		t.Errorf("pages: %s to %v, then %s to %v", one.Bodies, one.End, two.Bodies, two.End)
	}
	if got := f.all(f.blog); got.End.Seq != 1 {
		t.Errorf("the other project ends at %v", got.End)
	}
	for _, c := range []store.Cursor{{Seq: 3, Hash: end.Hash}, {Seq: 5, Hash: end.Hash}} {
		if _, err := f.Since(t.Context(), f.shop, c, 3); !errors.Is(err, ErrDiverged) {
			t.Errorf("since %v: %v", c, err)
		}
	}
}

func largeBodies(t *testing.T, f *fixture) {
	half := strings.Repeat("x", fullPage/2)
	f.add(f.shop, notes("a"+half, "b"+half, "c"+half, "d"))
	one := f.all(f.shop)
	two := must(f.Since(t.Context(), f.shop, one.End, 1000))
	if len(one.Bodies) != 2 || !one.Full || len(two.Bodies) != 2 || two.Full {
		t.Errorf("a page of %d, full: %v, then one of %d, full: %v", len(one.Bodies), one.Full, len(two.Bodies), two.Full)
	}
}

// Each writer records the end that it saw, so two that overlapped would write one text.
func turns(t *testing.T, f *fixture) {
	var wg sync.WaitGroup
	for range 4 {
		process := &fixture{Hub: open(t, f.where), t: t}
		wg.Go(func() {
			for range 10 {
				process.in(f.shop, "", func(tx *Tx) error { return tx.Append(notes(fmt.Sprint(tx.End().Seq))) })
			}
		})
	}
	wg.Wait()
	got := f.all(f.shop)
	for i := range 40 {
		if want := notes(fmt.Sprint(i)).Bodies[0]; !bytes.Equal(got.Bodies[i], want) {
			t.Fatalf("event %d is %s", i+1, got.Bodies[i])
		}
	}
}

func erasure(t *testing.T, f *fixture) {
	const text = "the-vault-code"
	b, now := notes(text, "kept"), time.Now()
	f.add(f.shop, b)
	f.in(f.shop, "add", func(tx *Tx) error { return tx.KeepReply(Reply{"print", 201, []byte(text)}, now.Add(time.Hour)) })
	f.add(f.shop, Batch{Erase: []ledger.Hash{b.Events[0].Entry}})
	f.add(f.shop, notes(text))
	if got := f.all(f.shop); len(got.Events) != 3 || !reflect.DeepEqual(got.Bodies, b.Bodies[1:]) {
		t.Errorf("after erasing: %d events, and %s", len(got.Events), got.Bodies)
	}
	f.in(f.shop, "add", func(tx *Tx) error {
		r, found, err := tx.Reply(now)
		if !found || len(r.Body) > 0 {
			t.Errorf("the reply: %v, %s", found, r.Body)
		}
		return err
	})
	if !f.postgres {
		for _, suffix := range []string{"", "-wal"} {
			if bytes.Contains(must(os.ReadFile(f.where+suffix)), []byte(text)) {
				t.Errorf("hub.db%s still has the text", suffix)
			}
		}
	}
	if f.add(f.blog, b); len(f.all(f.blog).Bodies) != 2 {
		t.Error("the erasure reached another project")
	}
}

func heads(t *testing.T, f *fixture) {
	at := func(seq int64) []ledger.SignedHead {
		return []ledger.SignedHead{{Head: ledger.Head{Log: "log", Seq: seq, Hash: ledger.Sum([]byte{byte(seq)})}, Key: "key", Sig: []byte{0, byte(seq)}}}
	}
	for _, seq := range []int64{1, 3, 2} {
		f.add(f.shop, Batch{Heads: at(seq)})
	}
	if got := must(f.Heads(t.Context(), f.shop)); !reflect.DeepEqual(got, at(3)) || len(must(f.Heads(t.Context(), f.blog))) != 0 {
		t.Errorf("heads: %v", got)
	}
}

func tokens(t *testing.T, f *fixture) {
	ctx, now := t.Context(), time.Now()
	token := must(f.CreateToken(ctx, f.shop, "ci", Agent, now, 2))
	valid := func(secret string, days int) bool {
		got, ok, err := f.Authenticate(ctx, secret, now.AddDate(0, 0, days))
		return must(ok, err) && got.Project == f.shop && got.Role == Agent
	}
	if !valid(token.Secret, 1) || valid(token.Secret, 3) || valid(token.Secret+"0", 0) || valid(digest(token.Secret), 0) {
		t.Error("a token is valid by its secret, and until it expires")
	}
	if _, err := f.RevokeToken(ctx, f.blog, token.ID); !errors.Is(err, ledger.ErrNotFound) || !valid(token.Secret, 0) {
		t.Errorf("revoking from another project: %v", err)
	}
	if !must(f.RevokeToken(ctx, f.shop, token.ID)).Revoked || valid(token.Secret, 0) {
		t.Error("a revoked token is valid")
	}
	token.Secret, token.Revoked = "", true
	if got := must(f.Tokens(ctx, f.shop)); !reflect.DeepEqual(got, []Token{token}) {
		t.Errorf("tokens: %v", got)
	}
	if _, err := f.CreateToken(ctx, f.shop, "ci", "owner", now, 1); !errors.Is(err, ledger.ErrInvalid) {
		t.Errorf("an unknown role: %v", err)
	}
}

func replies(t *testing.T, f *fixture) {
	now, want := time.Now(), Reply{"print", 201, []byte("{}")}
	kept := func(p Project, request string, at time.Time) (found bool) {
		f.in(p, request, func(tx *Tx) (err error) {
			got, _, err := tx.Reply(at)
			found = reflect.DeepEqual(got, want)
			return err
		})
		return found
	}
	f.in(f.shop, "a", func(tx *Tx) error { return tx.KeepReply(want, now.Add(time.Hour)) })
	if err := f.Sweep(t.Context(), now); err != nil || !kept(f.shop, "a", now) || kept(f.shop, "b", now) || kept(f.blog, "a", now) || kept(f.shop, "a", now.Add(2*time.Hour)) {
		t.Errorf("a reply is for one request in one project, until it expires: %v", err)
	}
	if err := f.Sweep(t.Context(), now.Add(2*time.Hour)); err != nil || kept(f.shop, "a", now) {
		t.Errorf("an expired reply was not swept: %v", err)
	}
}

func names(t *testing.T, f *fixture) {
	at := func(seq int64) ledger.Position { return ledger.Position{Log: "one", Seq: seq} }
	for i, sender := range []string{"laptop", "laptop", AccountID("abc")} {
		f.in(f.shop, "", func(tx *Tx) error { return tx.SetSender(at(int64(10*i+10)), sender) })
	}
	for _, name := range []string{"Before", "After"} {
		must(f.SignIn(t.Context(), SignIn{Subject: "abc", Name: name}, time.Now()))
	}
	n := must(f.Names(t.Context(), f.shop))
	for seq, want := range map[int64]string{9: "", 10: "laptop", 29: "laptop", 30: "After"} {
		if got := n.Sender(at(seq)); got != want {
			t.Errorf("event %d was sent by %q", seq, got)
		}
	}
	if got := must(f.Names(t.Context(), f.blog)).Sender(at(10)); got != "" {
		t.Errorf("in another project it was sent by %q", got)
	}
}
