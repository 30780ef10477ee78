import { type BinaryOptions, binaryTransport } from "./binary.js";
import { type ServerOptions, serverTransport } from "./server.js";
import type { Transport } from "./transport.js";
import type {
  Brief,
  BriefOptions,
  Detail,
  Draft,
  Entry,
  MemoryReply,
  SearchOptions,
  ValueOp,
  ValueResult,
} from "./types.js";

export type BatonOptions = (BinaryOptions | ServerOptions) & {
  /** The name of the task to work on. The first entry that belongs to it starts it. */
  task?: string;
};

/** A project's ledger: on a server if the options have a `url`, and otherwise through the binary. It holds nothing open. */
export class Baton {
  /** @internal */
  readonly send: Transport;
  /** @internal */
  readonly binary: BinaryOptions | undefined;
  readonly task: string | undefined;

  constructor(options: BatonOptions = {}) {
    this.task = options.task;
    this.binary = "url" in options ? undefined : options;
    this.send = "url" in options ? serverTransport(options) : binaryTransport(options, options.task);
  }

  /** Returns what an agent should know of the task. */
  async brief({ budget, query }: BriefOptions = {}): Promise<Brief> {
    const route = { path: ["brief"], query: { task: this.task, budget, query } };
    return (await this.send({ name: ["brief"], flags: { budget, query } }, route)) as Brief;
  }

  /** Records an entry, as `baton add` does. Recording a live one again changes nothing, and a closed one reopens. */
  async record(draft: Draft): Promise<Entry> {
    const { kind, text, ...rest } = draft;
    const flags = Object.fromEntries(Object.entries(rest).map(([name, value]) => [name.replaceAll("_", "-"), value]));
    return (await this.send(
      { name: ["add"], flags, args: [kind, "-"], stdin: text },
      { path: ["entries"], query: { task: this.task }, body: { ...draft, reopen: true } },
    )) as Entry;
  }

  /** Withdraws an entry. One that a person stands behind stays `current` until a person agrees. */
  async close(id: string, why: string): Promise<Entry> {
    const route = { path: ["entries", id, "close"], body: { why } };
    return (await this.send({ name: ["close"], flags: { why }, args: [id] }, route)) as Entry;
  }

  /** Returns the entries that best answer a question. */
  async search(query: string, { kind, all, limit }: SearchOptions = {}): Promise<Entry[]> {
    const found = (await this.send(
      { name: ["search"], flags: { kind, all, limit }, args: [query] },
      { path: ["search"], query: { query, kind, all, limit } },
    )) as Entry[] | { items: Entry[] };
    return Array.isArray(found) ? found : found.items;
  }

  /** Returns an entry with its history. */
  async show(id: string): Promise<Detail> {
    return (await this.send({ name: ["show"], args: [id] }, { path: ["entries", id] })) as Detail;
  }

  /** Carries out the input of Anthropic's memory tool. A model's mistake gets a reply with `is_error`. */
  async memory<Input extends { command: string }>(input: Input): Promise<MemoryReply> {
    return (await this.send(
      { name: ["memory"], stdin: JSON.stringify(input), anyStatus: true },
      { path: ["memory"], body: input, readOnly: input.command === "view" },
    )) as MemoryReply;
  }

  /** Carries out a batch in order, whole or not at all, and returns a result for each step. */
  async values(operations: ValueOp[]): Promise<ValueResult[]> {
    if (operations.length === 0) return [];
    const readOnly = operations.every(({ op }) => op === "get" || op === "list");
    const done = (await this.send(
      { name: ["values"], stdin: JSON.stringify({ operations }) },
      { path: ["values"], body: { operations }, readOnly },
    )) as ValueResult[] | { results: ValueResult[] };
    return Array.isArray(done) ? done : done.results;
  }
}
