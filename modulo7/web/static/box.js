// The one search box: its text, its suggestions and the mistake underlined in it.
import { api } from "./api.js";
import { byId, fill, html, marked } from "./dom.js";

const SUGGEST_AFTER_MS = 140;
const field = byId("query");
const list = byId("suggestions");
let suggestions = [];
let active = -1;
let timer, request;

export const text = () => field.value;

export const focus = () => field.focus();

export function setText(value) {
  if (field.value !== value) field.value = value;
  closeSuggestions();
  showProblem(null);
}

/** Show a message under the box, or none, and underline the span that it is about. */
export function showProblem(message, span) {
  // A mistake at the very end has no letters, so a space stands in.
  const atEnd = span && span[0] >= [...field.value].length;
  const spans = span ? [[span[0], Math.max(span[1], span[0] + (atEnd ? 2 : 1))]] : [];
  fill(byId("underlay"), marked(field.value + (atEnd ? "\u00a0\u00a0" : ""), spans));
  fill(byId("problem"), message).hidden = !message;
  field.setAttribute("aria-invalid", Boolean(span));
}

function highlight(place) {
  active = place;
  [...list.children].forEach((option, index) => option.setAttribute("aria-selected", index === place));
  field.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
}

function offer(found) {
  suggestions = found;
  fill(list, found.map((suggestion, index) =>
    html("li", { id: `suggestion-${index}`, role: "option", onclick: () => accept(suggestion) },
      html("span", {}, suggestion.text),
      html("span", { class: "quiet" }, suggestion.kind === "sql" ? "SQL" : suggestion.kind))));
  list.hidden = !found.length;
  field.setAttribute("aria-expanded", found.length > 0);
  highlight(-1);
}

function closeSuggestions() {
  clearTimeout(timer);
  request?.abort();
  offer([]);
}

function suggestSoon() {
  clearTimeout(timer);
  request?.abort();
  highlight(-1);
  if (field.value.trim().length < 2) return offer([]);
  const { signal } = (request = new AbortController());
  timer = setTimeout(async () => {
    // Searching works without suggestions, and reports a failure itself.
    const answer = await api("suggest", { q: field.value }, { signal }).catch(() => ({ suggestions: [] }));
    if (!signal.aborted) offer(answer.suggestions);
  }, SUGGEST_AFTER_MS);
}

function accept({ kind, q }) {
  setText(q);
  if (kind === "sql") suggestSoon();
  else field.form.requestSubmit();
}

field.addEventListener("input", () => {
  showProblem(null);
  suggestSoon();
});
field.addEventListener("blur", closeSuggestions);
field.form.addEventListener("submit", closeSuggestions);
// Keeps the focus in the box, whose blur would close the list before the click.
list.addEventListener("mousedown", (event) => event.preventDefault());
field.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  const step = suggestions.length && { ArrowDown: 1, ArrowUp: -1 }[event.key];
  const places = suggestions.length + 1;
  if (step) highlight(((active + 1 + step + places) % places) - 1);
  else if (event.key === "Escape") closeSuggestions();
  else if (event.key !== "Enter" || event.shiftKey) return;
  else if (active >= 0) accept(suggestions[active]);
  else field.form.requestSubmit();
  event.preventDefault();
});
