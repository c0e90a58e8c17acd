"""An API call against the same `Library` call, taking turns.

Usage: python -m benchmarks.http URL [DATABASE]
"""

import sys
from functools import partial
from statistics import median

import orjson
import urllib3

from benchmarks.serving import served
from benchmarks.sql import seconds
from modulo7 import Library

TEXT, SQL, TUNE = "little star", "select * where scale = minor limit 10", "C4 D4 E4 C4 E4 F4 G4"
WARMING, ROUNDS = 30, 100


def main(url: str, db: str = "demo") -> None:
    """Print the median times by the clock. The API's include the client's own work and parsing its JSON."""
    with Library(db=db, url=url) as library, served(library) as client:
        # The same HTTP and JSON libraries as `Library` itself uses.
        pool = urllib3.connection_from_url(str(client.base_url))

        def fetch(route: str, **parameters: str) -> object:
            answer = pool.request("GET", f"/api/{route}", fields=parameters)
            assert answer.status == 200, answer.data
            return orjson.loads(answer.data)

        song = library.melody(TUNE)[0].id
        pairs = {
            "search": (partial(fetch, "search", q=TEXT), partial(library.search, TEXT)),
            "sql": (partial(fetch, "sql", q=SQL), partial(library.sql, SQL)),
            "melody": (partial(fetch, "melody", q=TUNE), partial(library.melody, TUNE)),
            "similar": (partial(fetch, "similar", id=song), partial(library.similar, song)),
        }
        fetch("similar", id=song)
        for name, calls in pairs.items():
            rounds = [[seconds(call) for call in calls] for _ in range(WARMING + ROUNDS)][WARMING:]
            api, direct = (1000 * median(times) for times in zip(*rounds, strict=True))
            print(f"{api / direct:.2f} times ({api:.1f} ms, {direct:.1f} ms): {name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
