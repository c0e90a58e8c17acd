"""What the marks around a page's staves say: whether they sound together, and where a tune may end."""

from itertools import pairwise

import numpy as np

from modulo7.plugins.readers.sheet.levelling import Ink
from modulo7.plugins.readers.sheet.staves import GAP, Layout, Staff, sample

_HEADING_SPACES = 3


def has_systems(layout: Layout) -> bool:
    """Tell whether a line at their left end joins any two staves, as in piano and ensemble music."""
    return any(_joined(layout.page, upper, lower) for upper, lower in pairwise(layout.staves))


def _joined(ink: Ink, upper: Staff, lower: Staff) -> bool:
    top, bottom = round(upper.middle[upper.left]) + 2 * GAP, round(lower.middle[lower.left]) - 2 * GAP
    if bottom - top < GAP or abs(upper.left - lower.left) > 4 * GAP:
        return False
    # A brace or bracket can pass for the start of the lines, so the search is wide and follows the slant.
    rows = np.arange(top, bottom)
    edge = np.linspace(upper.left, lower.left, len(rows)).round().astype(int)
    columns = np.clip(edge[:, None] + np.arange(-GAP, 2 * GAP), 0, ink.shape[1] - 1)
    between = ink[rows[:, None], columns]
    line = np.median(sample(ink, upper, np.array([-2.0, 2.0]), np.arange(upper.left, upper.right)))
    inked = between.max(axis=1) - np.median(between.min(axis=1)) > 0.6 * line
    return bool(inked.mean() > 0.95)


def closes(layout: Layout, staff: Staff) -> bool:
    """Tell whether a staff stops short of the margin or ends with a thick bar line."""
    if staff.right < max(other.right for other in layout.staves) - 4 * GAP:
        return True
    last = np.arange(staff.right - GAP, min(staff.right + GAP // 2, layout.page.shape[1]))
    upright = sample(layout.page, staff, np.arange(-1.5, 2), last).min(axis=0)
    return bool(upright.sum() > 0.3 * GAP * layout.page[:, staff.left : staff.right : 8].max())


def possible_ends(layout: Layout) -> list[bool]:
    """Tell for each staff whether it looks final, has room for a heading below it, or ends the page."""
    distances = np.diff([staff.middle[staff.left] for staff in layout.staves])
    usual = min(distances[distances > 4 * GAP], default=0)
    roomy = [*(distances > usual + _HEADING_SPACES * GAP), True]
    return [bool(room) or closes(layout, staff) for staff, room in zip(layout.staves, roomy, strict=True)]
