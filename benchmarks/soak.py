"""Sixteen HTTP clients ask every kind of query for five minutes. Count the errors, and watch the memory."""

import argparse
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil

from benchmarks.scale.__main__ import drawn_queries
from benchmarks.serving import served
from modulo7 import Library

CLIENTS = 16


def requests_for(library: Library) -> list[tuple[str, dict[str, str]]]:
    ids, _, queries = drawn_queries(library, 300, seed=2)
    typed = [(kind, query) for kind in ("search", "sql", "melody") for query in queries[kind]]
    return [
        *((f"/api/{kind}", {"q": query}) for kind, query in typed),
        *(("/api/find", {"q": query}) for query in queries["search"] + queries["melody"]),
        *(("/api/similar", {"id": song}) for song in ids),
        *((f"/api/songs/{song}", {}) for song in ids),
        *((f"/api/songs/{song}/score.svg", {"start": "0", "end": "16"}) for song in ids),
    ]


def keep_asking(url: httpx.URL, requests: list, until: float, seed: int) -> Counter:
    statuses, rng = Counter(), random.Random(seed)
    with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
        while time.monotonic() < until:
            path, parameters = rng.choice(requests)
            statuses[client.get(path, params=parameters).status_code] += 1
    return statuses


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("db", nargs="?", default="demo")
    parser.add_argument("--minutes", type=int, default=5)
    options = parser.parse_args()
    with Library(db=options.db) as library, served(library) as client, ThreadPoolExecutor(CLIENTS) as pool:
        requests, server = requests_for(library), psutil.Process(client.pid)
        until = time.monotonic() + 60 * options.minutes
        runs = [pool.submit(keep_asking, client.base_url, requests, until, seed) for seed in range(CLIENTS)]
        for minute in range(1, options.minutes + 1):
            time.sleep(60)
            held = sum(process.memory_info().rss for process in [server, *server.children()])
            print(f"minute {minute}: the server and its workers hold {held / 2**20:.0f} MB", flush=True)
        print("answers by status:", dict(sum((run.result() for run in runs), Counter())))


if __name__ == "__main__":
    main()
