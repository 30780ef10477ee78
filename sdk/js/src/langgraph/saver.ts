import { isDeepStrictEqual } from "node:util";
import type { RunnableConfig } from "@langchain/core/runnables";
import {
  BaseCheckpointSaver,
  type ChannelVersions,
  type Checkpoint,
  type CheckpointListOptions,
  type CheckpointMetadata,
  type CheckpointPendingWrite,
  type CheckpointTuple,
  compareWritesSortKeys,
  getCheckpointId,
  maxChannelVersion,
  type PendingWrite,
  TASKS,
  WRITES_IDX_MAP,
  writesSortKey,
} from "@langchain/langgraph-checkpoint";
import type { Baton } from "../client.js";
import { BatonError } from "../error.js";
import { keyOf, listAll, pages, partsOf, prefixOf } from "../keys.js";
import type { Value, ValueOp, ValueResult } from "../types.js";
import { dump, load } from "./serializer.js";

// The first parts of the keys. Each goes on with the thread and the namespace.
const checkpoints = ["langgraph", "checkpoints"]; // then the id
const channels = ["langgraph", "channels"]; // then the channel and its version
const writes = ["langgraph", "writes"]; // then the checkpoint's id, the task and an index

interface Saved {
  checkpoint: Omit<Checkpoint, "channel_values">;
  metadata: CheckpointMetadata;
  parent: string | null;
}

interface Found extends Saved {
  thread: string;
  ns: string;
}

/** A value stays under its channel's name, which may be all that shows it to be a secret. */
type Named = Record<string, unknown>;

interface SavedWrite {
  path: string;
  write: Named;
}

/** A LangGraph checkpointer. A channel's value is stored only when it changes. */
export class BatonSaver extends BaseCheckpointSaver {
  readonly #baton: Baton;

  /** It takes no serializer: baton must be able to read the text, to remove its secrets. */
  constructor(baton: Baton) {
    super();
    this.#baton = baton;
  }

  /** Adds a random fraction, so that two branches of a thread never give one version to different values. */
  override getNextVersion(current: number | undefined): number {
    return Math.floor(current ?? 0) + 1 + Math.floor(Math.random() * 2 ** 32) / 2 ** 33;
  }

