// Recording from the microphone to a WAV file, which the server reads without ffmpeg.

const RATE = 16000;
const MOST_SECONDS = 15;

function wav(samples) {
  const header = new DataView(new ArrayBuffer(44));
  const bytes = 2 * samples.length;
  for (const [at, text] of [[0, "RIFF"], [8, "WAVEfmt "], [36, "data"]]) {
    new Uint8Array(header.buffer).set(new TextEncoder().encode(text), at);
  }
  for (const [at, value] of [[4, 36 + bytes], [16, 16], [24, RATE], [28, 2 * RATE], [40, bytes]]) {
    header.setUint32(at, value, true);
  }
  // Plain samples, one channel, two bytes a frame, 16 bits.
  for (const [at, value] of [[20, 1], [22, 1], [32, 2], [34, 16]]) header.setUint16(at, value, true);
  const body = Int16Array.from(samples, (sample) => Math.max(-1, Math.min(1, sample)) * 32767);
  return new File([header, body], "hum.wav", { type: "audio/wav" });
}

async function microphone() {
  if (!navigator.mediaDevices) throw new Error("Browsers record only on localhost or over HTTPS. Choose a file instead.");
  // Noise suppression takes a steady hum for noise.
  const audio = { echoCancellation: false, noiseSuppression: false };
  return navigator.mediaDevices.getUserMedia({ audio }).catch((error) => {
    const cause = error.name === "NotAllowedError" ? "This page may not use the microphone" : "No microphone answered";
    throw new Error(`${cause}. You can choose a recording with “File” instead.`);
  });
}

/** Record until `signal` aborts or time is up, reporting the seconds left and the loudness. Resolves to the file. */
export async function record(signal, onProgress) {
  const stream = await microphone();
  const context = new AudioContext();
  const meter = new AnalyserNode(context);
  context.createMediaStreamSource(stream).connect(meter);
  const recorder = new MediaRecorder(stream);
  const recorded = new Promise((resolve) => recorder.addEventListener("dataavailable", ({ data }) => resolve(data)));
  const wave = new Float32Array(meter.fftSize);
  const end = performance.now() + 1000 * MOST_SECONDS;
  const timer = setInterval(() => {
    const left = (end - performance.now()) / 1000;
    if (signal.aborted || left <= 0) return recorder.stop();
    meter.getFloatTimeDomainData(wave);
    onProgress(Math.ceil(left), Math.max(...wave));
  }, 80);
  recorder.start();
  const compressed = await recorded;
  clearInterval(timer);
  stream.getTracks().forEach((track) => track.stop());
  context.close();
  const decoded = await new OfflineAudioContext(1, 1, RATE).decodeAudioData(await compressed.arrayBuffer()).catch(() => {
    throw new Error("Nothing was recorded. Hum for a few seconds before you stop.");
  });
  return wav(decoded.getChannelData(0));
}
