"""Notes and chords from a chromagram, whose rows give the strength of each pitch class from C up.

A row is named for the template that leaves the least of its energy outside (the thesis's B.2 and B.3).
Single notes are templates too, so no threshold chooses between a note and a chord, and scale does not matter.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.errors import ReadError
from modulo7.music.pitch import nearest_spelling, spelling_name
from modulo7.music.voice import Voice

# Semitones above the root.
QUALITIES = {
    "note": (0,),
    "major": (0, 4, 7),
    "minor": (0, 3, 7),
    "diminished": (0, 3, 6),
    "augmented": (0, 4, 8),
    "dominant seventh": (0, 4, 7, 10),
    "major seventh": (0, 4, 7, 11),
    "minor seventh": (0, 3, 7, 10),
    "half-diminished seventh": (0, 3, 6, 10),
    "diminished seventh": (0, 3, 6, 9),
}
SILENCE = -1
_MIDDLE_C = 60
_HARMONICS = np.arange(1, 9)
# Each harmonic is this much of the one below: from a pure tone to a bright one.
_DECAYS = (0.0, 0.45, 0.7)


class Harmony(NamedTuple):
    """A note or a chord: the pitch class of its root, and one of `QUALITIES`."""

    root: int
    quality: str

    @property
    def pitches(self) -> tuple[int, ...]:
        """MIDI numbers in root position, from the octave of middle C: chroma has no octaves."""
        return tuple(_MIDDLE_C + self.root + step for step in QUALITIES[self.quality])

    def __str__(self) -> str:
        name = spelling_name(int(nearest_spelling(self.root, signature=0)))
        return name if self.quality == "note" else f"{name} {self.quality}"


HARMONIES = tuple(Harmony(root, quality) for quality in QUALITIES for root in range(12))


class Transcription(NamedTuple):
    """A voice, and how well its notes and chords fit the chroma, from 0 to 1."""

    voice: Voice
    confidence: float


def _directions(rows: NDArray[np.float64]) -> NDArray[np.float64]:
    """Remove what all pitch classes share, as noise and drums add it, and scale rows to a length of 1."""
    centred = rows - rows.mean(axis=-1, keepdims=True)
    lengths = np.linalg.norm(centred, axis=-1, keepdims=True)
    is_pitched = lengths > 1e-6 * np.abs(rows).max(axis=-1, keepdims=True)
    return np.where(is_pitched, centred, 0) / np.where(is_pitched, lengths, 1)


def _templates(decay: float) -> NDArray[np.float64]:
    classes = np.rint(12 * np.log2(_HARMONICS)).astype(int) % 12
    tone = np.bincount(classes, decay ** (_HARMONICS - 1), minlength=12)
    return _directions(np.array([sum(np.roll(tone, pitch) for pitch in one.pitches) for one in HARMONIES]))


_TEMPLATES = np.array([_templates(decay) for decay in _DECAYS])
# Each harmony's pitches, padded with 0. The last row is that of silence.
_PITCHES = np.array([(*one.pitches, 0, 0, 0)[:4] for one in HARMONIES] + [(0,) * 4])


def _checked(chroma: ArrayLike) -> NDArray[np.float64]:
    rows = np.asarray(chroma, dtype=np.float64)
    if rows.ndim != 2 or rows.shape[1] != 12 or not np.isfinite(rows).all():
        raise ReadError("chroma must be rows of 12 finite numbers")
    return rows


def recognise(chroma: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """Return each row's place in `HARMONIES` (`SILENCE` if it is flat), and its share of energy inside that.

    Augmented triads and diminished sevenths have several names: the root is the strongest of their notes.
    """
    rows = _checked(chroma)
    directions = _directions(rows)
    fits = np.zeros((len(rows), len(HARMONIES)))
    for templates in _TEMPLATES:
        np.maximum(fits, directions @ templates.T, out=fits)
    best = (fits + 1e-9 * directions[:, _PITCHES[:-1, 0] % 12]).argmax(axis=1)
    return np.where(directions.any(axis=1), best, SILENCE), np.minimum(fits.max(axis=1) ** 2, 1)


def transcribe(chroma: ArrayLike, edges: ArrayLike, name: str = "chroma") -> Transcription:
    """Return the notes and chords of rows that last from each of `edges` to the next, in quarter notes.

    Neighbouring rows with the same harmony are one held note or chord.
    """
    found, fits = recognise(chroma)
    times = np.asarray(edges, dtype=np.float64)
    if times.shape != (len(found) + 1,) or not np.isfinite(times).all() or (np.diff(times) < 0).any():
        raise ReadError("the chroma's times must rise, and bound each of its rows")
    lengths = np.diff(times)
    sounding = lengths * (found != SILENCE)
    confidence = float(fits @ sounding / sounding.sum()) if sounding.any() else 0.0
    found, starts = found[lengths > 0], times[:-1][lengths > 0]
    changes = np.flatnonzero(np.diff(found, prepend=SILENCE - 1))
    onsets, pitches = starts[changes], _PITCHES[found[changes]]
    durations = np.diff(onsets, append=times[-1])
    held = np.nonzero(pitches)[0]
    return Transcription(Voice.of(name, pitches[pitches > 0], onsets[held], durations[held]), confidence)
