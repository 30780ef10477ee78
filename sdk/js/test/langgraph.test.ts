import { Annotation, Command, InMemoryStore, interrupt, START, StateGraph } from "@langchain/langgraph";
import type { BaseStore } from "@langchain/langgraph-checkpoint";
import { Baton } from "baton-sdk";
import { BatonSaver, BatonStore } from "baton-sdk/langgraph";
import { afterAll, describe, expect, test } from "vitest";
import { someToken, transports } from "./scratch.js";

const State = Annotation.Root({
  plan: Annotation<string>(),
  answer: Annotation<unknown>(),
  api_key: Annotation<string>(),
});
const thread = { configurable: { thread_id: "a/b %" } };

function asking(baton: Baton) {
  const inner = new StateGraph(State)
    .addNode("token", async ({ plan }, { store }) => {
      const answer = interrupt(`${plan}?`);
      await store?.put(["answers"], "last", { plan });
      return { answer };
    })
    .addEdge(START, "token")
    .compile();
  return new StateGraph(State)
    .addNode("password", inner) // a subgraph's name is in keys, where it must not pass for a secret
    .addEdge(START, "password")
    .compile({ checkpointer: new BatonSaver(baton), store: new BatonStore(baton) });
}

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  test("an interrupted subgraph is resumed by another client, with all but its secrets", async () => {
    const options = place.project();
    const plan = "An index. ".repeat(20_000);
    await asking(new Baton(options)).invoke({ plan, api_key: "k7Hq2mZp9xW4" }, thread);

    const baton = new Baton(options);
    const answer = (token: string) =>
      new Map<string, unknown>([
        ["said", `use ${token}`],
        ["file", new TextEncoder().encode(token)],
        ["picture", Uint8Array.of(0xff, 0)],
      ]);
    await asking(baton).invoke(new Command({ resume: [answer(someToken)] }), thread);
    const { values } = await asking(baton).getState(thread);
    expect(values).toEqual({ plan, api_key: "[redacted]", answer: [answer("[redacted]")] });
    expect((await new BatonStore(baton).get(["answers"], "last"))?.value).toEqual({ plan });
  });

  test("a join is resumed, though the name of its channel reads like a password", async () => {
    const graph = new StateGraph(State)
      .addNode("look_up", () => ({}))
      .addNode("greet", () => ({}))
      .addNode("reset_password", () => ({ answer: interrupt("Sure?") }))
      .addNode("send_mail2", () => ({ plan: "sent" }))
      .addEdge(START, "look_up")
      .addEdge(START, "greet")
      .addEdge("greet", "reset_password")
      .addEdge(["look_up", "reset_password"], "send_mail2")
      .compile({ checkpointer: new BatonSaver(new Baton(place.project())) });
    await graph.invoke({ plan: "none" }, thread);
    expect(await graph.invoke(new Command({ resume: "yes" }), thread)).toEqual({ plan: "sent", answer: "yes" });
  });

  test("buffers come back as bytes from the saver and the store, and hide no secret", async () => {
    const baton = new Baton(place.project());
    const plain = { type: "Buffer", data: [256] };
    const given = { file: Buffer.from(someToken), picture: Buffer.of(0xff, 0), plain };
    const kept = { file: new TextEncoder().encode("[redacted]"), picture: Uint8Array.of(0xff, 0), plain };
    const graph = new StateGraph(State)
      .addNode("step", () => ({}))
      .addEdge(START, "step")
      .compile({ checkpointer: new BatonSaver(baton) });
    await graph.invoke({ answer: given }, thread);
    expect((await graph.getState(thread)).values.answer).toEqual(kept);
    await new BatonStore(baton).put(["files"], "a", given);
    expect((await new BatonStore(baton).get(["files"], "a"))?.value).toEqual(kept);
  });

  test("branches of a thread keep their own values", async () => {
    const graph = new StateGraph(State)
      .addNode("step", () => ({}))
      .addEdge(START, "step")
      .compile({ checkpointer: new BatonSaver(new Baton(place.project())) });
    await graph.invoke({ plan: "none" }, thread);
    const { config } = await graph.getState(thread);
    const branches = [
      await graph.updateState(config, { plan: "cache" }),
      await graph.updateState(config, { plan: "index" }),
    ];
    const states = await Promise.all([config, ...branches].map((at) => graph.getState(at)));
    expect(states.map(({ values }) => values.plan)).toEqual(["none", "cache", "index"]);
  });

  test("the store answers as LangGraph's own does", async () => {
    async function use(store: BaseStore) {
      await store.put(["docs", "a/b"], "one", { n: 1, tag: "x" });
      await store.put(["docs", "a/b", "old"], "three", { n: 3, tag: "y" });
      await store.put(["docs", "c"], "two/2", { n: 0 });
      await store.put(["docs", "c"], "two/2", { n: 2, tag: "x" });
      await store.put(["docs", "c"], "gone", { n: 4 });
      await store.put(["docs2", "c"], "five", { n: 5 });
      await store.delete(["docs", "c"], "gone");
      const searches = await Promise.all([
        store.search(["docs"]),
        store.search([], { filter: { tag: "x" } }),
        store.search([], { filter: { n: { $gt: 1, $lte: 3 } } }),
        store.search([], { filter: { n: { $nin: [1] }, tag: { $ne: "y" } } }),
        store.search(["docs", "c"], { offset: 1 }),
      ]);
      return Promise.all([
        searches.map((items) =>
          items.map(({ namespace, key, value }) => JSON.stringify([namespace, key, value])).sort(),
        ),
        store.get(["docs", "c"], "gone"),
        store.listNamespaces({ maxDepth: 2, offset: 1, limit: 1 }),
        store.listNamespaces({ prefix: ["docs", "*"] }),
        store.listNamespaces({ suffix: ["c"] }).then((all) => all.sort()),
      ]);
    }
    const store = new BatonStore(new Baton(place.project()));
    expect(await use(store)).toEqual(await use(new InMemoryStore()));
    const item = await store.get(["docs", "c"], "two/2");
    expect(Number(item?.createdAt)).toBeLessThan(Number(item?.updatedAt));
    await expect(store.search([], { filter: { n: { $near: 1 } } })).rejects.toThrow("unknown operator $near");
  });
});
