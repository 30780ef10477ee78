// Runs `baton mcp` in a git repository and home folder made for one test.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";

const binary = process.env.BATON_BIN;
assert.ok(binary, "set BATON_BIN to the baton binary to test");
const command = resolve(binary);

/**
 * Makes the folders, which last as long as the test, and says how to start the server in them.
 * @param {import("node:test").TestContext} t
 */
export function scratchServer(t) {
  const root = mkdtempSync(join(tmpdir(), "baton-mcp-"));
  t.after(() => rmSync(root, { recursive: true, force: true, maxRetries: 5 }));
  const home = join(root, "home");
  const cwd = join(root, "shop");
  mkdirSync(home);
  mkdirSync(cwd);
  writeFileSync(join(home, ".gitconfig"), "[user]\nname = test\nemail = test@example.com\n");

  const env = { HOME: home, PATH: process.env.PATH ?? "", GIT_CONFIG_NOSYSTEM: "1" };
  execFileSync("git", ["init", "--quiet", "--initial-branch=main"], { cwd, env });
  execFileSync("git", ["commit", "--quiet", "--allow-empty", "--message=Start"], { cwd, env });
  return { command, args: ["mcp"], cwd, env };
}

/**
 * Writes the user's own settings.
 * @param {ReturnType<typeof scratchServer>} server
 * @param {string} toml
 */
export function configure(server, toml) {
  const folder = join(server.env.HOME, ".config", "baton");
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "config.toml"), toml);
}

/**
 * Connects the SDK's client to a server of its own, until the test ends.
 * @param {import("node:test").TestContext} t
 * @param {import("@modelcontextprotocol/client").VersionNegotiationMode} mode
 * @param {(question: string) => import("@modelcontextprotocol/client").ElicitResult} [person] answers elicitations
 */
export async function connect(t, mode, server = scratchServer(t), person = undefined) {
  const capabilities = person ? { elicitation: { form: { applyDefaults: true } } } : {};
  const client = new Client({ name: "baton-e2e", version: "1.0.0" }, { capabilities, versionNegotiation: { mode } });
  if (person) client.setRequestHandler("elicitation/create", (request) => person(request.params.message));
  t.after(() => client.close());
  await client.connect(new StdioClientTransport(server));
  return client;
}
