// The page of all ragas, and the page of one.
import { api } from "./api.js";
import { facts, html, later, quiet, section } from "./dom.js";
import { ragaMap } from "./raga-map.js";
import { go, href } from "./route.js";
import { playButton } from "./sound.js";
import { capital, count, fieldValue } from "./words.js";

const SWARAS = "SrRgGmMPdDnN";
const SA = 61;
const NEIGHBOURS = 6;

const ragaLink = (name) => html("a", { href: href({ raga: name }) }, name);

const places = (signal) => api("ragas/map", {}, { signal }).then((map) => map.places);

/** Swaras as the catalogue writes them: a mark before one lowers it an octave, and a mark after raises it. */
function phraseNotes(phrase) {
  return [...phrase.matchAll(/('*)([A-Za-z])('*)/g)].map(([, low, swara, high], place) =>
    ({ pitch: SA + SWARAS.indexOf(swara) + 12 * (high.length - low.length), onset: place * 0.8, duration: 0.8 }));
}

const phraseRow = (name, phrase) => phrase &&
  html("li", {},
    html("div", {}, html("p", { class: "label" }, name), html("p", { class: "sargam" }, phrase)),
    playButton(phrase, () => ({ notes: phraseNotes(phrase) })));

/** The eight watches start at six in the morning. */
const hours = (prahar) => `${prahar} (${(3 + 3 * prahar) % 24}:00–${(6 + 3 * prahar) % 24 || 24}:00)`;

const rankedRagas = (hits, describe) =>
  html("ol", { class: "neighbours" }, hits.map((hit) =>
    html("li", {},
      html("div", { class: "heading" }, html("h3", {}, ragaLink(hit.title)), html("span", { class: "badge" }, hit.score.toFixed(2))),
      describe(hit.fields))));

export async function ragaView(route, signal) {
  const path = `ragas/${encodeURIComponent(route.raga)}`;
  const { title, fields } = await api(path, {}, { signal });
  const similar = api(`${path}/similar`, { limit: NEIGHBOURS }, { signal }).then((results) => results.hits);
  const comparison = ({ shares, differs }) => [shares && quiet(`Shares ${shares}.`), differs && quiet(`${capital(differs)}.`)];
  const notes = fields.notes?.split(" ") ?? [];
  const content = html("article", { class: "sheet" },
    html("div", { class: "title" },
      html("h1", {}, `Raga ${title}`),
      fields.aliases?.length && quiet(`Also called ${fields.aliases.join(", ")}`),
      html("ol", { class: "swaras", "aria-label": `Swaras: ${fields.notes}` }, [...SWARAS].map((swara) =>
        html("li", { class: notes.includes(swara) && "sung", "aria-hidden": "true" }, swara)))),
    html("div", { class: "pair" },
      section("Attributes",
        facts([
          ["Thaat", fieldValue("thaat", fields.thaat)], ["Jati", fields.jati], ["Vadi", fields.vadi],
          ["Samvadi", fields.samvadi], ["Prahar", fields.prahar?.map(hours).join(", ")],
          ["In this database", fields.compositions
            ? html("a", { href: href({ filter: `raga:${title}` }) }, count(fields.compositions, "composition"))
            : "no compositions"],
        ]),
        html("ul", { class: "phrases" },
          phraseRow("Aroha", fields.aroha), phraseRow("Avaroha", fields.avaroha),
          fields.pakad?.map((phrase, place) => phraseRow(place ? "" : "Pakad", phrase))),
        fields.catalogued && quiet("From a model-compiled catalogue. Where schools differ, it gives one form.")),
      section("Neighbours", later(similar.then((hits) => rankedRagas(hits, comparison))))),
    section("Map", later(Promise.all([places(signal), similar]).then(([all, hits]) =>
      ragaMap(all, title, hits.map((hit) => hit.title))))));
  return { title: `Raga ${title}`, content };
}

function identifier({ phrase }, signal) {
  const input = html("input", { id: "phrase", type: "search", value: phrase, placeholder: "G m d d P G m r r S", "aria-label": "A phrase in sargam", autocapitalize: "off" });
  const onsubmit = (event) => {
    event.preventDefault();
    go(href({ view: "ragas", phrase: input.value.trim() }));
  };
  const foreign = (fields) => quiet(fields.foreign ? `Lacks ${fields.foreign}` : "Has every swara of the phrase");
  return section("Which raga is this?",
    html("form", { class: "row", onsubmit }, input, html("button", {}, "Identify")),
    phrase && later(api("ragas/identify", { q: phrase, limit: 3 }, { signal }).then(({ hits, reading }) =>
      [reading && quiet(`Read as ${reading}`), rankedRagas(hits, foreign)])));
}

export async function ragasView(route, signal) {
  const all = await places(signal);
  const byThaat = Object.groupBy(all.toSorted((a, b) => a.name.localeCompare(b.name)), (place) => place.thaat ?? "without a thaat");
  const content = html("article", { class: "sheet" },
    html("h1", {}, count(all.length, "raga")),
    identifier(route, signal),
    section("Map", ragaMap(all)),
    section("By thaat", Object.keys(byThaat).sort().map((thaat) =>
      html("div", { class: "thaat" },
        html("h3", { class: "label" }, thaat),
        html("ul", { class: "row" }, byThaat[thaat].map(({ name }) => html("li", {}, ragaLink(name))))))));
  return { title: "Ragas", content };
}
