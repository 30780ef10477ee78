// The keys. A page offers one by giving a control a data-key, or a link a data-go.

import { activeItem, followItems, move, reveal, selectedCount } from "./items.js";

let going = false; // the last key was g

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
  target.closest("footer details")?.removeAttribute("open"); // or the click would close the form
  target.click();
}

/** Returns whether the key was used. @param {KeyboardEvent} event @param {HTMLElement} target */
function use(event, target) {
  if (event.key === "Escape") {
    target.closest("footer details, .menu")?.removeAttribute("open");
    target.blur();
    activeItem()?.focus({ preventScroll: true });
    return false;
  }
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && target instanceof HTMLTextAreaElement) {
    target.form?.requestSubmit();
    return true;
  }
  if (event.ctrlKey || event.metaKey || event.altKey || event.key.length > 1) return false;
  if (target.matches("textarea, select, input:not([type=checkbox]), .edit *")) return false;
  const step = going ? 0 : { j: 1, k: -1 }[event.key];
  const pressed = step || event.repeat ? undefined : control(event.key); // a key that is held gives one verdict
  going = !going && event.key === "g";
  if (step) move(step);
  if (pressed) press(pressed);
  return Boolean(step || pressed);
}

export function listenForKeys() {
  followItems();
  document.addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLElement && use(event, event.target)) event.preventDefault();
  });
  // A form that opens takes the focus at once, or the next keys typed would be verdicts.
  document.addEventListener("click", (event) => {
    const details = event.target instanceof Element ? event.target.closest("footer summary")?.parentElement : null;
    if (!(details instanceof HTMLDetailsElement) || details.open) return;
    event.preventDefault();
    details.open = true;
    find(details, "textarea, input:not([type=hidden]), button")?.focus();
  });
}
