"""What the notes say about each pitch class, as a stack of 12-bin histograms."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from modulo7.music.voice import CHORD_SPREAD

Floats = NDArray[np.float64]

# The rows of the stack. The fitted constants depend on their order and meaning.
DURATION, COUNT, LONG, OPENING, ENDING, EARLY, LATE, HEIGHT = range(8)
FIRST_TOP, LAST_TOP, FIRST_BASS, LAST_BASS, BASS, TOP, BASS_CADENCE, LOW_BASS = range(8, 16)
PAUSE, STEP_DOWN, LEADING, FOURTH, THIRD, REPEAT, MAJOR_CHORD, MINOR_CHORD = range(16, 24)
DOWNBEAT, MIDBAR, FIRST_DOWNBEATS, LAST_DOWNBEATS, PHRASE_START, STRAIN_END = range(24, 30)
LOWEST, PEAK, TROUGH, PENULTIMATE, HALFWAY, AFTER_PAUSE, STEP_UP, SIGH, RESTING, WIDE = range(30, 40)
ROWS = 40


@njit(cache=True, nogil=True)
def gather(
    pitches: NDArray[np.int16], onsets: Floats, durations: Floats, bars: Floats
) -> tuple[Floats, Floats]:
    """Return the stack, and a few numbers about the texture that do not depend on the tonic."""
    stack = np.zeros((ROWS, 12))
    lengths = np.minimum(durations, 8 * durations.mean()) + 1e-3
    _add_notes(stack, pitches, onsets, lengths)
    tops, basses, chords = _outer_lines(stack, pitches, onsets, lengths)
    _add_melody(stack, pitches[tops], onsets[tops], lengths[tops])
    _add_shape(stack, pitches[tops], onsets[tops], lengths[tops])
    _add_bass(stack, pitches[basses], lengths[basses])
    if len(bars) > 2:
        _add_metre(stack, pitches[basses], onsets[basses], bars)
    for row in range(ROWS):
        total = stack[row].sum()
        if total > 0 and row != HEIGHT:
            stack[row] /= total
    last = tops[-1]
    texture = [
        np.log(chords),
        len(pitches) / chords,
        float(pitches.max() - pitches.min()),
        lengths[last] / lengths.mean(),
        1.0 if len(bars) > 2 else 0.0,
    ]
    return stack, np.array(texture)


@njit(cache=True, nogil=True)
def _add_notes(stack: Floats, pitches: NDArray[np.int16], onsets: Floats, lengths: Floats) -> None:
    span = onsets[-1] - onsets[0] + 1e-3
    middle = pitches.mean()
    for note in range(len(pitches)):
        tone, length = pitches[note] % 12, lengths[note]
        late = (onsets[note] - onsets[0]) / span
        early = 1 - late
        stack[DURATION, tone] += length
        stack[COUNT, tone] += 1
        stack[LONG, tone] += length**2
        stack[OPENING, tone] += length * early**24
        stack[ENDING, tone] += length * late**24
        stack[EARLY, tone] += length * early**3
        stack[LATE, tone] += length * late**3
        stack[HEIGHT, tone] += (pitches[note] - middle) / 12
    stack[HEIGHT] /= stack[COUNT] + 1


@njit(cache=True, nogil=True)
def _outer_lines(
    stack: Floats, pitches: NDArray[np.int16], onsets: Floats, lengths: Floats
) -> tuple[NDArray[np.intp], NDArray[np.intp], int]:
    """Add the triads that sound. Return the top notes, the bass notes and the number of chords."""
    count = len(pitches)
    tops, basses = np.empty(count, np.intp), np.empty(count, np.intp)
    top_count = bass_count = chords = note = 0
    ends = onsets + lengths
    sounds_until = np.zeros(12)
    while note < count:
        start, low, high = onsets[note], note, note
        reach = start + min(CHORD_SPREAD, lengths[note] / 2)
        while note < count and onsets[note] <= reach:
            low = note if pitches[note] < pitches[low] else low
            high = note if pitches[note] > pitches[high] else high
            sounds_until[pitches[note] % 12] = max(sounds_until[pitches[note] % 12], ends[note])
            note += 1
        chords += 1
        held = tops[top_count - 1] if top_count else high
        if pitches[high] >= pitches[held] or start + lengths[high] / 2 >= ends[held]:
            tops[top_count] = high
            top_count += 1
        held = basses[bass_count - 1] if bass_count else low
        if pitches[low] <= pitches[held] or start + lengths[low] / 2 >= ends[held]:
            basses[bass_count] = low
            bass_count += 1
        until = onsets[note] if note < count else ends[low]
        for root in range(12):
            fifth = min(sounds_until[root], sounds_until[(root + 7) % 12], until)
            if fifth > reach:
                stack[MAJOR_CHORD, root] += max(min(fifth, sounds_until[(root + 4) % 12]) - reach, 0)
                stack[MINOR_CHORD, root] += max(min(fifth, sounds_until[(root + 3) % 12]) - reach, 0)
    return tops[:top_count], basses[:bass_count], chords


@njit(cache=True, nogil=True)
def _add_melody(stack: Floats, pitches: NDArray[np.int16], onsets: Floats, lengths: Floats) -> None:
    stack[FIRST_TOP, pitches[0] % 12] = stack[LAST_TOP, pitches[-1] % 12] = 1
    for note in range(1, len(pitches)):
        tone, step = pitches[note] % 12, pitches[note] - pitches[note - 1]
        room = onsets[note + 1] - onsets[note] if note + 1 < len(pitches) else lengths[note]
        room = min(room, 4 * lengths[note])
        stack[TOP, tone] += lengths[note]
        stack[PAUSE, tone] += max(room - 1.5 * (onsets[note] - onsets[note - 1]), 0)
        if step == -2:
            stack[STEP_DOWN, tone] += room
        elif step == 1:
            stack[LEADING, tone] += room
        elif step == 0:
            stack[REPEAT, tone] += room
        elif abs(step) in (3, 4):
            stack[THIRD, min(pitches[note], pitches[note - 1]) % 12] += 1
        elif step % 12 == 5:
            stack[FOURTH, tone] += 1
        elif step % 12 == 7:
            stack[FOURTH, pitches[note - 1] % 12] += 1


@njit(cache=True, nogil=True)
def _add_shape(stack: Floats, pitches: NDArray[np.int16], onsets: Floats, lengths: Floats) -> None:
    lowest, span = pitches.min(), onsets[-1] + lengths[-1] - onsets[0]
    usual = np.median(lengths)
    for note in range(1, len(pitches) - 1):
        tone = pitches[note] % 12
        into, out = pitches[note] - pitches[note - 1], pitches[note + 1] - pitches[note]
        room = min(onsets[note + 1] - onsets[note], 8 * usual) / usual
        stack[LOWEST, tone] += 0.6 ** (pitches[note] - lowest)
        stack[PEAK, tone] += into > 0 > out
        stack[TROUGH, tone] += into < 0 < out
        stack[STEP_UP, tone] += room * (into == 2)
        stack[SIGH, tone] += room * (into == -1)
        stack[WIDE, tone] += abs(into) > 7 or abs(out) > 7
        stack[RESTING, tone] += max(room - 1.5, 0) ** 2
        stack[AFTER_PAUSE, pitches[note + 1] % 12] += max(room - 1.5, 0) ** 2
        if pitches[note] != pitches[-1]:
            stack[PENULTIMATE, tone] += 0.4 ** min(len(pitches) - note, 100)
        # The first strain of a dance tune closes halfway, and often in the home key when the last does not.
        before_half = (span / 2 - onsets[note] + onsets[0]) / span
        if before_half > 0:
            stack[HALFWAY, tone] += room * np.exp(-50 * before_half)


@njit(cache=True, nogil=True)
def _add_bass(stack: Floats, pitches: NDArray[np.int16], lengths: Floats) -> None:
    middle = pitches.mean()
    count = len(pitches)
    stack[FIRST_BASS, pitches[0] % 12] = stack[LAST_BASS, pitches[-1] % 12] = 1
    for note in range(count):
        tone = pitches[note] % 12
        depth = max(middle - pitches[note], 0)
        stack[BASS, tone] += lengths[note]
        # The deep notes near the end, since a closing arpeggio hides the last bass note.
        stack[LOW_BASS, tone] += depth * lengths[note] * 0.75 ** min(count - note, 200)
        if note and (pitches[note] - pitches[note - 1]) % 12 == 5:
            stack[BASS_CADENCE, tone] += lengths[note]


@njit(cache=True, nogil=True)
def _add_metre(stack: Floats, pitches: NDArray[np.int16], onsets: Floats, bars: Floats) -> None:
    sizes = np.diff(bars)
    full = np.median(sizes)
    short = np.append(sizes < 0.9 * full, False)
    downbeats = np.empty(len(pitches), np.intp)
    bar = count = 0
    for note in range(len(pitches)):
        while bar + 1 < len(bars) and bars[bar + 1] <= onsets[note] + 0.01:
            bar += 1
        # A short bar is a pickup at the start or after another short bar.
        if short[bar] and (bar == 0 or short[bar - 1]):
            continue
        place, tone = onsets[note] - bars[bar], pitches[note] % 12
        if place < 0.02:
            downbeats[count] = tone
            count += 1
        elif abs(place - full / 2) < 0.02:
            stack[MIDBAR, tone] += 1
    for place in range(count):
        tone = downbeats[place]
        stack[DOWNBEAT, tone] += 1
        stack[FIRST_DOWNBEATS, tone] += 0.6 ** min(place, 100)
        stack[LAST_DOWNBEATS, tone] += 0.4 ** min(count - place, 100)
        stack[PHRASE_START, tone] += place % 4 == 0
        stack[STRAIN_END, tone] += place % 8 == 7
