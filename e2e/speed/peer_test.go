package speed

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// BenchmarkPeer times calls of the reference memory server of MCP, which has a note for each
// live entry. The server is running already, so its start is not counted, while baton's is.
func BenchmarkPeer(b *testing.B) {
	program, err := filepath.Abs("../node/node_modules/@modelcontextprotocol/server-memory/dist/index.js")
	if err != nil {
		b.Fatal(err)
	}
	for _, size := range sizes {
		if size.closed > 0 { // it keeps nothing that is withdrawn
			continue
		}
		b.Run(size.name, func(b *testing.B) {
			s := newSite(b, size.name, func(s site) { s.fillLedger(size.live, size.closed) })
			peer := s.startPeer(program, size.live)
			for _, op := range s.operations() {
				call := map[string]func() *sdk.CallToolParams{
					"search": func() *sdk.CallToolParams {
						return &sdk.CallToolParams{Name: "search_nodes", Arguments: map[string]any{"query": word(900)}}
					},
					"brief": func() *sdk.CallToolParams {
						return &sdk.CallToolParams{Name: "read_graph", Arguments: map[string]any{}}
					},
					"add": func() *sdk.CallToolParams {
						note := map[string]any{"name": fmt.Sprint(time.Now().UnixNano()), "entityType": "note", "observations": []string{"Seen"}}
						return &sdk.CallToolParams{Name: "create_entities", Arguments: map[string]any{"entities": []any{note}}}
					},
				}[op.name]
				if call == nil {
					continue
				}
				b.Run(op.name, func(b *testing.B) {
					site{b, s.home, s.dir}.race(op.command, "peer", func(int) cost {
						began := time.Now()
						if r, err := peer.CallTool(b.Context(), call()); err != nil || r.IsError {
							b.Fatalf("%+v, error %v", r, err)
						}
						return cost{wall: time.Since(began)}
					})
				})
			}
		})
	}
}

func (s site) startPeer(program string, entries int) *sdk.ClientSession {
	var graph bytes.Buffer
	p, file := newProse(), filepath.Join(s.TempDir(), "memory.jsonl")
	for i := range entries {
		fmt.Fprintf(&graph, `{"type":"entity","name":"%s %d","entityType":"note","observations":[%q]}`+"\n", p.sentence(10), i, p.sentence(8))
	}
	s.must(os.WriteFile(file, graph.Bytes(), 0o600))
	cmd := s.command("", "node", program)
	cmd.Env = append(cmd.Env, "MEMORY_FILE_PATH="+file)
	requests, err := cmd.StdinPipe()
	s.must(err)
	replies, err := cmd.StdoutPipe()
	s.must(err)
	s.must(cmd.Start())
	s.Cleanup(func() { _ = cmd.Wait() })
	pipes := &sdk.IOTransport{Reader: replies, Writer: requests, MaxLineLength: -1} // the whole graph is one line
	peer, err := sdk.NewClient(&sdk.Implementation{Name: "bench"}, nil).Connect(s.Context(), pipes, nil)
	s.must(err)
	s.Cleanup(func() { _ = peer.Close() })
	return peer
}
