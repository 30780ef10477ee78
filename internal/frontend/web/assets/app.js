// The pages work without this. It keeps them up to date, sends verdicts without
// leaving the page, and adds the keys.

import { listenForKeys } from "./keys.js";
import { refresh, watch } from "./live.js";

let toastTimer = 0;
let sending = false;

/** @param {string} message @param {boolean} ok */
function toast(message, ok) {
  const box = document.getElementById("toast");
  if (!box) return;
  box.textContent = message.trim();
  box.className = ok ? "" : "bad";
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => box.replaceChildren(), ok ? 4000 : 12000);
}

/** A form that is refused keeps what was typed. @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  const body = new URLSearchParams([...new FormData(form)].map(([name, value]) => [name, String(value)]));
  sending = true;
  try {
    const reply = await fetch(button?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    const message = await reply.text();
    if (reply.ok) form.reset();
    await refresh(reply.ok);
    toast(message, reply.ok);
  } catch {
    toast("baton did not answer, so that may not have been done. Is it still running?", false);
  } finally {
    sending = false;
  }
}

/** Without a clipboard, as over plain HTTP, the text is selected instead. @param {Element} source */
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    toast("Copied the brief", true);
  } catch {
    window.getSelection()?.selectAllChildren(source);
    toast("The brief is selected; copy it with Ctrl+C or ⌘C", true);
  }
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement) || form.method !== "post" || form.hasAttribute("data-leaves")) return;
  event.preventDefault();
  if (!sending) send(form, event.submitter);
});

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("[data-copy]") : null;
  const source = document.getElementById(button?.getAttribute("data-copy") ?? "");
  if (source) copy(source);
});

listenForKeys();
watch();
