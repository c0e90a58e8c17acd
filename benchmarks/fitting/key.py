"""Fit the key model and write its constants into the package. Needs lightgbm."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import lightgbm
import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

from benchmarks.keyed_songs import SEED, TONIC_ONLY, Keyed, keyed_songs
from modulo7 import Song
from modulo7.music.tonality.estimate import FEW_NOTES
from modulo7.music.tonality.finding import third_of
from modulo7.music.tonality.model import (
    CONSTANTS,
    ROTATIONS,
    SHORTLIST,
    Model,
    evidence_of,
    from_each_tonic,
    shortlist,
    tree_inputs,
)

TREES, DEPTH = 600, 6
BOOSTING = {
    "learning_rate": 0.06,
    "max_depth": DEPTH,
    "num_leaves": 40,
    "min_sum_hessian_in_leaf": 2,
    "lambda_l2": 10,
    "feature_fraction": 0.12,
    "max_bin": 31,
    "force_col_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "seed": SEED,
    "verbose": -1,
}
WEIGHTS = {"Essen": 0.3, "O'Neill's": 1.5, "Chorales": 1.5, "POP909": 3, "Mozart": 3, "Lieder": 2, "ASAP": 2}
# The trees learn nothing from songs whose tonic the linear stage is already this sure of, so few are kept.
EASY, EASY_KEPT = 0.995, 0.15


class Examples(NamedTuple):
    """One row for each version of each song, with the true tonic at pitch class 0."""

    stacks: np.ndarray
    textures: np.ndarray
    thirds: np.ndarray
    weights: np.ndarray
    songs: np.ndarray

    def where(self, chosen: np.ndarray) -> "Examples":
        """Return some of the rows."""
        return Examples(*(column[chosen] for column in self))


def _excerpt(song: Song, start: float, end: float) -> Song:
    times = np.array([start, end]) * song.notes.onsets[-1]
    return replace(song, voices=tuple(v.take(slice(*np.searchsorted(v.onsets, times))) for v in song.voices))


def _versions(song: Song, rng: np.random.Generator) -> Iterator[tuple[Song, float]]:
    """Yield the song and damaged copies of it, each with its weight."""
    yield song, 1
    barless = replace(song, bars=None)
    if not song.performed:
        yield barless, 0.4
    in_parts = not song.notes.is_single_line
    for _ in range(4 if in_parts else 1):
        start = rng.choice([0, rng.uniform(0, 0.4)])
        yield _excerpt(song if rng.random() < 0.6 else barless, start, rng.uniform(start + 0.3, 1)), 0.15
    if in_parts:
        yield replace(song, voices=(song.voices[0].melody,)), 0.3


def examples_of(songs: list[Keyed]) -> Examples:
    rng = np.random.default_rng(SEED)
    rows = [
        (
            *evidence_of(version, key.pitch_class),
            -1 if collection in TONIC_ONLY else third_of(key.mode),
            weight * WEIGHTS.get(collection, 1),
            place,
        )
        for place, (collection, song, key, _) in enumerate(songs)
        for version, weight in _versions(song, rng)
        if version.note_count >= FEW_NOTES
    ]
    return Examples(*map(np.array, zip(*rows, strict=True)))


def _ridge(loss, width: int, penalty: float) -> np.ndarray:
    def penalised(weights):
        value, gradient = loss(weights.astype(np.float32))
        return value + penalty * weights @ weights / 2, gradient + penalty * weights

    return minimize(penalised, np.zeros(width), jac=True, method="L-BFGS-B", options={"maxiter": 120}).x


def _tonic_weights(views: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Fit a softmax over the 12 rotations of one set of weights."""
    places = np.arange(views.shape[1]).reshape(-1, 12)
    moved = np.stack([places[:, ROTATIONS[-tonic]].ravel() for tonic in range(12)], axis=1)

    def loss(coefficients):
        logs = log_softmax(views @ coefficients[moved], axis=1)
        errors = (np.exp(logs) - np.eye(12)[0]) * weights[:, None]
        return -weights @ logs[:, 0], np.bincount(
            moved.ravel(), (views.T @ errors.astype(np.float32)).ravel()
        )

    return _ridge(loss, views.shape[1], 3)


def _minor_weights(views: np.ndarray, thirds: np.ndarray, weights: np.ndarray) -> np.ndarray:
    def loss(coefficients):
        odds = views @ coefficients
        errors = (weights * (expit(odds) - thirds)).astype(np.float32)
        return weights @ (np.logaddexp(0, odds) - thirds * odds), errors @ views

    return _ridge(loss, views.shape[1], 3)


def _boost(examples: Examples, tonic_weights: np.ndarray) -> lightgbm.Booster:
    rng = np.random.default_rng(SEED)
    cases = []
    for stack, texture, weight in zip(examples.stacks, examples.textures, examples.weights, strict=True):
        views = from_each_tonic(stack)
        tonics = views @ tonic_weights
        best = shortlist(tonics)
        kept = EASY_KEPT if 1 / np.exp(tonics - tonics[0]).sum() > EASY else 1
        if 0 in best and rng.random() < kept:
            cases.append(
                (tree_inputs(views, texture, tonics, best), tonics[best], best == 0, [weight / kept])
            )
    rows, starts, truths, weights = map(np.array, zip(*cases, strict=True))

    def objective(corrections, _):
        chances = softmax(starts + corrections.reshape(-1, SHORTLIST), axis=1)
        return (weights * (chances - truths)).ravel(), (weights * chances * (1 - chances)).ravel()

    dataset = lightgbm.Dataset(np.concatenate(rows), truths.ravel())
    return lightgbm.train({**BOOSTING, "objective": objective}, dataset, TREES)


def _complete_trees(booster: lightgbm.Booster) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Lay the trees out as `Model` holds them. An early leaf is repeated down to the full depth."""
    trees = booster.dump_model()["tree_info"]
    forks = 2**DEPTH - 1
    splits = np.zeros((len(trees), forks), np.int16)
    thresholds = np.zeros((len(trees), forks), np.float32)
    leaves = np.zeros((len(trees), forks + 1), np.float32)
    for place, tree in enumerate(trees):
        nodes = [tree["tree_structure"]]
        for fork in range(forks):
            node = nodes[fork]
            splits[place, fork], thresholds[place, fork] = (
                node.get("split_feature", 0),
                node.get("threshold", 0),
            )
            nodes += [node.get("left_child", node), node.get("right_child", node)]
        leaves[place] = [node["leaf_value"] for node in nodes[forks:]]
    return splits, thresholds, leaves


def fit(examples: Examples) -> Model:
    views = np.array([from_each_tonic(stack)[0].astype(np.float32) for stack in examples.stacks])
    tonic_weights = _tonic_weights(views, examples.weights)
    known = examples.thirds >= 0
    minor_weights = _minor_weights(views[known], examples.thirds[known], examples.weights[known])
    return Model(tonic_weights, minor_weights, *_complete_trees(_boost(examples, tonic_weights)))


if __name__ == "__main__":
    np.savez_compressed(CONSTANTS, **fit(examples_of(list(keyed_songs())))._asdict())
