// Which item the keys act on, and which are selected.

import { openForm } from "./forms.js";

// An item that came by itself takes keys only after this long, and cards that have moved
// take clicks, so that what was meant for the one before cannot approve something unread.
export const settleMs = 700;

/** @type {HTMLElement | undefined} */
let active;
let settling = 0;
let moving = 0;

function items() {
  return [.../** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-item]"))];
}

function boxes() {
  return [.../** @type {NodeListOf<HTMLInputElement>} */ (document.querySelectorAll("input[form=bulk]"))];
}

export function activeItem() {
  return active;
}

export function selectedCount() {
  return boxes().filter((box) => box.checked).length;
}

/** @param {HTMLElement | undefined} item */
function activate(item) {
  window.clearTimeout(settling);
  active?.classList.remove("active");
  active = item;
  active?.classList.add("active");
}

/** @param {HTMLElement | undefined} item */
function goTo(item) {
  activate(item);
  item?.focus({ preventScroll: true });
  item?.scrollIntoView({ block: "nearest" });
}

/** @param {number} step */
export function move(step) {
  const all = items();
  goTo(active ? (all[all.indexOf(active) + step] ?? active) : all[0]);
}

/** @param {HTMLElement | undefined} item */
function card(item) {
  return item?.matches(".card, .point") ? item : undefined;
}

function firstCard() {
  return items()[0]?.matches(".card") ? items()[0] : undefined;
}

/** Scrolls to the active card if it is out of sight, and returns whether it was. */
export function reveal() {
  const edge = 80; // the bar, and a card's header
  const box = card(active)?.getBoundingClientRect();
  const hidden = box !== undefined && (box.bottom < edge || box.top > window.innerHeight - edge);
  if (hidden) goTo(active);
  return hidden;
}

/**
 * Marks the cards that the form in use is about and next lacks, and returns whether there are any.
 * If they went, so would the form, and the rest of what is being typed would be verdicts.
 * @param {Document} next
 */
export function markOutdated(next) {
  const form = openForm();
  const about = form?.matches("#bulk") ? boxes().filter((box) => box.checked) : [form];
  const outdated = about.flatMap((part) => part?.closest(".card") ?? []).filter(({ id }) => !next.getElementById(id));
  for (const item of outdated) item.classList.add("outdated");
  return outdated.length > 0;
}

/** Runs a change of the page, and holds clicks off if it moves a card's buttons. @param {() => void} change */
function holdClicks(change) {
  const buttons = () => [...document.querySelectorAll(":is(.card, .point) button")];
  const tops = new Map(buttons().map((button) => [button, Math.round(button.getBoundingClientRect().top)]));
  change();
  if (buttons().every((button) => tops.get(button) === Math.round(button.getBoundingClientRect().top))) return;
  document.body.classList.add("moved");
  window.clearTimeout(moving);
  moving = window.setTimeout(() => document.body.classList.remove("moved"), settleMs);
}

/**
 * Runs a change of the page. If the active item goes, its new version takes over, or else the one after it.
 * @param {boolean} asked the person's own verdict is the cause @param {() => void} change
 */
export function keepPlace(asked, change) {
  const before = items();
  const place = active ? before.indexOf(active) : 0;
  holdClicks(change);
  showSelection();
  if (active?.isConnected) return activate(active);
  const known = [...before.slice(place), ...before.slice(0, place).reverse()].find((item) => item.isConnected);
  if (asked && known) return goTo(known);
  const heir = items().find(({ id }) => id.split("@")[0] === active?.id.split("@")[0]) ?? known;
  activate(undefined);
  settling = window.setTimeout(() => activate(heir?.isConnected ? card(heir) : firstCard()), settleMs);
}

function showSelection() {
  const count = selectedCount();
  const all = document.getElementById("all");
  if (all instanceof HTMLInputElement) {
    all.checked = count > 0 && count === boxes().length;
    all.indeterminate = count > 0 && !all.checked;
  }
  document.getElementById("selected")?.replaceChildren(count > 0 ? `${count} selected` : "Select all");
}

/** Starts on the item that the address names. If that has gone, no other takes the keys in its place. */
function followAddress() {
  if (!location.hash) return activate(firstCard());
  const named = document.getElementById(location.hash.slice(1))?.closest("[data-item]");
  activate(named instanceof HTMLElement ? named : undefined);
}

export function followItems() {
  followAddress();
  document.addEventListener("focusin", ({ target }) => {
    const item = target instanceof Element ? target.closest("[data-item]") : null;
    if (item instanceof HTMLElement) activate(item);
  });
  document.addEventListener("change", ({ target }) => {
    if (target instanceof HTMLInputElement && target.id === "all") {
      for (const box of boxes()) box.checked = target.checked;
    }
    showSelection();
  });
}
