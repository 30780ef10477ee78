import { execFile } from "node:child_process";
import { BatonError } from "./error.js";
import type { Command, Transport } from "./transport.js";

/** The ledger of a folder, through the `baton` binary. */
export interface BinaryOptions {
  /** The program: by default `BATON_BIN`, or else `baton` on the `PATH`. */
  bin?: string;
  /** A folder of the project: by default the process's. */
  cwd?: string;
  /** The binary's whole environment: by default the process's. */
  env?: Record<string, string | undefined>;
}

const codes: Record<number, BatonError["code"]> = { 2: "invalid", 4: "refused" };

export function binaryTransport(options: BinaryOptions, task: string | undefined): Transport {
  return async (command) => run(program(options, task, command), command);
}

/** Says how to start a command. */
export function program(options: BinaryOptions, task: string | undefined, command: Command) {
  const env: NodeJS.ProcessEnv = { ...(options.env ?? process.env), ...(task ? { BATON_TASK: task } : {}) };
  const args = argv(command);
  if (args.some((arg) => arg.includes("\0"))) throw new BatonError("invalid", "text cannot hold a NUL; remove it");
  return { bin: options.bin ?? env.BATON_BIN ?? "baton", args, cwd: options.cwd, env };
}

/** Explains a run that did not succeed, from how it ended and its standard error. */
export function failure(bin: string, cwd: string | undefined, end: { code?: unknown; signal?: unknown }, said: string) {
  const message =
    typeof end.code === "string"
      ? `cannot start ${bin} in ${cwd ?? process.cwd()} (${end.code}); check the folder, and install baton or set the option bin`
      : said.replace(/^baton: /gm, "").trim() || `${bin} ended with ${end.signal ?? `status ${end.code}`}`;
  return new BatonError(codes[Number(end.code)] ?? "failed", message);
}

function argv({ name, flags = {}, args = [] }: Command): string[] {
  const given = Object.entries(flags).flatMap(([flag, value]) => [value ?? []].flat().map((v) => `--${flag}=${v}`));
  return [...name, "--json", ...given, "--", ...args];
}

async function run({ bin, args, cwd, env }: ReturnType<typeof program>, command: Command): Promise<unknown> {
  const stdout = await new Promise<string>((resolve, reject) => {
    const child = execFile(bin, args, { cwd, env, maxBuffer: Number.POSITIVE_INFINITY }, (cause, out, said) => {
      if (!cause || (command.anyStatus && out !== "")) return resolve(out);
      reject(failure(bin, cwd, cause, said));
    });
    // A pipe, even when empty: on a terminal baton would take the program for a person.
    // It breaks if baton ends early, and then baton's own message is the one to give.
    child.stdin?.on("error", () => {}).end(command.stdin);
  });
  try {
    return JSON.parse(stdout);
  } catch (cause) {
    throw new BatonError("failed", `${bin} did not print JSON; check that it is baton`, { cause });
  }
}
