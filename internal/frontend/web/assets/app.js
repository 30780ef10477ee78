// The pages work without this. It keeps them up to date, sends verdicts without
// leaving the page, and adds the keys.

import { closeForms } from "./forms.js";
import { listenForKeys } from "./keys.js";
import { alone, ask, reload, watch } from "./live.js";

let toastTimer = 0;

/** @param {string} message @param {boolean} ok */
function toast(message, ok) {
  const box = document.getElementById("toast");
  if (!box) return;
  box.textContent = message.trim();
  box.className = ok ? "" : "bad";
  window.clearTimeout(toastTimer);
  toastTimer = window.setTimeout(() => box.replaceChildren(), ok ? 4000 : 12000);
}

/** Returns baton's answer, or undefined if none came. @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function post(form, button) {
  const body = new URLSearchParams([...new FormData(form, button)].map(([name, value]) => [name, String(value)]));
  try {
    const reply = await ask(button?.getAttribute("formaction") ?? form.action, { method: "POST", body });
    return { ok: reply.ok, status: reply.status, message: await reply.text() };
  } catch {
    return undefined;
  }
}

/** Returns the page's own advice on how to get back in. @param {"off" | "out"} state */
function lost(state) {
  document.documentElement.dataset.pulse = state;
  return document.getElementById(state === "out" ? "signed-out" : "no-answer")?.textContent;
}

/** A form that is refused keeps what was typed. @param {HTMLFormElement} form @param {HTMLElement | null} button */
async function send(form, button) {
  const reply = await post(form, button);
  if (!reply) return toast(`That may not have been done.\n${lost("off")}`, false);
  if (reply.status === 401) return toast(`Nothing was done.\n${lost("out")}`, false);
  if (reply.ok) {
    form.reset();
    closeForms(form.closest(".card") ?? form);
  }
  await reload(reply.ok).catch(() => lost("off"));
  toast(reply.message, reply.ok);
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
  alone(() => send(form, event.submitter));
});

document.addEventListener("click", (event) => {
  const button = event.target instanceof Element ? event.target.closest("[data-copy]") : null;
  const source = document.getElementById(button?.getAttribute("data-copy") ?? "");
  if (source) copy(source);
});

listenForKeys();
watch();
