"""The compiled scan of one track's bytes into notes and meta events."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Bytes = NDArray[np.uint8]
Table = NDArray[np.int64]

# Meta events that are kept.
TEXT, COPYRIGHT, NAME, LYRIC, MARKER, TEMPO, METRE, KEY = 0x01, 0x02, 0x03, 0x05, 0x06, 0x51, 0x58, 0x59
# Columns of the note table. `_CUT` is where a note ends if its key's note-offs do not add up.
CHANNEL, PITCH, START, END, _CUT, _NEXT = range(6)
# Why a scan stopped.
END_OF_TRACK, END_OF_BYTES, MID_EVENT, GARBLED, FULL = range(5)

# Columns of the key table: the oldest note still sounding, and the last note struck.
_OLDEST, _NEWEST = 0, 1
_DRUMS = 9
_NOTE_ON, _CONTROL, _PROGRAM, _PRESSURE = 0x9, 0xB, 0xC, 0xD
_SYSEX, _ESCAPE, _META, _TRACK_END = 0xF0, 0xF7, 0xFF, 0x2F
_ALL_SOUND_OFF, _ALL_NOTES_OFF = 120, 123
_NONE = -1


@njit(cache=True, inline="always")
def _quantity(data: Bytes, at: int) -> tuple[int, int]:
    """Return a variable-length number, or `_NONE` if it is broken, and the place after it."""
    value = 0
    for place in range(at, min(at + 4, len(data))):
        value = value << 7 | int(data[place]) & 0x7F
        if data[place] < 0x80:
            return value, place + 1
    return _NONE, at + 4


@njit(cache=True, inline="always")
def _data_size(status: int) -> int:
    if status < _SYSEX:
        return 1 if _PROGRAM <= status >> 4 <= _PRESSURE else 2
    # Live system messages do not belong in files, but recorders leave them there.
    return 2 if status == 0xF2 else 1 if status in (0xF1, 0xF3) else 0


@njit(cache=True, inline="always")
def _event(data: Bytes, at: int, running: int) -> tuple[int, int, int, int, int]:
    """Return the next event's delta time, status (0 if garbled), meta kind, and the span of its data."""
    delta, at = _quantity(data, at)
    if at >= len(data) or delta == _NONE:
        return 0, 0, _NONE, at, at + 1
    status, kind = running, _NONE
    if data[at] >= 0x80:
        status = int(data[at])
        at += 1
    if status == _META and at < len(data):
        kind = int(data[at])
        at += 1
    length = _data_size(status)
    if kind == _TRACK_END:
        length = 1
    elif status in (_META, _SYSEX, _ESCAPE):
        length, at = _quantity(data, at)
    return delta, 0 if length == _NONE else status, kind, at, at + max(length, 0)


@njit(cache=True, inline="always")
def _cut(notes: Table, note: int, tick: int) -> None:
    if note != _NONE and notes[note, _CUT] == _NONE and tick > notes[note, START]:
        notes[note, _CUT] = tick


@njit(cache=True, inline="always")
def _strike(notes: Table, key: Table, note: int, channel: int, pitch: int, tick: int) -> None:
    notes[note, :] = _NONE
    notes[note, CHANNEL], notes[note, PITCH], notes[note, START] = channel, pitch, tick
    if key[_OLDEST] == _NONE:
        key[_OLDEST] = note
    else:
        notes[key[_NEWEST], _NEXT] = note
    key[_NEWEST] = note


@njit(cache=True, inline="always")
def _release(notes: Table, key: Table, tick: int) -> None:
    if key[_OLDEST] != _NONE:
        notes[key[_OLDEST], END] = tick
        key[_OLDEST] = notes[key[_OLDEST], _NEXT]


@njit(cache=True, boundscheck=True)
def _end_hanging(notes: Table, keys: Table, last_tick: int) -> None:
    """Where a key lacks a note-off, pairing in order would stretch all its later notes."""
    for note in notes:
        if keys[note[CHANNEL], note[PITCH], _OLDEST] != _NONE and note[_CUT] != _NONE:
            note[END] = note[_CUT]
        elif note[END] == _NONE:
            note[END] = last_tick


@njit(cache=True, boundscheck=True)
def scan(data: Bytes, room: int, is_exact: bool) -> tuple[Table, Table, int, int, int]:
    """Read events from the start of `data`.

    Args:
        data: The track's body, perhaps with other bytes after it.
        room: How many notes, and how many meta events, may be kept.
        is_exact: Whether the track is known to fill `data`, so that an early End of Track is passed over.

    Returns:
        Notes; meta events as (tick, kind, first byte, end byte); the place reached; why the scan
        stopped; and how many notes had no valid pitch.
    """
    size = len(data)
    notes = np.empty((min(room, size // 3), 6), np.int64)
    metas = np.empty((min(room, size // 4), 4), np.int64)
    keys = np.full((16, 128, 2), _NONE, np.int64)
    at = tick = running = note_count = meta_count = lost = 0
    outcome = END_OF_BYTES
    while at < size:
        delta, status, kind, first, end = _event(data, at, running)
        if kind == _TRACK_END and not (is_exact and end < size):
            tick, at, outcome = tick + delta, min(end, size), END_OF_TRACK
            break
        if not status or end > size:
            outcome = MID_EVENT if end > size else GARBLED
            break
        tick, at = tick + delta, end
        if kind in (TEXT, COPYRIGHT, NAME, LYRIC, MARKER, TEMPO, METRE, KEY):
            if meta_count == len(metas):
                outcome = FULL
                break
            metas[meta_count] = tick, kind, first, at
            meta_count += 1
        if status >= _SYSEX:
            continue
        running, command, channel, number = status, status >> 4, status & 0xF, int(data[first])
        if channel == _DRUMS:
            continue
        if command == _CONTROL and number in (_ALL_SOUND_OFF, _ALL_NOTES_OFF):
            for pitch in range(128):
                _cut(notes, keys[channel, pitch, _NEWEST], tick)
        if command > _NOTE_ON:
            continue
        is_struck = command == _NOTE_ON and data[first + 1] > 0
        if number > 127:
            lost += is_struck
            continue
        key = keys[channel, number]
        _cut(notes, key[_NEWEST], tick)
        if not is_struck:
            _release(notes, key, tick)
        elif note_count == len(notes):
            outcome = FULL
            break
        else:
            _strike(notes, key, note_count, channel, number, tick)
            note_count += 1
    _end_hanging(notes[:note_count], keys, tick)
    return notes[:note_count, :_CUT].copy(), metas[:meta_count].copy(), at, outcome, lost
