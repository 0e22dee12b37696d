// The token's role chooses the view.
import { attempt, note, show } from "./page.js";
import { claims } from "./server.js";
import { speak, word } from "./words.js";

const views = { user: "./feed.js", reviewer: "./review.js", editor: "./library.js" };

const caller = claims();
const view = caller && views[caller.role ?? "user"];
// Until their profile is known, such as when a link has expired, a person reads the browser's language.
if (!view || view === views.user) speak(navigator.language);
if (view) attempt(async () => (await import(view)).open(caller.sub));
else show(word("page.signed_out"), "", note(word("page.how_to_sign_in")));
