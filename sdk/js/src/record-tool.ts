// The tool by which a model records an entry, apart from any framework.

import type { Baton } from "./client.js";
import { BatonError } from "./error.js";
import type { Kind } from "./types.js";

const kinds: Kind[] = ["goal", "constraint", "decision", "dead-end", "finding", "todo", "next", "note"];

export const recordToolName = "record";

export const recordToolDescription =
  "Record what the next agent must know, as soon as you learn it: the goal, a constraint in the user's own words, " +
  "a decision, a dead end, a finding, a todo or the next step.";

/** Every member is required and may be null, as OpenAI's strict mode demands. */
export const recordToolSchema = {
  type: "object" as const,
  properties: {
    kind: { type: "string" as const, enum: kinds },
    text: { type: "string" as const, description: "One self-contained statement; for a dead end, what was tried" },
    why: { type: ["string", "null"] as ["string", "null"], description: "The reason" },
    observed: { type: ["string", "null"] as ["string", "null"], description: "Only for a dead end: what was seen" },
  },
  required: ["kind", "text", "why", "observed"] as ("kind" | "text" | "why" | "observed")[],
  additionalProperties: false as const,
};

/** Returns what to tell the model. A mistake of its own is told to it, and any other error is thrown. */
export async function runRecordTool(baton: Baton, input: unknown): Promise<string> {
  const given = (input ?? {}) as Record<string, unknown>;
  const [kind, text = "", why, observed] = ["kind", "text", "why", "observed"].map((name) =>
    given[name] == null || given[name] === "" ? undefined : String(given[name]),
  );
  // An agent's constraint belongs to its task, but baton cannot tell that this program is an agent's session.
  const task = kind === "constraint" ? baton.task : undefined;
  try {
    const entry = await baton.record({ kind: kind as Kind, text, why, observed, task });
    return `Recorded ${entry.kind} ${entry.ref} (${entry.status}).`;
  } catch (error) {
    if (error instanceof BatonError && error.code !== "failed") return `Not recorded: ${error.message}`;
    throw error;
  }
}
