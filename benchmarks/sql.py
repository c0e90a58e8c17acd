"""`Library.sql` against the same request sent with bare opensearch-py, taking turns.

Usage: python -m benchmarks.sql URL [DATABASE]
"""

import sys
from collections.abc import Callable
from functools import partial
from statistics import median
from time import perf_counter

from opensearchpy import OpenSearch

from modulo7 import Library
from modulo7.search.documents import BULKY

QUERIES = [
    "select count(*) where title contains reel",
    "select * where title like 'the %' limit 10",
    "select * where title contains love",
    "select abc limit 3000",
]


def seconds(call: Callable[[], object]) -> float:
    """Time a call by the clock, since most of the work is the server's."""
    start = perf_counter()
    call()
    return perf_counter() - start


def main(url: str, db: str = "demo") -> None:
    """Print the median times. The peer asks for the same fields, and knows the number of hits beforehand."""
    with Library(db=db, url=url) as library, OpenSearch(url) as client:
        for query in QUERIES:
            count = len(library.sql(query))
            body = library.translate(query) | {"size": count, "_source": {"excludes": BULKY}}
            calls = partial(library.sql, query), partial(client.search, index=f"modulo7-{db}", body=body)
            rounds = [[seconds(call) for call in calls] for _ in range(7 if count > 1_000 else 60)]
            ours, bare = (1000 * median(times) for times in zip(*rounds, strict=True))
            print(f"{ours / bare:.2f} times ({ours:.1f} ms, {bare:.1f} ms), {count:,} hits: {query}")


if __name__ == "__main__":
    main(*sys.argv[1:])
