import type { AgentInputItem, Session } from "@openai/agents-core";
import { parse, stringify } from "../bytes.js";
import type { Baton } from "../client.js";
import { BatonError } from "../error.js";
import { pages, prefixOf } from "../keys.js";
import type { Value, ValueOp } from "../types.js";

/** How often a write starts again because another writer came first. */
const mostTries = 50;

/** A conversation's history, with a value for each item. Any number of processes may share one. */
export class BatonSession implements Session {
  readonly #baton: Baton;
  readonly #id: string;
  readonly #prefix: string;

  constructor(baton: Baton, sessionId: string) {
    if (!sessionId) throw new BatonError("invalid", "a session needs an id, by which to find it again");
    this.#baton = baton;
    this.#id = sessionId;
    this.#prefix = prefixOf("openai-agents", "sessions", sessionId);
  }

  async getSessionId(): Promise<string> {
    return this.#id;
  }

  async getItems(limit = Number.POSITIVE_INFINITY): Promise<AgentInputItem[]> {
    if (limit <= 0) return [];
    const newest: Value[] = [];
    const listing = { prefix: this.#prefix, reverse: true, limit: Math.min(limit, 1000) };
    for await (const page of pages(this.#baton, listing)) {
      if (newest.push(...page) >= limit) break;
    }
    return newest.slice(0, limit).reverse().map(decode);
  }

  async addItems(items: AgentInputItem[]): Promise<void> {
    if (items.length > 0) await this.#atEnd((last) => this.#append(last, items));
  }

  async popItem(): Promise<AgentInputItem | undefined> {
    const popped = await this.#atEnd((last) => (last ? [{ op: "delete", key: last.key, expect: last.version }] : []));
    return popped && decode(popped);
  }

  /** The items' earlier versions stay in the ledger. */
  async clearSession(): Promise<void> {
    await this.#baton.values([{ op: "delete", prefix: this.#prefix }]);
  }

  /** In one step, so that no crash leaves the session empty. */
  async replaceHistoryWithCompaction(items: AgentInputItem[]): Promise<void> {
    await this.#baton.values([{ op: "delete", prefix: this.#prefix }, ...this.#append(undefined, items)]);
  }

  /** Keys sort as their numbers do. */
  #keyAfter(last: Value | undefined, steps: number): string {
    return this.#prefix + String(Number(last?.key.slice(this.#prefix.length) ?? 0) + steps).padStart(10, "0");
  }

  #append(last: Value | undefined, items: AgentInputItem[]): ValueOp[] {
    return items.map((item, i) => ({
      op: "put",
      key: this.#keyAfter(last, i + 1),
      value: stringify(item),
      expect: "none",
    }));
  }

  /** Makes the write that `plan` gives for the last item, again if that has changed meanwhile, and returns the item. */
  async #atEnd(plan: (last: Value | undefined) => ValueOp[]): Promise<Value | undefined> {
    for (let tries = 1; ; tries++) {
      const [found] = await this.#baton.values([{ op: "list", prefix: this.#prefix, reverse: true, limit: 1 }]);
      const last = found?.items[0];
      try {
        await this.#baton.values(plan(last));
        return last;
      } catch (error) {
        if (!(error instanceof BatonError) || error.code !== "refused" || tries === mostTries) throw error;
      }
    }
  }
}

function decode({ value }: Value): AgentInputItem {
  return parse(value);
}
