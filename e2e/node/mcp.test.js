// Drives `baton mcp` with the official TypeScript client, which shares no code with the server's SDK.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { describe, test } from "node:test";
import { configure, connect, scratchServer } from "./scratch.js";

/** @typedef {import("@modelcontextprotocol/client").Client} Client */

const deadline = { timeout: 60_000 };
const deadEnd = {
  kind: "dead-end",
  text: "Raise the connection pool limit",
  observed: "p99 moved by 2 ms",
  why: "the pool was never saturated",
};

/**
 * Calls a tool and returns its result, which has to be text alone: given structured content too, some clients drop
 * the text.
 * @param {Client} client
 * @param {string} name
 * @param {Record<string, unknown>} args
 */
async function call(client, name, args = {}, { fails = false } = {}) {
  const result = await client.callTool({ name, arguments: args });
  const text = result.content
    .map((block) => (block.type === "text" ? block.text : assert.fail(`${name} returned ${block.type} content`)))
    .join("\n");
  assert.equal(result.isError ?? false, fails, `${name} answered: ${text}`);
  assert.equal(result.structuredContent, undefined, `${name} returned structured content`);
  assert.notEqual(text, "", `${name} returned no text`);
  return text;
}

/**
 * Records an entry and returns its id.
 * @param {Client} client
 * @param {Record<string, unknown>} fields
 */
async function record(client, fields) {
  const text = await call(client, "record", fields);
  return text.match(/\b[0-9a-f]{8,}\b/)?.[0] ?? assert.fail(`record named no id: ${text}`);
}

/**
 * @param {string} text
 * @param {string[]} phrases
 */
function assertHas(text, ...phrases) {
  for (const phrase of phrases) assert.ok(text.includes(phrase), `"${phrase}" is missing from:\n${text}`);
}

/**
 * @param {string} text
 * @param {string} phrase
 */
function assertLacks(text, phrase) {
  assert.ok(!text.includes(phrase), `"${phrase}" should not be in:\n${text}`);
}

/**
 * A flat property is a scalar or a list of scalars, with a single type. Clients drop or rewrite anything else.
 * @param {unknown} schema
 * @returns {boolean}
 */
function isFlat(schema, { inList = false } = {}) {
  if (typeof schema !== "object" || schema === null || !("type" in schema)) return false;
  if (schema.type === "array") return !inList && "items" in schema && isFlat(schema.items, { inList: true });
  return ["string", "boolean", "integer", "number"].some((type) => type === schema.type);
}

