// LangGraph's JSON, but for bytes. It writes those as a list of numbers, in which no secret could be seen.

import type { SerializerProtocol } from "@langchain/langgraph-checkpoint";
import { packBytes, unpackBytes } from "../bytes.js";

const bytesRecord = { lc: 2, type: "constructor", id: ["Uint8Array"], method: "from" };

export async function dump(serde: SerializerProtocol, value: object): Promise<string> {
  const json = new TextDecoder().decode((await serde.dumpsTyped(value))[1]);
  if (!/"(Uint8Array|Buffer)"/.test(json)) return json;
  return JSON.stringify(JSON.parse(json), (_, v) => {
    const isBuffer = v?.type === "Buffer" && Object.keys(v).length === 2; // as its toJSON gives it
    const list = isBuffer ? v.data : v?.lc === bytesRecord.lc && v.id?.[0] === "Uint8Array" && v.args?.[0];
    return Array.isArray(list) && list.every((n) => n === (n & 0xff)) ? packBytes(Uint8Array.from(list)) : v;
  });
}

export function load<T>(serde: SerializerProtocol, json: string): Promise<T> {
  if (!json.includes('"$bytes"')) return serde.loadsTyped("json", json);
  const restored = JSON.stringify(JSON.parse(json), (_, v) => {
    const bytes = unpackBytes(v);
    return bytes ? { ...bytesRecord, args: [[...bytes]] } : v;
  });
  return serde.loadsTyped("json", restored);
}
