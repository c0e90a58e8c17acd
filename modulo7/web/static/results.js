// The answer to any search: how it was read, its facets and its hits.
import { ApiError, about, api } from "./api.js";
import { html, icon, quiet, state } from "./dom.js";
import { groupTable, ragaHit, songHit } from "./hits.js";
import { uploads } from "./inputs.js";
import { measureOptions } from "./music.js";
import { go, href } from "./route.js";
import { playButton } from "./sound.js";
import { count, fieldName, fieldValue, tuneText } from "./words.js";

const PAGE_SIZE = 10;
const GROUPS_PAGE_SIZE = 100;
const FACET_VALUES = 6;
const MODES = { text: "words", sql: "SQL", melody: "a tune", meaning: "a meaning", similar: "a whole piece" };
const NOUNS = { songs: "song", ragas: "raga", hits: "result", groups: "group", count: "song" };
const ADVICE = {
  text: "Check the spelling, or try fewer words.",
  melody: "Try a longer or a different stretch of the tune. Any key will do.",
  sql: "Nothing meets every condition.",
};

const pageSize = (route) => (/^\s*select\b.*\bgroup\s+by\b/is.test(route.q ?? "") ? GROUPS_PAGE_SIZE : PAGE_SIZE);

async function ask(route, offset, signal) {
  const { q, mode, like, by, filter, upload, heard } = route;
  const page = { filter, offset, limit: pageSize(route) };
  if (!upload) return api("find", { q, mode, like, by, ...page }, { signal });
  const file = uploads.get(upload);
  if (!file && heard) return api("find", { q: heard, mode: "melody", ...page }, { signal });
  if (!file) throw new ApiError("Files are not kept once the page is closed or reloaded. Choose it again.", 404);
  const found = await api(mode === "melody" ? "melody" : "similar", { name: file.name, by, ...page }, { signal, file });
  if (found.tune && !signal.aborted) {
    // The notes stand in for the file when the URL is reloaded or shared.
    route.heard = tuneText(found.tune);
    history.replaceState(history.state, "", href(route));
  }
  return found;
}

const changed = (route, changes) => href({ ...route, page: null, ...changes });

function reading(found, route, measures) {
  const otherUse = found.mode === "similar" ? "melody" : "similar";
  const alternatives = route.upload ? (uploads.has(route.upload) ? [otherUse] : []) : found.alternatives;
  const notes = found.tune?.map((pitch, place) => ({ pitch, onset: place * 0.7, duration: 0.65 }));
  const onchange = (event) => go(changed(route, { by: event.target.value }));
  if (found.mode === "browse") return null;
  return html("div", { class: "row reading" },
    html("p", {},
      route.like ? "Like " : ["Read as ", html("strong", {}, MODES[found.mode]), found.reading && " · "],
      found.reading),
    notes && playButton("the tune that was sought", () => ({ notes })),
    found.mode === "similar" &&
      html("select", { id: "measure", "aria-label": "Measure", onchange }, measureOptions(measures, route.by ?? "melody")),
    alternatives.map((mode) => html("a", { href: changed(route, { mode, by: null }) }, `Read as ${MODES[mode]} instead`)));
}

function facets(found, route) {
  const choice = (field) => ({ value, count: songs }) => {
    const filter = `${field}:${value}`;
    const chosen = route.filter.includes(filter);
    const filters = chosen ? route.filter.filter((other) => other !== filter) : [...route.filter, filter];
    return html("li", {},
      html("a", { id: `facet-${filter}`, href: changed(route, { filter: filters }), "aria-current": chosen && "true" },
        html("span", {}, fieldValue(field, value)), html("span", { class: "quiet" }, songs.toLocaleString("en"))));
  };
  const groups = Object.entries(found.facets).filter(([, values]) => values.length).map(([field, values]) =>
    html("section", {},
      html("h2", { class: "label" }, fieldName(field)),
      html("ul", {}, values.slice(0, FACET_VALUES).map(choice(field))),
      values.length > FACET_VALUES && html("details", {},
        html("summary", { class: "quiet" }, "More"), html("ul", {}, values.slice(FACET_VALUES).map(choice(field))))));
  return groups.length && html("details", { class: "facets", open: matchMedia("(min-width: 761px)").matches },
    html("summary", {}, "Narrow these results"),
    groups,
    !found.exhaustive && quiet("Counted among the best hits."));
}

const chips = (route) =>
  route.filter.map((filter) => {
    const [field, value] = filter.split(/:(.*)/s);
    const text = `${fieldName(field)}: ${fieldValue(field, value)}`;
    const rest = route.filter.filter((other) => other !== filter);
    const address = changed(route, { filter: rest, view: route.q || route.like || route.upload ? null : "browse" });
    return html("a", { class: "button chip", href: address, "aria-label": `Remove ${text}` }, text, icon("close"));
  });

function hitList(found, route, measures) {
  if (found.kind === "count") return null;
  if (!found.hits.length) {
    const offer = (text, changes) => html("a", { class: "button", href: changed(route, changes) }, text);
    if (route.page > 1) return state("No more results", "This page is past the last one.", offer("First page", {}));
    if (route.filter.length) return state("Nothing found", "The filters leave nothing.", offer("Clear the filters", { filter: [] }));
    return state("Nothing found", ADVICE[found.mode] ?? "No song in this database comes close.");
  }
  if (found.kind === "groups") return groupTable(found.hits);
  const tune = found.mode === "melody" && (route.q ?? route.heard);
  const origin = tune ? { q: tune } : { like: route.like };
  const scored = ["melody", "similar", "meaning"].includes(found.mode);
  const columns = found.mode === "sql" ? [...new Set(route.q.toLowerCase().match(/\w+/g))] : [];
  return html("ol", { class: "hits" }, found.hits.map((hit) =>
    hit.kind === "raga" ? ragaHit(hit) : songHit(hit, { origin, measures, scored, columns })));
}

function pager(found, route, page, offset) {
  const last = offset + found.hits.length;
  const more = found.hits.length === pageSize(route) && (last < found.total || !found.exhaustive);
  const turn = (text, to) => html("a", { class: "button", href: changed(route, { page: to > 1 ? to : null }) }, text);
  return found.hits.length && (page > 1 || more) && html("nav", { class: "row pager", "aria-label": "Pages" },
    page > 1 && turn("Previous", page - 1), quiet(`${offset + 1}–${last}`), more && turn("Next", page + 1));
}

export async function resultsView(route, signal) {
  const page = Math.max(1, Number.parseInt(route.page, 10) || 1);
  const offset = (page - 1) * pageSize(route);
  const [found, { measures }] = await Promise.all([ask(route, offset, signal), about()]);
  const summary = (found.exhaustive || !found.total ? "" : "At least ") + count(found.total, NOUNS[found.kind]);
  const content = html("div", { class: "results" },
    html("div", { class: "summary" },
      reading(found, route, measures),
      html("div", { class: "row" }, html("h1", {}, summary), chips(route)),
      found.query && html("details", { class: "translation" },
        html("summary", { class: "quiet" }, "OpenSearch query"),
        html("pre", { class: "card", tabindex: 0 }, JSON.stringify(found.query, null, 2)))),
    html("div", { class: "list" }, hitList(found, route, measures), pager(found, route, page, offset)),
    facets(found, route));
  return { title: route.q ?? found.reading ?? "All songs", summary, content };
}
