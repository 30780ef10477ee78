// Which form the person is in the middle of. While there is one, no key gives a verdict.

let begunBulk = false; // the reason for all the selected items has had the focus

/** Returns the form that is open, the one with the focus first. @returns {Element | undefined} */
export function openForm() {
  const forms = [...document.querySelectorAll("footer details[open] > form")];
  const why = document.getElementById("bulk-why");
  begunBulk &&= why?.checkVisibility() ?? false;
  if (begunBulk) forms.push(...document.querySelectorAll("#bulk"));
  return forms.find((form) => form.contains(document.activeElement)) ?? forms[0];
}

/** What was typed stays in them. @param {ParentNode} within */
export function closeForms(within) {
  for (const details of within.querySelectorAll("footer details[open]")) details.removeAttribute("open");
  begunBulk = false;
}

/** @param {Element} form @returns {HTMLElement | null} */
export function firstField(form) {
  return form.querySelector("textarea, input:not([type=hidden], [type=checkbox])");
}

export function followForms() {
  document.addEventListener("focusin", ({ target }) => {
    begunBulk ||= target === document.getElementById("bulk-why");
  });
  // A form that opens takes the focus at once, so that what is typed next goes into it.
  document.addEventListener("click", (event) => {
    const details = event.target instanceof Element ? event.target.closest("footer summary")?.parentElement : null;
    if (!(details instanceof HTMLDetailsElement) || details.open) return;
    event.preventDefault();
    details.open = true;
    (firstField(details) ?? details.querySelector("button"))?.focus();
  });
}
