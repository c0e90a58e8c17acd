"""The paper's figures as images: the map of ragas, and heatmaps of their embeddings."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from modulo7.exporting import images
from modulo7.extras import require
from modulo7.music.raga import swara_name
from modulo7.ragas.paper.embeddings import START, Floats
from modulo7.ragas.paper.scaling import Place
from modulo7.ragas.paper.sequences import LOWEST_SWARA, NOTES

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_HEATMAPS = 12
_HEATMAPS_ACROSS = 3
_MARKERS = "os^Dv"
# Where a label may stand, in points from its mark, nearest first.
_LABEL_OFFSETS = [
    (across * reach, up * reach)
    for reach in (5, 11, 18, 27, 38, 52)
    for across, up in ((1, 0), (-1, 0), (0, 1.4), (0, -1.4), (1, 1), (-1, 1), (1, -1), (-1, -1))
]


def check_destination(path: Path, *, force: bool) -> None:
    """Raise unless an image can be drawn and may be written there."""
    images.check_destination(path, force=force)
    require("ragas", "Drawing", "matplotlib")


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    return FigureCanvasAgg(Figure((width, height), dpi=150, layout="constrained")).figure


def _label(axes: "Axes", places: Sequence[Place]) -> None:
    """Put each name in the nearest spot where it covers least, with a line to its mark."""
    from matplotlib.transforms import Bbox

    pixels = axes.figure.dpi / 72
    marks = axes.transData.transform([(place.x, place.y) for place in places])
    taken: list[Bbox] = [Bbox([mark - 3 * pixels, mark + 3 * pixels]) for mark in marks]
    for place, (x, y) in zip(places, marks, strict=True):
        text = axes.text(0, 0, place.raga, fontsize=8, ha="center", va="center", parse_math=False)
        width, height = text.get_window_extent().size
        boxes = [
            Bbox.from_bounds(
                x + across * pixels + (np.sign(across) - 1) * width / 2,
                y + up * pixels - height / 2,
                width,
                height,
            )
            for across, up in _LABEL_OFFSETS
        ]
        box = min(boxes, key=lambda box: box.count_overlaps(taken))
        taken.append(box)
        centre, edge = box.get_points().mean(axis=0), np.clip((x, y), box.min, box.max)
        centre, edge = axes.transData.inverted().transform([centre, edge])
        text.set_position(centre)
        axes.plot((place.x, edge[0]), (place.y, edge[1]), color="0.7", linewidth=0.5, zorder=0)


def draw_map(places: Sequence[Place], title: str, path: Path) -> None:
    """Draw ragas coloured by thaat."""
    side = min(20, 5 + len(places) ** 0.5)
    figure = _figure(side + 1.5, side)
    axes = figure.subplots()
    thaats = sorted({place.thaat for place in places}, key=lambda thaat: (thaat is None, thaat))
    for number, thaat in enumerate(thaats):
        xs, ys = zip(*((place.x, place.y) for place in places if place.thaat == thaat), strict=True)
        colour = f"C{number}" if thaat else "black"
        marker = _MARKERS[number % len(_MARKERS)] if thaat else "x"
        axes.scatter(xs, ys, s=30, color=colour, marker=marker, label=(thaat or "unknown").title())
    axes.set(title=title, xticks=[], yticks=[])
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.12)
    figure.legend(title="Thaat", loc="outside right upper", frameon=False)
    # Labels are fitted in pixels, so the layout must be final first.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    axes.set_autoscale_on(False)
    _label(axes, places)
    images.write_image(figure, path)


def draw_heatmaps(embeddings: Mapping[str, Floats], path: Path) -> None:
    """Draw each raga's matrix on one scale. A note that the raga never uses is a blank row."""
    across = min(len(embeddings), _HEATMAPS_ACROSS)
    down = -(-len(embeddings) // across)
    figure = _figure(4.6 * across + 1, 5 * down)
    strongest = max(START, *(float(np.abs(matrix).max()) for matrix in embeddings.values()))
    names = [swara_name(LOWEST_SWARA + row) for row in range(NOTES)]
    for number, (raga, matrix) in enumerate(embeddings.items(), 1):
        axes = figure.add_subplot(down, across, number)
        image = axes.imshow(matrix, cmap="RdBu_r", vmin=-strongest, vmax=strongest, origin="lower")
        axes.set_title(raga, parse_math=False)
        axes.set_yticks(range(NOTES), names, fontsize=7)
        axes.set_xlabel("Dimension")
    figure.colorbar(image, ax=figure.axes, shrink=0.8 / down)
    images.write_image(figure, path)
