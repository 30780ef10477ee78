import type { MemoryToolHandlers } from "@anthropic-ai/sdk/helpers/beta/memory";
import type { Baton } from "./client.js";

/** Returns the handlers that `betaMemoryTool` takes. */
export function memoryHandlers(baton: Baton): MemoryToolHandlers {
  async function run(command: { command: string }): Promise<string> {
    const { content, is_error } = await baton.memory(command);
    // The tool runner marks what is thrown as an error, and puts "Error: " before it.
    if (is_error) throw new Error(content.replace(/^Error: /, ""));
    return content;
  }
  return { view: run, create: run, str_replace: run, insert: run, delete: run, rename: run };
}
