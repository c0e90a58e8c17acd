"""Time every kind of query through Python, the command line and HTTP at 10,000, 100,000 and a million songs.

Times are the median and the 95th percentile. Each size has a database, which is kept for the next run.
"""

import argparse
import random
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from functools import partial

import numpy as np

from benchmarks.fragments import misremembered
from benchmarks.scale import recall
from benchmarks.scale.growing import Growing
from benchmarks.serving import served
from modulo7 import Library

WARM_UP = 15


def milliseconds(call: Callable, arguments: Iterable, warm_up: int = WARM_UP) -> np.ndarray:
    times = []
    for argument in arguments:
        started = time.perf_counter()
        call(argument)
        times.append(1000 * (time.perf_counter() - started))
    return np.array(times[warm_up:])


def drawn_queries(library: Library, count: int, seed: int) -> tuple[list[str], list[tuple[str, str]], dict]:
    """Draw songs evenly from the database, and make each kind of query from them."""
    rng = random.Random(seed)
    hits = library.sql(
        f"select * where id >= '{rng.randrange(16**4):04x}' and num_notes > 60 order by id limit {3 * count}"
    )
    songs = [(hit, song) for hit in hits if len((song := library.song(hit.id)).voices[0].melody) >= 20][
        :count
    ]
    ids = [hit.id for hit, _ in songs]
    tunes = [(hit.id, misremembered(song.voices[0].melody, 20, 1, rng)) for hit, song in songs]
    return (
        ids,
        tunes,
        {
            "sql": [
                f"select * where key = '{hit.fields['key']}' "
                f"and power_index > {rng.uniform(0.2, 0.5):.3f} limit 10"
                for hit, _ in songs
            ],
            "search": [" ".join(hit.title.split()[:2]) for hit, _ in songs],
            "melody": [tune for _, tune in tunes],
            "similar": ids,
            "similar by tonal_histogram": ids,
            "similar by ukkonen": ids[: WARM_UP + 10],
            "sql, count": [f"select count(*) where sadness_index > {rng.uniform(0.2, 0.5):.4f}" for _ in ids],
            "sql, groups": [
                f"select * where sadness_index > {rng.uniform(0.2, 0.5):.4f} group by key" for _ in ids
            ],
        },
    )


def process(*arguments: str) -> None:
    subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def time_queries(library: Library, queries: dict[str, list[str]]) -> dict[str, float]:
    medians = {}
    bare = np.median(milliseconds(lambda _: process("-c", "import opensearchpy"), range(6), 1))
    with served(library) as client:
        for label, asked in queries.items():
            command, _, by = label.partition(",")[0].partition(" by ")
            options = {"by": by} if by else {}
            python = milliseconds(partial(getattr(library, command), **options), asked)

            def over_http(query: str, command: str = command, options: dict = options) -> None:
                name = "id" if command == "similar" else "q"
                client.get(f"/api/{command}", params={name: query, **options}).raise_for_status()

            http = milliseconds(over_http, asked)
            flags = ["--db", library.settings.db, *(["--by", by] if by else [])]
            cli = np.median(milliseconds(partial(process, "-m", "modulo7", command, *flags), asked[:3], 0))
            medians[label] = np.median(python)
            print(
                "  {:27} Python {:.1f} / {:.1f} ms, HTTP {:.1f} / {:.1f} ms, ".format(
                    label, *np.percentile(python, [50, 95]), *np.percentile(http, [50, 95])
                )
                + f"command {cli:.0f} ms ({cli / bare:.1f} times importing opensearchpy)",
                flush=True,
            )
    return medians


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sizes", nargs="*", type=int, default=[10_000, 100_000, 1_000_000])
    parser.add_argument("--queries", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--index-only", action="store_true")
    options = parser.parse_args()
    for size in options.sizes:
        with Library(db=f"scale_{size}") as library:
            Growing(library).to(size)
            if options.index_only:
                continue
            database = library._database
            stats = database.connection.request("GET", f"/{database.songs.name}/_stats/store")["_all"][
                "primaries"
            ]
            count = database.songs.count()
            print(f"{count:,} songs, {stats['store']['size_in_bytes'] / count:,.0f} bytes each")
            ids, tunes, queries = drawn_queries(library, WARM_UP + options.queries, options.seed)
            medians = time_queries(library, queries)
            recall.against_scans(library, tunes[-options.queries :], medians["melody"] / 1000)
            recall.nearest_neighbours(library, ids[:15])


if __name__ == "__main__":
    main()
