// From the address to a screen, by way of loading, waiting and failing.
import { button, element, note, say, wordsFor } from "./page.js";
import { Failure } from "./server.js";
import { address, caller, forgetLink, hasLink } from "./session.js";
import { word } from "./words.js";

const SLOW_MS = 5000;

const [title, subtitle, view, tabs] = ["title", "subtitle", "view", "tabs"].map((id) => document.getElementById(id));
let screenFor;
let latest = 0;

/** `open(address)` gives `{title, subtitle, content, tabs, shown}`. `shown` is called once it is. */
export function start(open) {
  screenFor = open;
  addEventListener("hashchange", () => (address().has("token") ? location.reload() : open && load({ moved: true })));
  if (open) load();
  else if (hasLink) fail(new Failure(401));
  else show({ title: word("page.signed_out"), content: [note(word("page.how_to_sign_in"))], tabs: [] });
}

export async function load({ moved = false } = {}) {
  const number = ++latest;
  const waiting = (...more) => show({ title: word("page.loading"), content: [...more, element("div", { className: "skeleton" })] });
  const timer = setTimeout(() => number === latest && waiting(note(word("page.slow")), retry()), SLOW_MS);
  say("");
  waiting();
  if (moved) title.focus();
  try {
    const screen = await screenFor(address());
    if (number === latest) show(screen);
  } catch (error) {
    if (number === latest) fail(error);
  } finally {
    clearTimeout(timer);
  }
}

/** Draw the screen again with what the server holds, and leave it as it is if that fails. */
export async function refresh() {
  const number = ++latest;
  const screen = await screenFor(address());
  if (number !== latest) return;
  const { id } = document.activeElement;
  const inView = view.contains(document.activeElement);
  show(screen);
  if (inView && !view.contains(document.activeElement)) (document.getElementById(id) ?? title).focus({ preventScroll: true });
}

export function show(screen) {
  document.title = word("page.window_title", { title: screen.title });
  title.textContent = screen.title;
  subtitle.textContent = screen.subtitle ?? "";
  view.replaceChildren(...screen.content.filter(Boolean));
  if (screen.tabs) {
    tabs.replaceChildren(...screen.tabs);
    Object.assign(tabs, { hidden: !screen.tabs.length, ariaLabel: word("page.sections") });
  }
  screen.shown?.();
}

export function footer(text, keys = "") {
  const signOut = () => {
    forgetLink();
    location.replace(location.pathname);
  };
  const about = element("p", {}, text, " ", element("span", { className: "keys" }, keys));
  const who = element("span", {}, word("page.signed_in", { name: caller.sub }));
  return element("footer", { className: "soft" }, about, who, button(word("page.sign_out"), signOut, { className: "quiet" }));
}

function retry() {
  return button(word("page.retry"), () => load({ moved: true }), { className: "primary" });
}

function fail(error) {
  const final = { 401: "page.dead_link", 410: "page.erased" }[error.status];
  const content = [Object.assign(note(wordsFor(error)), { role: "alert" }), !final && retry()];
  show({ title: word(final ?? "page.failed"), content, tabs: final && [] });
}
