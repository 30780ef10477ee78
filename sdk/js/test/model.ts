// A scripted model on loopback, which speaks Anthropic's Messages API and OpenAI's Responses API.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** What the model says, or the tool that it calls. */
export type Turn = string | { tool: string; input: object };

export interface Sent {
  messages?: { role: string; content: string | { content?: string; is_error?: boolean }[] }[];
  input?: { role?: string; content?: unknown }[];
}

function message(turn: Turn, id: number) {
  const said = typeof turn === "string";
  return {
    id: `msg_${id}`,
    type: "message",
    role: "assistant",
    model: "scripted",
    content: [
      said ? { type: "text", text: turn } : { type: "tool_use", id: `toolu_${id}`, name: turn.tool, input: turn.input },
    ],
    stop_reason: said ? "end_turn" : "tool_use",
    usage: { input_tokens: 1, output_tokens: 1 },
  };
}

function response(turn: Turn, id: number) {
  const item =
    typeof turn === "string"
      ? { type: "message", role: "assistant", content: [{ type: "output_text", text: turn, annotations: [] }] }
      : { type: "function_call", call_id: `call_${id}`, name: turn.tool, arguments: JSON.stringify(turn.input) };
  return {
    id: `resp_${id}`,
    object: "response",
    status: "completed",
    output: [{ ...item, id: `item_${id}`, status: "completed" }],
    usage: { input_tokens: 1, output_tokens: 1, total_tokens: 2 },
  };
}

/** Serves the turns in order until the test ends, and keeps what it is sent. */
export async function scriptedModel(...turns: Turn[]): Promise<{ url: string; sent: Sent[] }> {
  const sent: Sent[] = [];
  const server = createServer(async (request, reply) => {
    const turn = turns[sent.push((await json(request)) as Sent) - 1];
    const answer = request.url?.includes("/responses") ? response : message;
    reply.writeHead(turn === undefined ? 400 : 200, { "Content-Type": "application/json" });
    reply.end(
      JSON.stringify(turn === undefined ? { error: { message: "the script has ended" } } : answer(turn, sent.length)),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, sent };
}
