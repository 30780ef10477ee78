import {
  type AgentInputItem,
  type FunctionTool,
  type HandoffInputData,
  type RunContext,
  tool,
} from "@openai/agents-core";
import type { Baton } from "../client.js";
import { BatonError } from "../error.js";
import { recordToolDescription, recordToolName, recordToolSchema, runRecordTool } from "../record-tool.js";
import type { BriefOptions } from "../types.js";

export { BatonSession } from "./session.js";

export interface HandoffOptions extends BriefOptions {
  /** Passes the whole conversation after the brief, and not only the user's last message. */
  keepHistory?: boolean;
}

/** Options for the SDK's `handoff`. They work only together, since a filter cannot wait for the brief. */
export interface BriefHandoff {
  onHandoff(context: RunContext<unknown>): Promise<void>;
  inputFilter(data: HandoffInputData): HandoffInputData;
}

/** Gives the next agent the brief as it is at the moment of the handoff: `handoff(agent, passBrief(baton))`. */
export function passBrief(baton: Baton, { keepHistory, ...options }: HandoffOptions = {}): BriefHandoff {
  const briefs = new WeakMap<object, string>(); // by run, since runs may share a handoff
  return {
    async onHandoff(context) {
      briefs.set(context, await briefOf(baton, options));
    },
    inputFilter(data) {
      const brief = data.runContext && briefs.get(data.runContext);
      if (brief === undefined)
        throw new BatonError("invalid", "passBrief's inputFilter needs its onHandoff; pass both");
      const { inputHistory } = data;
      const history = typeof inputHistory === "string" ? [fromUser(inputHistory)] : inputHistory;
      if (keepHistory) return { ...data, inputHistory: [fromUser(brief), ...history] };
      const request = history.filter((item) => "role" in item && item.role === "user").slice(-1);
      return { ...data, inputHistory: [fromUser(brief), ...request], preHandoffItems: [], newItems: [] };
    },
  };
}

/** Starts the task if nothing has yet, since an error here would end the run. */
async function briefOf(baton: Baton, options: BriefOptions): Promise<string> {
  try {
    return (await baton.brief(options)).brief;
  } catch (error) {
    // The binary has no status of its own for this.
    if (!baton.task || !(error instanceof BatonError) || !error.message.includes("there is no task called"))
      throw error;
    await baton.send({ name: ["task"], args: [baton.task] }, { path: ["tasks"], body: { name: baton.task } });
    return (await baton.brief(options)).brief;
  }
}

/** A brief quotes what agents wrote, so it must not have the weight of a system message. */
function fromUser(content: string): AgentInputItem {
  return { type: "message", role: "user", content };
}

/** Returns a tool with which the model records a constraint, a dead end or another entry. */
export function recordTool<Context = unknown>(baton: Baton): FunctionTool<Context, typeof recordToolSchema, string> {
  return tool({
    name: recordToolName,
    description: recordToolDescription,
    parameters: recordToolSchema,
    execute: (input) => runRecordTool(baton, input),
  });
}
