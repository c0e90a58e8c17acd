"""Compiled alignment loops. `alignment` is their interface.

numba widens small integers after every operation. Narrowing each result again lets the compiler
keep whole rows of lanes in vector registers.
"""

from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numba.np.numpy_support import carray
from numpy.typing import NDArray

from modulo7.matching.compiling import plain_kernel

Integers = NDArray[np.signedinteger[Any]]

LANES = 64
PAIRED, QUERY_ONLY, TARGET_ONLY = 0, 1, 2


def _reserve(_: Any, like: Any) -> Any:
    """Reserve a row of lanes on the stack, where no other array can alias it."""

    def generate(context: Any, builder: Any, *_: Any) -> Any:
        return cgutils.alloca_once(builder, context.get_data_type(like.dtype), size=LANES)

    return types.CPointer(like.dtype)(like), generate


_stack: Any = intrinsic(_reserve)


@plain_kernel
def align_lanes(
    rewards: Integers,
    rules: Integers,
    gap_open: int,
    gap_extend: int,
    local: bool,
    targets: Integers,
    starts: Integers,
    ends: Integers,
) -> Integers:
    """Align one query with many targets, `LANES` at a time. Return rows of score, query end, target end."""
    narrow = rewards.dtype.type
    rows, channels = len(rewards), len(targets)
    opening, extending = narrow(gap_open), narrow(gap_extend)
    # Half the lowest value. With `np.iinfo`, loading the kernel would import scipy.
    impossible = narrow(-1 << (8 * rewards.itemsize - 2))
    floor = narrow(0) if local else impossible
    results = np.zeros((3, len(starts)), dtype=np.int64)
    # Lanes of like length finish together.
    order = np.argsort(starts - ends)

    values = np.zeros((channels, LANES), rewards.dtype)
    # For each query note: the last column's scores, then its scores that end in a skipped target note.
    cells = np.empty((rows, 2 * LANES), rewards.dtype)
    diagonal = carray(_stack(rewards), LANES)
    above = carray(_stack(rewards), LANES)
    down = carray(_stack(rewards), LANES)
    best = carray(_stack(rewards), LANES)
    best_row = carray(_stack(rewards), LANES)
    best_before = carray(_stack(rewards), LANES)
    best_column = np.empty(LANES, np.int32)
    firsts = np.zeros(LANES, np.uint64)
    sizes = np.zeros(LANES, np.int64)

    for block in range(0, len(order), LANES):
        active = min(LANES, len(order) - block)
        for lane in range(active):
            firsts[lane] = starts[order[block + lane]]
            sizes[lane] = ends[order[block + lane]] - starts[order[block + lane]]
        for row in range(rows):
            edge = 0 if local else -gap_open - row * gap_extend
            for lane in range(LANES):
                cells[row, lane], cells[row, LANES + lane] = edge, impossible
        for lane in range(LANES):
            best[lane] = best_before[lane] = best_row[lane] = best_column[lane] = 0

        for column in range(sizes[0] + 1):
            while active and sizes[active - 1] == column:
                active -= 1
                target = order[block + active]
                results[0, target] = best[active] if local else cells[rows - 1, active]
                results[1, target] = best_row[active] if local else rows - 1
                results[2, target] = best_column[active] if local else column - 1
            for channel in range(channels):
                for lane in range(active):
                    values[channel, lane] = targets[channel, firsts[lane] + np.uint64(column)]
            edge = 0 if local else -gap_open - column * gap_extend
            corner = 0 if local or column == 0 else edge + gap_extend
            for lane in range(LANES):
                diagonal[lane], above[lane], down[lane] = corner, edge, impossible

            for row in range(rows):
                for channel in range(channels):
                    low, high = rules[row, channel, 0], rules[row, channel, 1]
                    slope, cap = rules[row, channel, 2], rules[row, channel, 3]
                    for lane in range(LANES):
                        value = values[channel, lane]
                        miss = max(narrow(low - value), narrow(value - high), narrow(0))
                        diagonal[lane] = narrow(diagonal[lane] - min(narrow(miss * slope), cap))
                reward, this_row = rewards[row], narrow(row)
                for lane in range(LANES):
                    left = cells[row, lane]
                    skip_target = max(narrow(cells[row, LANES + lane] - extending), narrow(left - opening))
                    skip_query = max(narrow(down[lane] - extending), narrow(above[lane] - opening))
                    cell = max(narrow(diagonal[lane] + reward), skip_target, skip_query, floor)
                    cells[row, LANES + lane], down[lane] = skip_target, skip_query
                    cells[row, lane], above[lane], diagonal[lane] = cell, cell, left
                    record, record_row = best[lane], best_row[lane]
                    best_row[lane] = this_row if cell > record else record_row
                    best[lane] = max(cell, record)

            for lane in range(LANES):
                record_column = best_column[lane]
                best_column[lane] = np.int32(column) if best[lane] > best_before[lane] else record_column
                best_before[lane] = best[lane]
    return results


@plain_kernel
def trace_local(
    similarity: NDArray[np.float64],
    query: Integers,
    target: Integers,
    gap_open: float,
    gap_extend: float,
) -> tuple[float, Integers]:
    """Return the best local score and its pairs of places, with -1 opposite a gap.

    `query` and `target` index the rows and columns of `similarity`.
    """
    # Two bits say how a cell was reached (3: it starts afresh); two more, whether its gaps grew.
    moves = np.empty((len(query), len(target)), np.uint8)
    cells = np.zeros(len(target) + 1)
    down = np.full(len(target), -np.inf)
    best, row, column = 0.0, -1, -1
    for i in range(len(query)):
        diagonal, across = 0.0, -np.inf
        for j in range(len(target)):
            down_grew = down[j] - gap_extend > cells[j + 1] - gap_open
            across_grew = across - gap_extend > cells[j] - gap_open
            down[j] = down[j] - gap_extend if down_grew else cells[j + 1] - gap_open
            across = across - gap_extend if across_grew else cells[j] - gap_open
            paired = diagonal + similarity[query[i], target[j]]
            cell = max(paired, down[j], across, 0.0)
            move = (
                3
                if cell == 0
                else PAIRED
                if cell == paired
                else QUERY_ONLY
                if cell == down[j]
                else TARGET_ONLY
            )
            moves[i, j] = move | down_grew << 2 | across_grew << 3
            diagonal, cells[j + 1] = cells[j + 1], cell
            if cell > best or (cell == best and j < column):
                best, row, column = cell, i, j

    pairs = np.empty((len(query) + len(target), 2), np.int64)
    first, in_gap, move = len(pairs), False, 0
    while row >= 0 and column >= 0:
        if not in_gap:
            move = moves[row, column] & 3
        if move == 3:
            break
        in_gap = move != PAIRED and moves[row, column] >> (move + 1) & 1 == 1
        first -= 1
        pairs[first, 0] = -1 if move == TARGET_ONLY else row
        pairs[first, 1] = -1 if move == QUERY_ONLY else column
        row, column = row - (move != TARGET_ONLY), column - (move != QUERY_ONLY)
    return best, pairs[first:]
