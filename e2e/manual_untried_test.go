//go:build unix

package e2e

// The reasons that several blocks or lines share.
const (
	startsAClient     = "it starts a real client, as e2e/agents does"
	installsBaton     = "it installs baton, as install_test.go does"
	installsThePlugin = "these are the real clients' own commands, which e2e/agents runs"
	needsPython       = "it needs a Python framework, which no test installs; the page says so"
)

// The blocks of which no line is run.
var untriedExamples = []example{
	{page: "architecture.md", start: "transcripts ──", why: "it is a diagram"},
	{page: "effects.md", start: "const { result } = await ctx.run", why: "it needs Restate; e2e/engines has such a handler"},
	{page: "effects.md", start: "const { result } = await step.run", why: "it needs Inngest, which no test installs; the page says so"},
	{page: "frameworks.md", start: "from langchain_core", why: needsPython},
	{page: "frameworks.md", start: "from agents", why: needsPython},
	{page: "frameworks.md", start: "from letta_client", why: needsPython},
	{page: "frameworks.md", start: "from autogen_agentchat", why: needsPython},
	{page: "frameworks.md", start: "from openhands", why: needsPython},
	{page: "plugin.md", start: "claude plugin marketplace add", why: installsThePlugin},
	{page: "install.md", start: "make release", why: installsBaton},
	{page: "relay.md", start: "baton relay --agents claude --acp", why: startsAClient},
	{page: "scripting.md", start: "claude mcp add", why: "these are the real clients' own commands"},
	{page: "sdk.md", start: "(cd sdk/js", why: "it installs packages from npm"},
	{page: "server.md", start: "docker build", why: "it needs Docker, and an image from a registry"},
}
