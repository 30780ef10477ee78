import { setTimeout as sleep } from "node:timers/promises";
import { BatonError } from "./error.js";
import type { Route, Transport } from "./transport.js";

/** A project of `baton serve`. */
export interface ServerOptions {
  /** The project's address, such as `https://baton.example.com/v1/projects/shop`. */
  url: string;
  /** By default `BATON_TOKEN`. */
  token?: string;
}

/** The waits before each repeat of a request that was not answered, in milliseconds. */
const waits = [100, 400, 1000, 2000];
/** A little over the server's own limit for a request. */
const timeout = 35_000;

export function serverTransport(options: ServerOptions): Transport {
  const token = options.token ?? process.env.BATON_TOKEN;
  if (!/^https?:\/\/[^?#@]+\/v1\/projects\/[^/?#]+\/?$/.test(options.url) || !URL.canParse(options.url)) {
    throw new BatonError("invalid", "url is a project's address, such as https://HOST/v1/projects/NAME");
  }
  if (!token || !/^[!-~]+$/.test(token.trim())) {
    throw new BatonError("invalid", "a server needs a token; give the option token, or set BATON_TOKEN");
  }
  return (_, route) => send(address(options.url, route), token.trim(), route);
}

function address(project: string, { path, query = {} }: Route): URL {
  // A URL drops these segments, however they are escaped, and would name another route.
  if (path.some((segment) => /^\.{0,2}$/.test(segment))) {
    throw new BatonError("invalid", "an id or a key cannot be empty, or only one or two dots");
  }
  const url = new URL([project.replace(/\/$/, ""), ...path.map(encodeURIComponent)].join("/"));
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined) url.searchParams.set(name, String(value));
  }
  return url;
}

/** Every repeat of a write has the same Idempotency-Key, so the write is made at most once. */
async function send(url: URL, token: string, { body, readOnly }: Route): Promise<unknown> {
  const headers = new Headers({ Authorization: `Bearer ${token}` });
  const request: RequestInit = { headers, redirect: "error" };
  if (body !== undefined) {
    Object.assign(request, { method: "POST", body: JSON.stringify(body) });
    headers.set("Content-Type", "application/json");
    if (!readOnly) headers.set("Idempotency-Key", crypto.randomUUID());
  }
  for (let tries = 0; ; tries++) {
    const outcome = await attempt(url, request);
    if (!outcome.error) return outcome.value;
    const wait = waits[tries];
    if (!outcome.passing || wait === undefined) throw outcome.error;
    await sleep(wait);
  }
}

interface Outcome {
  value?: unknown;
  error?: BatonError;
  /** Says that the same request may fare better later. */
  passing?: boolean;
}

async function attempt(url: URL, request: RequestInit): Promise<Outcome> {
  let response: Response;
  let text: string;
  try {
    response = await fetch(url, { ...request, signal: AbortSignal.timeout(timeout) });
    text = await response.text();
  } catch (cause) {
    const message = `no answer from ${url.origin}; check the address, and that the server is running`;
    return { error: new BatonError("failed", message, { cause }), passing: true };
  }
  const value = parse(text);
  if (response.ok && value !== undefined) return { value };

  const { code, detail } = (value ?? {}) as { code?: string; detail?: string };
  const { status } = response;
  const passing = status === 429 || status >= 500 || code === "in-progress";
  const kind = code === "refused" ? "refused" : status === 400 || status === 413 ? "invalid" : "failed";
  const message = detail ?? `${url.origin} answered ${status}, and not as baton does`;
  return { error: new BatonError(kind, message, { cause: value }), passing };
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
