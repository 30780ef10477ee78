import { isDeepStrictEqual } from "node:util";
import {
  BaseStore,
  type GetOperation,
  type Item,
  type ListNamespacesOperation,
  type MatchCondition,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { parse, stringify } from "../bytes.js";
import type { Baton } from "../client.js";
import { BatonError } from "../error.js";
import { keyOf, pages, partsOf, prefixOf } from "../keys.js";
import type { Value, ValueOp } from "../types.js";

/** The first parts of the keys. Each goes on with the namespace, and ends with the item's key. */
const root = ["langgraph", "store"];

interface Saved {
  value: Item["value"];
  created: string;
  updated: string;
}

/** A LangGraph store. It has no embeddings, so a search filters and does not rank. */
export class BatonStore extends BaseStore {
  readonly #baton: Baton;

  constructor(baton: Baton) {
    super();
    this.#baton = baton;
  }

  /** As in LangGraph's own store, reads do not see the batch's writes. Those are made together, or not at all. */
  async batch<Op extends readonly Operation[]>(operations: Op): Promise<OperationResults<Op>> {
    const keyed = operations.filter((op): op is GetOperation | PutOperation => "key" in op);
    const found = await this.#baton.values(keyed.map((op) => ({ op: "get", key: keyFor(op) })));
    const stored = new Map(found.flatMap(({ items }) => items).map((value) => [value.key, itemOf(value)]));

    const writes: ValueOp[] = [];
    const results: unknown[] = [];
    for (const op of operations) {
      if ("namespacePrefix" in op) results.push(await this.#search(op));
      else if (!("key" in op)) results.push(await this.#namespaces(op));
      else if (!("value" in op)) results.push(stored.get(keyFor(op)) ?? null);
      else {
        writes.push(writeOf(op, stored.get(keyFor(op))));
        results.push(null);
      }
    }
    await this.#baton.values(writes);
    return results as OperationResults<Op>;
  }

  async #search({ namespacePrefix, filter = {}, limit = 10, offset = 0 }: SearchOperation): Promise<Item[]> {
    const found: Item[] = [];
    for await (const page of pages(this.#baton, { prefix: prefixOf(...root, ...namespacePrefix), limit: 200 })) {
      for (const item of page.map(itemOf)) {
        if (Object.entries(filter).every(([name, test]) => passes(item.value[name], test))) found.push(item);
      }
      if (found.length >= offset + limit) break;
    }
    return found.slice(offset, offset + limit);
  }

  async #namespaces({ matchConditions = [], maxDepth, limit, offset }: ListNamespacesOperation): Promise<string[][]> {
    const start = matchConditions.find(({ matchType }) => matchType === "prefix")?.path ?? [];
    const fixed = start.includes("*") ? start.slice(0, start.indexOf("*")) : start;
    const found = new Set<string>();
    for await (const page of pages(this.#baton, { prefix: prefixOf(...root, ...fixed) })) {
      for (const { namespace } of page.map(itemOf)) {
        if (matchConditions.every((c) => matches(namespace, c))) found.add(keyOf(...namespace.slice(0, maxDepth)));
      }
    }
    return [...found].sort().map(partsOf).slice(offset).slice(0, limit);
  }
}

function keyFor({ namespace, key }: GetOperation): string {
  return keyOf(...root, ...namespace, key);
}

function itemOf(stored: Value): Item {
  const namespace = partsOf(stored.key).slice(root.length);
  const key = namespace.pop() ?? "";
  const { value, created, updated } = parse<Saved>(stored.value);
  return { namespace, key, value, createdAt: new Date(created), updatedAt: new Date(updated) };
}

function writeOf(op: PutOperation, old: Item | undefined): ValueOp {
  if (op.value === null) return { op: "delete", key: keyFor(op) };
  const updated = new Date().toISOString();
  const saved: Saved = { value: op.value, created: old?.createdAt.toISOString() ?? updated, updated };
  return { op: "put", key: keyFor(op), value: stringify(saved) };
}

function matches(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const from = matchType === "prefix" ? 0 : namespace.length - path.length;
  return path.length <= namespace.length && path.every((label, i) => label === "*" || label === namespace[from + i]);
}

/** Negative, zero or positive, or NaN for what has no order. Two texts that are no numbers, like dates, compare as text. */
function compare(a: unknown, b: unknown): number {
  const difference = Number(a) - Number(b);
  if (!Number.isNaN(difference) || typeof a !== "string" || typeof b !== "string") return difference;
  return Number(a > b) - Number(a < b);
}

const among = (value: unknown, list: unknown) => Array.isArray(list) && list.some((v) => isDeepStrictEqual(v, value));

const operators: Record<string, (value: unknown, operand: unknown) => boolean> = {
  $eq: isDeepStrictEqual,
  $ne: (a, b) => !isDeepStrictEqual(a, b),
  $gt: (a, b) => compare(a, b) > 0,
  $gte: (a, b) => compare(a, b) >= 0,
  $lt: (a, b) => compare(a, b) < 0,
  $lte: (a, b) => compare(a, b) <= 0,
  $in: among,
  $nin: (a, b) => !among(a, b),
};

function passes(value: unknown, test: unknown): boolean {
  const terms = typeof test === "object" && test !== null ? Object.entries(test) : [];
  if (terms.length === 0 || !terms.every(([name]) => name.startsWith("$"))) return isDeepStrictEqual(value, test);
  return terms.every(([name, operand]) => {
    const operator = operators[name];
    if (operator) return operator(value, operand);
    throw new BatonError("invalid", `unknown operator ${name} in a filter; use ${Object.keys(operators).join(", ")}`);
  });
}
