// The ways to ask: typing, playing, humming and giving a file.
import { about } from "./api.js";
import * as box from "./box.js";
import { announce, byId, icon } from "./dom.js";
import { buildPiano } from "./piano.js";
import { record } from "./recorder.js";
import { current, go, href } from "./route.js";
import { silence } from "./sound.js";

const NOTE = /^[A-G][#b]?\d$/;
const FEWEST_NOTES = 4;
const PAUSE_MS = 700;

/** The files given since the page was opened, by the `upload` in a view's URL. */
export const uploads = new Map();

async function searchByFile(file) {
  const most = await about().then((known) => known.max_upload_bytes, () => Infinity);
  if (file.size > most) return box.showProblem(`${file.name} is over the limit of ${Math.round(most / 2 ** 20)} MB.`);
  const upload = Date.now().toString(36);
  const recording = /^(audio|video)\//.test(file.type) && !file.type.includes("mid");
  uploads.set(upload, file);
  go(href({ upload, mode: recording ? "melody" : "similar" }));
}

function connectTyping() {
  byId("submit").append(icon("search"));
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    const { q, mode, filter } = current();
    const typed = box.text();
    go(href(typed.trim() ? { q: typed, mode: typed === q ? mode : null, filter } : { view: "browse", filter }));
  });
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target.matches("textarea, input, select")) return;
    event.preventDefault();
    box.focus();
  });
}

function connectPiano() {
  const [toggle, panel] = [byId("show-piano"), byId("piano")];
  let timer, lastSearch;
  const played = () => {
    const words = box.text().trim().split(/\s+/);
    return words.every((word) => NOTE.test(word)) ? words : [];
  };
  const write = (notes) => {
    box.setText(notes.join(" "));
    clearTimeout(timer);
    if (notes.length < FEWEST_NOTES) return;
    timer = setTimeout(() => {
      // One tune, however often it grows, is one step for Back.
      go(href({ q: box.text(), mode: "melody", filter: current().filter }), { replace: location.href === lastSearch });
      lastSearch = location.href;
    }, PAUSE_MS);
  };
  for (const type of ["route", "popstate", "input"]) addEventListener(type, () => clearTimeout(timer));
  const middleC = buildPiano(panel, {
    onNote: (note) => write([...played(), note]),
    onUndo: () => write(played().slice(0, -1)),
    onClear: () => write([]),
  });
  toggle.prepend(icon("piano"));
  toggle.addEventListener("click", () => {
    panel.hidden = !panel.hidden;
    toggle.setAttribute("aria-expanded", !panel.hidden);
    if (panel.hidden) return;
    middleC.parentElement.scrollLeft = 3 * middleC.offsetWidth;
    middleC.focus();
  });
}

function connectHumming() {
  const button = byId("hum");
  const label = button.firstElementChild;
  let recording;
  button.prepend(icon("microphone"));
  button.addEventListener("click", async () => {
    if (recording) return recording.abort();
    recording = new AbortController();
    silence();
    box.showProblem(null);
    button.setAttribute("aria-pressed", true);
    announce("Hum or whistle the tune, then press again to search.");
    try {
      searchByFile(await record(recording.signal, (secondsLeft, loudness) => {
        label.textContent = `Stop and search (${secondsLeft} s)`;
        button.style.setProperty("--level", Math.sqrt(Math.abs(loudness)));
      }));
    } catch (error) {
      box.showProblem(error.message);
    }
    recording = null;
    label.textContent = "Hum";
    button.setAttribute("aria-pressed", false);
  });
}

function connectFiles() {
  const [chooser, overlay] = [byId("file"), byId("drop")];
  byId("choose").prepend(icon("file"));
  byId("choose").addEventListener("click", () => chooser.click());
  chooser.addEventListener("change", () => {
    if (chooser.files.length) searchByFile(chooser.files[0]);
    chooser.value = "";
  });
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    overlay.hidden = false;
  });
  addEventListener("dragleave", () => (overlay.hidden = true));
  addEventListener("drop", (event) => {
    overlay.hidden = true;
    if (!event.dataTransfer.files.length) return;
    event.preventDefault();
    searchByFile(event.dataTransfer.files[0]);
  });
}

export function connectInputs() {
  connectTyping();
  connectPiano();
  connectHumming();
  connectFiles();
}
