// The JSON of baton's commands and routes. Objects may gain members, and enumerations values.

/** The kinds of entry that can be recorded. */
export type Kind =
  "goal" | "todo" | "next" | "check" | "constraint" | "decision" | "dead-end" | "finding" | "note" | "profile";

/** What an author writes. `baton add --help` says which kinds take which members. */
export interface Content {
  text: string;
  why?: string;
  /** The files and folders that it is about. */
  on?: string[];
  /** In a constraint: hooks refuse edits of `on`, once a person has written or approved it. */
  hold?: boolean;
  done_when?: string;
  reply_to?: string;
  waiting_on?: string;
  due?: string;
  every?: string;
  command?: string;
  pass_means?: string;
  fail_means?: string;
  observed?: string;
  how?: string;
}

/** An entry to record. Links are ids, or their prefixes. */
export interface Draft extends Content {
  kind: Kind;
  /** Makes it apply to every task, whatever its kind's default. */
  project?: boolean;
  /** Makes it apply to this task alone, which is started if need be. */
  task?: string;
  /** Keeps it in the clone. A server refuses this. */
  private?: boolean;
  supersedes?: string[];
  because?: string[];
  evidence?: string[];
}

export interface Actor {
  person: boolean;
  client?: string;
  model?: string;
  session?: string;
}

/** Another entry, in short. */
export interface Link {
  id: string;
  ref: string;
  kind: string;
  text: string;
  status: string;
}

export interface Entry extends Content {
  id: string;
  /** The shortest unambiguous form of `id`. */
  ref: string;
  kind: string;
  status: "current" | "proposed" | "superseded" | "closed" | "rejected" | "redacted";
  /** How a claim is known. */
  standing?: "verified" | "stale" | "refuted" | "observed" | "unconfirmed";
  authority?: "user" | "approved" | "agent";
  /** Its hold is in force. */
  holding?: boolean;
  /** Why it was closed or rejected. */
  reason?: string;
  task?: string;
  private?: boolean;
  /** For a memory file or another value, what this version holds. `text` is its key. */
  value?: string;
  actor: Actor;
  time?: string;
  supersedes?: Link[];
  superseded_by?: Link[];
  because?: Link[];
  evidence?: Link[];
}

/** An entry with what happened to it. */
export interface Detail extends Entry {
  history?: { action: string; target?: Link; why?: string; actor: Actor; time: string }[];
}

/** What the next agent is told. */
export interface Brief {
  /** Markdown. */
  brief: string;
  /** An estimate. */
  tokens: number;
  over_budget: boolean;
  task?: string;
}

export interface BriefOptions {
  /** In estimated tokens, 2,000 by default. */
  budget?: number;
  /** Puts first what matches these words. */
  query?: string;
}

export interface SearchOptions {
  kind?: string;
  /** Includes withdrawn entries. */
  all?: boolean;
  limit?: number;
}

/** The result of a command of Anthropic's memory tool, to be given to the model. */
export interface MemoryReply {
  content: string;
  is_error: boolean;
}

/** One step of a batch on values. `expect` is the version that the key must have, or `none`. */
export type ValueOp =
  | { op: "get"; key: string }
  | { op: "list"; prefix?: string; after?: string; reverse?: boolean; limit?: number }
  | { op: "put"; key: string; value: string; keep?: boolean; expect?: string }
  | { op: "delete"; key: string; expect?: string }
  | { op: "delete"; prefix: string };

/** Text under a key, exact but for its secrets. */
export interface Value {
  key: string;
  value: string;
  /** The id of its entry. */
  version: string;
  time: string;
}

/** What a get or a list found. A write's is empty. */
export interface ValueResult {
  items: Value[];
  /** The `after` of a list's next page, if there is one. */
  next?: string;
}
