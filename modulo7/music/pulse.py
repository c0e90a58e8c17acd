"""A song's opening tempo and metre: as stated, or else estimated from its notes.

Both estimates rest on how well the accents and pitches of the opening match themselves some time
later. Music repeats itself after a beat, and more so after a bar.
"""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.music.metre import beat_strengths
from modulo7.music.song import Metre, Song

# What the quarter notes of a performance without a tempo stand for.
CLOCK_BPM = 120.0
MIN_ATTACKS = 12

_OPENING_QUARTERS = 128
_STEPS = 48
_PERIODS = np.geomspace(0.55, 3.2, 600)
_EASIEST_PERIOD = 1.05
_MIN_CLARITY = 0.1
_EASIEST_BEATS_PER_MINUTE, _EASIEST_NOTES_PER_MINUTE = 110, 220

Likeness = Callable[[ArrayLike], NDArray[np.float64]]


class Timing(NamedTuple):
    """The opening metre, and quarter notes per minute. Either is None if the notes do not tell."""

    metre: Metre | None
    tempo: float | None


def find_timing(song: Song) -> Timing:
    """Return what the song states, and estimate the rest."""
    metre = song.metres[0] if song.metres else None
    tempo = song.tempos[0].bpm if song.tempos else None
    if (metre and tempo) or not _has_enough_attacks(song):
        return Timing(metre, tempo)
    if not song.performed:
        metre = metre or _written_metre(song)
        return Timing(metre, tempo or _comfortable_tempo(song, metre))
    if metre and _follows_its_bars(song):
        return Timing(metre, CLOCK_BPM)
    if tempo and _is_quantised(song):
        return Timing(_metre_of_note_values(song), tempo)
    likeness = _self_likeness(song, CLOCK_BPM / (tempo or CLOCK_BPM), blur=0.04)
    if (beat := _beat_period(likeness)) is None:
        return Timing(metre, tempo)
    metre = metre or _metre_of_beat(likeness, beat, _divides_in_three(likeness, beat))
    return Timing(metre, tempo or round(CLOCK_BPM / beat * _beat_quarters(metre), 1))


def _has_enough_attacks(song: Song) -> bool:
    if any(len(voice.melody) >= MIN_ATTACKS for voice in song.voices):
        return True
    return len(song.notes.chord_starts) >= MIN_ATTACKS


def _beat_quarters(metre: Metre) -> float:
    return 4 / metre.unit * (3 if metre.is_compound else 1)


def _comfortable_tempo(song: Song, metre: Metre | None) -> float:
    """Guess a score's tempo, midway between an easy rate of beats and an easy rate of notes."""
    busiest = max((voice.melody for voice in song.voices), key=len)
    note = float(busiest.onsets[-1] + busiest.durations[-1] - busiest.onsets[0]) / len(busiest)
    beat = _beat_quarters(metre) if metre else 1
    return float(max(1, round(sqrt(_EASIEST_BEATS_PER_MINUTE * beat * _EASIEST_NOTES_PER_MINUTE * note))))


def _follows_its_bars(song: Song) -> bool:
    strengths = beat_strengths(song, song.notes.onsets)
    return strengths is not None and bool((strengths >= 2).mean() > 0.2) and _is_quantised(song)


def _is_quantised(song: Song) -> bool:
    """Whether most notes start on a sixteenth or a triplet eighth of the file's own beat."""
    places = song.notes.onsets[:, None] * (3, 4)
    return bool((np.abs(places - np.rint(places)) < 0.08).any(axis=1).mean() > 0.7)


