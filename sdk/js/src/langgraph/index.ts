import { type StructuredToolInterface, tool } from "@langchain/core/tools";
import type { Baton } from "../client.js";
import { recordToolDescription, recordToolName, recordToolSchema, runRecordTool } from "../record-tool.js";

export { BatonSaver } from "./saver.js";
export { BatonStore } from "./store.js";

/** Returns a tool with which the model records a constraint, a dead end or another entry. */
export function recordTool(baton: Baton): StructuredToolInterface {
  return tool((input: unknown) => runRecordTool(baton, input), {
    name: recordToolName,
    description: recordToolDescription,
    schema: { ...recordToolSchema, required: ["kind", "text"] },
  });
}
