// The link's role chooses the view.
import { library } from "./library.js";
import { person } from "./person.js";
import { review } from "./review.js";
import { start } from "./screens.js";
import { caller } from "./session.js";
import { speak } from "./words.js";

const view = caller && { user: person, reviewer: review, editor: library }[caller.role];
// Until their profile is known, such as when a link has expired, a person reads the browser's language.
if (!view || view === person) speak(navigator.language);
start(view);
