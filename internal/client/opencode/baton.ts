// Written by baton init, which replaces this file; baton init --remove deletes it.
//
// It passes the events of opencode 1 and 2 to `baton hook opencode EVENT`. If baton is
// missing, fails or is slow, opencode goes on as if this plugin were not there.

import { spawn } from "node:child_process";

const timeLimitMs = 10_000;
/** opencode waits this long before it tries again only if a usage limit tells it to. */
const limitWaitMs = 60_000;

type Reply = { context?: string; deny?: string; message?: string };

/** What the hooks need of either version. */
type Host = {
  directory: string;
  parentOf(session: string): Promise<string | undefined>;
  show?(message: string): Promise<unknown>;
};

type Session = {
  /** The session that a person started: this one, or the one above all its parents. */
  root: Promise<string>;
  /** The text that goes with every request, which is how it outlives compaction. */
  context?: Promise<string | undefined>;
  /** The text must be made anew before the next request. */
  compacted?: boolean;
  model?: string;
  contextWindow?: number;
};

function parseReply(output: string): Reply {
  const fields: Record<string, unknown> = JSON.parse(output);
  const text = (value: unknown) => (typeof value === "string" && value !== "" ? value : undefined);
  return { context: text(fields.context), deny: text(fields.deny), message: text(fields.message) };
}

/** Gives the text of a tool's result, which is a string or a list of parts. */
function textOf(output: unknown): string {
  if (typeof output === "string") return output;
  return Array.isArray(output) ? output.map((part) => part?.text ?? "").join("\n") : "";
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
      env: process.env,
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

const shared = globalThis as { batonPlugins?: Map<string, unknown> };

/** With a copy in the project and one for the user, only the first to ask serves a folder. */
function serves(directory: string): boolean {
  shared.batonPlugins ??= new Map();
  if (!shared.batonPlugins.has(directory)) shared.batonPlugins.set(directory, serves);
  return shared.batonPlugins.get(directory) === serves;
}

/** Gives baton's hooks for the sessions of one folder. */
function connect(host: Host) {
  const { directory } = host;
  const sessions = new Map<string, Session>();

  function session(id: string): Session {
    const known = sessions.get(id) ?? { root: findRoot(id) };
    sessions.set(id, known);
    return known;
  }

  async function findRoot(id: string): Promise<string> {
    const parent = await attempt(() => host.parentOf(id));
    return parent ? session(parent).root : id;
  }

  async function call(event: string, id: string, fields: object = {}): Promise<Reply> {
    if (!serves(directory)) return {};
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
    if (message) void attempt(async () => host.show?.(message));
    return reply;
  }

  async function start(id: string, fields: object): Promise<string | undefined> {
    const isChild = (await session(id).root) !== id;
    return (await (isChild ? call("SubagentStart", id) : call("SessionStart", id, fields))).context;
  }

  /** Gives the text for a request. A first prompt that holds a brief makes another needless. */
  function context(id: string, prompt?: string): Promise<string | undefined> {
    const known = session(id);
    if (known.compacted) {
      const earlier = known.context;
      known.compacted = false;
      known.context = start(id, { source: "compact" }).then((text) => text ?? earlier);
    }
    known.context ??= start(id, { source: "startup", initial_prompt: prompt });
    return known.context;
  }

  /** Gives the text to add to a prompt. */
  async function prompted(id: string, prompt: string): Promise<string | undefined> {
    await context(id, prompt);
    return (await call("UserPromptSubmit", id, { prompt })).context;
  }

  /** Fails if the tool must not run. */
  async function beforeTool(id: string, tool: string, input: unknown): Promise<void> {
    const { deny } = await call("PreToolUse", id, { tool_name: tool, tool_input: input });
    if (deny) throw new Error(deny);
  }

  /** Gives the text to add to a tool's result. */
  async function afterTool(id: string, tool: string, input: unknown, output: unknown): Promise<string | undefined> {
    const fields = { tool_name: tool, tool_input: input, tool_response: textOf(output) };
    return (await call("PostToolUse", id, fields)).context;
  }

  /** Ends a turn that an error has cut short. */
  async function failed(id: string, status?: number, message?: string): Promise<void> {
    await call("Stop", id, { error: [status, message].join(" ").trim() });
  }

  /** Takes the time at which a failed request will be tried again. */
  async function retrying(id: string, at = 0): Promise<void> {
    const waitMs = at - Date.now();
    if (waitMs < limitWaitMs) return;
    await call("PostModelRequest", id, { error: `rate limit; try again in ${Math.round(waitMs / 1000)}s` });
  }

  return { sessions, session, call, context, prompted, beforeTool, afterTool, failed, retrying };
}

// The little that is used here of opencode 1's plugin interface.
type Server = {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: { message: string; variant: "info" } }): Promise<unknown> };
  };
};
type Part = {
  id: string;
  type: string;
  text?: string;
  synthetic?: boolean;
  metadata?: { batonTyped?: string };
  sessionID: string;
  messageID: string;
};
type ToolCall = { sessionID: string; tool: string; args?: unknown };
type ServerEvent = {
  type: string;
  properties?: {
    sessionID?: string;
    status?: { type: string; next?: number };
    error?: { data?: { statusCode?: number; message?: string } };
  };
};

