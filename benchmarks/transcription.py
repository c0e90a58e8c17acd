"""Transcription: note F1 on vocadito, speed beside librosa's pYIN, and synthesised chords named right."""

import tempfile
import time
from pathlib import Path

import librosa
import mir_eval
import numpy as np
import soundfile

from benchmarks.data import DATA
from modulo7 import read
from modulo7.plugins.readers.audio.notes import segment
from modulo7.plugins.readers.audio.pitch import track_pitch
from tests.instruments import RATE, TIMBRES, chords, named_right

TRACKS = sorted((DATA / "vocadito").glob("*.wav"))


def f1(track, annotator, onsets, durations, pitches, offset_ratio):
    starts, hertz, lengths = np.loadtxt(
        track.with_name(f"{track.stem}_notes{annotator}.csv"), delimiter=","
    ).T
    return mir_eval.transcription.precision_recall_f1_overlap(
        np.c_[starts, starts + lengths],
        hertz,
        np.c_[onsets, onsets + durations],
        librosa.midi_to_hz(pitches),
        offset_ratio=offset_ratio,
    )[2]


def notes():
    heard = [segment(track_pitch(track)) for track in TRACKS]
    stored = [read(track)[0].voices[0] for track in TRACKS]
    for name, found in {
        "as sung": [(one.onsets, one.durations, one.heard) for one in heard],
        "in semitones": [(one.onsets / 2, one.durations / 2, one.pitches) for one in stored],
    }.items():
        for annotator in ("A1", "A2"):
            plain, strict = (
                np.mean([f1(track, annotator, *one, ratio) for track, one in zip(TRACKS, found, strict=True)])
                for ratio in (None, 0.2)
            )
            print(f"Note F1, {name}, {annotator}: {plain:.3f}, or {strict:.3f} with offsets")


def speed():
    samples, rate = librosa.load(TRACKS[0], sr=16_000)
    librosa.pyin(samples[:rate], fmin=65, fmax=2_093, sr=rate)
    start = time.process_time()
    read(TRACKS[0])
    middle = time.process_time()
    librosa.pyin(samples, fmin=65, fmax=2_093, sr=rate, frame_length=1_024, hop_length=256)
    ours, theirs = middle - start, time.process_time() - middle
    print(f"CPU seconds: {ours:.2f} from file to song, {theirs:.2f} for pYIN alone ({theirs / ours:.1f}x)")


def harmony():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "chords.mp3"
        for seed, timbre in enumerate(TIMBRES, 100):
            played, sound = chords(50, timbre, seed)
            soundfile.write(path, 0.8 * sound / np.abs(sound).max(), RATE)
            print(f"{timbre}: {sum(named_right(read(path)[0], played))} of {len(played)} chords")


if __name__ == "__main__":
    notes()
    speed()
    harmony()
