// A piano keyboard that writes note names.
import { fill, html, quiet } from "./dom.js";
import { strike } from "./sound.js";
import { noteName } from "./words.js";

const LOWEST = 55;
const HIGHEST = 84;
const MIDDLE_C = 60;
// By position, so that the rows are the same on any layout.
const COMPUTER_KEYS = [..."AWSEDFTGYHUJKOLP"].map((letter) => `Key${letter}`);

/** Fill a panel with keys. Returns the key that takes the focus. */
export function buildPiano(panel, { onNote, onUndo, onClear }) {
  const pitches = Array.from({ length: HIGHEST - LOWEST + 1 }, (_, step) => LOWEST + step);
  const keys = pitches.map((pitch) => {
    const name = noteName(pitch);
    return html("button", {
      type: "button",
      class: name.includes("#") ? "key black" : "key white",
      "aria-label": name,
      tabindex: pitch === MIDDLE_C ? 0 : -1,
      onclick: () => press(pitch),
    }, pitch % 12 === 0 && name);
  });

  function press(pitch) {
    const key = keys[pitch - LOWEST];
    key.classList.add("down");
    setTimeout(() => key.classList.remove("down"), 160);
    strike(pitch);
    onNote(noteName(pitch));
  }

  function onkeydown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) keys[keys.indexOf(event.target) + step]?.focus();
    else if (event.key === "Backspace") onUndo();
    else if (!COMPUTER_KEYS.includes(event.code)) return;
    else if (!event.repeat) press(MIDDLE_C + COMPUTER_KEYS.indexOf(event.code));
    event.preventDefault();
  }

  panel.addEventListener("keydown", onkeydown);
  fill(panel,
    html("div", { class: "keys" }, keys),
    html("div", { class: "row" },
      quiet("Play a few notes, in any key.", matchMedia("(pointer: fine)").matches && " The row of letters from A to L plays too."),
      html("button", { type: "button", onclick: onUndo }, "Undo"),
      html("button", { type: "button", onclick: onClear }, "Clear")));
  return keys[MIDDLE_C - LOWEST];
}
