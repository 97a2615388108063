// Small helpers for the document. Users' words only ever become text nodes.

/**
 * @template {HTMLElement} T
 * @param {string} id
 * @param {new () => T} kind
 * @returns {T}
 */
export function element(id, kind) {
  const found = document.getElementById(id);
  if (found instanceof kind) return found;
  throw new TypeError(`#${id} is not a ${kind.name}`);
}

/**
 * @param {string} tag
 * @param {object} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/**
 * A button that a screen reader tells from its like in other rows.
 * @param {string} verb
 * @param {string} subject
 * @param {() => unknown} onclick
 */
export function action(verb, subject, onclick) {
  return make(
    "button",
    { type: "button", className: "quiet", ariaLabel: `${verb}: ${subject.slice(0, 80)}`, onclick },
    verb,
  );
}

/**
 * Keeps the keyboard's place in the list, or moves it to `fallback` if that place is gone.
 * @param {HTMLElement} list
 * @param {HTMLElement[]} rows
 * @param {HTMLElement} fallback
 */
export function refill(list, rows, fallback) {
  const focused = list.contains(document.activeElement) && document.activeElement?.ariaLabel;
  list.replaceChildren(...rows);
  if (focused)
    ([...list.querySelectorAll("button")].find((button) => button.ariaLabel === focused) ?? fallback).focus();
}

/**
 * @param {HTMLSelectElement} select
 * @param {string[]} codes
 */
export function listLanguages(select, codes) {
  const names = new Intl.DisplayNames("en", { type: "language" });
  select.replaceChildren(new Option("Automatic", ""), ...codes.map((code) => new Option(names.of(code), code)));
}

/** @param {File} file */
export function download(file) {
  const href = URL.createObjectURL(file);
  make("a", { href, download: file.name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
}

/**
 * Work whose failure is shown in an alert.
 * @template {unknown[]} Arguments
 * @param {HTMLElement} alert
 * @param {(...given: Arguments) => unknown} work
 * @returns {(...given: Arguments) => Promise<void>}
 */
export function reporting(alert, work) {
  return async (...given) => {
    try {
      await work(...given);
    } catch (error) {
      alert.textContent = error instanceof Error ? error.message : String(error);
    }
  };
}
