// The keys. A page offers one by giving a control a data-key, or a link a data-go.

import { closeForms, firstField, followForms, openForm } from "./forms.js";
import { activeItem, followItems, move, reveal, selectedCount, settleMs } from "./items.js";
import { isSending } from "./live.js";

let going = false; // the last key was g
// A key that does nothing may start words meant for a field. No key gives a verdict until the typing pauses.
let strayAt = -Infinity;

/** @param {ParentNode | undefined} within @param {string} selector */
function find(within, selector) {
  const found = within?.querySelector(selector);
  return found instanceof HTMLElement ? found : undefined;
}

/** Returns the control that a key stands for. @param {string} key */
function control(key) {
  const selector = `[data-key="${CSS.escape(key)}"]`;
  if (going) return find(document, `[data-go="${CSS.escape(key)}"]`);
  if (key === "/") return find(document, "#q") ?? find(document, "[data-go=s]");
  if (key === "a" && selectedCount() > 0) return find(document, "#bulk-approve");
  if (key === "r" && selectedCount() > 0) return find(document, "#bulk-why");
  return find(activeItem(), selector) ?? find(document, `${selector}:not([data-item] *)`);
}

/** @param {HTMLElement} target */
function press(target) {
  if (target.closest(".card, .point") && reveal()) return;
  if (target instanceof HTMLInputElement && target.type !== "checkbox") return target.focus();
  target.click();
}

/** @param {HTMLElement} target */
function leave(target) {
  closeForms(document);
  target.closest(".menu")?.removeAttribute("open");
  target.blur();
  activeItem()?.focus({ preventScroll: true });
  strayAt = -Infinity;
}

/** Leads back to a form that the focus has left, and returns whether the key was used. @param {Element} form */
function returnTo(form) {
  if (form.contains(document.activeElement)) return false;
  firstField(form)?.focus();
  return true;
}

/** Returns whether the key was used. @param {KeyboardEvent} event */
function shortcut(event) {
  const step = going ? 0 : { j: 1, k: -1 }[event.key];
  const pressed = step || event.repeat ? undefined : control(event.key); // a key that is held gives one verdict
  going = !going && event.key === "g";
  const isVerdict = Boolean(pressed?.closest("footer, form[method=post]"));
  const isTyping = event.timeStamp - strayAt < settleMs;
  const isIgnored = isVerdict && (isTyping || isSending());
  if (isIgnored || isTyping || !(step || pressed || going)) strayAt = event.timeStamp;
  if (isIgnored) return true;
  if (step) move(step);
  if (pressed) press(pressed);
  return Boolean(step || pressed);
}

/** Returns whether the key was used. @param {KeyboardEvent} event @param {HTMLElement} target */
function use(event, target) {
  if (event.key === "Escape") {
    leave(target);
    return false;
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target instanceof HTMLTextAreaElement) {
    target.form?.requestSubmit();
    return true;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1 || event.key === " ") return false;
  if (target.matches("textarea, select, input:not([type=checkbox])")) return false;
  const form = openForm();
  return form ? returnTo(form) : shortcut(event);
}

export function listenForKeys() {
  followItems();
  followForms();
  document.addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLElement && use(event, event.target)) event.preventDefault();
  });
}
