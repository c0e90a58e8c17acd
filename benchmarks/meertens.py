"""The Meertens Tune Collections: melodies labelled with their tune families at the Meertens Institute."""

import csv
import zipfile
import zlib
from pathlib import Path

import numpy as np
import platformdirs

from benchmarks.data import DATA


def unpacked(part: str) -> tuple[Path, dict[str, str]]:
    """Return the folder of `tuning` or `ann`, and each file's family."""
    folder = platformdirs.user_cache_path("modulo7-benchmarks") / f"meertens_{part}"
    if not folder.exists():
        with zipfile.ZipFile(DATA / f"meertens/{part}.zip") as archive:
            archive.extractall(folder)
    with (DATA / f"meertens/{part}.csv").open() as table:
        return folder, {row["file"]: row["tune_family"] for row in csv.DictReader(table)}


def is_held_out(family: str) -> bool:
    """A third of the tuning families, with all their subfamilies, are never fitted on."""
    return zlib.crc32(family.split("_")[0].encode()) % 3 == 0


def average_precision(relevant: np.ndarray, total: int) -> float:
    """Score a ranking. Relevant songs that it lacks count as never found."""
    ranks = np.flatnonzero(relevant) + 1
    return float((np.arange(1, len(ranks) + 1) / ranks).sum() / total)
