// Written by baton init, which replaces this file; baton init --remove deletes it.
//
// It passes Cline's events to `baton hook cline EVENT`. If baton is
// missing, fails or is slow, Cline goes on as if this plugin were not there.

import { execFile } from "node:child_process";

/** Cline gives a plugin's hook three seconds, which include passing it the conversation. */
const timeLimitMs = 2000;

type Reply = { context?: string; deny?: string };

// The little that is used here of Cline's plugin interface.
type Setting = { session?: { sessionId?: string }; workspaceInfo?: { rootPath?: string } };
type Message = { content: { text?: string }[] };
type Run = { snapshot: { agentId: string; parentAgentId?: string | null; messages: Message[] } };
type ToolCall = Run & { toolCall: { toolName: string }; input?: { commands?: unknown } };
type CommandResult = { result?: string; success?: boolean };

let session: string | undefined;
let directory = process.cwd();
/** What baton has said and the agent has not been told, by agent. A slow hook's text goes with the next one's. */
const untold = new Map<string, string[]>();

function runHook(event: string, input: object): Promise<Reply> {
  return new Promise<string>((resolve) => {
    const options = { cwd: directory, windowsHide: true };
    const child = execFile("baton", ["hook", "cline", event], options, (_, output) => resolve(output));
    child.stdin?.on("error", () => {}).end(JSON.stringify(input));
  })
    .then((output): Reply => JSON.parse(output) ?? {})
    .catch(() => ({}));
}

/** Runs a hook, and gives the reason why a tool must not run, if baton has one in time. */
async function call(event: string, { snapshot }: Run, fields: object = {}): Promise<string | undefined> {
  if (!session) return undefined;
  const { agentId, parentAgentId } = snapshot;
  const input = { session_id: session, agent_id: parentAgentId ? agentId : undefined, cwd: directory, ...fields };
  const answered = runHook(event, input).then(({ context, deny }) => {
    if (context) untold.set(agentId, [...(untold.get(agentId) ?? []), context]);
    return deny;
  });
  const late = new Promise<undefined>((resolve) => setTimeout(() => resolve(undefined), timeLimitMs).unref());
  return await Promise.race([answered, late]);
}

function tell({ snapshot }: Run): { appendContext: string } | undefined {
  const texts = untold.get(snapshot.agentId);
  untold.delete(snapshot.agentId);
  return texts && { appendContext: texts.join("\n") };
}

/** Gives a call in the form that baton reads, or nothing if the tool changes nothing. */
function toolUse({ toolCall: { toolName }, input }: ToolCall): object | undefined {
  if (toolName === "editor" || toolName === "apply_patch") return { tool_name: toolName, tool_input: input };
  if (toolName !== "run_commands") return undefined;
  const lines = [input?.commands ?? input].flat().filter((command) => typeof command === "string");
  return { tool_name: "shell", tool_input: { command: lines.join("\n") } };
}

function resultOf(output: unknown): object {
  const results: CommandResult[] = Array.isArray(output) ? output : [];
  const failed = results.some(({ success }) => success === false);
  return { output: results.map(({ result }) => result).join("\n"), exit_code: failed ? 1 : 0 };
}

export default {
  name: "baton",
  manifest: { capabilities: ["hooks"] },

  setup(_api: unknown, setting: Setting): void {
    session = setting.session?.sessionId ?? session;
    directory = setting.workspaceInfo?.rootPath ?? directory;
  },

  hooks: {
    async beforeRun(run: Run) {
      const parts = run.snapshot.messages.at(-1)?.content ?? [];
      const text = parts.map((part) => part.text ?? "").join("\n");
      const prompt = /<user_input[^>]*>(.*)<\/user_input>/s.exec(text)?.[1] ?? text;
      await (run.snapshot.parentAgentId ? call("SubagentStart", run) : call("UserPromptSubmit", run, { prompt }));
      return tell(run);
    },

    async beforeTool(tool: ToolCall) {
      const use = toolUse(tool);
      const reason = use && (await call("PreToolUse", tool, use));
      return reason ? { skip: true, reason } : tell(tool);
    },

    async afterTool(tool: ToolCall & { result?: { output?: unknown } }) {
      const use = toolUse(tool);
      if (use) await call("PostToolUse", tool, { ...use, tool_response: resultOf(tool.result?.output) });
      return tell(tool);
    },

    async afterRun(run: Run) {
      if (!run.snapshot.parentAgentId) await call("Stop", run);
    },
  },
};
