// One result: a song, a raga, or the rows of a `group by`.
import { facts, html, marked, quiet } from "./dom.js";
import { engraving, inOneVoice, moreLikeThis, songPlayer } from "./music.js";
import { href } from "./route.js";
import { count, dotted, fieldName, fieldValue, songLine } from "./words.js";

const OPENING = { start: 0, end: 11.9 };
const HEARD_OPENING = { start: 0, end: 63.9 };
const MOST_QUARTERS = 32;
const MOST_LINES = 3;

function place({ voice, bars, onsets }, fields) {
  const span = bars && (bars[0] === bars[1] ? `Bar ${bars[0]}` : `Bars ${bars[0]}–${bars[1]}`);
  const cut = onsets[1] - onsets[0] > MOST_QUARTERS && "the start is shown";
  return dotted(span, cut, fields.num_voices > 1 && (/^\d+$/.test(voice) ? `voice ${voice}` : voice));
}

/** `origin` is the query, which the song's page aligns it with. `columns` are the words of a SQL query. */
export function songHit(hit, { origin, measures, scored, columns }) {
  const { match, fields } = hit;
  const values = columns.filter((name) => typeof fields[name] === "number").map((name) => [fieldName(name), fieldValue(name, fields[name])]);
  const passage = match && { start: match.onsets[0], end: match.onsets[1] };
  const shown = () => {
    if (match) return { start: passage.start, end: Math.min(passage.end, passage.start + MOST_QUARTERS), voice: match.voice };
    return fields.num_voices > 1 ? inOneVoice(hit, OPENING) : OPENING;
  };
  return html("li", { class: "card hit" },
    html("div", { class: "heading" },
      html("h2", {}, html("a", { href: href({ song: hit.id, ...origin }) }, hit.title)),
      scored && hit.score != null && html("span", { class: "badge", title: "Score" }, hit.score.toFixed(2))),
    quiet(songLine(fields), fields.damaged && " · partly recovered", fields.transcribed && " · transcribed by machine"),
    values.length && facts(values),
    hit.highlights.slice(0, MOST_LINES).map((line) => html("p", { class: "lyric" }, marked(line.text, line.spans))),
    fields.num_notes > 0 && engraving(hit, shown, match?.notes),
    html("div", { class: "row" },
      fields.num_notes > 0 && songPlayer(hit, passage || HEARD_OPENING),
      moreLikeThis(hit, measures),
      match && html("span", { class: "quiet where" }, place(match, fields))));
}

export const ragaHit = ({ title, fields }) =>
  html("li", { class: "card hit" },
    html("div", { class: "heading" },
      html("h2", {}, html("a", { href: href({ raga: title }) }, title)),
      html("span", { class: "badge" }, "Raga")),
    quiet(dotted(
      fields.thaat && `${fieldValue("thaat", fields.thaat)} thaat`,
      fields.jati,
      fields.compositions && count(fields.compositions, "composition"))),
    fields.notes && html("p", { class: "sargam" }, fields.notes));

export function groupTable(groups) {
  const columns = [...new Set(groups.flatMap((group) => Object.keys(group.fields)))];
  return html("table", { class: "card" },
    html("tr", {}, columns.map((name) => html("th", { class: "label", scope: "col" }, fieldName(name)))),
    groups.map(({ fields }) => html("tr", {}, columns.map((name) => html("td", {}, fieldValue(name, fields[name]) || "–")))));
}
