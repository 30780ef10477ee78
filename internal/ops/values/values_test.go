package values_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/baton/baton/internal/client/agent/agenttest"
	"github.com/baton/baton/internal/dev/longtest"
	"github.com/baton/baton/internal/dev/opstest"
	"github.com/baton/baton/internal/hosting/hub"
	"github.com/baton/baton/internal/ops"
	"github.com/baton/baton/internal/ops/entries"
	"github.com/baton/baton/internal/ops/query"
	"github.com/baton/baton/internal/ops/txn"
	"github.com/baton/baton/internal/ops/upkeep"
	"github.com/baton/baton/internal/ops/values"
	"github.com/baton/baton/internal/ops/view"
)

var someToken = "ghp_" + strings.Repeat("aB3x", 9)

func put(key, value string) values.ValueOp { return values.ValueOp{Op: "put", Key: key, Value: &value} }

func applyValues(p *opstest.Project, batch ...values.ValueOp) values.ValueResult {
	p.Helper()
	results, err := values.Apply(p.Context(), p.Open(txn.Options{}), batch)
	p.Must(err)
	return results[len(results)-1]
}

// listed returns a page like "a=1 b=2 >b".
func listed(p *opstest.Project, list values.ValueOp) string {
	p.Helper()
	list.Op = "list"
	page, text := applyValues(p, list), ""
	for _, v := range page.Items {
		text += v.Key + "=" + v.Value + " "
	}
	return text + ">" + page.Next
}

func TestValuesAreListedInPages(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	applyValues(p, put("a", "0"), put("a/1", "old"), put("a/1", " e\u0301\r\n\x00"), put("a/1x", ""), put("a/é", "3"), put("a/gone", "4"), put("a0", "5"),
		put("b/1", "6"), values.ValueOp{Op: "delete", Key: "a/gone"}, values.ValueOp{Op: "delete", Prefix: "b/"})
	for list, want := range map[values.ValueOp]string{
		{Prefix: "a/", Limit: 1}:                              "a/1= e\u0301\r\n\x00 >a/1",
		{Prefix: "a/", Limit: 2, After: "a/1"}:                "a/1x= a/é=3 >",
		{Prefix: "a/", Limit: 1, Reverse: true}:               "a/é=3 >a/é",
		{Prefix: "a/", Limit: 1, Reverse: true, After: "a/é"}: "a/1x= >a/1x",
		{After: "a/é"}:                                        "a0=5 >",
		{Prefix: "a%"}:                                        ">",
	} {
		if got := listed(p, list); got != want {
			t.Errorf("%+v gave %q, not %q", list, got, want)
		}
	}
	p.ExpectSound()
}

func TestABatchIsWholeOrAbsent(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	first := applyValues(p, put("k", "1"), values.ValueOp{Op: "get", Key: "k"}).Items[0].Version
	applyValues(p, values.ValueOp{Op: "put", Key: "k", Value: new("2"), Expect: first}, values.ValueOp{Op: "put", Key: "k", Value: new("3"), Keep: true},
		put("k", "2"), values.ValueOp{Op: "delete", Key: "absent"})
	for bad, class := range map[values.ValueOp]error{
		{Op: "put", Key: "k", Value: new("4"), Expect: first}:   ops.ErrRefused,
		{Op: "put", Key: "k", Value: new("4"), Expect: "none"}:  ops.ErrRefused,
		{Op: "delete", Key: "absent", Expect: first}:            ops.ErrRefused,
		{Op: "delete", Key: "k", Expect: first[:8]}:             ops.ErrInvalid,
		{Op: "put", Key: "k"}:                                   ops.ErrInvalid,
		{Op: "delete"}:                                          ops.ErrInvalid,
		{Op: "delete", Key: "k", Prefix: "k"}:                   ops.ErrInvalid,
		{Op: "delete", Prefix: "/mem"}:                          ops.ErrInvalid,
		{Op: "list", Limit: 1001}:                               ops.ErrInvalid,
		{Op: "set", Key: "k"}:                                   ops.ErrInvalid,
		{}:                                                      ops.ErrInvalid,
		put("/memories/a", "4"):                                 ops.ErrInvalid,
		put("k\n", "4"):                                         ops.ErrInvalid,
		put("db/postgres%3A%2F%2Fapp%3Ak7Hq2mZp9xW4%40db", "4"): ops.ErrInvalid,
		put(someToken, "4"):                                     ops.ErrInvalid,
		put("k", "\xff"):                                        ops.ErrInvalid,
		put("k", strings.Repeat("x", 8<<20+1)):                  ops.ErrInvalid,
	} {
		if _, err := values.Apply(t.Context(), p.Person(), []values.ValueOp{put("other", "x"), bad}); !errors.Is(err, class) || strings.Contains(err.Error(), someToken) {
			t.Errorf("%+v gave %v", bad, err)
		}
	}
	if all := opstest.Must(query.Log(t.Context(), p.Person(), view.Filter{Kind: "value", All: true})); len(all) != 2 || listed(p, values.ValueOp{}) != "k=2 >" {
		t.Errorf("the versions are %+v", all)
	}
}

