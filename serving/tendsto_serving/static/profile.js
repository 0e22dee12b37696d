// Changes to a person's profile. Each is safe to make again.
import { inTurn } from "./page.js";
import { post } from "./server.js";

const turn = inTurn();

export function change(user_id, fields) {
  return turn(() => post("/v1/profiles", { user_id, ...fields }));
}

/** A list is read just before it is written, since another tab or the app may have changed it. */
export function changeList(user_id, field, edit) {
  return turn(async () => {
    const profile = await post("/v1/profiles", { user_id });
    await post("/v1/profiles", { user_id, [field]: edit(profile[field]) });
  });
}

export function include(user_id, field, name, wanted) {
  return changeList(user_id, field, (names) => [...names.filter((it) => it !== name), ...(wanted ? [name] : [])]);
}
