// baton decides everything here. This file carries its questions to the caller's functions, and their answers back.

import { spawn } from "node:child_process";
import { closeSync, constants, openSync } from "node:fs";
import { createInterface } from "node:readline";
import { type BinaryOptions, failure, program } from "./binary.js";
import type { Baton } from "./client.js";
import { BatonError } from "./error.js";

export interface OnceOptions {
  /** Names the business action, like `refund-8841`. It holds for the whole project, and for good. */
  key: string;
  /** What it is, in words. */
  text?: string;
  /** What it acts on. A new key with a target of the last 24 hours is refused, unless `again`. */
  target?: string;
  again?: boolean;
  /** Allows another attempt after one that failed, and may have half happened. With a probe, the probe decides. */
  retry?: boolean;
  /** Finds out whether an attempt that is in doubt or failed did happen. It must throw if it cannot tell. */
  probe?: (key: string) => ProbeAnswer | Promise<ProbeAnswer>;
}

/** A probe's answer, with what the action would have returned if that is known. */
export type ProbeAnswer = { happened: true; result?: string } | { happened: false };

export interface OnceResult {
  /** As it was recorded: without secrets or control characters, and at most its last 16 KiB. */
  result: string;
  /** Says that `result` is exactly what was returned. It is false too if the effect was settled with no result. */
  whole: boolean;
  /** Says that this call ran the action. */
  ran: boolean;
}

/** The action was not run. A probe's error is the `cause`. */
export class OnceRefused extends BatonError {
  constructor(
    /** Set if an attempt with no outcome is in the way, so that a later call may succeed. A server never says `running`. */
    readonly state: "running" | "in-doubt" | undefined,
    message: string,
    options?: ErrorOptions,
  ) {
    super("refused", message, options);
  }
}

type Action = (key: string) => string | Promise<string>;

/**
 * Calls `act` with the key, unless the effect was attempted before, and returns the recorded result. If `act` throws,
 * the effect has failed, and the error is passed on.
 */
export async function once(baton: Baton, options: OnceOptions, act: Action): Promise<OnceResult> {
  if (typeof options.key !== "string" || typeof act !== "function") {
    throw new BatonError("invalid", "once needs a key and a function, as in once(baton, { key }, act)");
  }
  return baton.binary ? hold(baton.binary, baton.task, options, act) : claim(baton, options, act);
}

interface Effect {
  id: string;
  key: string;
  state: string;
  result?: string;
  result_whole?: boolean;
  /** Only the caller that began the attempt has it. */
  ticket?: string;
}

const resultOf = (e: Effect, ran: boolean) => ({ result: e.result ?? "", whole: e.result_whole ?? false, ran });

/** Makes a value fit to send, since an outcome must not be lost over it. baton keeps far less, and says so. */
function sendable(value: unknown): string {
  const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
  return Buffer.from(text.slice(-1_000_000)).toString();
}

const messageOf = (error: unknown) => sendable(error instanceof Error ? error.message : String(error));

async function find(probe: OnceOptions["probe"], key: string): Promise<{ happened: boolean; result?: string }> {
  const found = await probe?.(key);
  if (typeof found?.happened !== "boolean") throw new TypeError("a probe returns { happened: true or false }");
  return found.happened ? { happened: true, result: sendable(found.result) } : { happened: false };
}

interface Line {
  ask?: "probe" | "open" | "act";
  key?: string;
  file?: string;
  state?: OnceRefused["state"];
  attempt?: Effect & { ran: boolean };
}

/**
 * Runs `baton effect hold`, which has the key's kernel lock until it is answered or this process ends. This process
 * shares the lock while `act` runs, by keeping a file open, so the key stays taken if only baton is killed.
 */
