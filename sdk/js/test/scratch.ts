// Ledgers made for a test, each with a home folder of its own.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import type { BinaryOptions, ServerOptions } from "baton-sdk";

assert.ok(process.env.BATON_BIN, "set BATON_BIN to the baton binary to test");
const bin = resolve(process.env.BATON_BIN);

/** Makes empty ledgers of one transport, until it is closed. */
export interface Place<Options = BinaryOptions | ServerOptions> {
  project(): Options;
  close(): Promise<void>;
}

function folder() {
  const root = mkdtempSync(join(tmpdir(), "baton-sdk-"));
  const env = { HOME: root, PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" };
  return { root, env, remove: () => rmSync(root, { recursive: true, force: true, maxRetries: 5 }) };
}

export async function clones(): Promise<Place<Required<BinaryOptions>>> {
  const { root, env, remove } = folder();
  let count = 0;
  return {
    project() {
      const cwd = join(root, `shop-${++count}`);
      mkdirSync(cwd);
      execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd, env });
      return { bin, cwd, env };
    },
    close: async () => remove(),
  };
}

export async function server(): Promise<Place<Required<ServerOptions>>> {
  const { root, env, remove } = folder();
  const admin = (...args: string[]) =>
    execFileSync(bin, ["serve", ...args], { cwd: root, env, encoding: "utf8", stdio: "pipe" }).trim();
  const child = spawn(bin, ["serve", "--listen=127.0.0.1:0", "--rate=10000"], { cwd: root, env });
  const ended = once(child, "exit");
  const address = await new Promise<string>((found, failed) => {
    createInterface(child.stderr).on("line", (line) => {
      const match = /127\.0\.0\.1:[1-9]\d*/.exec(line);
      if (match) found(match[0]);
    });
    ended.then(() => failed(new Error("baton serve ended before it listened")), failed);
  });
  let count = 0;
  return {
    project() {
      const name = `shop-${++count}`;
      admin("project", "create", name);
      return {
        url: `http://${address}/v1/projects/${name}`,
        token: admin("token", "create", name, "ci", "--role=agent"),
      };
    },
    async close() {
      child.kill();
      await ended;
      remove();
    },
  };
}

export const transports: [string, () => Promise<Place>][] = [
  ["the binary", clones],
  ["a server", server],
];

/** Has the form of a GitHub token. */
export const someToken = `ghp_${"aB3x".repeat(9)}`;
