import { spawn } from "node:child_process";
import { once as event } from "node:events";
import { readFileSync } from "node:fs";
import { Baton, type BatonOptions, type OnceOptions, once } from "baton-sdk";
import { afterAll, describe, expect, test, vi } from "vitest";
import { clones, transports } from "./scratch.js";

const never = () => expect.unreachable("the action ran");
const missing = () => ({ happened: false }) as const;
const throws = (error: Error) => () => Promise.reject(error);

/** Starts a worker in a process group of its own, and waits until it is within its action. A line of input ends that. */
async function worker(project: BatonOptions, key: string) {
  const script = `
    import { once as event } from "node:events";
    import { Baton, once } from "baton-sdk";
    process.on("SIGTERM", () => console.log("draining"));
    await once(new Baton(JSON.parse(process.argv[1])), { key: process.argv[2] }, async () => {
      console.log("acting");
      return String(await event(process.stdin, "data"));
    }).catch(console.log);`;
  const args = ["--input-type=module", "--eval", script, JSON.stringify(project), key];
  const child = spawn(process.execPath, args, { detached: true, env: {}, stdio: ["pipe", "pipe", "inherit"] });
  await event(child.stdout, "data");
  return child;
}

describe.each(transports)("once through %s", async (_, open) => {
  const place = await open();
  afterAll(() => place.close());

  async function inDoubt(project: BatonOptions, key: string) {
    (await worker(project, key)).kill("SIGKILL");
    const refused = () => expect(once(new Baton(project), { key }, never)).rejects.toMatchObject({ state: "in-doubt" });
    await vi.waitFor(refused, 30_000);
  }

  test("of many calls one acts, and later ones get its result", async () => {
    const baton = new Baton(place.project());
    const key = "--refund/8841 ü?";
    const act = vi.fn((key: string) => ` sent\n${key}`);
    const calls = await Promise.allSettled(Array.from({ length: 6 }, () => once(baton, { key }, act)));
    expect(act).toHaveBeenCalledOnce();
    expect(calls.filter((c) => c.status === "fulfilled" && c.value.ran)).toHaveLength(1);
    for (const call of calls) if (call.status === "rejected") expect(call.reason.state).toMatch(/running|in-doubt/);
    expect(await once(baton, { key }, never)).toEqual({ result: ` sent\n${key}`, whole: true, ran: false });
  });

  test.each([
    ["long", "x".repeat(40 << 20), `… ${"x".repeat(16 << 10)}`],
    ["secret", "postgres://app:c0rrect-h0rse-battery@db/shop", "postgres://app:[redacted]@db/shop"],
    ["broken", "a\0\ud800", "a\ufffd"],
  ])("a %s result is done, and not whole", async (key, returned, result) => {
    const baton = new Baton(place.project());
    expect(await once(baton, { key }, () => returned)).toEqual({ result, whole: false, ran: true });
    expect(await once(baton, { key }, never)).toEqual({ result, whole: false, ran: false });
  });

  test("a failure is passed on, and repeated only with retry or after a probe", async () => {
    const baton = new Baton(place.project());
    const bounced = new Error(`bounced\0${"!".repeat(100_000)}`);
    await expect(once(baton, { key: "mail" }, throws(bounced))).rejects.toBe(bounced);
    await expect(once(baton, { key: "mail" }, never)).rejects.toMatchObject({ code: "refused", state: undefined });
    await expect(once(baton, { key: "mail", retry: true }, throws(bounced))).rejects.toBe(bounced);
    await expect(once(baton, { key: "mail", probe: missing }, throws(bounced))).rejects.toBe(bounced);
    const found = await once(baton, { key: "mail", retry: true, probe: () => ({ happened: true }) }, never);
    expect(found).toEqual({ result: "", whole: false, ran: false });
  });

  test("a bad key or a recent target is no reason to call again", async () => {
    const baton = new Baton(place.project());
    await expect(once(baton, { key: "two\nlines" }, never)).rejects.toMatchObject({ code: "invalid" });
    await once(baton, { key: "mail", target: "users" }, () => "");
    const reworded = { key: "announce", target: "users", probe: never };
    await expect(once(baton, reworded, never)).rejects.toMatchObject({ code: "refused", state: undefined });
    expect(await once(baton, { ...reworded, again: true }, () => "")).toMatchObject({ ran: true });
  });

  test("a probe does not free an attempt that is alive", async () => {
    const project = place.project();
    const baton = new Baton(project);
    await once(baton, { key: "mail" }, async () => {
      const state = "url" in project ? "in-doubt" : "running";
      await expect(once(baton, { key: "mail", probe: missing }, never)).rejects.toMatchObject({ state });
      return "";
    });
  });

  test("after a kill, only a probe that can tell settles it", async () => {
    const project = place.project();
    await inDoubt(project, "mail");
    const call = (probe?: OnceOptions["probe"]) => once(new Baton(project), { key: "mail", retry: true, probe }, never);
    const cause = new Error("offline");
    await expect(call(throws(cause))).rejects.toMatchObject({ state: "in-doubt", cause });
    await expect(call(() => ({}) as never)).rejects.toMatchObject({ state: "in-doubt" });
    const replayed = { result: "message 7", whole: true, ran: false };
    expect(await call(() => ({ happened: true, result: "message 7" }))).toEqual(replayed);
    expect(await call()).toEqual(replayed);
  });

  test("after a kill, 'it did not happen' frees the key in a clone and not on a server", async () => {
    const project = place.project();
    await inDoubt(project, "mail");
    const call = once(new Baton(project), { key: "mail", probe: missing }, () => "sent");
    if ("url" in project) await expect(call).rejects.toMatchObject({ state: "in-doubt" });
    else expect(await call).toEqual({ result: "sent", whole: true, ran: true });
  });
});

test("a worker that drains after SIGTERM to its group keeps the key, and records the outcome", async (t) => {
  const place = await clones();
  t.onTestFinished(() => place.close());
  const project = place.project();
  const child = await worker(project, "mail");
  process.kill(-Number(child.pid), "SIGTERM");
  await event(child.stdout, "data");
  const call = () => once(new Baton(project), { key: "mail", probe: missing }, never);
  await expect(call()).rejects.toMatchObject({ state: "running" });
  child.stdin.end("sent");
  await event(child, "exit");
  expect(await call()).toMatchObject({ result: "sent" });
});

test("once names a missing binary", async () => {
  const baton = new Baton({ bin: "./no-such-baton", env: {} });
  await expect(once(baton, { key: "mail" }, never)).rejects.toThrow("cannot start ./no-such-baton");
});

test.runIf(process.platform === "linux")("a worker keeps the key though its baton is killed", async (t) => {
  const place = await clones();
  t.onTestFinished(() => place.close());
  const project = place.project();
  const child = await worker(project, "mail");
  const batons = () => readFileSync(`/proc/${child.pid}/task/${child.pid}/children`, "utf8");
  process.kill(Number.parseInt(batons(), 10), "SIGKILL");
  await vi.waitFor(() => expect(batons()).toBe(""), 30_000);
  const call = (probe?: OnceOptions["probe"]) => once(new Baton(project), { key: "mail", probe }, never);
  await expect(call(missing)).rejects.toMatchObject({ state: "running" });
  child.stdin.write("sent");
  await vi.waitFor(() => expect(call()).rejects.toMatchObject({ state: "in-doubt" }), 30_000);
  child.stdin.end();
});