/** Gives opencode 1 its hooks. */
async function server({ client, directory }: Server) {
  const baton = connect({
    directory,
    parentOf: async (id) => (await client.session.get({ path: { id } })).data?.parentID,
    show: (message) => client.tui.showToast({ body: { message, variant: "info" } }),
  });
  const isTyped = (part: Part) => part.type === "text" && !part.synthetic;

  return {
    // opencode stores a command's template as the user's words. This note keeps what they were.
    "command.execute.before": async (input: { command: string; arguments: string }, output: { parts: Part[] }) => {
      const template = output.parts.find(isTyped);
      const batonTyped = `/${input.command} ${input.arguments}`.trim();
      if (template) template.metadata = { ...template.metadata, batonTyped };
    },

    "chat.message": async (input: { sessionID: string; model?: { modelID?: string } }, output: { parts: Part[] }) => {
      const known = baton.session(input.sessionID);
      known.model = input.model?.modelID ?? known.model;
      const typed = output.parts.filter(isTyped).map((part) => part.metadata?.batonTyped ?? part.text);
      const text = await baton.prompted(input.sessionID, typed.join("\n"));
      const last = output.parts.at(-1);
      if (!text || !last) return;
      // Parts are ordered by id.
      const { sessionID, messageID } = last;
      output.parts.push({ id: `${last.id}b`, sessionID, messageID, type: "text", text, synthetic: true });
    },

    "experimental.chat.system.transform": async (
      input: { sessionID?: string; model?: { id?: string; limit?: { context?: number } } },
      output: { system: string[] },
    ) => {
      if (!input.sessionID) return;
      // A side request, as for a title, may go to a smaller model.
      const known = baton.session(input.sessionID);
      if (!known.model || known.model === input.model?.id) known.contextWindow = input.model?.limit?.context;
      const text = await baton.context(input.sessionID);
      if (text) output.system.push(text);
    },

    "tool.execute.before": (input: ToolCall, output: { args: unknown }) =>
      baton.beforeTool(input.sessionID, input.tool, output.args),

    "tool.execute.after": async (input: ToolCall, result?: { output?: unknown; content?: unknown }) => {
      const text = await baton.afterTool(input.sessionID, input.tool, input.args, result?.output);
      if (!text || !result) return;
      // An MCP tool's result is a list of parts.
      if (typeof result.output === "string") result.output += `\n\n${text}`;
      else if (Array.isArray(result.content)) result.content.push({ type: "text", text });
    },

    "experimental.session.compacting": async (input: { sessionID: string }) => {
      await baton.call("PreCompact", input.sessionID);
    },

    event: async ({ event }: { event: ServerEvent }) => {
      const { sessionID: id, status, error } = event.properties ?? {};
      if (!id) return;
      if (event.type === "session.compacted") baton.session(id).compacted = true;
      else if (event.type === "session.idle") await baton.call("Stop", id);
      else if (event.type === "session.error") await baton.failed(id, error?.data?.statusCode, error?.data?.message);
      else if (status?.type === "retry") await baton.retrying(id, status.next);
    },
  };
}

