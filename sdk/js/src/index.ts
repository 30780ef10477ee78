export type { BinaryOptions } from "./binary.js";
export { Baton, type BatonOptions } from "./client.js";
export { BatonError } from "./error.js";
export { type OnceOptions, OnceRefused, type OnceResult, once, type ProbeAnswer } from "./once.js";
export type { ServerOptions } from "./server.js";
export type * from "./types.js";
