// A small synthesiser, and the button that plays notes on it.
import { announce, fill, html, icon } from "./dom.js";

const LOOKAHEAD_SECONDS = 1.5;
let context, timbre, speakers, stopPlaying;

function wake() {
  if (!context) {
    context = new AudioContext();
    timbre = context.createPeriodicWave(new Float32Array(6), Float32Array.of(0, 1, 0.4, 0.2, 0.08, 0.04));
    speakers = new DynamicsCompressorNode(context);
    speakers.connect(context.destination);
  }
  context.resume();
}

function sound(pitch, start, seconds, output) {
  const tone = new OscillatorNode(context, { periodicWave: timbre, frequency: 440 * 2 ** ((pitch - 69) / 12) });
  const volume = new GainNode(context, { gain: 0 });
  volume.gain.setTargetAtTime(0.22, start, 0.004);
  volume.gain.setTargetAtTime(0.04, start + 0.02, 0.35);
  volume.gain.setTargetAtTime(0, start + Math.max(seconds, 0.05), 0.04);
  tone.connect(volume).connect(output);
  tone.start(start);
  tone.stop(start + seconds + 0.4);
}

export function strike(pitch) {
  wake();
  sound(pitch, context.currentTime, 0.45, speakers);
}

export function silence() {
  stopPlaying?.();
}

/** Play notes timed in quarters. They are scheduled a little at a time, since a symphony has too many. */
function play({ notes, tempo }, onEnd) {
  const quarter = 60 / (tempo || 108);
  const waiting = notes.toSorted((a, b) => b.onset - a.onset);
  const origin = context.currentTime + 0.08 - (waiting.at(-1)?.onset ?? 0) * quarter;
  const output = new GainNode(context);
  output.connect(speakers);
  let end = 0;
  const schedule = () => {
    while (waiting.length && origin + waiting.at(-1).onset * quarter < context.currentTime + LOOKAHEAD_SECONDS) {
      const { pitch, onset, duration } = waiting.pop();
      sound(pitch, origin + onset * quarter, duration * quarter, output);
      end = Math.max(end, origin + (onset + duration) * quarter);
    }
    if (!waiting.length && context.currentTime > end + 0.2) onEnd();
  };
  const timer = setInterval(schedule, 100);
  return () => {
    clearInterval(timer);
    output.gain.setTargetAtTime(0, context.currentTime, 0.02);
  };
}

/** A button that plays what `load` resolves to: `{notes, tempo}`. Only one plays at a time. */
export function playButton(title, load) {
  const button = html("button", { type: "button", class: "player" });
  const show = (playing, text = playing ? "Stop" : "Play") => {
    button.setAttribute("aria-label", `${text} ${title}`);
    button.classList.toggle("primary", playing);
    fill(button, icon(playing ? "stop" : "play"), text);
  };
  button.addEventListener("click", async () => {
    const wasPlaying = button.classList.contains("primary");
    silence();
    if (wasPlaying) return;
    wake();
    let halt;
    const stop = () => {
      halt?.();
      show(false);
      stopPlaying = null;
    };
    stopPlaying = stop;
    show(true);
    try {
      const music = await load();
      if (stopPlaying === stop) halt = play(music, stop);
    } catch (error) {
      if (stopPlaying !== stop) return;
      stop();
      show(false, "Could not play");
      announce((button.title = error.message));
    }
  });
  show(false);
  return button;
}
