// Fields with their labels, switches, and a question before what cannot be undone.
import { attempt, button, element, row } from "./page.js";
import { word } from "./words.js";

export function field(label, control) {
  return element("label", { className: "field" }, element("span", {}, label), control);
}

/** Each of `choices` is `{name, label}`, or `{label, choices}` for a group. */
export function select(id, choices, chosen, changed) {
  const option = ({ name, label, choices: group, lang = "" }) =>
    group ? group.length > 0 && element("optgroup", { label }, ...group.map(option)) : element("option", { value: name, selected: name === chosen, lang }, label);
  const made = element("select", { id }, ...choices.map(option));
  if (changed) made.onchange = () => attempt(() => changed(made.value));
  return made;
}

/** A select that starts empty, where no choice would be a fair default. Its form insists on one. */
export function picker(id, choices, changed) {
  return Object.assign(select(id, [{ name: "", label: "" }, ...choices], "", changed), { required: true });
}

export function form(submit, action, ...fields) {
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(submit);
  };
  return element("form", { onsubmit }, ...fields, element("button", { className: "primary" }, action));
}

/** It goes back to where it was if `changed` fails. */
export function toggle(id, label, checked, changed) {
  const box = element("input", { id, type: "checkbox", role: "switch", checked });
  box.onchange = () =>
    attempt(async () => {
      const wanted = box.checked;
      try {
        await changed(wanted);
      } catch (error) {
        box.checked = !wanted;
        throw error;
      }
    });
  return element("label", { className: "entry" }, element("bdi", {}, label), box);
}

export function panel(title, ...content) {
  return element("section", { className: "card panel" }, element("h2", {}, title), ...content);
}

/** Resolves to whether they agreed. The focus starts on the harmless answer. */
export function confirmed(question, consequence, action) {
  const dialog = element("dialog", { ariaLabel: question });
  const answer = (label, value, properties) => button(label, () => dialog.close(value), properties);
  const answers = row(answer(word("page.cancel"), "", { autofocus: true }), answer(action, "yes", { className: "danger" }));
  dialog.append(element("h2", {}, question), element("p", {}, consequence), answers);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    };
  });
}
