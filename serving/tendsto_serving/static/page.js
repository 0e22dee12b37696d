// What the views share: the token, calls to the server, and a few ways to build the page.

// The token arrives in the fragment, which no server or log sees, and then leaves the address bar.
const arrived = new URLSearchParams(location.hash.slice(1)).get("token");
if (arrived) {
  sessionStorage.setItem("token", arrived);
  history.replaceState(null, "", location.pathname);
}
addEventListener("hashchange", () => location.reload());
const token = sessionStorage.getItem("token");

/** The token's claims. They only choose the view: the server checks the token on every call. */
export function claims() {
  try {
    const bytes = atob(token.split(".")[1].replaceAll("-", "+").replaceAll("_", "/"));
    return JSON.parse(new TextDecoder().decode(Uint8Array.from(bytes, (c) => c.charCodeAt(0))));
  } catch {
    return null;
  }
}

export async function post(path, body) {
  const response = await fetch(path, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  }).catch(() => {
    throw new Error("the server cannot be reached");
  });
  const answer = await response.json().catch(() => ({ error: response.statusText }));
  if (!response.ok) throw new Error(answer.error);
  return answer;
}

/** Children that are strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Cards from the server's templates, which escape every value. An amount stays on one line. */
export function cardsFrom(id, html) {
  const cards = element("div", { id, innerHTML: html });
  for (const sentence of cards.querySelectorAll(".sentence")) {
    const parts = sentence.textContent.split(/(\d+ h \d+ min|\d[\d.,]* (?:minutes?|ms|bpm|kg|km|kcal|g)\b)/);
    sentence.replaceChildren(...parts.map((it, k) => (k % 2 ? element("span", { className: "amount" }, it) : it)));
  }
  return cards;
}

export function show(title, subtitle, ...content) {
  document.title = `${title} · tendsto`;
  document.getElementById("title").textContent = title;
  document.getElementById("subtitle").textContent = subtitle;
  document.getElementById("view").replaceChildren(...content);
}

export function say(message) {
  document.getElementById("status").textContent = message;
}

/** Run `job`, and tell the person if it fails. */
export async function attempt(job) {
  try {
    say("");
    await job();
  } catch (error) {
    say(`That did not work: ${error.message}.`);
  }
}

/** A question whose answer can be changed. `choices` maps each button's label to the value it sends. */
export function question(text, choices, standing, send) {
  const group = element("div", { className: "question", role: "group", ariaLabel: text });
  const draw = () => buttons.forEach((it, k) => (it.ariaPressed = String(Object.values(choices)[k] === standing)));
  const turn = inTurn();
  const buttons = Object.entries(choices).map(([label, value]) =>
    button(label, () =>
      turn(async () => {
        if (value === standing) return;
        standing = undefined; // If no reply comes, the server may hold either.
        try {
          await send(value);
          standing = value;
        } finally {
          draw();
        }
      }),
    ),
  );
  group.append(element("span", {}, text), ...buttons);
  draw();
  return group;
}

/** A button that does `job`. With a `key`, it shows it, and `withKeys` presses it. */
export function button(label, job, { key, ...properties } = {}) {
  const made = element("button", { type: "button", onclick: () => attempt(job), ...properties }, label);
  if (key) {
    made.ariaKeyShortcuts = key;
    made.prepend(element("kbd", { ariaHidden: "true" }, key === "Enter" ? "↵" : key));
  }
  return made;
}

/** While the focus is in `card`, its controls answer to their keys, and J and K move on and back. */
export function withKeys(card) {
  card.tabIndex = -1;
  card.onkeydown = (event) => {
    const { key, target } = event;
    if (event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (target.matches("input, textarea") || (key === "Enter" && target !== card)) return;
    const controls = [...card.querySelectorAll("[aria-keyshortcuts]")];
    const control = controls.find((it) => it.ariaKeyShortcuts.toLowerCase() === key.toLowerCase());
    const neighbour = { j: card.nextElementSibling, k: card.previousElementSibling }[key];
    if (!control && !neighbour) return;
    event.preventDefault();
    if (control?.matches("input")) control.focus();
    else if (control) control.click();
    else visit(neighbour);
  };
  return card;
}

export function visit(target) {
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: "nearest" });
}

/** Makes jobs wait for each other, so that quick keys reach the server in order. */
export function inTurn() {
  let last = Promise.resolve();
  return (job) => (last = last.then(job, job));
}

export function newId() {
  return crypto.getRandomValues(new Uint32Array(3)).join("-");
}

export function longDate(iso) {
  return new Date(iso).toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
}
