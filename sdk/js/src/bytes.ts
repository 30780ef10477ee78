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
