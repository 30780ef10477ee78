#!/usr/bin/env node
// Runs this system's baton, with the same arguments, streams, signals and exit status.

import { spawn } from "node:child_process";
import { existsSync, readlinkSync, realpathSync, renameSync, symlinkSync } from "node:fs";
import { constants } from "node:os";
import { dirname, join, relative } from "node:path";
import { isatty } from "node:tty";
import { fileURLToPath } from "node:url";

const launcher = fileURLToPath(import.meta.url);
const system = `${process.platform}-${process.arch}`;
const onWindows = process.platform === "win32";
const binary = join(dirname(launcher), "native", system, onWindows ? "baton.exe" : "baton");

/**
 * Points npm's link at the binary, so that later calls, and above all hooks, do not wait for Node.js
 * to start. With no install script, this is the first chance. npm still takes the link for its own,
 * since it leads into the package: an upgrade resets it, and an uninstall removes it.
 * @param {string} link the path by which the launcher was called
 * @returns {void}
 */
function stepAside(link) {
  try {
    const folder = realpathSync(dirname(link));
    if (readlinkSync(link) !== relative(folder, launcher)) return; // not as npm makes it
    const next = `${link}.${process.pid}`;
    symlinkSync(relative(folder, binary), next);
    renameSync(next, link); // in one step, since a hook may be using the link
  } catch {
    // It is no link, or the folder is read-only. baton init says what to do then.
  }
}

/**
 * Passes on the signals that were meant for baton.
 * @param {import("node:child_process").ChildProcess} child
 * @returns {void}
 */
function forwardSignals(child) {
  // A terminal sends its keys' signals to baton too, which must not get them twice.
  const onTerminal = onWindows || [0, 1, 2].some((fd) => isatty(fd));
  /** @type {NodeJS.Signals[]} */
  const keys = ["SIGINT", onWindows ? "SIGBREAK" : "SIGQUIT"];
  for (const signal of keys) {
    process.on(signal, () => onTerminal || child.kill(signal));
  }
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  process.on("SIGHUP", () => onWindows || child.kill("SIGHUP"));
}

/**
 * Ends this process as baton ended.
 * @param {number | null} status
 * @param {NodeJS.Signals | null} signal
 * @returns {never}
 */
function endLike(status, signal) {
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
  process.exit(128 + constants.signals[signal]); // Node.js ignores some signals
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`baton: ${message}`);
  process.exit(1);
}

if (!existsSync(binary)) {
  fail(`this package has no binary for ${system}; build one with Go, as https://github.com/baton/baton says`);
}
stepAside(process.argv[1] ?? launcher);
const child = spawn(binary, process.argv.slice(2), { stdio: "inherit" });
forwardSignals(child);
child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}; install the package again`));
child.on("exit", endLike);