func TestValuesSurviveABackupAndCanBeErased(t *testing.T) {
	t.Parallel()
	p, other := opstest.NewProject(t), opstest.NewProject(t)
	large := strings.Repeat("an order\n", 100_000)
	applyValues(p, put("large", large), put("k", "first"), put("k", `{"missed": "swordfish", "seen": "`+someToken+`"}`))
	_, err := other.Restore(p.Backup(upkeep.BackupOptions{}), upkeep.RestoreOptions{})
	other.Must(err)
	if got := listed(other, values.ValueOp{}); got != `k={"missed": "swordfish", "seen": "[redacted]"} large=`+large+" >" {
		t.Errorf("the restored values are %.200s", got)
	}

	versions := opstest.Must(query.Log(t.Context(), p.Person(), view.Filter{Key: "k"}))
	opstest.Must(entries.Redact(t.Context(), p.Person(), versions[0].ID))
	if stored := p.Stored(); strings.Contains(stored, "swordfish") || strings.Contains(stored, someToken) {
		t.Error("a secret is still stored")
	}
	if got := listed(p, values.ValueOp{Prefix: "k"}); got != ">" || p.Show(versions[1].ID).Value != "first" {
		t.Errorf("after the latest version was erased, the key has %q", got)
	}
	p.ExpectSound()
}

func TestSubagentsGetNoValues(t *testing.T) {
	t.Parallel()
	p := opstest.NewProject(t)
	parent := p.Codex().User("go")
	child := agenttest.Codex(t, p.Home, p.Dir, agenttest.Object{"thread_source": "subagent", "parent_thread_id": parent.ID})
	applyValues(p, put("k", "private"))
	for session, want := range map[string]error{parent.ID: nil, child.ID: ops.ErrRefused} {
		l := p.Agent("codex", session)
		_, listErr := values.Apply(t.Context(), l, []values.ValueOp{{Op: "list"}})
		_, viewErr := values.Memory(t.Context(), l, values.MemoryCommand{Command: "view", Path: "/memories"})
		if !errors.Is(listErr, want) || !errors.Is(viewErr, want) {
			t.Errorf("got %v and %v, want %v", listErr, viewErr, want)
		}
	}
}

// Together they are more than one request may carry.
func TestLargeValuesTravelThroughAServer(t *testing.T) {
	longtest.Only(t)
	t.Parallel()
	h, p := opstest.NewServer(t), opstest.NewProject(t)
	const versions = 5
	large := strings.Repeat("0", 7<<20)
	for i := range versions {
		p.Expect(h.Call(hub.Agent, "POST", "/values", fmt.Sprintf(`{"operations":[{"op":"put","key":"k","value":"%d%s"}]}`, i, large)), "200 OK")
	}
	p.Expect(h.Call(hub.Reader, "POST", "/values", `{"operations":[{"op":"delete","key":"k"}]}`), "409", "can only read")
	p.Expect(h.Call(hub.Reader, "POST", "/memory", `{"command":"create","path":"/memories/a","file_text":""}`), "409", "can only read")
	h.Join(p)
	if got := listed(p, values.ValueOp{}); got != fmt.Sprint("k=", versions-1, large, " >") {
		t.Errorf("the clone has %.20s", got)
	}

	applyValues(p, put("own", "stays here"))
	h.Restore()
	p.Sync()
	got := h.Call(hub.Reader, "POST", "/values", `{"operations":[{"op":"list"}]}`)
	if !strings.Contains(got, fmt.Sprint(versions-1, large)) || strings.Contains(got, "stays here") {
		t.Errorf("the restored server has %.200s", got)
	}
}

func BenchmarkValues(b *testing.B) {
	for _, versions := range []int{10, 50_000} {
		p, n := opstest.NewProject(b), 0
		next := func() values.ValueOp { n++; return put("k", fmt.Sprint(n, strings.Repeat(" order", 170))) }
		for n < versions {
			batch := make([]values.ValueOp, min(versions, 10_000))
			for i := range batch {
				batch[i] = next()
			}
			applyValues(p, batch...)
		}
		for name, op := range map[string]func() values.ValueOp{"put": next, "get": func() values.ValueOp { return values.ValueOp{Op: "get", Key: "k"} }} {
			b.Run(fmt.Sprint(name, "/", versions), func(b *testing.B) {
				for b.Loop() {
					applyValues(p, op())
				}
			})
		}
	}
}
