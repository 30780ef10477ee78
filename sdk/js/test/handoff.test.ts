import { ChatAnthropic } from "@langchain/anthropic";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { Agent, handoff, OpenAIProvider, Runner } from "@openai/agents";
import { Baton } from "baton-sdk";
import * as langgraph from "baton-sdk/langgraph";
import { BatonSession, passBrief, recordTool } from "baton-sdk/openai-agents";
import { afterAll, describe, expect, test } from "vitest";
import { scriptedModel } from "./model.js";
import { transports } from "./scratch.js";

const goal = "Order history under 50 ms";
const constraint = "Do not modify the payment path";
const deadEnd = { text: "Raise the pool limit", observed: "p99 moved 2 ms", why: "the pool was never saturated" };
const transfer = { tool: "transfer_to_fixer", input: {} };

function runner(url: string): Runner {
  return new Runner({
    modelProvider: new OpenAIProvider({ baseURL: url, apiKey: "dummy" }),
    model: "scripted",
    tracingDisabled: true,
  });
}

async function beginInLangGraph(baton: Baton): Promise<void> {
  const { url } = await scriptedModel(
    { tool: "record", input: { kind: "goal", text: goal } },
    { tool: "record", input: { kind: "constraint", text: constraint } },
    { tool: "record", input: { kind: "dead-end", ...deadEnd } },
    "I am out of time.",
  );
  const tools = [langgraph.recordTool(baton)];
  const model = new ChatAnthropic({
    model: "scripted",
    anthropicApiUrl: url,
    apiKey: "dummy",
    maxTokens: 100,
  }).bindTools(tools);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer: new langgraph.BatonSaver(baton) });
  const config = { configurable: { thread_id: "orders" } };
  await graph.invoke({ messages: [{ role: "user", content: "/orders is slow. Leave payments alone." }] }, config);
  expect((await graph.getState(config)).values.messages.at(-1).text).toBe("I am out of time.");
}

describe.each(transports)("through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  test("a task begun in LangGraph is finished in the OpenAI Agents SDK", async () => {
    const options = { ...place.project(), task: "slow-orders" };
    await beginInLangGraph(new Baton(options));

    const baton = new Baton(options);
    const model = await scriptedModel(
      { tool: "record", input: { kind: "next", text: "Add an index on user_id", why: null, observed: null } },
      transfer,
      { tool: "record", input: { kind: "note", text: "It is in", why: null, observed: "31 ms" } },
      { tool: "record", input: { kind: "finding", text: "With the index it takes 31 ms", why: null, observed: null } },
      "Done.",
    );
    const tools = [recordTool(baton)];
    const fixer = new Agent({ name: "fixer", tools });
    const triage = new Agent({ name: "triage", tools, handoffs: [handoff(fixer, passBrief(baton))] });
    const session = new BatonSession(baton, "orders");
    const result = await runner(model.url).run(triage, "Carry on.", { session });
    expect([result.lastAgent, result.finalOutput]).toEqual([fixer, "Done."]);

    expect(JSON.stringify(model.sent[1])).not.toContain(constraint);
    const [brief, ...rest] = model.sent[2]?.input ?? [];
    expect(brief?.role).toBe("user");
    for (const words of [goal, constraint, ...Object.values(deadEnd), "Add an index on user_id"]) {
      expect(brief?.content).toContain(words);
    }
    expect(rest).toMatchObject([{ role: "user", content: "Carry on." }]);
    expect(JSON.stringify(model.sent[3]?.input?.at(-1))).toContain("Not recorded: a note has no observed");

    expect(await baton.search("index", { kind: "finding" })).toMatchObject([
      { text: "With the index it takes 31 ms", standing: "unconfirmed" },
    ]);
    expect(await baton.search("payment")).toMatchObject([{ task: "slow-orders", status: "proposed" }]);
    const items = await session.getItems();
    expect(items[0]).toMatchObject({ role: "user", content: "Carry on." });
    expect(items.at(-1)).toMatchObject({ role: "assistant", content: [{ text: "Done." }] });
  });

  test("a session's history reaches the next run, and a handoff can keep it", async () => {
    const options = { ...place.project(), task: "not-yet-started" };
    await new Baton(options).record({ kind: "dead-end", ...deadEnd });
    const model = await scriptedModel("Which page?", transfer, "Done.");
    for (const words of ["It is slow.", "Orders."]) {
      const baton = new Baton(options);
      const handoffs = [handoff(new Agent({ name: "fixer" }), passBrief(baton, { keepHistory: true }))];
      await runner(model.url).run(new Agent({ name: "triage", handoffs }), words, {
        session: new BatonSession(baton, "s"),
      });
    }
    expect(JSON.stringify(model.sent[2]?.input)).toMatch(
      /Raise the pool.*It is slow.*Which page.*Orders.*transfer_to_fixer/,
    );
  });
});