  async getTuple(config: RunnableConfig): Promise<CheckpointTuple | undefined> {
    if (config.configurable?.thread_id === undefined) return undefined;
    const at = [...checkpoints, ...place(config)];
    const id = getCheckpointId(config);
    const [found] = await this.#baton.values([
      id ? { op: "get", key: keyOf(...at, id) } : { op: "list", prefix: prefixOf(...at), reverse: true, limit: 1 },
    ]);
    const [tuple] = await this.#complete(await this.#open(found?.items ?? []));
    return tuple;
  }

  /** Yields the newest first within each namespace of each thread. */
  async *list(config: RunnableConfig, options: CheckpointListOptions = {}): AsyncGenerator<CheckpointTuple> {
    const { thread_id, checkpoint_ns, checkpoint_id } = config.configurable ?? {};
    const before = options.before?.configurable?.checkpoint_id;
    const known = thread_id === undefined ? [] : place(config).slice(0, checkpoint_ns === undefined ? 1 : 2);
    const prefix = prefixOf(...checkpoints, ...known);
    const after = before && known.length === 2 ? prefix + keyOf(before) : undefined;
    const wanted = ({ ns, checkpoint: { id }, metadata }: Found) =>
      (checkpoint_ns === undefined || ns === checkpoint_ns) &&
      (!checkpoint_id || id === checkpoint_id) &&
      (!before || id < before) &&
      Object.entries(options.filter ?? {}).every(([name, value]) =>
        isDeepStrictEqual((metadata as Named)[name], value),
      );

    let left = options.limit ?? Number.POSITIVE_INFINITY;
    // A page's channels are read in one batch, so pages are short.
    for await (const page of pages(this.#baton, { prefix, after, reverse: true, limit: 10 })) {
      const found = (await this.#open(page)).filter(wanted).slice(0, Math.max(left, 0));
      yield* await this.#complete(found);
      left -= found.length;
      if (left <= 0) return;
    }
  }

  async put(
    config: RunnableConfig,
    { channel_values, ...checkpoint }: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    const at = place(config);
    const saved: Saved = { checkpoint, metadata, parent: config.configurable?.checkpoint_id ?? null };
    const changed = Object.entries(newVersions).filter(([channel]) => Object.hasOwn(channel_values, channel));
    await this.#baton.values(
      await Promise.all([
        ...changed.map(([channel, version]) =>
          this.#put([...channels, ...at, channel, String(version)], { [channel]: channel_values[channel] }),
        ),
        this.#put([...checkpoints, ...at, checkpoint.id], saved),
      ]),
    );
    return configOf(config.configurable?.thread_id, at[1], checkpoint.id);
  }

  async putWrites(config: RunnableConfig, pending: PendingWrite[], taskId: string, taskPath = ""): Promise<void> {
    const at = [...writes, ...place(config), required(config, "checkpoint_id"), taskId];
    const puts = pending.map(async ([channel, value], position) => {
      // An error or an interrupt has a fixed index, and replaces the one before. Any other repeat is ignored.
      const index = Object.hasOwn(WRITES_IDX_MAP, channel) ? (WRITES_IDX_MAP[channel] ?? position) : position;
      const saved: SavedWrite = { path: taskPath, write: { [channel]: value } };
      return { ...(await this.#put([...at, String(index)], saved)), keep: index >= 0 };
    });
    await this.#baton.values(await Promise.all(puts));
  }

  /** The thread's earlier versions stay in the ledger. */
  async deleteThread(threadId: string): Promise<void> {
    await this.#baton.values(
      [checkpoints, channels, writes].map((root) => ({ op: "delete", prefix: prefixOf(...root, threadId) })),
    );
  }

  async #put(key: string[], value: object): Promise<Extract<ValueOp, { op: "put" }>> {
    return { op: "put", key: keyOf(...key), value: await dump(this.serde, value) };
  }

  #load<T>({ value }: Value): Promise<T> {
    return load(this.serde, value);
  }

  #open(items: Value[]): Promise<Found[]> {
    return Promise.all(
      items.map(async (item) => {
        const [thread = "", ns = ""] = partsOf(item.key).slice(checkpoints.length);
        return { ...(await this.#load<Saved>(item)), thread, ns };
      }),
    );
  }

  /** Reads the channels and the pending writes of some checkpoints. */
  async #complete(all: Found[]): Promise<CheckpointTuple[]> {
    const reads = all.map(({ thread, ns, checkpoint }): ValueOp[] => [
      { op: "list", prefix: prefixOf(...writes, thread, ns, checkpoint.id), limit: 1000 },
      ...Object.entries(checkpoint.channel_versions).map(([channel, version]): ValueOp => {
        return { op: "get", key: keyOf(...channels, thread, ns, channel, String(version)) };
      }),
    ]);
    const results = await this.#baton.values(reads.flat());
    return Promise.all(all.map((found, i) => this.#tuple(found, results.splice(0, reads[i]?.length))));
  }

  async #tuple(found: Found, [firstWrites, ...values]: ValueResult[]): Promise<CheckpointTuple> {
    const { thread, ns, parent, metadata } = found;
    const held = await Promise.all(values.flatMap(({ items }) => items).map((item) => this.#load<Named>(item)));
    const checkpoint = { ...found.checkpoint, channel_values: Object.fromEntries(held.flatMap(Object.entries)) };

    const prefix = prefixOf(...writes, thread, ns, checkpoint.id);
    const moreWrites = firstWrites?.next ? await listAll(this.#baton, { prefix, after: firstWrites.next }) : [];
    const pendingWrites = await this.#ordered([...(firstWrites?.items ?? []), ...moreWrites]);

    // Before version 4, what a step sent was only among the writes of the checkpoint before it.
    if (checkpoint.v < 4 && parent) {
      const earlier = await listAll(this.#baton, { prefix: prefixOf(...writes, thread, ns, parent) });
      const sent = (await this.#ordered(earlier)).filter(([, channel]) => channel === TASKS);
      const versions = Object.values(checkpoint.channel_versions);
      checkpoint.channel_values[TASKS] = sent.map(([, , value]) => value);
      checkpoint.channel_versions[TASKS] = versions.length > 0 ? maxChannelVersion(...versions) : 1;
    }
    const tuple = { config: configOf(thread, ns, checkpoint.id), checkpoint, metadata, pendingWrites };
    return parent ? { ...tuple, parentConfig: configOf(thread, ns, parent) } : tuple;
  }

  async #ordered(items: Value[]): Promise<CheckpointPendingWrite[]> {
    const loaded = await Promise.all(
      items.map(async (item) => {
        const [task = "", index] = partsOf(item.key).slice(-2);
        const { path, write } = await this.#load<SavedWrite>(item);
        return { order: writesSortKey(path, task, Number(index)), task, write };
      }),
    );
    return loaded
      .sort((a, b) => compareWritesSortKeys(a.order, b.order))
      .flatMap(({ task, write }) => Object.entries(write).map((pair): CheckpointPendingWrite => [task, ...pair]));
  }
}

function required(config: RunnableConfig, name: string): string {
  const value = config.configurable?.[name];
  if (value == null) throw new BatonError("invalid", `the config has no ${name}; pass { configurable: { ${name} } }`);
  return String(value);
}

function place(config: RunnableConfig): [thread: string, ns: string] {
  return [required(config, "thread_id"), config.configurable?.checkpoint_ns ?? ""];
}

function configOf(thread_id: string, checkpoint_ns: string, checkpoint_id: string): RunnableConfig {
  return { configurable: { thread_id, checkpoint_ns, checkpoint_id } };
}
