package server

import (
	"net/http"
	"os"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/baton/baton/internal/hosting/hub"
)

type bearer string

func (b bearer) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set("Authorization", "Bearer "+string(b))
	return http.DefaultTransport.RoundTrip(r)
}

func TestMCP(t *testing.T) {
	own := t.TempDir() // the server's folder and environment are not the caller's
	t.Chdir(own)
	t.Setenv("HOME", own)
	t.Setenv("USERPROFILE", own)
	t.Setenv("BATON_DIR", own)
	t.Setenv("BATON_TASK", "the-servers")
	f := newFixture(t, Config{})
	connect := func(role hub.Role) (s *sdk.ClientSession, tools string) {
		transport := &sdk.StreamableClientTransport{Endpoint: f.url + shop + "/mcp", HTTPClient: &http.Client{Transport: bearer(f.tokens[role])}}
		s = must(sdk.NewClient(&sdk.Implementation{Name: "claude-code", Version: "1"}, nil).Connect(t.Context(), transport, nil))
		t.Cleanup(func() { _ = s.Close() })
		for _, tool := range must(s.ListTools(t.Context(), nil)).Tools {
			tools += tool.Name + " "
		}
		return s, strings.TrimSpace(tools)
	}
	call := func(s *sdk.ClientSession, fails bool, tool string, arguments schema) string {
		t.Helper()
		r := must(s.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, Arguments: arguments}))
		text := r.Content[0].(*sdk.TextContent).Text
		if r.IsError != fails {
			t.Errorf("%s %v: %s", tool, arguments, text)
		}
		return text
	}

	admin, all := connect(hub.Admin)
	reader, some := connect(hub.Reader)
	if all != "close_entry effect get_brief record search show" || some != "get_brief search show" {
		t.Errorf("the tools are %q, and for a reader %q", all, some)
	}
	call(admin, false, "record", schema{"kind": "constraint", "text": "Leave payments alone", "task": "slow-orders"})
	f.has(f.want(200, hub.Reader, "GET /pending", "").body, `"status":"proposed"`, `"person":false`, `"client":"a-admin"`)
	f.has(call(admin, true, "record", schema{"kind": "goal", "text": "Be quick"}), "name one in task")
	f.has(call(admin, true, "record", schema{"kind": "note", "text": "Mine", "private": true}), "no private entries")
	_, ticket, _ := strings.Cut(call(admin, false, "effect", schema{"action": "begin", "key": "mail"}), "the ticket ")
	f.want(409, hub.Agent, "POST /effects", `{"key":"mail"}`)
	f.has(call(admin, true, "effect", schema{"action": "fail", "key": "mail"}), "ticket")
	call(admin, false, "effect", schema{"action": "fail", "key": "mail", "ticket": ticket})
	f.has(call(reader, false, "get_brief", schema{"task": "slow-orders"}), "Leave payments alone")
	f.has(must(reader.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "baton://brief"})).Contents[0].Text, "slow-orders")
	if _, err := reader.CallTool(t.Context(), &sdk.CallToolParams{Name: "record", Arguments: schema{"kind": "note", "text": "a"}}); err == nil {
		t.Error("a reader recorded an entry")
	}
	if files := must(os.ReadDir(own)); len(files) > 0 {
		t.Errorf("the server's own folder has %v", files)
	}
}
