// What the adapters share: how they name their values, and walk through them.

import type { Baton } from "./client.js";
import type { Value, ValueOp } from "./types.js";

/** Joins any texts into a key that splits into them again. */
export function keyOf(...parts: string[]): string {
  return parts.map(encodeURIComponent).join("/");
}

/** The start of every key that has these parts and more. */
export function prefixOf(...parts: string[]): string {
  return keyOf(...parts, "");
}

export function partsOf(key: string): string[] {
  return key.split("/").map(decodeURIComponent);
}

export type Listing = Omit<Extract<ValueOp, { op: "list" }>, "op">;

/** Yields all of a list, a page of `limit` at a time. Pages are not one snapshot. */
export async function* pages(baton: Baton, listing: Listing): AsyncGenerator<Value[]> {
  let { after } = listing;
  do {
    const [page] = await baton.values([{ op: "list", limit: 1000, ...listing, after }]);
    if (page?.items.length) yield page.items;
    after = page?.next;
  } while (after);
}

export async function listAll(baton: Baton, listing: Listing): Promise<Value[]> {
  const all: Value[] = [];
  for await (const page of pages(baton, listing)) all.push(...page);
  return all;
}
