"""The ways to estimate genres: the default model, and the thesis's three schemes (5.6)."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer

from modulo7.errors import UsageError, did_you_mean
from modulo7.lyrics.genre_examples import Examples, Floats
from modulo7.lyrics.genre_model import GenreModel

DEFAULT = "default"
_SIMILARITIES_AT_ONCE = 8_000_000
_LARGEST_K_DRAWN = 200


@dataclass(frozen=True)
class Parameters:
    """The thesis's threshold of similarity, and its k: 10 songs for weighted, 3 tags for max-frequency."""

    epsilon: float = 0.2
    k: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.epsilon <= 1:
            raise UsageError(f"Epsilon is a cosine above 0 and at most 1, not {self.epsilon}.")
        if self.k is not None and self.k < 1:
            raise UsageError(f"k must be 1 or more, not {self.k}.")


class Verdict(NamedTuple):
    """Songs by labels.

    Attributes:
        scores: Above 0 for the labels that are estimated, and higher for the surer.
        sweep: Higher for those that stay longer as the scheme is made stricter. It gives the curves.
    """

    scores: Floats
    sweep: Floats


def _naive(similarities: Floats, weights: Floats, parameters: Parameters) -> Verdict:
    """Every label of the songs within epsilon, scored by the nearest song that has it."""
    nearest = np.column_stack([similarities[:, has > 0].max(axis=1, initial=0) for has in weights.T])
    return Verdict(nearest * (nearest >= parameters.epsilon), nearest)


def _weighted(similarities: Floats, weights: Floats, parameters: Parameters) -> Verdict:
    """Every label of the k nearest songs, scored by its share of their similarity times its weight."""
    k = parameters.k or 10
    depth = min(max(k, _LARGEST_K_DRAWN), len(weights))
    scores, sweep = np.zeros((2, len(similarities), weights.shape[1]))
    for song, row in enumerate(similarities):
        near = np.argpartition(-row, depth - 1)[:depth]
        near = near[np.argsort(-row[near], kind="stable")]
        votes = row[near, None] * weights[near]
        scores[song] = votes[:k].sum(axis=0) / (votes[:k].sum() or 1)
        sweep[song] = (votes.cumsum(axis=0) > 0).sum(axis=0)
    return Verdict(scores, sweep)


def _max_frequency(similarities: Floats, weights: Floats, parameters: Parameters) -> Verdict:
    """The k commonest labels of the songs within epsilon, scored by the share of them that have it."""
    near = (similarities >= parameters.epsilon).astype(np.float32)
    shares = near @ np.sign(weights) / near.sum(axis=1, keepdims=True).clip(1)
    ranks = np.argsort(np.argsort(-shares, kind="stable")) + 1
    return Verdict(shares * (ranks <= (parameters.k or 3)), (shares > 0) / ranks)


_THESIS: dict[str, Callable[[Floats, Floats, Parameters], Verdict]] = {
    "naive": _naive,
    "weighted": _weighted,
    "max-frequency": _max_frequency,
}
SCHEMES = (DEFAULT, *_THESIS)


def scheme_named(name: str | None) -> str:
    """Return a scheme's own name."""
    scheme = (name or DEFAULT).lower().replace("_", "-").replace(" ", "-")
    if scheme not in SCHEMES:
        raise UsageError(
            f"No scheme is called {name!r}.{did_you_mean(scheme, SCHEMES)} Use {', '.join(SCHEMES)}."
        )
    return scheme


def joined(parts: Sequence[Verdict]) -> Verdict:
    """Put the verdicts on several sets of songs together."""
    return Verdict(*map(np.vstack, zip(*parts, strict=True)))


class Estimator:
    """Estimates labels from examples. Each scheme is prepared when it is first used."""

    def __init__(self, examples: Examples, parameters: Parameters) -> None:
        self._examples, self._parameters = examples, parameters

    @cached_property
    def _model(self) -> GenreModel:
        return GenreModel(self._examples.counts, self._examples.weights)

    @cached_property
    def _space(self) -> tuple[TfidfTransformer, csr_matrix]:
        tfidf = TfidfTransformer(sublinear_tf=True)
        return tfidf, tfidf.fit_transform(self._examples.counts)

    def _by_model(self, counts: csr_matrix) -> Verdict:
        named, chances = self._model.predict(counts)
        has_words = counts.getnnz(axis=1)[:, None] > 0
        return Verdict(chances * np.eye(chances.shape[1])[named] * has_words, chances)

    def _by_neighbours(self, counts: csr_matrix, schemes: Sequence[str]) -> dict[str, Verdict]:
        tfidf, known = self._space
        step = max(1, _SIMILARITIES_AT_ONCE // max(known.shape))
        parts: dict[str, list[Verdict]] = {scheme: [] for scheme in schemes}
        for start in range(0, counts.shape[0], step):
            cosines = known @ tfidf.transform(counts[start : start + step]).T.toarray(order="C")
            # Rounded, so that identical lyrics meet an epsilon of 1.
            similarities = np.ascontiguousarray(cosines.T).round(5)
            for scheme in schemes:
                parts[scheme].append(_THESIS[scheme](similarities, self._examples.weights, self._parameters))
        return {scheme: joined(verdicts) for scheme, verdicts in parts.items()}

    def judge(self, counts: csr_matrix, schemes: Sequence[str]) -> dict[str, Verdict]:
        """Return each scheme's verdict on some songs. One with no known word gets no label."""
        verdicts = {DEFAULT: self._by_model(counts)} if DEFAULT in schemes else {}
        thesis = [scheme for scheme in schemes if scheme != DEFAULT]
        return verdicts | self._by_neighbours(counts, thesis) if thesis else verdicts
