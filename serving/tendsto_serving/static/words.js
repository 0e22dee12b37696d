// Every word comes from the language file, and every date and number from Intl.

const words = JSON.parse(document.getElementById("words").textContent);
let { locale } = words;

export const languages = Object.keys(words.languages);
export const defaultLanguage = new Intl.Locale(locale).language;

/** Word the person's page in this locale from here on, if its language is known. */
export function speak(tag) {
  const page = words.languages[new Intl.Locale(tag).language];
  if (!page) return;
  words.page = page;
  document.documentElement.lang = locale = tag;
}

export function languageName(code, writtenIn = locale) {
  return new Intl.DisplayNames(writtenIn, { type: "language" }).of(code);
}

/** The sentence at a dotted key. A table of plural forms is chosen from by the blank `count`. */
export function word(key, blanks = {}) {
  const entry = key.split(".").reduce((table, part) => table[part], words);
  const template = typeof entry === "string" ? entry : (entry[new Intl.PluralRules(locale).select(blanks.count)] ?? entry.other);
  return template.replace(/\{\{|\}\}|\{(\w+)\}/g, (brace, name) => (name ? blanks[name].toLocaleString(locale) : brace[0]));
}

export function dated(iso, style = { dateStyle: "long" }) {
  return new Date(iso).toLocaleDateString(locale, { ...style, timeZone: "UTC" });
}

export function withWeekday(iso) {
  return dated(iso, { dateStyle: "full" });
}

export function percent(share) {
  return share.toLocaleString(locale, { style: "percent" });
}

export function shifted(iso, days) {
  return new Date(Date.parse(iso) + days * 86_400_000).toISOString().slice(0, 10);
}
