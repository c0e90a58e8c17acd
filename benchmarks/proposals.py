"""How much of each measure's exhaustive top 10 does `similar` find on the demo corpus? Ties count."""

import argparse
import random
import statistics
import time
from dataclasses import replace

import numpy as np

from benchmarks.data import demo_library, stored_songs
from modulo7.matching.lines import Lines
from modulo7.plugins.registry import installed


def exhaustive_scorer(measure, songs, lines):
    if measure.score_lines:
        return lambda song: measure.score_lines(song, lines)
    if feature := installed().features.get(measure.name):
        vectors = np.array([feature.compute(song) or [0] * 12 for song in songs])
        vectors /= np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
        return lambda song: (vectors @ np.transpose(measure.candidates(song)[0].vectors)).max(axis=1)
    return lambda song: np.array([measure.score(song, other) if other.lyrics else 0 for other in songs])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measures", nargs="*", default=[n for n in installed().measures if n != "lyrics"])
    parser.add_argument("--queries", type=int, default=100)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    with demo_library() as library:
        ids, songs = zip(*stored_songs(library), strict=True)
        lines = Lines.of(*songs)
        for name in options.measures:
            # A last stage over the shortlist is not pairwise, so it has no exhaustive counterpart.
            measure = replace(installed().measure(name), refine=None)
            score_all = exhaustive_scorer(measure, songs, lines)
            usable = [
                n for n, song in enumerate(songs) if (song.lyrics if name == "lyric_words" else song.voices)
            ]
            shares, seconds = [], []
            for query in random.Random(options.seed).sample(usable, options.queries):
                scores = np.delete(score_all(songs[query]), query)
                best = np.sort(scores[scores > 0])[-10:]
                started = time.perf_counter()
                hits = library.similar(ids[query], measure)
                seconds.append(time.perf_counter() - started)
                shares.append(
                    sum(hit.score >= best[0] - 1e-6 for hit in hits) / len(best) if len(best) else 1
                )
            print(
                f"{name:26} {np.mean(shares):6.1%}  median {1000 * statistics.median(seconds):.0f} ms",
                flush=True,
            )


if __name__ == "__main__":
    main()
