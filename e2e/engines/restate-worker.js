// A Restate service that refunds an order, on the listening socket that it inherits.

import { createServer } from "node:http2";
import * as restate from "@restatedev/restate-sdk";
import { Baton, OnceRefused, once } from "../../sdk/js/dist/index.js";

// Restate's SDK needs this of Node.js 22.
if (!("withResolvers" in Promise)) {
  const withResolvers = () => {
    const settlers = {};
    const promise = new Promise((resolve, reject) => Object.assign(settlers, { resolve, reject }));
    return { promise, ...settlers };
  };
  Object.assign(Promise, { withResolvers });
}

const { BANK, SERVICE = "", PROJECT_URL } = process.env;
const baton = new Baton(PROJECT_URL ? { url: PROJECT_URL } : {});

/** @param {string} path */
async function bank(path, method = "POST") {
  const response = await fetch(BANK + path, { method });
  if (!response.ok) throw new Error(`the bank answered ${response.status}`);
  return response.text();
}

/** @param {string} key */
async function transfer(key) {
  await bank("/at/begun");
  const result = await bank(`/transfers/${key}`);
  await bank("/at/acted");
  return result;
}

/** @param {string} key */
async function probe(key) {
  const result = await bank(`/transfers/${key}`, "GET");
  return { happened: result !== "", result };
}

/** @param {string} key */
async function transferOnce(key) {
  try {
    return (await once(baton, { key, probe }, transfer)).result;
  } catch (error) {
    if (error instanceof OnceRefused && !error.state) throw new restate.TerminalError(error.message);
    if (error instanceof OnceRefused) await bank(`/at/${error.state}`);
    throw error;
  }
}

/**
 * @param {restate.Context} ctx
 * @param {{ key: string, guarded: boolean }} order
 */
function refund(ctx, { key, guarded }) {
  return ctx.run("refund", async () => {
    const result = await (guarded ? transferOnce : transfer)(key);
    await bank("/at/returned");
    return result;
  });
}

const services = [restate.service({ name: SERVICE, handlers: { refund } })];
createServer(restate.createEndpointHandler({ services })).listen({ fd: 3 });
