// A stored song as notation and as sound, and the way to songs like it.
import { api, apiUrl, songPath } from "./api.js";
import { fill, html, quiet, whenNear } from "./dom.js";
import { go, href } from "./route.js";
import { playButton } from "./sound.js";
import { fieldName } from "./words.js";

const MOST_MARKS = 200;

export const notesOf = (song) =>
  song.voices.flatMap(({ pitches, onsets, durations }, voice) =>
    pitches.map((pitch, place) => ({ pitch, onset: onsets[place], duration: durations[place], voice })));

/** Plays a passage, given as the API's `start` and `end`. */
export const songPlayer = ({ id, title }, passage) =>
  playButton(title, async () => {
    const song = await api(songPath(id), passage);
    return { notes: notesOf(song).filter((note) => note.onset >= passage.start), tempo: song.tempo };
  });

/** A passage in only the first voice that sounds in it, so that a symphony's result is as short as a song's. */
export async function inOneVoice({ id }, passage) {
  const { voices } = await api(songPath(id), passage).catch(() => ({ voices: [] }));
  return { ...passage, voice: (voices.find((voice) => voice.pitches.length) ?? voices[0])?.name };
}

/** Notation, as an image so that nothing in it can run. `passage` is called once it nears the screen. */
export function engraving({ id, title }, passage, marks = []) {
  const figure = html("figure", { class: "score skeleton" });
  const mark = marks.slice(0, MOST_MARKS).map((note) => note.join(":")).join(",");
  return whenNear(figure, async (width) => {
    const view = { ...await passage(), mark, width: Math.max(320, 40 * Math.floor(width / 40)) };
    fill(figure, html("img", {
      alt: `Notation of ${title}${mark ? ", with the matched notes coloured" : ""}`,
      src: apiUrl(`${songPath(id)}/score.svg`, view),
      onload: () => figure.classList.remove("skeleton"),
      onerror: () => fill(figure, quiet("This passage could not be engraved.")).classList.remove("skeleton"),
    }));
  });
}

export const measureOptions = (measures, chosen) =>
  measures.map(({ name, description }) =>
    html("option", { value: name, title: description, selected: name === chosen }, fieldName(name)));

/** A link for the usual measure, and a menu of all the others. */
export function moreLikeThis({ id, title }, measures) {
  const onchange = (event) => go(href({ like: id, by: event.target.value }));
  return html("span", { class: "split" },
    html("a", { class: "button", href: href({ like: id }) }, "More like this"),
    html("select", { "aria-label": `Songs like ${title} by another measure`, onchange },
      html("option", { value: "", disabled: true, selected: true }, "by…"),
      measureOptions(measures)));
}
