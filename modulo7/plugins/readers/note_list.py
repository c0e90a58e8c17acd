"""The notes of a score as written, and the voice they make once ties are merged."""

from collections.abc import Mapping
from heapq import heappop, heappush
from typing import TypeVar

import numpy as np

from modulo7.errors import ReadError
from modulo7.limits import MAX_NOTES, MAX_SONGS_PER_FILE
from modulo7.music import Voice
from modulo7.music.time import snap

# Marks combine with |. TIE_STOP is negative so that, of two notes in unison, the tied one sorts first.
TIE_START, PHRASE_END, PAUSE, TIE_STOP = 1, 2, 4, -8
# The pitch of a rest, which is listed only to hand its PHRASE_END or PAUSE to the note before it.
REST = -1
# Exporters round tuplets, so tied notes may miss each other by this many quarters.
_TIE_SLACK = 0.02

# Onset, pitch, marks, duration, spelling. A plain tuple, since one is built for every note.
WrittenNote = tuple[float, int, int, float, int]
_Value = TypeVar("_Value")


def check_note_count(count: int) -> None:
    """Refuse a song as soon as too many of its notes have been seen."""
    if count > MAX_NOTES:
        raise ReadError(f"the song has more than the limit of {MAX_NOTES:,} notes")


def check_song_count(count: int) -> None:
    """Refuse a file of too many songs before any is read."""
    if count > MAX_SONGS_PER_FILE:
        raise ReadError(f"the file has more than the limit of {MAX_SONGS_PER_FILE:,} songs")


def build_voice(name: str, notes: list[WrittenNote]) -> Voice:
    """Make a voice of notes in any order. Pauses end its phrases unless it has phrase marks."""
    merged = _merge_ties(sorted(notes))
    if not merged:
        return Voice.of(name, [])
    onsets, pitches, marks, durations, spellings = zip(*merged, strict=True)
    used = set(marks)
    ending = next((kind for kind in (PHRASE_END, PAUSE) if any(mark & kind for mark in used)), None)
    phrase_ends = np.array(marks) & ending if ending else None
    return Voice.of(name, pitches, onsets, durations, spellings, phrase_ends)


def _merge_ties(notes: list[WrittenNote]) -> list[WrittenNote]:
    """Join each note that starts a tie to the note of its pitch that begins where it ends."""
    merged: list[WrittenNote] = []
    open_ties: dict[int, list[tuple[float, int]]] = {}
    for note in notes:
        if not note[2] and not open_ties.get(note[1]):
            merged.append(note)
            continue
        onset, pitch, marks, duration, _ = note
        if pitch == REST:
            if merged:
                last = merged[-1]
                merged[-1] = (last[0], last[1], last[2] | marks, last[3], last[4])
            continue
        ends = open_ties.setdefault(pitch, [])
        while ends and ends[0][0] < onset - _TIE_SLACK:
            heappop(ends)
        if ends and ends[0][0] <= onset + _TIE_SLACK:
            place = heappop(ends)[1]
            first = merged[place]
            merged[place] = (first[0], pitch, first[2] | marks, onset + duration - first[0], first[4])
        else:
            place = len(merged)
            merged.append(note)
        if marks & TIE_START:
            heappush(ends, (onset + duration, place))
    return merged


def changes(values: Mapping[float, _Value]) -> list[tuple[float, _Value]]:
    """Order signatures or tempos by onset, without those that only repeat the one in force."""
    kept: list[tuple[float, _Value]] = []
    on_grid = dict(zip(snap(list(values)).tolist(), values.values(), strict=True)) if values else {}
    for onset in sorted(on_grid):
        if not kept or kept[-1][1] != on_grid[onset]:
            kept.append((onset, on_grid[onset]))
    return kept
