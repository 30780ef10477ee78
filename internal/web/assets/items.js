// Which item the keys act on, and which are selected.

// An item that came by itself takes keys only after this long, so that a key which was
// meant for the one before cannot approve something unread.
const settleMs = 700;

/** @type {HTMLElement | undefined} */
let active;
let settling = 0;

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
  return item?.matches(".card") ? item : undefined;
}

/**
 * Runs a change of the page. If the active item goes, the one after it takes over.
 * @param {boolean} asked the person's own verdict is the cause @param {() => void} change
 */
export function keepPlace(asked, change) {
  const before = items();
  const place = active ? before.indexOf(active) : 0;
  change();
  showSelection();
  if (active?.isConnected) return activate(active);
  const known = [...before.slice(place), ...before.slice(0, place).reverse()].find((item) => item.isConnected);
  if (asked && known) return goTo(known);
  activate(undefined);
  settling = window.setTimeout(() => activate(card(known?.isConnected ? known : items()[0])), settleMs);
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

export function followItems() {
  activate(items().find((item) => `#${item.id}` === location.hash) ?? card(items()[0]));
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
