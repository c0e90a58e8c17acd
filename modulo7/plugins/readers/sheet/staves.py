"""Finding the staves on a page and cutting each out as a straight strip."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from modulo7.plugins.readers.sheet.levelling import FINE, SPACE, Grey, Ink, level, slabs

HEIGHT = 64
"""Rows in a strip. The middle line lies between rows 31 and 32."""
GAP = SPACE * FINE
"""Pixels from one staff line to the next on a levelled page."""

_SLAB = 2 * GAP
_LINES = np.arange(-2, 3)
_MAX_BOW = 7 * GAP
_MARGIN = _MAX_BOW + 3 * GAP
_MIN_LENGTH = 10 * GAP
_FAINTEST_LINE = 0.03
_MAX_TRIES = 200

Rows = NDArray[np.float64]


@dataclass(frozen=True)
class Staff:
    """A staff on a levelled page.

    Attributes:
        left: The column where its lines begin.
        right: The column after their end.
        middle: The row of its middle line, at every column of the page.
        gap: The distance between its lines, at every column of the page.
    """

    left: int
    right: int
    middle: Rows
    gap: Rows


@dataclass(frozen=True)
class Layout:
    """A page's staves in reading order, with the levelled page that they lie on.

    Attributes:
        strips: Each staff `HEIGHT` rows high, with lines `SPACE` apart. Ink is 1 and paper 0.
    """

    page: Ink
    staves: list[Staff]
    strips: list[Ink]


def find_staves(page: Grey) -> Layout:
    """Find the five-line staves on a grey page, of any resolution, skewed, bowed or unevenly lit."""
    ink = level(page)
    if ink is None:
        return Layout(np.zeros((0, 0), np.float32), [], [])
    ink = np.pad(ink, ((_MARGIN, _MARGIN), (GAP, GAP)))
    staves = _in_reading_order(_search(ink))
    return Layout(ink, staves, [_strip(ink, staff) for staff in staves])


def sample(ink: Ink, staff: Staff, spaces: Rows, columns: NDArray[np.int_]) -> Ink:
    """Return the ink at some columns, in a row for each distance below the middle line."""
    rows = np.clip(staff.middle[columns] + spaces[:, None] * staff.gap[columns], 0, len(ink) - 2)
    above = rows.astype(np.intp)
    share = (rows - above).astype(np.float32)
    places = above * ink.shape[1] + columns
    mixed: Ink = ink.take(places) * (1 - share) + ink.take(places + ink.shape[1]) * share
    return mixed


def _search(ink: Ink) -> list[Staff]:
    profile = slabs(ink, _SLAB)
    ridges = profile - np.maximum(np.roll(profile, GAP // 2, 0), np.roll(profile, -GAP // 2, 0))
    ridges = np.maximum(ridges, 0.8 * np.maximum(np.roll(ridges, 1, 0), np.roll(ridges, -1, 0)))
    # The faintest of five lines: text, beams and ledger lines all lack one.
    comb = np.maximum(np.min([np.roll(ridges, line * GAP, 0) for line in _LINES], axis=0), 0)
    seeds = np.mean([np.roll(comb, step, 1) for step in range(-2, 3)], axis=0) * (comb > 0)
    seeds[:_MARGIN] = seeds[-_MARGIN:] = 0
    least = max(_FAINTEST_LINE, 0.2 * seeds.max())
    staves: list[Staff] = []
    for _ in range(_MAX_TRIES):
        row, slab = map(int, np.unravel_index(seeds.argmax(), seeds.shape))
        if seeds[row, slab] < least:
            break
        band, usual = slice(row - _MAX_BOW, row + _MAX_BOW + 1), seeds[row, slab]
        path = band.start + _trace(comb[band] / usual, slab, _drift(np.clip(ridges[band] / usual, 0, 1)))
        staff = _fit(ink, profile, path, comb[path, np.arange(len(path))], slab)
        for done in range(min(slab, staff.left // _SLAB), max(slab, (staff.right - 1) // _SLAB) + 1):
            seeds[max(0, path[done] - 5 * GAP) : path[done] + 5 * GAP, done] = 0
        if _is_staff(ink, staff) and not any(_overlap(staff, other) for other in staves):
            staves.append(staff)
    return staves


def _drift(ridges: Ink) -> Rows:
    """Return how far the lines in a band drop from each slab to the next, to steer through dense notes."""
    drops = np.arange(-4, 5)
    agreement = np.array([(np.roll(ridges[:, :-1], drop, 0) * ridges[:, 1:]).sum(axis=0) for drop in drops])
    weights = (agreement - agreement.min(axis=0)).astype(float) ** 4 + 1e-9
    return _smooth(drops @ weights / weights.sum(axis=0), weights.max(axis=0) ** 0.25, 4)


def _trace(comb: Ink, seed: int, drift: Rows) -> NDArray[np.int_]:
    """Return the smooth path of most evidence that passes through the middle row at slab `seed`."""
    evidence = np.minimum(comb.T, 1).astype(float)
    evidence[seed, _MAX_BOW] = 1e3
    rows = np.arange(len(comb))
    # Only short steps are tried: each row with the nine around it.
    sources = np.clip(rows[:, None] + np.arange(-4, 5), 0, rows[-1])
    moves = rows[:, None] - sources
    total, steps = evidence[0], []
    for column, drop in zip(evidence[1:], drift, strict=True):
        # Sloping beams can mislead the drift, so staying level is never dear.
        options = total[sources] - 0.15 * np.minimum((moves - drop) ** 2, moves**2 + 0.1 * abs(drop))
        steps.append(sources[rows, options.argmax(axis=1)])
        total = options.max(axis=1) + column
    path = [total.argmax()]
    for step in reversed(steps):
        path.append(step[path[-1]])
    return np.array(path[::-1])


def _fit(ink: Ink, profile: Ink, path: NDArray[np.int_], evidence: Ink, seed: int) -> Staff:
    """Place a traced staff's lines to a fraction of a pixel, and find its ends."""
    near = np.arange(-3, 4)
    rows = path + GAP * _LINES[:, None, None] + near[:, None]
    dark = profile[rows, np.arange(len(path))]
    dark = (dark - dark.min(axis=1, keepdims=True)) ** 2 + 1e-9
    lines = (dark * rows).sum(axis=1) / dark.sum(axis=1)
    centres = (np.arange(len(path)) + 0.5) * _SLAB
    weights = evidence.astype(float) ** 2
    columns = np.arange(ink.shape[1])
    middle = np.interp(columns, centres, _smooth(np.median(lines - GAP * _LINES[:, None], 0), weights, 2))
    gap = np.interp(columns, centres, _smooth(_LINES @ lines / (_LINES @ _LINES), weights, 12))
    on_lines = np.sort(sample(ink, Staff(0, 0, middle, gap), _LINES.astype(float), columns), axis=0)[1]
    typical = np.median(on_lines[max(0, seed - 1) * _SLAB : (seed + 2) * _SLAB])
    inked = np.flatnonzero(on_lines >= 0.4 * typical)
    runs = np.split(inked, np.flatnonzero(np.diff(inked) > 1.5 * GAP) + 1)
    run = min(runs, key=lambda run: max(run[0] - centres[seed], centres[seed] - run[-1]))
    return Staff(int(run[0]), int(run[-1]) + 1, middle, gap)


