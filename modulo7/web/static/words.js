// How values are worded.

export const PITCH_CLASSES = ["C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B"];

export const noteName = (pitch) => PITCH_CLASSES[pitch % 12] + (Math.floor(pitch / 12) - 1);

export const tuneText = (pitches) => pitches.map(noteName).join(" ");

export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);

export const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

const FIELD_NAMES = { time_signature: "Metre", source: "Format", satb: "SATB", num_voices: "Voices", num_notes: "Notes" };
const FORMATS = { abc: "ABC", midi: "MIDI", musicxml: "MusicXML", mei: "MEI", mp3: "MP3" };
const LANGUAGES = new Intl.DisplayNames("en", { type: "language" });

export const fieldName = (name) => FIELD_NAMES[name] ?? capital(name.replaceAll("_", " "));

export function fieldValue(name, value) {
  if (value == null) return "";
  if (Array.isArray(value)) return value.map((one) => fieldValue(name, one)).join(", ");
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (typeof value === "number") return String(Number(value.toFixed(2)));
  if (["source", "format"].includes(name)) return FORMATS[value] ?? capital(value);
  if (name === "language" && /^[a-z]{2,3}$/.test(value)) return LANGUAGES.of(value);
  if (name.endsWith("key")) return value.replace(/^([A-G])b/, "$1♭").replace(/^([A-G])#/, "$1♯");
  return ["raga", "thaat"].includes(name) ? capital(value) : String(value);
}

/** One line that says what a song is. */
export const songLine = (fields) =>
  dotted(...["composer", "artist", "raga", "key", "time_signature", "source"].map((name) => fieldValue(name, fields[name])));
