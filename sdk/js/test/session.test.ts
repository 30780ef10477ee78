import type { AgentInputItem } from "@openai/agents";
import { Baton } from "baton-sdk";
import { BatonSession } from "baton-sdk/openai-agents";
import { afterAll, describe, expect, test } from "vitest";
import { someToken, transports } from "./scratch.js";

const said = (content: string): AgentInputItem => ({ role: "user", content });

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  test("items are added, limited, popped, replaced and cleared, in one session only", async () => {
    const baton = new Baton(place.project());
    const [session, other] = [new BatonSession(baton, "a"), new BatonSession(baton, "a/b")];
    const items = Array.from({ length: 1002 }, (_, i) => said(` ${i}\r\n`));
    await other.addItems([said("other")]);
    await session.addItems(items);
    expect(await session.getItems()).toEqual(items);
    expect(await session.getItems(0)).toEqual([]);
    expect(await session.popItem()).toEqual(items.pop());
    await session.addItems([said("new")]);
    expect(await session.getItems(2)).toEqual([items.at(-1), said("new")]);
    await session.replaceHistoryWithCompaction([said("summary")]);
    expect(await session.getItems()).toEqual([said("summary")]);
    await session.clearSession();
    expect(await session.popItem()).toBeUndefined();
    expect(await other.getItems()).toEqual([said("other")]);
  });

  test("writers at the same time lose nothing, and no item is popped twice", async () => {
    const session = new BatonSession(new Baton(place.project()), "a");
    const names = ["a", "b", "c", "d"];
    await Promise.all(names.map((name) => session.addItems([said(name), said(name)])));
    const text = (items: unknown[]) => items.map((item) => (item as { content: string }).content);
    const all = text(await session.getItems());
    expect(all.join("")).toMatch(/^(?:(.)\1){4}$/);
    expect(text(await Promise.all(all.map(() => session.popItem()))).sort()).toEqual(all.sort());
  });

  test("bytes come back as bytes, and hide no secret", async () => {
    const session = new BatonSession(new Baton(place.project()), "a");
    const result = (...all: Uint8Array<ArrayBuffer>[]) =>
      all.map(
        (data): AgentInputItem => ({
          type: "function_call_result",
          name: "read",
          callId: "1",
          status: "completed",
          output: { type: "image", image: { data } },
        }),
      );
    const picture = Uint8Array.of(0x89, 0xff, 0);
    await session.addItems(result(picture, Buffer.from(`use ${someToken}`)));
    expect(await session.getItems()).toEqual(result(picture, new TextEncoder().encode("use [redacted]")));
  });
});