// The little that is used here of opencode 2's plugin interface.
type Text = { type: "text"; text: string };
type Model = { id: string; providerID: string };
type ToolEvent = { tool: string; input: unknown; result?: { content?: string | Text[] } };
type EventData = { sessionID?: string; at?: number; error?: { status?: number; message?: string } };
type Hooks<Events> = {
  hook<Name extends keyof Events>(
    name: Name,
    run: (event: Events[Name] & { sessionID: string }) => Promise<void>,
  ): Promise<unknown>;
};
type Context = {
  location: { directory: string };
  model: { list(): Promise<{ data: (Model & { limit?: { context?: number } })[] }> };
  event: {
    subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string; data?: EventData }>;
  };
  tool: Hooks<{ "execute.before": ToolEvent; "execute.after": ToolEvent }>;
  session: Hooks<{
    prompt: { prompt: { text: string }; metadata?: { schedule?: unknown } };
    context: { model: Model; system: Text[] };
    compaction: object;
  }> & {
    get(request: { sessionID: string }): Promise<{ parentID?: string }>;
    synthetic(request: { sessionID: string; text: string; resume: false }): Promise<unknown>;
  };
};

/**
 * The background service serves every launch, with the environment of the one that started it.
 * What named that launch's task must not reach the hooks and MCP servers of the others.
 */
function forgetLaunch() {
  if (!process.argv.includes("--service")) return;
  delete process.env.BATON_TASK;
  delete process.env.BATON_HANDOFF;
}

/** Registers the hooks with opencode 2, and gives the function that ends them. */
async function setup(opencode: Context) {
  forgetLaunch();
  const { directory } = opencode.location;
  const baton = connect({
    directory,
    parentOf: async (sessionID) => (await opencode.session.get({ sessionID })).parentID,
  });

  await opencode.session.hook("prompt", async ({ sessionID, prompt, metadata }) => {
    if (metadata?.schedule) return; // nobody typed it
    const text = await baton.prompted(sessionID, prompt.text);
    if (text) await attempt(() => opencode.session.synthetic({ sessionID, text, resume: false }));
  });

  await opencode.session.hook("context", async ({ sessionID, model, system }) => {
    const known = baton.session(sessionID);
    if (known.model !== model.id) {
      const models = await attempt(() => opencode.model.list());
      const chosen = models?.data.find(({ id, providerID }) => id === model.id && providerID === model.providerID);
      known.model = model.id;
      known.contextWindow = chosen?.limit?.context;
    }
    const text = await baton.context(sessionID);
    if (text) system.push({ type: "text", text });
  });

  await opencode.session.hook("compaction", async ({ sessionID }) => {
    await baton.call("PreCompact", sessionID);
    baton.session(sessionID).compacted = true; // the event of its end may come after the next request
  });

  await opencode.tool.hook("execute.before", ({ sessionID, tool, input }) => baton.beforeTool(sessionID, tool, input));

  await opencode.tool.hook("execute.after", async ({ sessionID, tool, input, result }) => {
    if (!result) return;
    const text = await baton.afterTool(sessionID, tool, input, result.content);
    if (!text) return;
    const { content = [] } = result;
    result.content = typeof content === "string" ? `${content}\n\n${text}` : [...content, { type: "text", text }];
  });

  // Events come from the sessions of every folder.
  async function listen(signal: AbortSignal) {
    for await (const { type, data } of opencode.event.subscribe({ signal })) {
      const id = data?.sessionID;
      if (!id || !baton.sessions.has(id)) continue;
      if (/^session\.execution\.(succeeded|interrupted)$/.test(type)) void baton.call("Stop", id);
      else if (type === "session.execution.failed") void baton.failed(id, data?.error?.status, data?.error?.message);
      else if (type === "session.retry.scheduled") void baton.retrying(id, data?.at);
      else if (type === "session.moved" || type === "session.deleted") baton.sessions.delete(id);
    }
  }
  const unloaded = new AbortController();
  listen(unloaded.signal).catch(() => {});

  return () => {
    unloaded.abort();
    // The service loads a changed plugin anew, and that copy takes over.
    if (serves(directory)) shared.batonPlugins?.delete(directory);
  };
}

export default { id: "baton", server, setup };
