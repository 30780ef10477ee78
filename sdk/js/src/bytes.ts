import { isUtf8 } from "node:buffer";

/** Bytes within JSON. Those that are text are kept as text, so that baton sees the secrets in them. */
export function packBytes(bytes: Uint8Array): object {
  const encoding = isUtf8(bytes) ? "utf8" : "base64";
  return { $bytes: encoding, data: Buffer.from(bytes).toString(encoding) };
}

/** Returns the bytes of what `packBytes` made, and undefined for anything else. */
export function unpackBytes(value: unknown): Uint8Array | undefined {
  const { $bytes, data } = (value ?? {}) as Record<string, unknown>;
  const packed = ($bytes === "utf8" || $bytes === "base64") && typeof data === "string";
  return packed ? new Uint8Array(Buffer.from(data, $bytes)) : undefined;
}

/** `JSON.stringify`, but for bytes, which would come back as an object of numbers. */
export function stringify(whole: object): string {
  return JSON.stringify(whole, function (this: Record<string, unknown>, name, value) {
    const original = this[name];
    return original instanceof Uint8Array ? packBytes(original) : value;
  });
}

export function parse<T>(json: string): T {
  return JSON.parse(json, (_, v) => unpackBytes(v) ?? v);
}
