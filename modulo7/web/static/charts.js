// A song drawn as a piano roll and as histograms.
import { html, quiet, svg, whenNear } from "./dom.js";
import { notesOf } from "./music.js";
import { PITCH_CLASSES, noteName } from "./words.js";

const QUARTER = 26;
const ROW = 7;
const MARGIN = 32;
const INTERVALS = ["P1", "m2", "M2", "m3", "M3", "P4", "TT", "P5", "m6", "M6", "m7", "M7"];
const HISTOGRAMS = {
  pitch_duration_histogram: ["Pitches, by duration", PITCH_CLASSES],
  tonal_histogram: ["Intervals, by count", INTERVALS],
  tonal_duration_histogram: ["Intervals, by duration", INTERVALS],
};

export function pianoRoll(song, marks) {
  const notes = notesOf(song);
  const pitches = [...new Set(notes.map((note) => note.pitch))];
  const [low, high] = [Math.max(0, Math.min(...pitches) - 3), Math.max(...pitches) + 4];
  const end = notes.reduce((latest, note) => Math.max(latest, note.onset + note.duration), 0);
  const x = (onset) => MARGIN + onset * QUARTER;
  const y = (pitch) => (high - pitch) * ROW;
  const [width, height] = [x(end) + ROW, y(low) + ROW];
  const key = (onset, pitch) => `${onset.toFixed(2)}:${pitch}`;
  const matched = new Set(marks.map((mark) => key(...mark)));
  const rows = Array.from({ length: high - low + 1 }, (_, step) => low + step);
  const drawing = svg("svg", { width, height, role: "img", "aria-label": `Piano roll of ${song.title}` },
    rows.filter((pitch) => noteName(pitch).includes("#")).map((pitch) =>
      svg("rect", { class: "lane", x: MARGIN, y: y(pitch), width, height: ROW })),
    rows.filter((pitch) => pitch % 12 === 0).map((pitch) => svg("text", { x: 2, y: y(pitch) + ROW }, noteName(pitch))),
    song.bars.filter((bar) => bar.onset <= end).map((bar) => [
      svg("line", { x1: x(bar.onset), x2: x(bar.onset), y2: height }),
      svg("text", { x: x(bar.onset) + 3, y: 11 }, String(bar.number)),
    ]),
    notes.map(({ pitch, onset, duration, voice }) => svg("rect", {
      class: matched.has(key(onset, pitch)) ? "matched" : "note",
      x: x(onset), y: y(pitch), width: Math.max(2, duration * QUARTER - 1), height: ROW, rx: 2,
      opacity: matched.has(key(onset, pitch)) ? 1 : 1 - 0.18 * (voice % 4),
    })));
  const roll = html("div", { class: "roll", tabindex: 0 }, drawing);
  return [
    whenNear(roll, (visible) => (roll.scrollLeft = x(marks[0]?.[0] ?? 0) - visible / 4)),
    song.truncated && quiet(`The roll and the player stop after the first ${notes.length.toLocaleString("en")} notes.`),
  ];
}

export const histograms = (song) =>
  Object.entries(HISTOGRAMS).filter(([name]) => song.histograms[name]).map(([name, [caption, labels]]) => {
    const shares = song.histograms[name];
    const column = (share, place) => {
      const bar = html("span", { class: "bar" });
      const text = `${labels[place]}: ${Math.round(100 * share)}%`;
      bar.style.height = `${(5.5 * share) / Math.max(...shares)}rem`;
      return html("li", { title: text, "aria-label": text }, bar, labels[place]);
    };
    return html("figure", { class: "histogram" },
      html("figcaption", { class: "label" }, caption), html("ol", {}, shares.map(column)));
  });
