"""Genres from lyrics on the musiXmatch sample: `python -m benchmarks.genres [SEEDS]`."""

import sys

import numpy as np
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.metrics import f1_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from benchmarks.data import DATA
from modulo7 import Library
from modulo7.lyrics.genre_examples import Examples, stored_examples, stratified_folds


def peer(examples: Examples, seed: int) -> tuple[float, float]:
    """Return the macro-F1 and accuracy of a balanced linear SVM on the same folds."""
    model = make_pipeline(TfidfTransformer(sublinear_tf=True), LinearSVC(C=0.3, class_weight="balanced"))
    truth = examples.first
    named = cross_val_predict(
        model, examples.counts, truth, cv=PredefinedSplit(stratified_folds(truth, 10, seed))
    )
    return f1_score(truth, named, average="macro"), np.mean(truth == named)


def main(seeds: int) -> None:
    figures: dict[str, list[tuple[float, float]]] = {}
    with Library(db="benchmark_genres") as library:
        library.index(DATA / "msd")
        examples = stored_examples(library._database, "genres", 10, {"match_all": {}})
        for seed in range(seeds):
            for score in library.lyrics.evaluate(seed=seed).schemes:
                figures.setdefault(score.scheme, []).append((score.macro_f1, score.accuracy))
            figures.setdefault("linear SVM", []).append(peer(examples, seed))
    print(f"{len(examples.first):,} songs; mean (least to most) of macro-F1, then accuracy")
    for name, rows in figures.items():
        print(
            f"{name:14}",
            *(f"{row.mean():.3f} ({row.min():.3f} to {row.max():.3f})" for row in np.array(rows).T),
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 5)
