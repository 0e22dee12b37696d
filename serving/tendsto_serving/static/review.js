// A reviewer's queue. An answer has two parts: what the day was, and whether it was their field.
import { visit, withKeys } from "./keys.js";
import { button, cardsFrom, element, footer, inTurn, note, noting, question, show } from "./page.js";
import { post } from "./server.js";
import { Standing, delivered, setClock } from "./standing.js";
import { longDate, word } from "./words.js";

const VERDICTS = {
  illness: "review.verdicts.illness",
  sensor_fault: "review.verdicts.sensor_fault",
  other: "review.verdicts.other",
  false_alarm: "review.verdicts.false_alarm",
};
const DAY_MS = 86_400_000;
const turn = inTurn();

export async function open(reviewer, date) {
  await delivered();
  const { queue, cards, now } = await post("/v1/reviews:cards", { date });
  setClock(now);
  const list = cardsFrom("cases", cards);
  const go = (days) => () => turn(() => open(reviewer, shifted(queue.date, days)));
  const more = button(word("review.more"), go(0), { className: "primary" });
  [...queue.cases, ...queue.answered].forEach((it, k) => addAnswers(withKeys(list.children[k]), it, more));

  const before = button(word("review.day_before"), go(-1));
  const after = button(word("review.day_after"), go(1), { disabled: shifted(queue.date, 1) > now });
  show(
    word("review.title"),
    word("review.subtitle", { date: longDate(queue.date), reviewer: queue.reviewer, count: queue.people }),
    element("nav", { className: "row" }, before, after),
    ...(queue.cases.length ? [] : [note(word(queue.people ? "review.nothing_waits" : "review.no_one_assigned"))]),
    list,
    more,
    footer(word("review.footer"), word("review.keys")),
  );
  visit(list.firstElementChild);
}

function addAnswers(card, it, last) {
  const { user_id, date } = it;
  const send = ({ verdict, elsewhere }, answered_at) => {
    const relevant = elsewhere ? false : verdict ? true : null;
    return post("/v1/reviews", { reviews: [{ user_id, date, relevant, verdict, answered_at }] });
  };
  const draw = () => {
    for (const choice of choices) choice.ariaPressed = String(answer.shown?.verdict === choice.value);
    notMine.ariaPressed = String(answer.shown?.elsewhere === true);
  };
  const answer = new Standing({ verdict: it.verdict, elsewhere: it.relevant === false }, send, draw);
  const explain = (error) => {
    if (!error.refused) return word("review.unconfirmed", { person: user_id });
    return error.status === 409 ? word("review.passed_on", { person: user_id }) : error.message;
  };
  // A press takes back only what the button shows as stored.
  const toggle = (part, value) => ({ byKey }) => {
    // After a key the focus moves on at once, so that a quick second key is no correction.
    // After a click nothing moves, so that no other case comes to lie under the pointer.
    if (byKey && !answer.wanted?.verdict && !answer.wanted?.elsewhere) visit(card.nextElementSibling ?? last);
    const next = { ...answer.wanted, [part]: answer.shown?.[part] === value ? null : value };
    return noting(card, () => answer.give(next), explain);
  };
  const choices = Object.entries(VERDICTS).map(([value, label], k) =>
    button(word(label), toggle("verdict", value), { key: String(k + 1), value }),
  );
  const notMine = button(word("review.not_my_field"), toggle("elsewhere", true), { key: "N" });
  const [first, final] = [it.days[0], it.days.at(-1)].map(longDate);
  const ask = first === final ? word("review.ask_day", { date: first }) : word("review.ask_days", { first, last: final });
  const group = question(ask, ...choices, notMine);
  group.classList.add("wide");
  card.append(group);
  draw();
}

function shifted(iso, days) {
  return new Date(Date.parse(iso) + days * DAY_MS).toISOString().slice(0, 10);
}
