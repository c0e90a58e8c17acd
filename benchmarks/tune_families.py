"""Tune-family retrieval on the Meertens collections, beside the thesis's measures and music21.

Every melody with a relative is a query, and is left out of its own results. A relative that is not
returned counts as never found.
"""

import argparse
import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.meertens import average_precision, is_held_out, unpacked
from benchmarks.music21_search import as_stream, ranking
from modulo7 import Library, read
from modulo7.plugins.registry import installed

DEPTH = 200


def report(label: str, rankings: dict[str, list[str]], families: dict[str, str]) -> None:
    sizes = dict(zip(*np.unique(list(families.values()), return_counts=True), strict=True))
    marks = {
        query: np.array([families[name] == families[query] for name in found])
        for query, found in rankings.items()
    }
    precisions = [
        average_precision(relevant, sizes[families[query]] - 1) for query, relevant in marks.items()
    ]
    first = np.mean([relevant[:1].any() for relevant in marks.values()])
    print(
        f"  {label:26} MAP {np.mean(precisions):.3f}  top-1 {first:.3f}  ({len(marks):,} queries)", flush=True
    )


def evaluate(part: str, measures: list[str], peer_queries: int) -> None:
    folder, families = unpacked(part)
    sizes = dict(zip(*np.unique(list(families.values()), return_counts=True), strict=True))
    queries = [
        n for n, family in families.items() if sizes[family] > 1 and (part == "ann" or is_held_out(family))
    ]
    sample = random.Random(1).sample(queries, min(peer_queries, len(queries)))
    print(f"{part}: {len(families):,} melodies")
    with Library(db=f"meertens_{part}") as library:
        library.index(folder)
        ids = {Path(hit.path).name: hit.id for hit in library.sql("select *")}
        for by in measures:
            asked = queries if by == "melody" else sample
            # Finding the bars of hundreds of hits would take longer than ranking them.
            measure = replace(installed().measure(by), locate=None)
            hits = {query: library.similar(ids[query], measure, limit=DEPTH) for query in asked}
            report(
                by, {query: [Path(hit.path).name for hit in found] for query, found in hits.items()}, families
            )
    if part == "ann" and sample:
        streams = {name: as_stream(read(folder / name)[0]) for name in families}
        report("music21", {q: [n for n in ranking(streams[q], streams) if n != q] for q in sample}, families)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["tuning", "ann"])
    parser.add_argument(
        "--measures",
        nargs="+",
        default=[name for name in installed().measures if not name.startswith("lyric")],
    )
    parser.add_argument("--peer-queries", type=int, default=40, help="for the other measures and music21")
    options = parser.parse_args()
    for part in options.parts:
        evaluate(part, options.measures, options.peer_queries)


if __name__ == "__main__":
    main()
