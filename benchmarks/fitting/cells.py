"""Cluster the vectors of all the real music at hand, and write the centres into the package."""

import numpy as np

from benchmarks.data import real_songs
from modulo7.matching.cells import CENTRES
from modulo7.plugins.registry import installed

CELLS, ROUNDS = 2_048, 8


def spherical_means(vectors: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    vectors = np.unique((vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), axis=0)
    centres = rng.choice(vectors, CELLS, replace=False)
    for _ in range(ROUNDS):
        np.add.at(centres, (vectors @ centres.T).argmax(axis=1), vectors)
        centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    return centres.astype(np.float16)


def main() -> None:
    rng = np.random.default_rng(1)
    features = [feature for feature in installed().features.values() if feature.type == "vector"]
    rows = [[feature.compute(song) for feature in features] for song in real_songs()]
    columns = (np.array(list(filter(None, column))) for column in zip(*rows, strict=True))
    np.savez_compressed(
        CENTRES, **{f.name: spherical_means(c, rng) for f, c in zip(features, columns, strict=True)}
    )


if __name__ == "__main__":
    main()
