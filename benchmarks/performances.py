"""Does each ASAP performance find its own score first, among all the scores?"""

import json
import statistics
import time
from pathlib import Path

from benchmarks.data import DATA
from modulo7 import Library


def main() -> None:
    folder = DATA / "asap"
    scores = {
        name: label["score"] for name, label in json.loads((folder / "labels.json").read_text()).items()
    }
    with Library(db="asap_scores") as library:
        library.index([folder / name for name in set(scores.values())])
        for by in ("melody", "smith_waterman"):
            right, seconds = 0, []
            for performance, score in scores.items():
                started = time.perf_counter()
                right += Path(library.similar(folder / performance, by, limit=1)[0].path).name == score
                seconds.append(time.perf_counter() - started)
            print(f"{by}: {right} of {len(scores)}, median {1000 * statistics.median(seconds):.0f} ms")


if __name__ == "__main__":
    main()
