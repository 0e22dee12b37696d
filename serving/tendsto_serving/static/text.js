// One text of the library. Each change names the version that the card shows, and stores what it shows.
import { leaveField, onKeys, visit, withKeys } from "./keys.js";
import { labelPicker } from "./labels.js";
import { button, element, inTurn, noting, say } from "./page.js";
import { Failure, post } from "./server.js";
import { defaultLanguage, languageName, languages, word } from "./words.js";

const STATUSES = {
  new: "library.statuses.new",
  labelled: "library.statuses.labelled",
  approved: "library.statuses.approved",
};

export const turn = inTurn();

export function languagePicker(onchange = null) {
  const options = languages.map((value) => element("option", { value, selected: value === defaultLanguage }, languageName(value)));
  return element("select", { ariaLabel: word("library.language"), onchange }, ...options);
}

/** After the last card the focus goes to `last`. `changed` is called after each change. */
export function textCard(text, known, last, changed) {
  const card = withKeys(element("article", { className: "card text" }));
  const id = (card.dataset.id = text.id);
  const suggested = text.suggestions.map((it) => it.label);
  const topic = element("p", { className: "topic" });
  let failures = 0;

  const draw = () => {
    const foreign = text.language === defaultLanguage ? [] : [languageName(text.language)];
    const status = [word(STATUSES[text.status]), ...foreign].join(" · ");
    const reworded = wording.typed() !== null && (wording.typed() !== text.text || wording.language() !== text.language);
    const unsaved = !same(labels.chosen(), text.labels) || reworded;
    topic.textContent = unsaved ? word("library.unsaved", { status }) : text.sample ? word("library.sample", { status }) : status;
    wording.show(text);
    const wanted = text.status === "approved" ? withdraw : approve;
    if (actions.contains(wanted)) return;
    if (actions.children[1] === document.activeElement) card.focus({ preventScroll: true });
    actions.children[1].replaceWith(wanted);
  };

  const call = (action, body) => post(`/v1/texts:${action}`, { id, version: text.version, ...body });
  const send = async (action, body) => (text = await call(action, body));
  /** A version with a colleague's wording or labels must be seen before it can be changed. */
  const adopt = (stored, expected) => {
    if (stored.text !== expected.text || stored.language !== expected.language || !same(stored.labels, text.labels)) throw new Failure(409);
    text = stored;
  };
  const reword = async ({ typed, language }) => {
    if (typed !== null && (typed !== text.text || language !== text.language)) {
      await post("/v1/texts", { texts: [{ id, text: typed, language, version: text.version }] });
      adopt(await post("/v1/texts:get", { id }), { text: typed, language });
    }
    if (typed === wording.typed()) wording.close();
  };
  const save = async (seen) => {
    await reword(seen);
    await send("label", { text: text.text, labels: seen.chosen, suggested });
    if (same(labels.chosen(), seen.chosen)) labels.set(text.labels);
  };
  const saveAndApprove = async (seen) => {
    await save(seen);
    await send("approve", { text: text.text, labels: text.labels });
  };
  const takeBack = async () => adopt(await call("withdraw"), text);
  const remove = async () => {
    await call("delete");
    card.remove();
  };

  /** Unless the server refused what was sent, it may hold something else than the card shows. */
  const explain = async (error) => {
    failures += 1;
    if (error.refused && ![404, 409].includes(error.status)) return error.message;
    try {
      const stored = await post("/v1/texts:get", { id });
      if (!same(stored.labels, text.labels)) labels.set(stored.labels);
      text = stored;
      return word(error.status === 409 ? "library.changed" : "library.reloaded");
    } catch ({ status }) {
      if (status !== 404) return word("library.unconfirmed");
      for (const control of card.querySelectorAll("button, input")) control.disabled = true;
      card.classList.add("deleted");
      return word("library.deleted");
    }
  };
  const change = (job, moveOn) => async ({ byKey }) => {
    const seen = { typed: wording.typed(), language: wording.language(), chosen: labels.chosen(), failures };
    if (seen.typed === "" && job !== remove && job !== takeBack) return say(word("library.write_first"));
    // After a key the focus moves on at once, so that a quick next key goes to the next text.
    // After a click nothing moves, so that no other text comes to lie under the pointer.
    const next = byKey && moveOn ? (card.nextElementSibling ?? last) : null;
    let begun = false;
    visit(next);
    next?.addEventListener("keydown", () => (begun = true), { once: true });
    await turn(async () => {
      if (seen.failures !== failures) return; // It was asked for before the card said what went wrong.
      try {
        await noting(card, () => job(seen), explain);
      } catch (error) {
        // What the editor has to put right gets the focus back, unless they have gone on.
        if (error.cause.status === 400 && document.activeElement === next && !begun) visit(card);
        throw error;
      } finally {
        draw();
        changed();
      }
    });
  };

  const labels = labelPicker(card, text.suggestions, known, draw);
  const wording = editable(card, change(reword), draw);
  const approve = button(word("library.approve"), change(saveAndApprove, true), { key: "A" });
  const withdraw = button(word("library.withdraw"), change(takeBack), { key: "W" });
  const actions = element(
    "div",
    { className: "question" },
    button(word("library.save"), change(save, true), { key: "Enter" }),
    approve,
    button(word("library.edit"), wording.open, { key: "E" }),
    button(word("library.delete"), (press) => confirm(word("library.confirm_delete")) && change(remove, true)(press)),
  );
  card.append(element("div", {}, topic, ...wording.parts), ...labels.parts, actions);
  labels.set(text.labels);
  draw();
  return card;
}

/** The stored wording, and a box to change it in. Enter keeps the new wording, and Escape the old. */
function editable(card, keep, changed) {
  const sentence = element("p", { className: "sentence" });
  const field = element("textarea", { ariaLabel: word("library.wording"), maxLength: 10_000, rows: 3, oninput: changed });
  const language = languagePicker(changed);
  const close = () => {
    if (box.contains(document.activeElement)) leaveField(card);
    box.remove();
    changed();
  };
  const save = button(word("library.save_wording"), keep);
  const box = element("div", { className: "row" }, field, language, save, button(word("library.cancel"), close));
  onKeys(field, { Enter: () => save.click(), Escape: close });
  return {
    parts: [sentence],
    close,
    open: () => {
      if (!box.parentNode) [field.value, language.value] = [sentence.textContent, sentence.lang];
      sentence.after(box);
      field.focus();
    },
    show: (it) => Object.assign(sentence, { textContent: it.text, lang: it.language }),
    language: () => language.value,
    typed: () => (box.parentNode ? field.value.trim() : null),
  };
}

function same(labels, others) {
  return labels.length === others.length && labels.every((it) => others.includes(it));
}
