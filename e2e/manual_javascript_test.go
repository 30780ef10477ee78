//go:build unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
)

// opensBaton is what the later examples of sdk.md take from the first.
const opensBaton = `import { Baton } from "baton-sdk"; const baton = new Baton({ task: "slow-orders" });` + "\n"

// The examples of the JavaScript package, with the real frameworks. manual_node_test.go runs them.
var javascriptExamples = []example{
	{page: "effects.md", start: "import { Baton, OnceRefused", try: func(s shop, text string) {
		program := `const refund = (key) => "paid " + key, findRefund = () => ({ happened: false });` + "\n" + text + "console.log(result, whole);"
		s.node(program, "paid refund-8841 true")
		s.shows(s.run("baton", "effect", "list"), "done", "refund-8841")
	}},
	{page: "sdk.md", start: "import { Baton }", try: func(s shop, text string) {
		s.node(text+"console.log(brief);", "Order history under 50 ms", "Raise the pool limit")
		s.shows(s.run("baton", "log", "--all"), "Raise the pool limit", "closed")
	}},
	{page: "sdk.md", start: "import { BatonSaver", try: func(s shop, text string) {
		s.node(opensBaton + `import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
			const builder = new StateGraph(MessagesAnnotation).addNode("work", async (_, { store }) => {
				await tools[0].invoke({ kind: "goal", text: "Order history under 50 ms" });
				await store.put(["shop"], "index", { on: "user_id" });
			}).addEdge(START, "work");
			` + text + `await graph.invoke({ messages: ["Go on."] }, { configurable: { thread_id: "orders" } });`)
		s.shows(s.run("baton", "log"), "Order history under 50 ms")
		for _, key := range []string{"langgraph/checkpoints/orders/", "langgraph/store/shop/index"} {
			s.shows(s.run("baton", "log", "--kind", "value"), key)
		}
	}},
	{page: "sdk.md", start: "import { Agent", try: func(s shop, text string) {
		const response = `{"id": "r", "object": "response", "status": "completed", "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}, "output": [%s]}`
		s.add("dead-end", "Raise the pool limit")
		url := s.model(
			exchange{"Carry on.", fmt.Sprintf(response, `{"type": "function_call", "id": "f", "call_id": "c", "name": "transfer_to_fixer", "arguments": "{}"}`)},
			exchange{"Raise the pool limit", fmt.Sprintf(response, `{"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": [{"type": "output_text", "text": "Done.", "annotations": []}]}`)})
		shop{s.as("OPENAI_BASE_URL="+url, "OPENAI_API_KEY=dummy", "OPENAI_AGENTS_DISABLE_TRACING=1")}.node(opensBaton + text)
		s.shows(s.run("baton", "log", "--kind", "value"), "openai-agents/sessions/orders/")
	}},
	{page: "sdk.md", start: "import { betaMemoryTool", try: func(s shop, text string) {
		const message = `{"id": "m", "type": "message", "role": "assistant", "usage": {"input_tokens": 1, "output_tokens": 1}, "stop_reason": %q, "content": [%s]}`
		url := s.model(
			exchange{"Keep notes.", fmt.Sprintf(message, "tool_use", `{"type": "tool_use", "id": "t", "name": "memory", "input": {"command": "create", "path": "/memories/db.md", "file_text": "Use the index"}}`)},
			exchange{"File created successfully", fmt.Sprintf(message, "end_turn", `{"type": "text", "text": "Noted."}`)})
		s.node(opensBaton + `import Anthropic from "@anthropic-ai/sdk";
			const anthropic = new Anthropic({ baseURL: "` + url + `", apiKey: "dummy" });
			const model = "scripted", max_tokens = 100, messages = [{ role: "user", content: "Keep notes." }];
			` + text)
		s.shows(s.run("baton", "search", "index"), "/memories/db.md", "Use the index")
	}},
}

// node runs a module in the shop, which has the package and its frameworks.
func (s shop) node(program string, phrases ...string) {
	s.Helper()
	s.needs("node")
	sdk, err := filepath.Abs("../sdk/js")
	s.must(err)
	modules := filepath.Join(s.dir, "../node_modules")
	s.must(os.Mkdir(modules, 0o700))
	s.must(os.Symlink(sdk, filepath.Join(modules, "baton-sdk")))
	for _, scope := range []string{"@anthropic-ai", "@langchain", "@openai"} {
		s.must(os.Symlink(filepath.Join(sdk, "node_modules", scope), filepath.Join(modules, scope)))
	}
	s.file("../example.mjs", program)
	s.follow("NO_COLOR=1 node ../example.mjs", phrases...)
}
