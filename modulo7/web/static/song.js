// A song's page.
import { about, api, songPath } from "./api.js";
import { histograms, pianoRoll } from "./charts.js";
import { facts, html, quiet, section } from "./dom.js";
import { engraving, moreLikeThis, notesOf } from "./music.js";
import { href } from "./route.js";
import { playButton } from "./sound.js";
import { count, dotted, fieldName, fieldValue, songLine } from "./words.js";

const CHIEF_FIELDS = ["key", "time_signature", "tempo", "num_voices", "num_notes", "max_range", "language", "tala",
  "happiness_index", "sadness_index", "power_index", "melodic_repeatability"];

function alignmentSection(song, alignment, route) {
  if (alignment.error) return section("Alignment", quiet(alignment.error));
  const { rows, voice, transposition, notes } = alignment;
  const passage = () => ({ start: notes[0][0], end: notes.at(-1)[0], voice });
  return section(route.like ? ["Alignment with ", html("a", { href: href({ song: route.like }) }, "the other song")] : "Alignment with your tune",
    quiet(dotted(
      `${rows.filter((row) => row.same).length} of ${count(rows.length, "note")} agree`,
      song.voices.length > 1 && `voice ${voice}`,
      transposition && `transposed by ${count(Math.abs(transposition), "semitone")}`)),
    song.pages > 1 && notes.length && engraving(song, passage, notes),
    html("ol", { class: "alignment" },
      html("li", { class: "quiet" }, html("span", {}, "Query"), html("span", {}, "Song")),
      rows.map((row) => html("li", { class: row.same ? "same" : "differs" }, html("span", {}, row.query), html("span", {}, row.song)))));
}

function musicSection(song, route, marks) {
  const page = Math.min(song.pages, Math.max(1, Number.parseInt(route.page, 10) || 1));
  const roll = route.show === "roll";
  const link = (id, text, changes, chosen) =>
    html("a", { id, class: "button", href: href({ ...route, ...changes }), "aria-current": chosen && "true" }, text);
  return html("section", { class: "card" },
    html("div", { class: "row" },
      link("show-score", "Score", { show: null }, !roll),
      link("show-roll", "Piano roll", { show: "roll" }, roll),
      !roll && song.pages > 1 && html("nav", { class: "row where", "aria-label": "Pages of the score" },
        page > 1 && link("earlier", "Previous", { page: page - 1 }),
        quiet(`Page ${page} of ${song.pages}`),
        page < song.pages && link("later", "Next", { page: page + 1 }))),
    roll ? pianoRoll(song, marks) : engraving(song, () => ({ page }), marks));
}

function featureSection(song, described) {
  const pair = (name) => {
    const estimated = song.fields[`${name}_source`] === "estimated" ? " (estimated)" : "";
    const hint = described.find((field) => field.name === name)?.description;
    return [fieldName(name), fieldValue(name, song.fields[name]) + estimated, hint];
  };
  const others = Object.keys(song.fields).filter((name) => !CHIEF_FIELDS.includes(name)).sort();
  const metadata = Object.entries(song.metadata).map(([name, value]) => [fieldName(name), value]);
  return section("Features",
    facts(CHIEF_FIELDS.map(pair)),
    html("details", {},
      html("summary", { class: "quiet" }, "Every feature and detail"),
      facts([...others.map(pair), ...metadata, ["File", song.path], ["Id", song.id]])));
}

export async function songView(route, signal) {
  const { q, like } = route;
  const path = songPath(route.song);
  const [song, { measures, fields }, alignment] = await Promise.all([
    api(path, {}, { signal }),
    about(),
    (q || like) && api(`${path}/alignment`, { q, like }, { signal }).catch((error) => ({ error: error.message })),
  ]);
  const notes = notesOf(song);
  const charts = histograms(song);
  const content = html("article", { class: "sheet" },
    html("div", { class: "title" },
      html("h1", {}, song.title),
      quiet(songLine(song.fields)),
      song.damage && quiet(`Only partly recovered: ${song.damage}`),
      html("div", { class: "row" },
        notes.length && playButton(song.title, () => ({ notes, tempo: song.tempo })),
        moreLikeThis(song, measures),
        song.fields.raga && html("a", { class: "button", href: href({ raga: song.fields.raga }) }, "About its raga"))),
    alignment && alignmentSection(song, alignment, route),
    notes.length && musicSection(song, route, alignment?.notes ?? []),
    song.lyrics && section("Lyrics", html("p", { class: "lyrics" }, song.lyrics)),
    featureSection(song, fields),
    charts.length && section("Histograms", html("div", { class: "histograms" }, charts)));
  return { title: song.title, content };
}
