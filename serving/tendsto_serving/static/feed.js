// A person's feed, with the feedback form of Susaiyah et al. (2020) under each insight.
import { attempt, cardsFrom, element, longDate, newId, post, question, show } from "./page.js";

const ASK = "Would you like to see more insights of this type?";

export async function open(user_id) {
  const cards = await post("/v1/cards", { user_id });
  const feed = cardsFrom("feed", cards.feed);
  const week = cardsFrom("week", cards.week);

  const skew = Date.parse(cards.now) - performance.now();
  for (const card of feed.children) {
    const insight_id = card.dataset.id;
    const send = (liked) => {
      const answered_at = new Date(skew + performance.now());
      return post("/v1/feedback", { feedback: [{ id: newId(), user_id, insight_id, liked, date: cards.date, answered_at }] });
    };
    card.append(question(ASK, { Yes: true, No: false }, cards.answers[insight_id], send));
  }

  const again = element("button", { type: "button", className: "primary" }, "Update my feed");
  again.onclick = () =>
    attempt(async () => {
      await open(user_id);
      document.getElementById("title").focus();
    });

  show(
    "Your insights",
    cards.as_of ? `From your measurements up to ${longDate(cards.as_of)}` : "",
    ...(cards.note ? [element("p", { className: "note" }, cards.note)] : []),
    feed,
    again,
    ...(week.children.length ? [element("h2", {}, "Your week in words"), week] : []),
    element("footer", { className: "soft" }, "These sentences say what goes together in your data. They are not medical advice."),
  );
}
