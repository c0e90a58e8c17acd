"""Making pages alike: even paper, level staves and one distance between staff lines."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageFilter

Grey = NDArray[np.uint8]
Ink = NDArray[np.float32]

SPACE = 6
"""Pixels from one staff line to the next in a strip."""
FINE = 2
"""A levelled page has this many times the strips' resolution, so that resampling it blurs little."""

_MIN_SPACE = 4.5
_MIN_CROSSINGS = 6
_THRESHOLDS = (0.08, 0.14, 0.25, 0.4, 0.6)
_MAX_SKEW_DEGREES = 12
_MAX_LEVELLED_PIXELS = 40_000_000


def level(page: Grey) -> Ink | None:
    """Return a page's ink, scaled and turned level, or None if nothing in it looks like a staff."""
    space = staff_space(page)
    if space is None or page.size * (SPACE * FINE / space) ** 2 > _MAX_LEVELLED_PIXELS:
        return None
    width, height = (max(1, round(side * SPACE * FINE / space)) for side in page.shape[::-1])
    scaled = Image.fromarray(page).resize((width, height), Image.Resampling.BICUBIC, reducing_gap=2)
    ink = _ink(scaled, (3 * SPACE, 3 * SPACE))
    if abs(angle := _skew(ink)) > 0.1:
        turned = Image.fromarray((ink * 255).astype(np.uint8))
        turned = turned.rotate(angle, Image.Resampling.BILINEAR, expand=True)
        ink = np.divide(np.asarray(turned), 255, dtype=np.float32)
    return ink


def staff_space(page: Grey) -> float | None:
    """Return the distance between staff lines, from the columns that cross five evenly spaced lines."""
    if min(page.shape) < 24:
        return None
    starts = np.unique(np.linspace(0, page.shape[1] - 3, 160).astype(int))
    columns = np.mean([page[:, starts + step] for step in range(3)], axis=0).astype(np.uint8)
    ink = _ink(Image.fromarray(columns), (1, max(12, len(page) // 100))).T
    # Blur makes thin lines faint and fills the spaces between thick ones, so no one threshold serves.
    drift = 1.5 + (starts[1] - starts[0] + 1) * np.tan(np.radians(_MAX_SKEW_DEGREES))
    spaces = max((_commonest(_even_gaps(ink > least, drift)) for least in _THRESHOLDS), key=len)
    return float(spaces.mean()) if len(spaces) >= _MIN_CROSSINGS else None


def _even_gaps(columns: NDArray[np.bool_], drift: float) -> NDArray[np.float64]:
    """Return the spacing of each five even lines that the next column crosses too, unlike a texture's."""
    edges = np.flatnonzero(np.diff(np.pad(columns, ((0, 0), (1, 1))).ravel()))
    if len(edges) < 10:
        return np.empty(0)
    gaps = np.diff((edges[::2] + edges[1::2]) / 2)
    four = np.stack([gaps[first : len(gaps) - 3 + first] for first in range(4)])
    mean: NDArray[np.float64] = four.mean(axis=0)
    even = np.flatnonzero((np.ptp(four, axis=0) <= np.maximum(1, 0.12 * mean)) & (mean >= _MIN_SPACE))
    places = edges[2 * even]
    beside = places + columns.shape[1] + 2
    goes_on = np.searchsorted(places, beside - drift) < np.searchsorted(places, beside + drift)
    return mean[even[goes_on]] if goes_on.sum() > len(even) / 4 else np.empty(0)


def _commonest(spaces: NDArray[np.float64]) -> NDArray[np.float64]:
    if not len(spaces):
        return spaces
    spaces = np.sort(spaces)
    ends = np.searchsorted(spaces, spaces * 1.08)
    first = int(np.argmax(ends - np.arange(len(spaces))))
    return spaces[first : ends[first]]


def _ink(page: Image.Image, block: tuple[int, int]) -> Ink:
    """Return how much darker each pixel is than the brightest paper near it."""
    paper = page.reduce((max(1, block[0] // 3), max(1, block[1] // 3)))
    paper = paper.reduce(2).filter(ImageFilter.MaxFilter(5)).resize(page.size, Image.Resampling.BILINEAR)
    light = np.maximum(np.asarray(paper, np.float32), 16)
    ink: Ink = np.maximum(light - np.asarray(page), 0) / light
    return ink


def slabs(ink: Ink, width: int) -> Ink:
    """Return the mean of each row within each upright slab of a page."""
    return np.asarray(Image.fromarray(ink).reduce((width, 1)))


def _skew(ink: Ink) -> float:
    """Return the angle at which the rows of neighbouring slabs agree best, in degrees clockwise."""
    width = SPACE * FINE
    spectra = np.fft.rfft(slabs(ink, width).T)
    frequencies = np.fft.rfftfreq(len(ink))
    band = (frequencies > 0.3 / width) & (frequencies < 2.5 / width)
    spectra, frequencies = spectra[:, band], frequencies[band]
    slope, reach = 0.0, np.tan(np.radians(_MAX_SKEW_DEGREES))
    # Near slabs cannot slip by a whole line; far ones are exact.
    for apart in (1, 4, 16):
        if apart < len(spectra):
            cross = (spectra[apart:] * spectra[:-apart].conj()).sum(axis=0)
            slopes = slope + np.linspace(-reach, reach, 41)
            agreement = np.exp(2j * np.pi * np.outer(slopes * apart * width, frequencies)) * cross
            slope, reach = slopes[np.argmax(agreement.real.sum(axis=1))], 0.1 / apart
    return float(np.degrees(np.arctan(slope)))
