"""Following single lines through a voice that holds chords, such as a piano part."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.music import Voice

MOST_STRANDS = 6
FEWEST_NOTES = 8
# Costs, in semitones of leap.
_SILENT_STRAND = 28.0
_STILL_SOUNDING = 35.0
_LEFT_OUT = 45.0
_PER_QUARTER_OF_REST = 6.0
_LONGEST_REST = 22.0
_PER_DOUBLING_OF_LENGTH = 0.7
# A strand remembers its register, so that one leap does not carry it off into another's.
_REGISTER_WEIGHT = 0.3
_REGISTER_DRIFT = 0.15
_HANDS_APART = 14
_HAND_SPAN = 12
_PER_SEMITONE_OF_STRETCH = 5.0
_HAND_DRIFT = 0.3


@njit(cache=True)
def _assign(
    pitches: NDArray[np.int16],
    onsets: NDArray[np.float64],
    durations: NDArray[np.float64],
    chord_starts: NDArray[np.intp],
) -> NDArray[np.int64]:
    """Give each chord's notes to the strands that reach them most cheaply without crossing."""
    strands = np.full(len(pitches), -1)
    lasts = np.full(MOST_STRANDS, -1)
    heights = np.zeros(MOST_STRANDS)
    registers = np.zeros(MOST_STRANDS)
    totals = np.zeros((129, MOST_STRANDS + 1))
    log_lengths = np.log2(durations + 0.05)
    for chord, first in enumerate(chord_starts):
        end = chord_starts[chord + 1] if chord + 1 < len(chord_starts) else len(pitches)
        notes = first + np.argsort(pitches[first:end], kind="mergesort")[-128:]
        order = np.argsort(heights, kind="mergesort")
        used = order[lasts[order] >= 0]
        opening = _SILENT_STRAND if len(used) < MOST_STRANDS else _LEFT_OUT
        for row, note in enumerate(notes):
            totals[row + 1, 0] = totals[row, 0] + opening
            for column, strand in enumerate(used):
                last = lasts[strand]
                rest = onsets[note] - onsets[last] - durations[last]
                leap, stray = abs(pitches[note] - pitches[last]), abs(pitches[note] - registers[strand])
                cost = 0.7 * ((1 - _REGISTER_WEIGHT) * leap**1.2 + _REGISTER_WEIGHT * stray**1.2)
                cost += _PER_DOUBLING_OF_LENGTH * abs(log_lengths[note] - log_lengths[last])
                if rest > 0:
                    cost += min(_PER_QUARTER_OF_REST * rest, _LONGEST_REST)
                elif -rest > min(durations[last], durations[note]) / 2:
                    cost += _STILL_SOUNDING
                totals[row + 1, column + 1] = min(
                    totals[row, column] + cost, totals[row + 1, column], totals[row, column + 1] + opening
                )
        row, column = len(notes), len(used)
        while row:
            if column and totals[row, column] == totals[row, column - 1]:
                column -= 1
                continue
            row -= 1
            strand = np.argmin(lasts)
            if column and totals[row + 1, column] != totals[row, column] + opening:
                column -= 1
                strand = used[column]
            elif lasts[strand] >= 0:
                continue
            drift = _REGISTER_DRIFT if lasts[strand] >= 0 else 1.0
            registers[strand] += drift * (pitches[notes[row]] - registers[strand])
            strands[notes[row]], lasts[strand], heights[strand] = strand, notes[row], pitches[notes[row]]
    return strands


@njit(cache=True)
def _in_left_hand(
    pitches: NDArray[np.int16], chord_starts: NDArray[np.intp], left: float, right: float
) -> NDArray[np.bool_]:
    """Split each chord between two hands, which start at some pitches and follow the notes that they take."""
    chosen = np.zeros(len(pitches), np.bool_)
    for chord, first in enumerate(chord_starts):
        end = chord_starts[chord + 1] if chord + 1 < len(chord_starts) else len(pitches)
        notes = first + np.argsort(pitches[first:end], kind="mergesort")
        rising = pitches[notes]
        costs = np.zeros(len(notes) + 1)
        costs[1:] = np.cumsum(np.abs(rising - left) - np.abs(rising - right))
        for note, pitch in enumerate(rising):
            costs[note] += _PER_SEMITONE_OF_STRETCH * max(0, rising[-1] - pitch - _HAND_SPAN)
            costs[note + 1] += _PER_SEMITONE_OF_STRETCH * max(0, pitch - rising[0] - _HAND_SPAN)
        split = int(np.argmin(costs))
        chosen[notes[:split]] = True
        if split:
            left += _HAND_DRIFT * (rising[:split].mean() - left)
        if split < len(notes):
            right += _HAND_DRIFT * (rising[split:].mean() - right)
    return chosen


def _outer_lines(voice: Voice) -> list[Voice]:
    """Return the bass and, if a voice is wide enough for two hands, the top of each."""
    low, high = np.percentile(voice.pitches, [20, 80])
    if high - low < _HANDS_APART:
        return [voice.bass]
    is_left = _in_left_hand(voice.pitches, voice.chord_starts, float(low), float(high))
    left, right = voice.take(np.flatnonzero(is_left)), voice.take(np.flatnonzero(~is_left))
    return [left.bass, left.melody, right.melody]


def strands_of(voice: Voice) -> list[Voice]:
    """Return the lines, besides its top one, that an ear could follow through a voice."""
    if voice.is_single_line or len(voice) - len(voice.melody) < FEWEST_NOTES:
        return []
    strands = _assign(voice.pitches, voice.onsets, voice.durations, voice.chord_starts)
    runs = (voice.take(np.flatnonzero(strands == strand)) for strand in range(MOST_STRANDS))
    lines = {
        line.pitches.tobytes(): line for line in (*_outer_lines(voice), *runs) if len(line) >= FEWEST_NOTES
    }
    lines.pop(voice.melody.pitches.tobytes(), None)
    return list(lines.values())
