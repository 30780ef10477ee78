import { Baton } from "baton-sdk";
import { afterAll, describe, expect, test } from "vitest";
import { transports } from "./scratch.js";

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  test("an entry is recorded, briefed, found, shown and closed", async () => {
    const baton = new Baton({ ...place.project(), task: "slow-orders" });
    await baton.record({ kind: "goal", text: "Order history under 50 ms", done_when: "the test passes" });
    const tried = await baton.record({ kind: "dead-end", text: "Raise the pool limit", observed: "p99 moved 2 ms" });

    const { brief, task } = await baton.brief();
    expect(task).toBe("slow-orders");
    expect(brief).toContain("the test passes");
    expect(brief).toContain("p99 moved 2 ms");
    expect((await baton.search("pool", { limit: 5 })).map((e) => e.id)).toEqual([tried.id]);

    expect(await baton.close(tried.ref, "the pool is gone")).toMatchObject({ status: "closed" });
    expect((await baton.show(tried.id)).history?.map((e) => e.action)).toEqual(["add", "close"]);
    expect(await baton.search("pool")).toEqual([]);
  });

  test("text that looks like a flag or a command stays text", async () => {
    const baton = new Baton(place.project());
    const draft = { kind: "note", text: "--help $(id) `id`\n'x'", why: "--private" } as const;
    expect(await baton.record(draft)).toMatchObject(draft);
    expect(await baton.search("--help")).toHaveLength(1);
  });

  test("an error has baton's words and a code", async () => {
    const baton = new Baton(place.project());
    await expect(baton.record({ kind: "note", text: " " })).rejects.toMatchObject({ code: "invalid" });
    await expect(baton.record({ kind: "note", text: "x", why: "\0" })).rejects.toMatchObject({ code: "invalid" });
    await expect(baton.show("0123456789")).rejects.toThrow("0123456789");

    const old = await baton.record({ kind: "note", text: "Use the cache" });
    await baton.record({ kind: "note", text: "Use the index", supersedes: [old.id] });
    await expect(baton.record({ kind: "note", text: "Use the cache" })).rejects.toMatchObject({ code: "refused" });
  });
});

test("a missing binary or a wrong address is named", async () => {
  await expect(new Baton({ bin: "./no-such-baton", env: {} }).brief()).rejects.toThrow("cannot start ./no-such-baton");
  expect(() => new Baton({ url: "http://127.0.0.1:7420", token: "t" })).toThrow("/v1/projects/NAME");
});
