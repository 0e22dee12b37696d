// The editors' library: add texts, label them as in Langton et al. (2020), and approve them.
import { onKeys, visitUnlessTyping } from "./keys.js";
import { attempt, button, element, footer, note, say, show } from "./page.js";
import { newId, post } from "./server.js";
import { languagePicker, textCard, turn } from "./text.js";
import { percent, word } from "./words.js";

const SHELVES = {
  new: "library.shelves.new",
  labelled: "library.shelves.labelled",
  approved: "library.shelves.approved",
};

let listed = { status: "new" };
const go = (listing) => turn(() => draw(listing));

// The fields are made once, so that what is typed into them and their focus outlast each listing.
const search = element("input", { type: "search", placeholder: word("library.find"), ariaLabel: word("library.find"), maxLength: 300 });
const find = (status) => go({ status, search: search.value.trim() || null });
onKeys(search, { Enter: () => attempt(() => find(listed.status)) });
const tabs = Object.keys(SHELVES).map((value) => button("", () => find(value), { value }));
const shelf = element("div");

export async function open() {
  await draw(listed);
  const controls = [newText(), element("nav", { className: "row" }, ...tabs, search)];
  const subtitle = document.getElementById("subtitle").textContent;
  show(word("library.title"), subtitle, ...controls, shelf, footer(word("library.footer"), word("library.keys")));
  visitShelf();
}

async function draw(listing) {
  const [found, { labels }] = await Promise.all([post("/v1/texts:list", listing), post("/v1/labels", {})]);
  listed = listing;
  // New texts leave their shelf as they are labelled, so that one starts from the top again.
  const after = listing.status !== "new" && found.more ? found.texts.at(-1).id : null;
  const more = button(word(found.more ? "library.next" : "library.more"), () => go({ ...listing, after }), { className: "primary" });
  const cards = found.texts.map((text) => textCard(text, labels, more, recount));
  shelf.replaceChildren(...(cards.length ? [] : [note(word("library.empty"))]), element("div", { id: "texts" }, ...cards), more);
  drawCounts(found);
  visitShelf();
}

function visitShelf() {
  visitUnlessTyping(shelf.querySelector(".card") ?? tabs.find((tab) => tab.value === listed.status));
}

/** The change is stored whatever becomes of this, so a failure only leaves the counts behind. */
function recount() {
  return post("/v1/texts:list", { status: "approved", top: 1 }).then(drawCounts, () => {});
}

function drawCounts({ counts, accuracy, model_version }) {
  for (const tab of tabs) {
    tab.textContent = word(SHELVES[tab.value], { count: counts[tab.value] });
    tab.ariaPressed = String(tab.value === listed.status);
  }
  document.getElementById("subtitle").textContent = describe(accuracy, model_version);
}

function newText() {
  const field = element("input", { placeholder: word("library.write"), ariaLabel: word("library.new_text"), maxLength: 10_000 });
  const language = languagePicker();
  const unconfirmed = new Map(); // A wording keeps its id, so that trying again adds one text.
  const add = button(word("library.add"), async () => {
    const text = field.value.trim();
    if (!text) return say(word("library.write_first"));
    if (!unconfirmed.has(text)) unconfirmed.set(text, newId());
    field.value = "";
    try {
      await turn(() => post("/v1/texts", { texts: [{ id: unconfirmed.get(text), text, language: language.value, version: 0 }] }));
    } catch (error) {
      // A conflict means that an earlier try was stored, and someone has worked on it since.
      if (error.status !== 409) {
        field.value = `${text} ${field.value}`.trim();
        throw error.refused ? error : new Error(word("library.unconfirmed_text"));
      }
    }
    unconfirmed.delete(text);
    search.value = "";
    await find("new");
  });
  onKeys(field, { Enter: () => add.click() });
  return element("div", { className: "row" }, language, field, add);
}

function describe({ decisions, top_1, top_3, top_5 }, version) {
  if (!version) return word("library.no_tagger");
  if (!decisions) return word("library.tagger", { version });
  const shares = { top_1: percent(top_1), top_3: percent(top_3), top_5: percent(top_5) };
  return word("library.accuracy", { version, count: decisions, ...shares });
}
