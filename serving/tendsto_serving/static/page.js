// A few ways to build the page, and to say what went wrong.
import { Trouble } from "./server.js";
import { word } from "./words.js";

const DOUBLE_TAP_MS = 350;
const CONFIRMATION_MS = 4000;

// The second click of two would undo the first, or hit whatever has moved under the pointer.
// Not every phone counts taps in `detail`.
let lastTap = {};
addEventListener(
  "click",
  (event) => {
    const target = event.target.closest("button");
    const soon = target === lastTap.target && event.timeStamp - lastTap.at < DOUBLE_TAP_MS;
    lastTap = event.pointerType === "touch" ? { target, at: event.timeStamp } : {};
    if (!target || !(event.detail > 1 || (soon && lastTap.target))) return;
    event.stopPropagation();
    event.preventDefault();
  },
  { capture: true },
);

/** Children that are strings become text, never markup. Those that are missing are left out. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** From the server's templates, which escape every value. */
export function markup(id, html) {
  return element("div", { id, innerHTML: html });
}

export function note(text) {
  return element("p", { className: "note" }, text);
}

export function soft(text) {
  return element("p", { className: "soft" }, text);
}

export function heading(title, lead) {
  return element("div", { className: "lead" }, element("h2", {}, title), lead && soft(lead));
}

export function row(...children) {
  return element("div", { className: "row" }, ...children);
}

export function link(label, address, properties = {}) {
  return element("a", { href: `#${new URLSearchParams(address)}`, ...properties }, label);
}

let fading;

/** A message stays until the next action, unless it is `brief`. */
export function say(message, { brief = false } = {}) {
  clearTimeout(fading);
  document.getElementById("status").textContent = message;
  if (brief) fading = setTimeout(say, CONFIRMATION_MS, "");
}

/** What to tell the reader of an error. One that was not meant for them goes to the console. */
export function wordsFor(error) {
  if (error instanceof Trouble) return error.message;
  reportError(error);
  return word("page.failures.unexpected");
}

/** Run `job`, and tell the reader if it fails. */
export async function attempt(job) {
  try {
    say("");
    await job();
  } catch (error) {
    say(wordsFor(error));
  }
}

/** Note a trouble on its card, where the next key does not clear it. With no message, clear it. */
export function noteOn(card, message) {
  card.querySelector(".trouble")?.remove();
  if (message) card.append(element("p", { className: "trouble" }, message));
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

/** Makes jobs wait for each other, so that they reach the server in order. */
export function inTurn() {
  let last = Promise.resolve();
  return (job) => (last = last.then(job, job));
}
