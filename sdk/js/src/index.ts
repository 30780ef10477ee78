export type { BinaryOptions } from "./binary.js";
export { Baton, type BatonOptions } from "./client.js";
export { BatonError } from "./error.js";
export { type Finding, type OnceOptions, OnceRefused, type OnceResult, once } from "./once.js";
export type { ServerOptions } from "./server.js";
export type * from "./types.js";
