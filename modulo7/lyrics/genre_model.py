"""The default genre estimate: four linear models, whose held-out scores train a fifth."""

import numpy as np
from scipy.sparse import csr_matrix, hstack
from scipy.special import softmax
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler, normalize
from sklearn.svm import LinearSVC

from modulo7.lyrics.genre_examples import Floats, Places, stratified_folds

_INNER_FOLDS = 5
# With fewer songs there is too little to weigh the models by; more held-out songs add only time.
_FEWEST_TO_STACK, _ENOUGH_HELD_OUT = 300, 20_000
# Naive Bayes treats each genre as having this many more words, drawn from all the songs.
_SMOOTHING_WORDS = 2_000


def _shape(counts: csr_matrix) -> Floats:
    """Return how long and how repetitive each song is, which tf-idf hides."""
    sizes = (
        counts.sum(axis=1),
        counts.getnnz(axis=1),
        counts.max(axis=1).toarray(),
        (counts == 1).sum(axis=1),
    )
    return np.log1p(np.column_stack([np.asarray(size, np.float32).ravel() for size in sizes]))


def _machine(features: csr_matrix, labels: Places) -> LinearSVC:
    return LinearSVC(C=0.2, class_weight="balanced", dual=True, tol=0.01, random_state=0).fit(
        features, labels
    )


class _Experts:
    """Support vector machines for the first label and for any label, naive Bayes, and centroids."""

    def __init__(self, counts: csr_matrix, weights: Floats) -> None:
        self._genres = weights.shape[1]
        self._tfidf = TfidfTransformer(sublinear_tf=True).fit(counts)
        self._scaler = StandardScaler().fit(_shape(counts))
        # A song's later labels count too, since they are much of what is known of a rare genre.
        inside = (counts.sign().T @ weights).T
        everywhere = inside.sum(axis=0)
        prior = _SMOOTHING_WORDS * (everywhere + 0.5) / (everywhere + 0.5).sum()
        own, rest = (normalize(part + prior, "l1") for part in (inside, everywhere - inside))
        self._log_odds = np.log(own / rest)
        words, shape = self._features(counts)
        means = (words.T @ normalize(weights, "l1", axis=0)).T
        self._centroids = normalize(means - np.asarray(words.mean(axis=0)))
        both = hstack([words, shape / 10], "csr", np.float64)
        self._svm = _machine(both, weights.argmax(axis=1))
        self._any_label = {
            genre: _machine(both, has) for genre, has in enumerate(weights.T > 0) if 0 < has.mean() < 1
        }

    def _features(self, counts: csr_matrix) -> tuple[csr_matrix, Floats]:
        # A very short text must not be judged by its length alone.
        return self._tfidf.transform(counts), self._scaler.transform(_shape(counts)).clip(-3, 3)

    def scores(self, counts: csr_matrix) -> Floats:
        """Return each model's score for each genre, the machine's first, all on about the same scale."""
        words, shape = self._features(counts)
        both = hstack([words, shape / 10], "csr")
        found = self._svm.decision_function(both)
        margins, any_label = np.full((2, len(shape), self._genres), -1.0)
        for genre, machine in self._any_label.items():
            any_label[:, genre] = machine.decision_function(both)
        margins[:, self._svm.classes_] = found if found.ndim == 2 else np.column_stack([-found, found])
        bayes = counts.sign() @ self._log_odds.T / np.sqrt(counts.getnnz(axis=1).clip(1))[:, None]
        return np.hstack([margins, any_label, bayes / 3, 5 * (words @ self._centroids.T), shape / 2])


def _gains(chances: Floats) -> tuple[Floats, Floats]:
    """Return the slope and offset for each genre's chance that maximise expected accuracy plus macro-F1.

    With F = 2 hits / (named + true), naming a genre of chance p adds (2p - F) / (named + true) to its F.
    That depends on what else is named, so it is iterated to a fixed point.
    """
    genres = chances.shape[1]
    slope, offset = np.ones(genres), np.zeros(genres)
    for _ in range(20):
        named = np.eye(genres)[(chances * slope - offset).argmax(axis=1)]
        share = (named + chances).mean(axis=0).clip(1e-9)
        f1 = 2 * (named * chances).mean(axis=0) / share
        slope = (slope + 1 + 2 / share / genres) / 2
        offset = (offset + f1 / share / genres) / 2
    return slope, offset


class GenreModel:
    """Learns songs' first labels, of which there must be two or more kinds."""

    def __init__(self, counts: csr_matrix, weights: Floats) -> None:
        labels, self._genres = weights.argmax(axis=1), weights.shape[1]
        self._experts = _Experts(counts, weights)
        self._stack: LogisticRegression | None = None
        # The second genre needs enough songs to be in every inner fold.
        if len(labels) < _FEWEST_TO_STACK or np.sort(np.bincount(labels))[-2] < _INNER_FOLDS:
            return
        folds, scores, truth = stratified_folds(labels, _INNER_FOLDS, 0), [], []
        for fold in range(_INNER_FOLDS):
            held = folds == fold
            scores.append(_Experts(counts[~held], weights[~held]).scores(counts[held]))
            truth.append(labels[held])
            if sum(map(len, truth)) >= _ENOUGH_HELD_OUT:
                break
        held_out = np.vstack(scores)
        self._stack = LogisticRegression(C=0.3, max_iter=1_000).fit(held_out, np.concatenate(truth))
        self._slope, self._offset = _gains(self._stack.predict_proba(held_out))

    def predict(self, counts: csr_matrix) -> tuple[Places, Floats]:
        """Return the genre to name for each song, and the chance of every genre."""
        scores = self._experts.scores(counts)
        if self._stack is None:
            chances = softmax(3 * scores[:, : self._genres], axis=1)
            return chances.argmax(axis=1), chances
        chances, seen = np.zeros((len(scores), self._genres)), self._stack.classes_
        chances[:, seen] = self._stack.predict_proba(scores)
        return seen[(chances[:, seen] * self._slope - self._offset).argmax(axis=1)], chances
