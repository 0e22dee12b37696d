// A person's feed, with the feedback form of Susaiyah et al. (2020) under each insight.
import { button, cardsFrom, element, footer, note, noting, question, show } from "./page.js";
import { newId, post } from "./server.js";
import { Standing, delivered, setClock } from "./standing.js";
import { longDate, speak, word } from "./words.js";

export async function open(user_id) {
  const cards = await post("/v1/cards", { user_id });
  setClock(cards.now);
  speak(cards.locale);
  const feed = cardsFrom("feed", cards.feed);
  const week = cardsFrom("week", cards.week);
  for (const card of feed.children) {
    const insight_id = card.dataset.id;
    addQuestion(card, { user_id, insight_id, date: cards.date }, cards.answers[insight_id]);
  }

  const update = async () => {
    await delivered();
    await open(user_id);
    document.getElementById("title").focus();
  };
  show(
    word("page.feed.title"),
    cards.as_of ? word("page.feed.as_of", { date: longDate(cards.as_of) }) : "",
    ...(cards.note ? [note(cards.note)] : []),
    feed,
    button(word("page.feed.update"), update, { className: "primary" }),
    ...(week.children.length ? [element("h2", {}, word("page.feed.week")), week] : []),
    footer(word("page.feed.footer")),
  );
}

function addQuestion(card, about, stored) {
  const send = (liked, answered_at) => post("/v1/feedback", { feedback: [{ id: newId(), ...about, liked, answered_at }] });
  const draw = () => {
    yes.ariaPressed = String(answer.shown === true);
    no.ariaPressed = String(answer.shown === false);
  };
  const answer = new Standing(stored, send, draw);
  const explain = (error) => (error.refused ? error.message : word("page.feed.unconfirmed"));
  const give = (liked) => () => noting(card, () => answer.give(liked), explain);
  const yes = button(word("page.feed.yes"), give(true));
  const no = button(word("page.feed.no"), give(false));
  card.append(question(word("page.feed.question"), yes, no));
  draw();
}