// Agents open a connection in one of two ways: with initialize, or by trying server/discover first.
for (const mode of /** @type {const} */ (["legacy", "auto"])) {
  describe(`with ${mode} version negotiation`, () => {
    test("there are at most seven tools, with flat schemas", deadline, async (t) => {
      const { tools } = await (await connect(t, mode)).listTools();
      const names = tools.map((tool) => tool.name);
      for (const name of ["get_brief", "record", "close_entry", "search", "show", "effect", "handoff"]) {
        assert.ok(names.includes(name), `${name} is not among ${names}`);
      }
      assert.ok(names.length <= 7, `too many tools: ${names}`);

      for (const { name, description, inputSchema } of tools) {
        assert.ok(description, `${name} has no description`);
        for (const keyword of ["anyOf", "oneOf", "allOf", "$ref", "$defs"]) {
          assert.ok(!(keyword in inputSchema), `${name}'s schema uses ${keyword}`);
        }
        for (const [field, schema] of Object.entries(inputSchema.properties ?? {})) {
          assert.ok(isFlat(schema), `${name}.${field} is not flat: ${JSON.stringify(schema)}`);
        }
      }
    });

    test("an entry is briefed, found and shown until it is closed", deadline, async (t) => {
      const client = await connect(t, mode);
      const id = await record(client, deadEnd);
      assert.equal(await record(client, deadEnd), id, "a retried call made a second entry");

      assertHas(await call(client, "get_brief"), deadEnd.text, id);
      assertHas(await call(client, "search", { query: "pool" }), deadEnd.text, id);
      assertHas(await call(client, "show", { id }), deadEnd.text, deadEnd.observed, deadEnd.why);

      const why = "the pool has since been removed";
      await call(client, "close_entry", { id, why });
      assertLacks(await call(client, "get_brief"), deadEnd.text);
      assertLacks(await call(client, "search", { query: "pool" }), deadEnd.text);
      assertHas(await call(client, "show", { id }), deadEnd.text, "closed", why);
    });

    test("handoff leaves a brief that the next agent's server can show", deadline, async (t) => {
      const server = scratchServer(t);
      const goal = "Order history loads in under 50 ms";
      const sender = await connect(t, mode, server);
      await record(sender, { kind: "goal", text: goal });
      await record(sender, deadEnd);
      const handoff = await call(sender, "handoff");
      const id = handoff.match(/\b[0-9a-f]{8,}\b/)?.[0] ?? assert.fail(`handoff named no id: ${handoff}`);
      await sender.close();

      const receiver = await connect(t, mode, server);
      assertHas(await call(receiver, "show", { id }), "handoff");
      assertHas(await call(receiver, "get_brief"), goal, deadEnd.text);
    });

    test("an unknown kind is a tool error, and records nothing", deadline, async (t) => {
      const client = await connect(t, mode);
      const text = "The index is probably missing";
      assertHas(await call(client, "record", { kind: "hunch", text }, { fails: true }), "hunch");
      assertLacks(await call(client, "search", { query: "index" }), text);
    });

    test("a proposal is put to a person who has turned that on", deadline, async (t) => {
      const server = scratchServer(t);
      /** @type {string[]} */
      const questions = [];
      /** @type {import("@modelcontextprotocol/client").ElicitResult} */
      let answer = { action: "accept", content: { verdict: "approve" } };
      const client = await connect(t, mode, server, (question) => {
        questions.push(question);
        return answer;
      });
      const propose = (/** @type {string} */ text) => call(client, "record", { kind: "decision", text });
      assertHas(await propose("Cache in Redis"), "waits for a person");
      assert.deepEqual(questions, []);

      configure(server, "[mcp]\nreview = true\n");
      const id = await record(client, { kind: "decision", text: "Fix it in the query" });
      assertHas(questions.join(), "Fix it in the query");
      assertHas(await call(client, "show", { id }), "approve, by a person");

      answer = { action: "accept", content: { verdict: "reject", why: "it still holds" } };
      assertHas(await call(client, "close_entry", { id, why: "I prefer a cache" }), "is current", "it still holds");

      answer = { action: "accept", content: {} };
      assertHas(await propose("Shard the table"), "waits for a person", "gave no verdict");
      answer = { action: "cancel" };
      assertHas(await propose("Page by cursor"), "waits for a person", "gave no verdict");
      assertHas(await propose("Page by cursor"), "already recorded (proposed)");
      assert.equal(questions.length, 4);
    });

    test("the brief is a resource", deadline, async (t) => {
      const client = await connect(t, mode);
      const uri = "baton://brief";
      const { resources } = await client.listResources();
      assertHas(resources.map((resource) => resource.uri).join("\n"), uri);

      await record(client, deadEnd);
      const { contents } = await client.readResource({ uri });
      assertHas(contents.map((part) => ("text" in part ? part.text : "")).join("\n"), deadEnd.text);
    });

    test("each routine is a prompt of its own", deadline, async (t) => {
      const client = await connect(t, mode);
      const routines = ["hand-off", "pass", "pull", "receive", "wake-up"];
      const { prompts } = await client.listPrompts();
      assert.deepEqual(prompts.map((prompt) => prompt.name).sort(), routines);

      const texts = new Set();
      for (const name of routines) {
        const [first] = (await client.getPrompt({ name })).messages;
        assert.ok(first?.content.type === "text" && first.content.text, `${name} has no text`);
        texts.add(first.content.text);
      }
      assert.equal(texts.size, routines.length, "two routines have the same text");
    });
  });
}

// The SDK's transport kills a server that lingers, which would hide the fault, so this test speaks for itself.
test("the server exits when its input closes", deadline, async (t) => {
  const { command, args, cwd, env } = scratchServer(t);
  const server = spawn(command, args, { cwd, env, stdio: ["pipe", "pipe", "inherit"] });
  t.after(() => server.kill("SIGKILL"));
  const exited = once(server, "exit");

  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "baton-e2e", version: "1" } };
  server.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params })}\n`);
  const { value: line } = await createInterface(server.stdout)[Symbol.asyncIterator]().next();
  assert.equal(JSON.parse(line ?? "{}").result?.serverInfo.name, "baton", `the server answered: ${line}`);

  server.stdin.end();
  assert.deepEqual(await exited, [0, null]);
});
