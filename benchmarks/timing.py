"""How well tempo and metre are estimated, on songs whose own are hidden."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from benchmarks.data import DATA, demo_library, stored_songs
from modulo7 import Song, read
from modulo7.music import Metre, Voice
from modulo7.music.pulse import CLOCK_BPM, find_timing

SAMPLE = 1_000


def played(song: Song, random_state: np.random.Generator, unsteadiness: float) -> Song:
    """Keep only a song's clock times, at its opening tempo, each off by about `unsteadiness` seconds."""
    stretch = CLOCK_BPM / song.tempos[0].bpm
    voices = tuple(
        Voice.of(
            voice.name,
            voice.pitches,
            1 + voice.onsets * stretch + random_state.normal(0, unsteadiness * CLOCK_BPM / 60, len(voice)),
            voice.durations * stretch,
        )
        for voice in song.voices
    )
    return Song(voices=voices, performed=True)


def family(metre: Metre | None) -> str | None:
    return metre and ("compound" if metre.is_compound else "triple" if metre.beats == 3 else "duple")


def report_metre(label: str, songs: list[Song], hidden: Iterable[Song]) -> None:
    truths = [song.metres[0] for song in songs]
    found = [find_timing(song).metre for song in hidden]
    for name, view in (("signature", str), ("duple, triple or compound", family)):
        right = np.mean([view(one) == view(truth) for one, truth in zip(found, truths, strict=True)])
        commonest = max(Counter(map(view, truths)).values()) / len(songs)
        print(f"{label} ({len(songs)}): {name} {right:.0%}; always the commonest {commonest:.0%}")


def report_tempo(label: str, songs: list[Song], hidden: Iterable[Song]) -> None:
    truths = np.array([song.tempos[0].bpm for song in songs])
    found = np.array([find_timing(song).tempo or np.nan for song in hidden])
    for name, guesses in (("estimate", found), ("always 120", 120)):
        ratios = guesses / truths
        errors = np.abs(np.log(ratios[:, None] * (1, 2, 3, 1 / 2, 1 / 3)))
        close, related = np.mean(errors[:, 0] < np.log(1.04)), np.mean(errors.min(axis=1) < np.log(1.04))
        print(
            f"{label} ({len(songs)}), {name}: within 4% {close:.0%}; allowing a factor of 2 or 3"
            f" {related:.0%}; within 25% {np.mean(errors[:, 0] < np.log(1.25)):.0%}"
        )


def measure(corpus: list[Song]) -> None:
    corpus = sorted(
        (song for song in corpus if song.voices and song.metres), key=lambda s: (s.path, s.position)
    )
    scores = random.Random(0).sample(corpus, SAMPLE)
    barred = [replace(song, metres=(), source="") for song in scores]
    report_metre("Scores with bar lines", scores, barred)
    report_metre("Scores without", scores, (replace(song, bars=None) for song in barred))

    marked = [song for song in corpus if song.tempos]
    # One tune book holds most of the corpus's tempo marks, and would decide the figure alone.
    for label, songs in (
        ("Aird's Airs", [song for song in marked if "airdsAirs" in song.path][::4]),
        ("Other scores", [song for song in marked if "airdsAirs" not in song.path]),
    ):
        report_tempo(label, songs, (replace(song, tempos=()) for song in songs))
        random_state = np.random.default_rng(0)
        performances = [played(song, random_state, 0.015) for song in songs]
        report_tempo(f"{label}, played", songs, performances)
        report_metre(f"{label}, played", songs, performances)

    pop = [song for path in sorted((DATA / "pop909").glob("*.mid")) for song in read(path)]
    pop = [song for song in pop if len(song.tempos) == 1]
    report_tempo("POP909", pop, (played(song, np.random.default_rng(0), 0) for song in pop))


if __name__ == "__main__":
    with demo_library() as library:
        measure([song for _, song in stored_songs(library)])
