"""Ticks as quarter notes, and the tempos, metres, key signatures and bars that lie on them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modulo7.errors import ReadError
from modulo7.limits import MAX_BARS
from modulo7.music import Bars, KeySignature, Metre, Tempo
from modulo7.music.time import snap
from modulo7.plugins.readers.midi.chunks import Track
from modulo7.plugins.readers.midi.events import KEY, METRE, TEMPO

Clock = Callable[[ArrayLike], NDArray[np.float64]]
Value = TypeVar("Value")

_DEFAULT_BPM = 120.0
_DEFAULT_METRE = Metre(0.0, 4, 4)
_SMPTE = 0x8000
_DROP_FRAME_RATE = 30_000 / 1001
_MAX_UNIT_POWER = 7


def clock(division: int, tracks: Sequence[Track]) -> Clock:
    """Return the function from ticks to quarter notes for a header's time division."""
    if not division & (0xFF if division & _SMPTE else 0xFFFF):
        raise ReadError("the MIDI header's time division is zero")
    if not division & _SMPTE:
        return lambda ticks: np.asarray(ticks) / division
    frames = 256 - (division >> 8)
    ticks_per_minute = 60 * (_DROP_FRAME_RATE if frames == 29 else frames) * (division & 0xFF)
    starts, bpms = np.array([(0, _DEFAULT_BPM), *_changes(tracks, TEMPO, _bpm).items()]).T
    rates = bpms / ticks_per_minute
    elapsed = np.concatenate([[0], np.cumsum(np.diff(starts) * rates[:-1])])

    def quarters(ticks: ArrayLike) -> NDArray[np.float64]:
        times = np.asarray(ticks)
        span = np.searchsorted(starts, times, side="right") - 1
        return np.asarray(elapsed[span] + (times - starts[span]) * rates[span])

    return quarters


def tempos(tracks: Sequence[Track], clock: Clock) -> tuple[Tempo, ...]:
    """Return each change of tempo."""
    return tuple(Tempo(*change) for change in _timed(_changes(tracks, TEMPO, _bpm), clock))


def metres(tracks: Sequence[Track], clock: Clock) -> tuple[Metre, ...]:
    """Return each change of time signature."""
    return tuple(Metre(onset, *metre) for onset, metre in _timed(_changes(tracks, METRE, _metre), clock))


def key_signatures(tracks: Sequence[Track], clock: Clock) -> tuple[KeySignature, ...]:
    """Return each change of key signature. The first track wins: later ones may be transposing parts."""
    changes = _changes(reversed(tracks), KEY, _signature)
    return tuple(KeySignature(onset, *signature) for onset, signature in _timed(changes, clock))


def bars(stated: Sequence[Metre], end: float) -> Bars:
    """Lay bars up to `end`. Each change of metre starts one."""
    spans = [metre for metre in stated if metre.onset < end]
    if not spans or spans[0].onset > 0:
        spans.insert(0, _DEFAULT_METRE)
    starts, lengths = np.array([(metre.onset, metre.quarters) for metre in spans]).T
    counts = np.maximum(np.ceil(np.diff(starts, append=end) / lengths - 1e-6), 1).astype(np.int64)
    if counts.sum() > MAX_BARS:
        raise ReadError(f"the song has more than the limit of {MAX_BARS:,} bars")
    places = np.arange(counts.sum())
    within_span = places - np.repeat(np.cumsum(counts) - counts, counts)
    # Notation programs write a pickup as one short bar with a metre of its own.
    has_pickup = len(spans) > 1 and counts[0] == 1 and starts[1] <= lengths[1] / 2
    onsets = np.repeat(starts, counts) + within_span * np.repeat(lengths, counts)
    return Bars.of(onsets, places if has_pickup else places + 1)


def _changes(tracks: Iterable[Track], kind: int, parse: Callable[[bytes], Value | None]) -> dict[int, Value]:
    """Map ticks, in order, to valid values that differ from the one before. The last at a tick wins."""
    stated = {
        meta.tick: value for track in tracks for meta in track.of_kind(kind) if (value := parse(meta.data))
    }
    return {next(ticks): value for value, ticks in groupby(sorted(stated), stated.__getitem__)}


def _timed(changes: dict[int, Value], clock: Clock) -> Iterator[tuple[float, Value]]:
    return zip(snap(clock(list(changes))).tolist(), changes.values(), strict=True)


def _bpm(data: bytes) -> float | None:
    microseconds = int.from_bytes(data[:3], "big")
    return 60e6 / microseconds if len(data) >= 3 and microseconds else None


def _metre(data: bytes) -> tuple[int, int] | None:
    return (data[0], 2 ** data[1]) if len(data) >= 2 and data[0] and data[1] <= _MAX_UNIT_POWER else None


def _signature(data: bytes) -> tuple[int, str | None] | None:
    sharps = int.from_bytes(data[:1], "big", signed=True)
    if len(data) < 2 or abs(sharps) > 7 or data[1] > 1:
        return None
    # Sequencers write the major flag by default, so it states no mode.
    return sharps, "minor" if data[1] else None
