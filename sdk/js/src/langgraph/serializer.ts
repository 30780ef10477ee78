// LangGraph's JSON, but for bytes. It writes those as a list of numbers, in which no secret could be seen.

import type { SerializerProtocol } from "@langchain/langgraph-checkpoint";
import { packBytes, unpackBytes } from "../bytes.js";

const bytesRecord = { lc: 2, type: "constructor", id: ["Uint8Array"], method: "from" };

export async function dump(serde: SerializerProtocol, value: object): Promise<string> {
  const json = new TextDecoder().decode((await serde.dumpsTyped(value))[1]);
  if (!json.includes('"Uint8Array"')) return json;
  return JSON.stringify(JSON.parse(json), (_, v) =>
    v?.lc === bytesRecord.lc && v.id?.[0] === "Uint8Array" ? packBytes(Uint8Array.from(v.args[0])) : v,
  );
}

export function load<T>(serde: SerializerProtocol, json: string): Promise<T> {
  if (!json.includes('"$bytes"')) return serde.loadsTyped("json", json);
  const restored = JSON.stringify(JSON.parse(json), (_, v) => {
    const bytes = unpackBytes(v);
    return bytes ? { ...bytesRecord, args: [[...bytes]] } : v;
  });
  return serde.loadsTyped("json", restored);
}
