// A person's cards, with the feedback form of Susaiyah et al. (2020), and their findings.
import { addQuestion } from "./answers.js";
import { addOffers } from "./experiments.js";
import { button, element, heading, link, markup, note, row } from "./page.js";
import { include } from "./profile.js";
import { load } from "./screens.js";
import { newId, post } from "./server.js";
import { dated, shifted, withWeekday, word } from "./words.js";

export async function today(user_id) {
  const cards = await post("/v1/cards", { user_id });
  const [feed, answered, week] = ["feed", "answered", "week"].map((part) => markup(part, cards[part]));
  addOffers(feed, user_id);
  for (const card of [...feed.children, ...answered.children]) {
    const insight_id = card.dataset.id;
    if (card.dataset.stage) {
      card.append(row(link(word("page.feed.to_experiment"), { view: "experiment" }, { className: "button" })));
      continue;
    }
    const below = addQuestion(card, {
      id: `${cards.date} ${insight_id}`,
      question: word("page.feed.question"),
      options: [
        { value: true, label: word("page.feed.yes"), saved: word("page.feed.more") },
        { value: false, label: word("page.feed.no"), saved: word("page.feed.fewer") },
      ],
      stored: cards.answers[insight_id],
      request: (liked, answered_at) => ({
        path: "/v1/feedback",
        body: { feedback: [{ id: newId(), user_id, insight_id, date: cards.date, liked, answered_at }] },
      }),
    });
    below.append(hider(card, user_id));
  }
  for (const card of week.children) addHider(card, user_id);
  const asOf = cards.as_of && cards.as_of < shifted(cards.date, -1) && word("page.feed.as_of", { date: dated(cards.as_of) });
  return {
    title: word("page.tabs.today"),
    subtitle: [withWeekday(cards.date), asOf].filter(Boolean).join(" · "),
    content: [
      cards.note && note(cards.note),
      feed,
      cards.answered && heading(word("page.feed.answered"), word("page.feed.answered_lead")),
      answered,
      markup("journey", cards.journey),
      button(word("page.feed.update"), () => load({ moved: true })),
      cards.week && heading(word("page.feed.week")),
      week,
    ],
  };
}

export async function findings(user_id) {
  const parts = markup("findings", (await post("/v1/cards:findings", { user_id })).html);
  for (const card of parts.querySelectorAll(".card:not(.plain)")) addHider(card, user_id);
  return { title: word("page.findings.title"), content: [parts] };
}

function addHider(card, user_id) {
  card.append(element("div", { className: "below" }, hider(card, user_id)));
}

/** Mutes the card's subject, and leaves the way back in its place. */
function hider(card, user_id) {
  const mute = async (muted) => {
    await include(user_id, "muted", card.dataset.id, muted);
    if (muted) card.replaceWith(notice);
    else notice.replaceWith(card);
    (muted ? undo : hide).focus();
  };
  const hide = button(word("page.feed.never"), () => mute(true), { className: "quiet" });
  const undo = button(word("page.feed.undo"), () => mute(false));
  const said = word("page.feed.hidden");
  const notice = element("div", { className: "note entry", role: "group", ariaLabel: said }, element("span", {}, said), undo);
  return hide;
}