def _written_metre(song: Song) -> Metre | None:
    """Read a score's metre off its bar lines, or off its note values if it has none."""
    if song.metadata.get("metre") == "free":
        return None
    if song.bars is None or len(song.bars) < 3:
        return _metre_of_note_values(song)
    lengths, counts = np.unique(np.diff(song.bars.onsets).round(3), return_counts=True)
    sixteenths = float(lengths[counts.argmax()]) * 4
    if counts.max() < counts.sum() / 2 or not sixteenths.is_integer() or not 0 < sixteenths <= 128:
        return None
    eighths = int(sixteenths) // 2
    if sixteenths % 2:
        return Metre(0.0, int(sixteenths), 16)
    if eighths % 2 or (eighths % 6 == 0 and _has_dotted_beat(_self_likeness(song))):
        return Metre(0.0, eighths, 8)
    in_halves = eighths % 4 == 0 and eighths > 8
    return Metre(0.0, eighths // 4, 2) if in_halves else Metre(0.0, eighths // 2, 4)


def _metre_of_note_values(song: Song) -> Metre:
    likeness = _self_likeness(song)
    if _has_dotted_beat(likeness):
        return _metre_of_beat(likeness, 1.5, compound=True)
    if np.median(np.diff(np.unique(song.notes.onsets))) >= 2:
        return _metre_of_beat(likeness, 2, compound=False)._replace(unit=2)
    return _metre_of_beat(likeness, 1, compound=False)


def _has_dotted_beat(likeness: Likeness) -> bool:
    return bool(likeness([1.5, 4.5]).mean() > likeness([1, 2, 4]).mean() + 0.02)


def _divides_in_three(likeness: Likeness, beat: float) -> bool:
    thirds, halves = likeness(np.array([1, 2, 4, 5]) * beat / 3), likeness(np.array([1, 3]) * beat / 2)
    return bool(thirds.mean() > halves.mean() + 0.05)


def _metre_of_beat(likeness: Likeness, beat: float, compound: bool) -> Metre:
    """Group beats in threes if the music recurs more after 3 and 6 of them than after 2, 4 and 8."""
    threes, twos = likeness(beat * np.array([3, 6])), likeness(beat * np.array([2, 4, 8]))
    triple = threes.mean() > twos.mean() + 0.01
    return Metre(0.0, 9 if triple else 6, 8) if compound else Metre(0.0, 3 if triple else 4, 4)


def _beat_period(likeness: Likeness) -> float | None:
    """Return the period after which the music recurs most, favouring those that are easy to tap."""
    clarity = likeness(_PERIODS[:, None] * (1, 2, 3, 4)).mean(axis=1)
    is_peak = (clarity >= np.roll(clarity, 1)) & (clarity >= np.roll(clarity, -1))
    ease = np.exp(-0.5 * np.log2(_PERIODS / _EASIEST_PERIOD) ** 2)
    best = (clarity * ease * is_peak).argmax()
    return float(_PERIODS[best]) if clarity[best] >= _MIN_CLARITY else None


def _self_likeness(song: Song, stretch: float = 1, blur: float = 0.02) -> Likeness:
    """Return the autocorrelation of the opening, by lag in quarter notes times `stretch`.

    One row holds each note's accent, which grows with its length, and twelve more hold the pitch
    classes. Onsets are blurred by `blur` quarters, since players are not exact.
    """
    notes = song.notes
    times = (notes.onsets - notes.onsets[0]) * stretch
    count = np.searchsorted(times, _OPENING_QUARTERS)
    steps = np.rint(times[:count] * _STEPS).astype(np.intp)
    accents = np.clip(notes.durations[:count] * stretch, 0.05, 2)
    rows = np.zeros((13, steps[-1] + _STEPS))
    np.add.at(rows, (12, steps), accents)
    np.add.at(rows, (notes.pitches[:count] % 12, steps), accents)
    size = 1 << (2 * rows.shape[1]).bit_length()
    power = (np.abs(np.fft.rfft(rows - rows.mean(axis=1, keepdims=True), size)) ** 2).sum(axis=0)
    power *= np.exp(-((2 * np.pi * blur * _STEPS * np.fft.rfftfreq(size)) ** 2))
    curve = np.fft.irfft(power)[: rows.shape[1]]
    # Longer lags overlap less of the music. Past half of it, too little is left to scale up.
    curve /= curve[0] * np.maximum(1 - np.arange(len(curve)) / len(curve), 0.5)
    lags = np.arange(len(curve)) / _STEPS
    return lambda wanted: np.interp(np.asarray(wanted, np.float64), lags, curve, right=0)
