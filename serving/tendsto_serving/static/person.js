// A person's page: its sections, and their profile, which every section needs.
import { ask } from "./ask.js";
import { experiments } from "./experiments.js";
import { flush, setClock } from "./outbox.js";
import { link } from "./page.js";
import { footer } from "./screens.js";
import { post } from "./server.js";
import { caller } from "./session.js";
import { settings } from "./settings.js";
import { findings, today } from "./today.js";
import { speak, word } from "./words.js";

const SECTIONS = new Map([
  ["today", [today, "page.tabs.today"]],
  ["findings", [findings, "page.tabs.findings"]],
  ["ask", [ask, "page.tabs.ask"]],
  ["experiment", [experiments, "page.tabs.experiment"]],
  ["settings", [settings, "page.tabs.settings"]],
]);

export async function person(address) {
  const current = SECTIONS.has(address.get("view")) ? address.get("view") : "today";
  const [overview] = await Promise.all([post("/v1/cards:overview", { user_id: caller.sub }), flush()]);
  setClock(overview.now);
  speak(overview.locale);
  const screen = await SECTIONS.get(current)[0](caller.sub, overview);
  const tabs = [...SECTIONS].map(([view, [, label]]) => link(word(label), { view }, { className: view, ariaCurrent: view === current ? "page" : null }));
  return { ...screen, tabs, content: [...screen.content, footer(word("page.feed.footer"))] };
}
