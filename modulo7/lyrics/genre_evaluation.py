"""Cross-validating the genre schemes (thesis 6.2.2)."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sklearn.metrics import f1_score, roc_curve

from modulo7.errors import UsageError
from modulo7.lyrics.genre_examples import Examples, Floats, stratified_folds
from modulo7.lyrics.genre_schemes import Estimator, Parameters, Verdict, joined
from modulo7.lyrics.labels import check_folds
from modulo7.progress import bar

MAJORITY = "majority"
# Each tested song is compared with every other, so testing all of a large database would take hours.
MOST_TESTED = 20_000


@dataclass(frozen=True)
class SchemeScore:
    """How well a scheme did, over the tested songs of all folds together.

    Attributes:
        scheme: Its name, or `majority` for always naming the commonest genre.
        macro_f1: The mean over genres of the F1 of a song's first estimate against its first label.
        accuracy: How often those agree. No estimate counts as wrong.
        precision: The share of all estimated labels that the songs have.
        recall: The share of all the songs' labels that were estimated.
        answered: The share of songs that got an estimate.
    """

    scheme: str
    macro_f1: float
    accuracy: float
    precision: float
    recall: float
    answered: float


@dataclass(frozen=True)
class Curve:
    """A scheme from strict to lax, over every pair of a song and a label."""

    recall: Floats
    precision: Floats
    false_positive_rate: Floats


@dataclass(frozen=True)
class GenreEvaluation:
    """Each scheme's figures and curve, how many songs each genre has, and how many were tested."""

    schemes: list[SchemeScore]
    genres: dict[str, int]
    tested: int
    folds: int
    curves: dict[str, Curve] = field(repr=False)


def _score(scheme: str, scores: Floats, weights: Floats) -> SchemeScore:
    answered, truth = scores.any(axis=1), weights.argmax(axis=1)
    first = np.where(answered, scores.argmax(axis=1), -1)
    hits = np.count_nonzero(scores * weights)
    return SchemeScore(
        scheme,
        float(f1_score(truth, first, labels=np.unique(truth), average="macro")),
        float(np.mean(first == truth)),
        float(hits / max(1, int(np.count_nonzero(scores)))),
        float(hits / np.count_nonzero(weights)),
        float(answered.mean()),
    )


def _curve(sweep: Floats, weights: Floats) -> Curve:
    truth = weights.ravel() > 0
    false_rate, recall, thresholds = roc_curve(truth, sweep.ravel(), drop_intermediate=False)
    # At 0 lie the labels that no setting of the scheme would give.
    reached = np.isfinite(thresholds) & (thresholds > 0)
    hits, false = recall[reached] * truth.sum(), false_rate[reached] * (~truth).sum()
    return Curve(recall[reached], hits / (hits + false), false_rate[reached])


def cross_validate(
    examples: Examples, schemes: Sequence[str], parameters: Parameters, folds: int, seed: int
) -> GenreEvaluation:
    """Estimate each fold's songs from the other folds alone."""
    labels = examples.first
    sizes = np.bincount(labels)
    check_folds(folds, len(labels), seed)
    if sizes[1] < 2:
        raise UsageError(
            f"Cross-validation needs two genres of two songs, but {examples.names[1]!r} has one."
        )
    fold_of = stratified_folds(labels, folds, seed)
    tested = np.random.default_rng([seed, 1]).permutation(len(labels))[:MOST_TESTED]
    tests = [rows for fold in range(folds) if len(rows := tested[fold_of[tested] == fold])]
    parts: dict[str, list[Verdict]] = {scheme: [] for scheme in schemes}
    with bar("Cross-validating", len(tests), "fold") as progress:
        for rows in tests:
            estimator = Estimator(examples.only(fold_of != fold_of[rows[0]]), parameters)
            for scheme, verdict in estimator.judge(examples.counts[rows], schemes).items():
                parts[scheme].append(verdict)
            progress.update()
    weights = examples.weights[np.concatenate(tests)]
    verdicts = {scheme: joined(some) for scheme, some in parts.items()}
    commonest = np.zeros_like(weights)
    commonest[:, 0] = 1
    scores = [_score(scheme, verdict.scores, weights) for scheme, verdict in verdicts.items()]
    return GenreEvaluation(
        [*scores, _score(MAJORITY, commonest, weights)],
        dict(zip(examples.names, sizes.tolist(), strict=True)),
        len(tested),
        folds,
        {scheme: _curve(verdict.sweep, weights) for scheme, verdict in verdicts.items()},
    )
