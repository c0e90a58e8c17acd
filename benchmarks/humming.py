"""How often a real hum finds its tune, among the 48 tunes and with the demo corpus added."""

import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile

from benchmarks.data import CORPUS, DATA
from modulo7 import Library
from modulo7.errors import ReadError

HUMS = sorted((DATA / "hums").glob("person*/*.wav"))
CUT_SECONDS = 2.5


def without_start(hum: Path, folder: Path) -> Path:
    samples, rate = soundfile.read(hum)
    cut = folder / f"{hum.parent.name}-{hum.name}"
    soundfile.write(cut, samples[int(CUT_SECONDS * rate) :], rate)
    return cut


def rank(library: Library, recording: Path, tune: str) -> tuple[int, float]:
    """Return the tune's place from 0, or 10 if it is not among the hits, and the seconds taken."""
    began = time.perf_counter()
    try:
        names = [Path(hit.path).name for hit in library.melody(recording)]
    except ReadError:
        names = []
    return names.index(tune) if tune in names else 10, time.perf_counter() - began


def report(label: str, library: Library, recordings: list[Path]) -> None:
    pairs = zip(recordings, HUMS, strict=True)
    ranks, seconds = np.array([rank(library, path, f"{hum.stem}.mid") for path, hum in pairs]).T
    # The parameters were chosen on the singers with odd numbers.
    odd = np.array([int(hum.parent.name[-1]) % 2 == 1 for hum in HUMS])
    groups = {"all": ranks, "tuned on": ranks[odd], "held out": ranks[~odd]}
    figures = (
        f"{name} ({len(own)}) {np.mean(own < 1):.0%} / {np.mean(own < 10):.0%}"
        for name, own in groups.items()
    )
    print(f"{label}, top-1 / top-10: {'; '.join(figures)}; median {np.median(seconds) * 1000:.0f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        shortened = [without_start(hum, Path(folder)) for hum in HUMS]
        for name, others in (("hum_tunes", None), ("hum_corpus", CORPUS)):
            with Library(db=name) as library:
                library.index(DATA / "hums" / "midi")
                if others:
                    library.index(others, collection="music21")
                report(name, library, HUMS)
                report(f"{name}, first {CUT_SECONDS} s cut off", library, shortened)
