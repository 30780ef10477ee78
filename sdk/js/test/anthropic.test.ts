import Anthropic from "@anthropic-ai/sdk";
import { betaMemoryTool } from "@anthropic-ai/sdk/helpers/beta/memory";
import { Baton } from "baton-sdk";
import { memoryHandlers } from "baton-sdk/anthropic";
import { afterAll, describe, expect, test } from "vitest";
import { scriptedModel } from "./model.js";
import { transports } from "./scratch.js";

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  test("the tool runner drives all six commands", async () => {
    const baton = new Baton(place.project());
    const path = "/memories/db.md";
    const moved = "/memories/notes/db.md";
    const steps: [input: object, reply: string, failed?: true][] = [
      [{ command: "create", path, file_text: "Use the cache" }, `File created successfully at: ${path}`],
      [{ command: "create", path, file_text: "again" }, `Error: File ${path} already exists`, true],
      [{ command: "str_replace", path, old_str: "cache", new_str: "index" }, "The memory file has been edited."],
      [{ command: "insert", path, insert_line: 0, insert_text: "# Orders\n" }, `The file ${path} has been edited.`],
      [{ command: "rename", old_path: path, new_path: moved }, `Successfully renamed ${path} to ${moved}`],
      [
        { command: "view", path: moved },
        `Here's the content of ${moved} with line numbers:\n     1\t# Orders\n     2\tUse the index`,
      ],
      [{ command: "view", path: "/memories/../other" }, "Error: The path /memories/../other is not allowed.", true],
      [{ command: "create", path, file_text: "A spare index" }, "File created"],
      [{ command: "delete", path }, `Successfully deleted ${path}`],
    ];
    const model = await scriptedModel(...steps.map(([input]) => ({ tool: "memory", input })), "Noted.");
    await new Anthropic({ baseURL: model.url, apiKey: "dummy" }).beta.messages.toolRunner({
      model: "scripted",
      max_tokens: 100,
      messages: [{ role: "user", content: "Keep notes." }],
      tools: [betaMemoryTool(memoryHandlers(baton))],
    });

    for (const [i, [, reply, failed = false]] of steps.entries()) {
      const [{ content = "", is_error = false } = {}] = (model.sent[i + 1]?.messages?.at(-1)?.content ?? []) as {
        content?: string;
        is_error?: boolean;
      }[];
      expect([content.slice(0, reply.length), is_error]).toEqual([reply, failed]);
    }
    expect(await baton.search("index")).toMatchObject([{ text: moved, value: "# Orders\nUse the index" }]);
  });

  test("edits at the same time are all kept", async () => {
    const baton = new Baton(place.project());
    const path = "/memories/log";
    await baton.memory({ command: "create", path, file_text: "end" });
    const lines = ["a", "b", "c", "d", "e", "f"];
    await Promise.all(
      lines.map((insert_text) => baton.memory({ command: "insert", path, insert_line: 0, insert_text })),
    );
    const [found] = await baton.values([{ op: "get", key: path }]);
    expect(found?.items[0]?.value.split("\n").sort()).toEqual([...lines, "end"].sort());
  });
});