async function hold(binary: BinaryOptions, task: string | undefined, options: OnceOptions, act: Action) {
  const { key, text, target, again, retry, probe } = options;
  const flags = { text, target, again, retry, "ask-probe": Boolean(probe), "ask-open": true };
  const { bin, args, cwd, env } = program(binary, task, { name: ["effect", "hold"], flags, args: [key] });
  const child = spawn(bin, args, { cwd, env });
  let said = "";
  child.stderr.setEncoding("utf8").on("data", (more) => {
    said += more;
  });
  child.stdin.on("error", () => {}); // baton has ended, and its status says why
  const ended = new Promise<{ code: unknown; signal?: unknown }>((resolve) => {
    child.on("error", ({ code }: NodeJS.ErrnoException) => resolve({ code }));
    child.on("close", (code, signal) => resolve({ code, signal }));
  });

  let last: Line = {};
  let thrown: { cause: unknown } | undefined;
  const answer = (value: object) => child.stdin.write(`${JSON.stringify(value)}\n`);
  const fail = (cause: unknown) => {
    thrown = { cause };
    answer({ error: messageOf(cause) });
  };
  let tether: number | undefined;
  const open = async (file: string) => {
    tether = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    return {};
  };
  const close = () => {
    if (tether !== undefined) closeSync(tether);
    tether = undefined;
  };
  const run = async (key: string) => ({ result: sendable(await act(key)) });
  try {
    for await (const line of createInterface(child.stdout)) {
      last = JSON.parse(line);
      const { ask, key = "", file = "" } = last;
      if (ask === "probe") await find(probe, key).then(answer, fail);
      if (ask === "open") await open(file).then(answer, fail);
      if (ask === "act") await run(key).finally(close).then(answer, fail);
    }
  } finally {
    close();
    child.stdin.end();
  }
  const end = await ended;
  if (last.attempt) return resultOf(last.attempt, last.attempt.ran);
  if (last.ask === "act" && thrown) throw thrown.cause;
  const error = failure(bin, cwd, end, said);
  throw error.code === "refused" ? new OnceRefused(last.state, error.message, thrown) : error;
}

/** Claims the key on a server, and settles the attempt that it was given or refused for. */
async function claim(baton: Baton, options: OnceOptions, act: Action): Promise<OnceResult> {
  const { key, text, target, again, retry, probe } = options;
  if (/^\s*\.\.?\s*$/.test(key)) throw new BatonError("invalid", "a key on a server cannot be only one or two dots");
  const post = async (path: string[], body: object, query = {}) =>
    (await baton.send({ name: [] }, { path: ["effects", ...path], query, body })) as Effect;
  const settle = ({ id, ticket }: Effect, report: object) => post([key, "settle"], { attempt: id, ticket, ...report });

  let attempt: Effect;
  try {
    attempt = await post([], { key, text, target, again, retry: retry && !probe }, { task: baton.task });
  } catch (error) {
    if (!isRefusal(error)) throw error;
    const earlier = (error.cause as { effect?: Effect }).effect;
    if (earlier?.state === "done") return resultOf(earlier, false);
    if (!earlier || !probe)
      throw new OnceRefused(earlier?.state === "in-doubt" ? "in-doubt" : undefined, error.message);

    const { happened, result } = await find(probe, earlier.key).catch((cause) => {
      const message = `the probe could not tell whether the effect ${earlier.key} happened, so nothing was run`;
      throw new OnceRefused("in-doubt", `${message}: ${messageOf(cause)}`, { cause });
    });
    await settle(earlier, { outcome: happened ? "done" : "not-done", probed: true, result }).catch((error) => {
      throw isRefusal(error) ? new OnceRefused("in-doubt", error.message) : error;
    });
    return claim(baton, { key, text, target, again }, act);
  }

  let result: string;
  try {
    result = await act(attempt.key);
  } catch (error) {
    // If this is not recorded the effect stays in doubt, which allows even less.
    await settle(attempt, { outcome: "failed", why: messageOf(error) }).catch(() => {});
    throw error;
  }
  const done = await settle(attempt, { outcome: "done", result: sendable(result) }).catch((cause) => {
    const message = `the function returned, but that may not be recorded, so the effect ${attempt.key} may be in doubt`;
    throw new BatonError("failed", `${message}: ${messageOf(cause)}`, { cause });
  });
  return resultOf(done, true);
}

const isRefusal = (error: unknown): error is BatonError => error instanceof BatonError && error.code === "refused";
