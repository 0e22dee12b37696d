// A few ways to build the page, and to say what went wrong.
import { word } from "./words.js";

const DOUBLE_TAP_MS = 350;

// The second click of two would undo the first, or hit whatever has moved under the pointer.
// Not every phone counts taps in `detail`.
let lastTap = {};
addEventListener(
  "click",
  (event) => {
    const target = event.target.closest("button");
    const soon = target === lastTap.target && event.timeStamp - lastTap.at < DOUBLE_TAP_MS;
    lastTap = event.pointerType === "touch" ? { target, at: event.timeStamp } : {};
    if (target && (event.detail > 1 || (soon && lastTap.target))) event.stopPropagation();
  },
  { capture: true },
);

/** Children that are strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Cards from the server's templates, which escape every value. */
export function cardsFrom(id, html) {
  return element("div", { id, innerHTML: html });
}

export function note(text) {
  return element("p", { className: "note" }, text);
}

export function footer(text, keys = "") {
  return element("footer", { className: "soft" }, text, " ", element("span", { className: "keys" }, keys));
}

export function show(title, subtitle, ...content) {
  document.title = word("page.window_title", { title });
  document.getElementById("title").textContent = title;
  document.getElementById("subtitle").textContent = subtitle;
  document.getElementById("view").replaceChildren(...content);
}

export function say(message) {
  document.getElementById("status").textContent = message;
}

/** Run `job`, and tell the reader if it fails. */
export async function attempt(job) {
  try {
    say("");
    await job();
  } catch (error) {
    say(error.message);
  }
}

/** Run a card's `job`. A failure is also noted on the card, where the next key does not clear it. */
export async function noting(card, job, explain) {
  const clear = () => card.querySelector(".trouble")?.remove();
  try {
    await job();
    clear();
  } catch (error) {
    const message = await explain(error);
    clear();
    card.append(element("p", { className: "trouble" }, message));
    throw new Error(message, { cause: error });
  }
}

/** A button that does `job`, which is told whether a key pressed it. It shows its `key`. */
export function button(label, job, { key, ...properties } = {}) {
  const onclick = (event) => attempt(() => job({ byKey: event.detail === 0 }));
  const made = element("button", { type: "button", onclick, ...properties }, label);
  if (key) {
    made.ariaKeyShortcuts = key;
    made.prepend(element("kbd", { ariaHidden: "true" }, key === "Enter" ? "↵" : key));
  }
  return made;
}

export function question(text, ...buttons) {
  return element("div", { className: "question", role: "group", ariaLabel: text }, element("span", {}, text), ...buttons);
}

/** Makes jobs wait for each other, so that they reach the server in order. */
export function inTurn() {
  let last = Promise.resolve();
  return (job) => (last = last.then(job, job));
}
