// Written by baton init, which replaces this file; baton init --remove deletes it.
//
// It passes opencode's events to `baton hook opencode EVENT`. If baton is missing,
// fails or is slow, opencode goes on as if this plugin were not there.

import { spawn } from "node:child_process";

const timeLimitMs = 10_000;

type Reply = { context?: string; deny?: string; message?: string };

// The little of opencode's plugin interface that is used here.
type Host = {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> };
  };
};
type Part = { id: string; type: string; text?: string; synthetic?: boolean; sessionID: string; messageID: string };
type ToolCall = { sessionID: string; tool: string; args?: unknown };
type ToolResult = { output?: unknown; content?: unknown };

type Session = {
  /** The session that a person started: this one, or the one above all its parents. */
  root: Promise<string>;
  /** The text that goes with every request, which is how it outlives compaction. */
  context?: Promise<string | undefined>;
  model?: string;
  contextWindow?: number;
};

function parseReply(output: string): Reply {
  const fields: Record<string, unknown> = JSON.parse(output);
  const text = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);
  return { context: text(fields.context), deny: text(fields.deny), message: text(fields.message) };
}

/** Gives what work gives, or nothing if it fails or takes too long. */
async function attempt<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T | undefined> {
  const limit = new AbortController();
  const timer = setTimeout(() => limit.abort(), timeLimitMs);
  const late = new Promise<undefined>((resolve) => limit.signal.addEventListener("abort", () => resolve(undefined)));
  try {
    return await Promise.race([work(limit.signal), late]);
  } catch {
    return undefined;
  } finally {
    clearTimeout(timer);
  }
}

function runHook(event: string, input: object, cwd: string, signal: AbortSignal): Promise<string> {
  return new Promise((resolve, reject) => {
    const payload = JSON.stringify(input);
    const child = spawn("baton", ["hook", "opencode", event], {
      cwd,
      signal,
      killSignal: "SIGKILL",
      stdio: ["pipe", "pipe", "ignore"],
      windowsHide: true,
    });
    let output = "";
    child.on("error", reject).on("close", () => resolve(output));
    child.stdout.setEncoding("utf8").on("data", (chunk: string) => {
      output += chunk;
    });
    child.stdin.on("error", () => {}).end(payload);
  });
}

/** With a copy in the project and one for the user, only the first to load serves a folder. */
function isFirstCopy(directory: string): boolean {
  const shared = globalThis as { batonPlugins?: Map<string, unknown> };
  shared.batonPlugins ??= new Map();
  if (!shared.batonPlugins.has(directory)) shared.batonPlugins.set(directory, isFirstCopy);
  return shared.batonPlugins.get(directory) === isFirstCopy;
}

// opencode takes every export for a plugin, so there is only this one.
export const Baton = async ({ client, directory }: Host) => {
  if (!isFirstCopy(directory)) return {};
  const sessions = new Map<string, Session>();

  function session(id: string): Session {
    const known = sessions.get(id) ?? { root: findRoot(id) };
    sessions.set(id, known);
    return known;
  }

  async function findRoot(id: string): Promise<string> {
    const parent = (await attempt(() => client.session.get({ path: { id } })))?.data?.parentID;
    return parent ? session(parent).root : id;
  }

  async function call(event: string, id: string, fields: object = {}): Promise<Reply> {
    const { model, contextWindow } = session(id);
    const root = await session(id).root;
    const input = {
      session_id: root,
      agent_id: root === id ? undefined : id,
      cwd: directory,
      model,
      context_window: contextWindow ? { context_window_size: contextWindow } : undefined,
      ...fields,
    };
    const reply = (await attempt(async (signal) => parseReply(await runHook(event, input, directory, signal)))) ?? {};
    const { message } = reply;
    if (message) void attempt(() => client.tui.showToast({ body: { message, variant: "info" } }));
    return reply;
  }

  async function start(id: string, source: "startup" | "compact"): Promise<string | undefined> {
    const isChild = (await session(id).root) !== id;
    return (await (isChild ? call("SubagentStart", id) : call("SessionStart", id, { source }))).context;
  }

  function context(id: string): Promise<string | undefined> {
    const known = session(id);
    known.context ??= start(id, "startup");
    return known.context;
  }

  return {
    "chat.message": async (input: { sessionID: string; model?: { modelID?: string } }, output: { parts: Part[] }) => {
      const id = input.sessionID;
      session(id).model = input.model?.modelID ?? session(id).model;
      await context(id);
      const typed = output.parts.filter((part) => part.type === "text" && !part.synthetic);
      const reply = await call("UserPromptSubmit", id, { prompt: typed.map((part) => part.text).join("\n") });
      const last = output.parts.at(-1);
      if (reply.context && last) {
        // Parts are ordered by id.
        const { sessionID, messageID } = last;
        output.parts.push({
          id: `${last.id}b`,
          sessionID,
          messageID,
          type: "text",
          text: reply.context,
          synthetic: true,
        });
      }
    },

    "experimental.chat.system.transform": async (
      input: { sessionID?: string; model?: { id?: string; limit?: { context?: number } } },
      output: { system: string[] },
    ) => {
      if (!input.sessionID) return;
      // A side request, as for a title, may go to a smaller model.
      const known = session(input.sessionID);
      if (!known.model || known.model === input.model?.id) known.contextWindow = input.model?.limit?.context;
      const text = await context(input.sessionID);
      if (text) output.system.push(text);
    },

    "tool.execute.before": async (input: ToolCall, output: { args: unknown }) => {
      const { deny } = await call("PreToolUse", input.sessionID, { tool_name: input.tool, tool_input: output.args });
      if (deny) throw new Error(deny);
    },

    "tool.execute.after": async (input: ToolCall, result?: ToolResult) => {
      const reply = await call("PostToolUse", input.sessionID, { tool_name: input.tool, tool_input: input.args });
      if (!reply.context || !result) return;
      // An MCP tool's result is a list of parts.
      if (typeof result.output === "string") result.output += `\n\n${reply.context}`;
      else if (Array.isArray(result.content)) result.content.push({ type: "text", text: reply.context });
    },

    "experimental.session.compacting": async (input: { sessionID: string }) => {
      await call("PreCompact", input.sessionID);
    },

    event: async ({ event }: { event: { type: string; properties?: { sessionID?: string } } }) => {
      const id = event.properties?.sessionID;
      if (!id) return;
      if (event.type === "session.compacted") {
        // opencode does not wait for this, so the next request must find the promise in place.
        const earlier = session(id).context;
        session(id).context = start(id, "compact").then((text) => text ?? earlier);
      } else if (event.type === "session.idle" || event.type === "session.error") {
        await call("Stop", id);
      }
    },
  };
};
