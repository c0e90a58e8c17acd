"""The loops behind `summary`. Importing this module loads numba."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

Pitches = NDArray[np.int16]
Numbers = NDArray[np.float64]


@njit(cache=True, nogil=True)
def longest_repeat(pitches: Pitches) -> int:
    """Return the length of the longest run that occurs twice, overlap allowed, in linear time.

    It builds the suffix automaton, where the longest suffix that was seen before is one link away.
    Each state's edges are a linked list, since a table of 128 pitches a state would be nearly empty.
    """
    size = len(pitches) + 1
    length, link = np.zeros(2 * size, np.int32), np.full(2 * size, -1, np.int32)
    first_edge, next_edge = np.full(2 * size, -1, np.int32), np.empty(3 * size, np.int32)
    label, target = np.empty(3 * size, np.int16), np.empty(3 * size, np.int32)
    states, edges, last, best = 1, 0, 0, 0
    for pitch in pitches:
        new, state = states, last
        states += 1
        length[new], link[new] = length[last] + 1, 0
        split = clone = -1
        while state >= 0:
            edge = first_edge[state]
            while edge >= 0 and label[edge] != pitch:
                edge = next_edge[edge]
            if edge < 0:
                label[edges], target[edges], next_edge[edges] = pitch, new, first_edge[state]
                first_edge[state] = edges
                edges += 1
            elif clone >= 0:
                if target[edge] != split:
                    break
                target[edge] = clone
            elif length[target[edge]] == length[state] + 1:
                link[new] = target[edge]
                break
            else:
                split, clone = target[edge], states
                states += 1
                length[clone], link[clone] = length[state] + 1, link[split]
                link[split] = link[new] = target[edge] = clone
                copied = first_edge[split]
                while copied >= 0:
                    label[edges], target[edges] = label[copied], target[copied]
                    next_edge[edges], first_edge[clone] = first_edge[clone], edges
                    edges += 1
                    copied = next_edge[copied]
            state = link[state]
        last, best = new, max(best, length[link[new]])
    return best


@njit(cache=True, nogil=True)
def tally_notes(
    pitches: Pitches, onsets: Numbers, durations: Numbers, counts: NDArray[np.int64], class_time: Numbers
) -> tuple[int, int, int, float, float, float, float, float]:
    """Add a voice's notes to the song's tallies, and return the fields of its `Notes`."""
    low, high, total = 127, 0, 0
    shortest, longest, sounding, end = np.inf, 0.0, 0.0, 0.0
    for note in range(len(pitches)):
        pitch, duration = pitches[note], durations[note]
        counts[pitch] += 1
        class_time[pitch % 12] += duration
        low, high, total = min(low, pitch), max(high, pitch), total + pitch
        shortest, longest, sounding = min(shortest, duration), max(longest, duration), sounding + duration
        end = max(end, onsets[note] + duration)
    return len(pitches), low, high, total / len(pitches), shortest, longest, sounding, end


@njit(cache=True, nogil=True)
def tally_melody(
    pitches: Pitches, durations: Numbers, counts: NDArray[np.int64], class_time: Numbers
) -> tuple[int, int, int, int, int]:
    """Add a melody's intervals to the song's tallies, and return the fields of its `Melody`."""
    distance = moves = turns = direction = 0
    for note in range(len(pitches) - 1):
        step = pitches[note + 1] - pitches[note]
        counts[abs(step)] += 1
        class_time[abs(step) % 12] += durations[note]
        distance += abs(step)
        if step:
            moves += 1
            turns += step * direction < 0
            direction = step
    return len(pitches) - 1, distance, moves, turns, longest_repeat(pitches)
