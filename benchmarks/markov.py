"""Tunes from a Markov model of real ones, as ABC books, to pad a collection to any size."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from modulo7 import Song

TICKS = 12
_NAMES = ["C", "^C", "D", "^D", "E", "F", "^F", "G", "^G", "A", "^A", "B"]
_PITCHES, _LONGEST, _MOST_NOTES = 128, 8 * TICKS, 200


def _token(pitch: int, ticks: int, bar_line: bool) -> bytes:
    octave = pitch // 12 - 5
    return f"{_NAMES[pitch % 12]}{chr(39) * octave}{',' * -octave}{ticks}{'|' * bar_line}".encode()


class Markov:
    """The next note is one of those that follow the same two degrees at that place in that metre."""

    def __init__(self, songs: Iterable[Song]) -> None:
        columns, self._sizes, self._words, metres = [], [], [], Counter()
        for song in songs:
            if not (song.voices and song.metres and song.bars and song.key) or song.performed:
                continue
            line, metre = song.voices[0].melody.take(slice(_MOST_NOTES)), song.time_signature
            metres[metre] += 1
            bars = song.bars.index_at(line.onsets)
            degrees = line.pitches - (song.key.pitch_class + 6) % 12 + 6
            ticks = np.clip(np.rint(np.diff(line.onsets, append=line.onsets[-1] + 1) * TICKS), 1, _LONGEST)
            places = np.rint((line.onsets - song.bars.onsets[bars]) * TICKS) % 256
            kind = np.full(len(line), list(metres).index(metre))
            columns.append(
                np.array([degrees, ticks, np.diff(bars, append=10**6) > 0, places, kind], np.int64)
            )
            self._sizes.append(len(line))
            self._words += re.findall(r"[A-Za-z]{3,}", song.title)
        self._metres = list(metres)
        self._degrees, self._ticks, self._bar_lines, places, self._kinds = np.hstack(columns)
        self._starts = np.cumsum(self._sizes) - self._sizes
        next_places = np.roll(places, -1)
        contexts = ((self._kinds * 256 + next_places) * _PITCHES + self._degrees) * _PITCHES + np.roll(
            self._degrees, 1
        )
        _, self._contexts, self._counts = np.unique(contexts, return_inverse=True, return_counts=True)
        self._members, self._firsts = np.argsort(self._contexts), self._counts.cumsum() - self._counts
        grid = np.ndindex(_PITCHES, _LONGEST + 1, 2)
        self._tokens = np.array([_token(*cell) for cell in grid]).reshape(_PITCHES, _LONGEST + 1, 2)

    def write_book(self, path: Path, count: int, seed: int) -> None:
        rng = np.random.default_rng(seed)
        notes = np.empty((count, _MOST_NOTES), np.int64)
        notes[:, 0] = rng.choice(self._starts, count)
        for step in range(1, _MOST_NOTES):
            context = self._contexts[notes[:, step - 1]]
            alike = self._members[self._firsts[context] + rng.integers(self._counts[context])]
            notes[:, step] = (alike + 1) % len(self._degrees)
        pitches = np.clip(self._degrees[notes] + rng.integers(-3, 8, (count, 1)), 0, _PITCHES - 1)
        tokens = self._tokens[pitches, self._ticks[notes], self._bar_lines[notes]]
        sizes, titles = (
            np.maximum(rng.choice(self._sizes, count), 20),
            rng.integers(len(self._words), size=(count, 3)),
        )
        with path.open("wb") as book:
            book.write(b"%%propagate-accidentals not\n\n")
            for tune in range(count):
                title = " ".join(self._words[word] for word in titles[tune])
                metre = self._metres[self._kinds[notes[tune, 0]]]
                book.write(f"X:{tune + 1}\nT:{title}\nM:{metre}\nL:1/{4 * TICKS}\nK:none\n".encode())
                book.write(tokens[tune, : sizes[tune]].tobytes().replace(b"\0", b"") + b"\n\n")
