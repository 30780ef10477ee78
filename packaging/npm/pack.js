// Makes the npm package from the binaries that GoReleaser has built, and adds it to their checksums.
// Usage: node pack.js DIST, from the top of the repository.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";

/** @typedef {{ type: string, name: string, path: string, goos: string, goarch: string }} Artifact */

/**
 * Node.js's names for systems and processors, where they are not Go's.
 * @type {Record<string, string>}
 */
const nodeNames = { windows: "win32", amd64: "x64" };

/**
 * @param {string} path
 * @returns {any}
 */
function readJSON(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/**
 * Puts the package's files in a folder.
 * @param {string} dist
 * @param {string} folder
 * @returns {void}
 */
function stage(dist, folder) {
  cpSync("LICENSE", join(folder, "LICENSE"));
  cpSync("packaging/npm/README.md", join(folder, "README.md"));
  cpSync("packaging/npm/launcher.js", join(folder, "launcher.js"));

  const manifest = readJSON("packaging/npm/package.json");
  manifest.version = readJSON(join(dist, "metadata.json")).version;
  writeFileSync(join(folder, "package.json"), `${JSON.stringify(manifest, null, 2)}\n`);

  /** @type {Artifact[]} */
  const artifacts = readJSON(join(dist, "artifacts.json"));
  for (const { name, path, goos, goarch } of artifacts.filter((a) => a.type === "Binary")) {
    const system = `${nodeNames[goos] ?? goos}-${nodeNames[goarch] ?? goarch}`;
    cpSync(path, join(folder, "native", system, name));
  }
}

const dist = resolve(process.argv[2] ?? "bin/dist");
const folder = join(dist, "npm");
stage(dist, folder);
const args = ["pack", "--loglevel=error", "--cache", join(folder, ".cache"), "--pack-destination", dist];
const tarball = execFileSync("npm", args, { cwd: folder, encoding: "utf8" }).trim();
rmSync(folder, { recursive: true });

const sum = createHash("sha256")
  .update(readFileSync(join(dist, tarball)))
  .digest("hex");
appendFileSync(join(dist, "checksums.txt"), `${sum}  ${tarball}\n`);
console.log(join(dist, tarball));
