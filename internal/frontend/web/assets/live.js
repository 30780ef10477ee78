// Keeps the page up to date. It asks each second whether the ledger has changed, which
// needs no open connection and so works through any proxy and with any replica.

import { keepPlace, markOutdated } from "./items.js";

const pulseMs = 1000;
// The worktree and the clock change what a page says, and leave no pulse.
const freshMs = 15000;
// A request that hangs must not leave the page saying "live".
const patienceMs = 60000;

let loadedAt = Date.now();
let latest = 0;
let sending = false;

export function isSending() {
  return sending;
}

/**
 * Sends a verdict, unless one is on its way. No other update comes in between: it would take the
 * verdict's own result for somebody else's change.
 * @param {() => Promise<void>} send
 */
export async function alone(send) {
  if (sending) return;
  sending = true;
  latest++;
  try {
    await send();
  } finally {
    sending = false;
  }
}

/** @param {string} address @param {RequestInit} [options] */
export function ask(address, options) {
  return fetch(address, { ...options, signal: AbortSignal.timeout(patienceMs) });
}

/** Brings the page up to date, unless a verdict is about to. */
export async function refresh() {
  if (!sending) await reload(false);
}

/** Loads the page again. @param {boolean} asked the person's own verdict is the cause */
export async function reload(asked) {
  const mine = ++latest;
  const page = await load();
  const next = page.getElementById("page");
  const shown = document.getElementById("page");
  if (mine !== latest || !next || !shown) return;
  if (!asked && markOutdated(page)) return;
  localize(page);
  keepPlace(asked, () => morph(shown, next));
  loadedAt = Date.now();
}

/** The browser parses the answer itself, since the policy lets no string become markup. @returns {Promise<Document>} */
function load() {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("GET", location.href);
    request.timeout = patienceMs;
    request.responseType = "document";
    request.onloadend = () => (request.status === 200 ? resolve(request.response) : reject(new Error("no page")));
    request.send();
  });
}

/**
 * Makes shown equal to next, and keeps each element that next still has, with its focus,
 * its selection and what was typed in it.
 * @param {Element} shown @param {Element} next
 */
function morph(shown, next) {
  if (shown.isEqualNode(next)) return;
  for (const name of new Set([...shown.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open") continue;
    if (value === null) shown.removeAttribute(name);
    else if (value !== shown.getAttribute(name)) shown.setAttribute(name, value);
  }
  const wanted = new Set([...next.children].map(idOf));
  for (const child of [...shown.children]) if (idOf(child) && !wanted.has(idOf(child))) child.remove();
  const named = new Map([...shown.children].map((child) => [idOf(child), child]));

  let at = shown.firstChild;
  for (const child of [...next.childNodes]) {
    const match = idOf(child) ? named.get(idOf(child)) : at?.nodeName === child.nodeName && !idOf(at) ? at : null;
    if (!match?.parentNode) {
      shown.insertBefore(child, at);
      continue;
    }
    // Moving an element would lose its focus, so what is in its way goes instead.
    while (at && at !== match) {
      const passed = at;
      at = at.nextSibling;
      passed.remove();
    }
    at = match.nextSibling;
    if (match instanceof Element && child instanceof Element) morph(match, child);
    else if (match.nodeValue !== child.nodeValue) match.nodeValue = child.nodeValue;
  }
  while (at) {
    const extra = at;
    at = at.nextSibling;
    extra.remove();
  }
}

/** A form's own id property is hidden by its field of that name. @param {Node} node */
function idOf(node) {
  return node instanceof Element ? (node.getAttribute("id") ?? "") : "";
}

/** Puts times in the reader's own zone. @param {Document} page */
function localize(page) {
  /** @type {[string, Intl.DateTimeFormatOptions][]} */
  const forms = [
    ["data-clock", { hour: "2-digit", minute: "2-digit", hourCycle: "h23" }],
    ["data-day", { month: "short", day: "numeric" }],
  ];
  for (const [name, form] of forms) {
    for (const label of page.querySelectorAll(`[${name}]`)) {
      label.textContent = new Date(label.getAttribute(name) ?? "").toLocaleString(undefined, form);
    }
  }
  for (const time of page.querySelectorAll("time")) time.title = new Date(time.dateTime).toLocaleString();
}

/** Returns the state of the connection: on, off, or out if the browser is signed out. */
async function beat() {
  const reply = await ask("pulse");
  if (!reply.ok) return reply.status === 401 || reply.status === 403 ? "out" : "off";
  const changed = (await reply.text()) !== document.getElementById("page")?.dataset.revision;
  if (changed || Date.now() - loadedAt > freshMs) await refresh();
  return "on";
}

/** Runs for as long as the page is open. A slow answer lengthens the wait, so that a page never hogs its server. */
export async function watch() {
  const root = document.documentElement;
  localize(document);
  root.dataset.pulse = "on";
  for (let took = 0; ; ) {
    await new Promise((resolve) => window.setTimeout(resolve, Math.max(pulseMs, 2 * took)));
    if (document.hidden) continue;
    const began = Date.now();
    root.dataset.pulse = await beat().catch(() => "off");
    took = Math.min(Date.now() - began, freshMs);
  }
}
