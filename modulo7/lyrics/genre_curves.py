"""The precision-recall and ROC curves of the genre schemes (thesis figures 6.3 and 6.4)."""

from pathlib import Path

from matplotlib.figure import Figure

from modulo7.exporting.images import write_image
from modulo7.lyrics.genre_evaluation import MAJORITY, GenreEvaluation

_FEW_POINTS = 30
_VARIED = {"default": "probability", "naive": "ε", "weighted": "k songs", "max-frequency": "k tags"}


def draw_curves(found: GenreEvaluation, path: Path) -> None:
    """Draw both curves side by side."""
    figure = Figure((11, 5), dpi=150, layout="constrained")
    left, right = figure.subplots(1, 2)
    for scheme, curve in found.curves.items():
        style = {"marker": "o" if len(curve.recall) <= _FEW_POINTS else "", "markersize": 4}
        left.plot(curve.recall, curve.precision, label=f"{scheme}, varying {_VARIED[scheme]}", **style)
        right.plot(curve.false_positive_rate, curve.recall, **style)
    majority = next(score for score in found.schemes if score.scheme == MAJORITY)
    left.plot(majority.recall, majority.precision, "kx", label="always the commonest genre")
    right.plot([0, 1], [0, 1], ":", color="grey")
    left.set(title="Precision-recall", xlabel="Recall", ylabel="Precision")
    right.set(title="ROC", xlabel="False positive rate", ylabel="True positive rate")
    for axes in (left, right):
        axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
        axes.grid(alpha=0.3)
    left.legend(loc="lower left")
    figure.suptitle(f"{found.tested:,} songs, {len(found.genres)} genres, {found.folds} folds")
    write_image(figure, path)