def _smooth(values: Rows, weights: Rows, reach: float) -> Rows:
    """Fit a line around each place, so that a slope carries on to the ends."""
    apart = np.arange(len(values)) - np.arange(len(values))[:, None]
    kernel = weights / (1 + (apart / reach) ** 2) ** 3
    kernel /= kernel.sum(axis=1, keepdims=True)
    centre = (kernel * apart).sum(axis=1)
    spread = apart - centre[:, None]
    slope = (kernel * spread * values).sum(axis=1) / ((kernel * spread**2).sum(axis=1) + 0.1)
    fitted: Rows = (kernel * values).sum(axis=1) - slope * centre
    return fitted


def _is_staff(ink: Ink, staff: Staff) -> bool:
    """Tell a staff from text, ruled paper and stripes: it has just five unbroken lines, on clear paper."""
    if staff.right - staff.left < _MIN_LENGTH:
        return False
    rows = sample(ink, staff, np.arange(-3.5, 4, 0.5), np.arange(staff.left, staff.right, 2))
    usual = np.quantile(rows, 0.25, axis=1)
    ridges = usual[1::2] - np.minimum(usual[:-1:2], usual[2::2])
    five = np.median(ridges[1:-1])
    has_five = ridges[1:-1].min() > max(_FAINTEST_LINE, five / 4) and ridges[[0, -1]].max() < five / 2
    return bool(has_five and usual[[0, 1, -2, -1]].max() < five)


def _overlap(one: Staff, other: Staff) -> bool:
    left, right = max(one.left, other.left), min(one.right, other.right)
    return left < right and bool(np.abs(one.middle - other.middle)[left:right].min() < 4 * GAP)


def _in_reading_order(staves: list[Staff]) -> list[Staff]:
    rows: list[list[Staff]] = []
    for staff in sorted(staves, key=lambda staff: staff.middle[staff.left]):
        if rows and staff.middle[staff.left] - rows[-1][0].middle[rows[-1][0].left] < 3 * GAP:
            rows[-1].append(staff)
        else:
            rows.append([staff])
    return [staff for row in rows for staff in sorted(row, key=lambda staff: staff.left)]


def _strip(ink: Ink, staff: Staff) -> Ink:
    left = max(0, staff.left - GAP)
    width = (min(ink.shape[1], staff.right + GAP) - left) // FINE
    spaces = (np.arange(HEIGHT * FINE) - (HEIGHT * FINE - 1) / 2) / GAP
    fine = sample(ink, staff, spaces, np.arange(left, left + width * FINE))
    strip = np.mean([fine[row::FINE, column::FINE] for row in range(FINE) for column in range(FINE)], axis=0)
    paper, black = np.quantile(strip[:, ::3], (0.4, 0.995))
    even: Ink = np.clip((strip - paper) / max(black - paper, 0.1), 0, 1).astype(np.float32)
    return even
